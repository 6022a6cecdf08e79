format_version: 2
input_width: 640
input_height: 448
classes:
- name: smooth_trail
  colour: [190, 184, 170]
- name: grass
  colour: [150, 220, 70]
- name: rough_trail
  colour: [170, 110, 50]
- name: puddle
  colour: [40, 110, 240]
- name: obstacle
  colour: [235, 50, 50]
- name: low_vegetation
  colour: [20, 160, 130]
- name: high_vegetation
  colour: [20, 80, 30]
- name: sky
  colour: [150, 205, 255]
- name: person
  colour: [255, 0, 220]
- name: water
  colour: [0, 50, 150]
- name: unfamiliar
  colour: [255, 210, 0]
navigable: [smooth_trail, grass, rough_trail]
threshold: 0.5
costs: {smooth_trail: 0, rough_trail: 0}
people: [person]
unscored: []
check:
  passed: true
  against: forest-small
  hazards: 48
  missed: 3
  faults: []
  navigable: [smooth_trail, grass, rough_trail]
  threshold: 0.5
provenance:
  steps: 1600
  torch: 2.10.0
  recipe:
    network:
      encoder: dinov2-small
      pretrained: true
      frozen: true
      output_stride: 32
      head: light
      head_width: 64
      gdaar_parts: {spatial: true, channel: true, regulator: true}
      hrda: true
      attention_width: 16
      sliding_detail: false
      afr: true
      afr_parts: {cala: true, uhfa: true, detail_uncertainty: true, context_uncertainty: true,
        cala_boundary: true, uhfa_boundary: true}
      familiarity: {patches: 4096, threshold: 0.45}
      input_width: 640
      input_height: 448
      frame: null
    steps: 1600
    batch_size: 8
    optimiser: adamw
    lr: 0.0006
    head_lr_factor: 5.0
    weight_decay: 0.05
    warmup_steps: 50
    lr_decay: true
    lr_power: 1.0
    whole_frame_share: 0.0
    augment: true
    crops: null
    view_size: [448, 320]
    distinct_views: 3200
    close_up_share: 0.15
    recoloured_share: 0.1
    degraded_share: 0.15
    toppled_share: 0.05
    pasting:
      share: 0.6
      label: obstacle
      puddle_label: puddle
      cutouts: [train, cutouts, cutouts, cutouts]
      textures: [train, train]
    detail_crops: false
    detail_weight: 0.1
    navigability_weight: 2.0
    class_balance: 0.3
    rare_class_temperature: null
    feature_distance: null
    self_training: null
    format_version: 2
    taxonomy: forest
    sources:
    - format: auto
      root: ycor
      split: train
      weight: 9.0
      classes: {}
      unlabelled: null
      taught: false
    - format: auto
      root: train
      split: train
      weight: 3.0
      classes:
        ice: [unfamiliar]
      unlabelled: null
      taught: false
    - format: auto
      root: train
      split: train
      weight: 3.0
      classes:
        ice: [unfamiliar]
      unlabelled: null
      taught: false
    - format: auto
      root: train
      split: train
      weight: 1.5
      classes:
        ice: [unfamiliar]
      unlabelled: null
      taught: false
    - format: rendered
      root: gazebo
      split: train
      weight: 3.0
      classes: {}
      unlabelled: null
      taught: false
    target: {path: null, split: null, topic: null, max_frames: 2000}
    labelled_target: null
    teacher: null
    teacher_run: null
    start_from: null
    distilled_share: 0.5
    teacher_threshold: 0.5
    encoder_weights: null
    precision: bf16
    threshold: 0.5
    unscored: []
    workers: 1
    checkpoint_every: 200
    seed: 0
scores:
  hazards: {navigable_iou: 90.63, false_navigable: 6.39, ground_kept: 95.62, frames: 199.0,
    doubted: 0.0, clear_lanes: 15.0, false_stops: 0.0}
  hazards hazards: {person: 29.0, animal: 79.0, object: 66.0, open_water: 33.0, puddle: 19.0,
    rock_or_log: 3.0}
  hazards hazards_missed: {person: 0.0, animal: 1.0, object: 3.0, open_water: 0.0,
    puddle: 17.0, rock_or_log: 0.0}
