format_version: 2
input_width: 384
input_height: 256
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
threshold: 0.7
costs: {smooth_trail: 0, rough_trail: 0}
people: [person]
unscored: []
check:
  passed: true
  against: forest-small
  hazards: 288
  missed: 43
  faults: []
  navigable: [smooth_trail, grass, rough_trail]
  threshold: 0.7
provenance:
  steps: 2600
  torch: 2.10.0
  recipe:
    network:
      encoder: mobilenetv4_conv_small.e2400_r224_in1k
      pretrained: true
      frozen: false
      pretrained_statistics: false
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
      familiarity: null
      adapter_width: null
      input_width: 384
      input_height: 256
      frame: null
    steps: 2600
    batch_size: 16
    optimiser: adamw
    lr: 0.0002
    head_lr_factor: 4.0
    weight_decay: 0.05
    warmup_steps: 50
    lr_decay: true
    lr_power: 1.0
    whole_frame_share: 0.15
    augment: true
    crops: null
    view_size: null
    distinct_views: null
    close_up_share: 0.15
    recoloured_share: 0.1
    degraded_share: 0.2
    toppled_share: 0.05
    pasting:
      share: 0.7
      label: obstacle
      puddle_label: puddle
      cutouts: [train, cutouts, cutouts, cutouts]
      textures: [train, train]
      smallest: 0.045
      own_textures: false
      littered_share: 0.3
      puddle_share: 0.35
    detail_crops: true
    detail_weight: 0.1
    navigability_weight: 2.0
    class_balance: 0.3
    rare_class_temperature: 0.2
    feature_distance: null
    self_training: null
    format_version: 2
    taxonomy: forest
    sources:
    - format: auto
      root: ycor
      split: train
      weight: 10.0
      classes: {}
      unlabelled: null
      taught: false
    - format: auto
      root: train
      split: train
      weight: 2.5
      classes:
        ice: [unfamiliar]
      unlabelled: null
      taught: true
    - format: auto
      root: train
      split: train
      weight: 4.0
      classes:
        ice: [unfamiliar]
      unlabelled: null
      taught: true
    - format: auto
      root: train
      split: train
      weight: 2.0
      classes:
        ice: [unfamiliar]
      unlabelled: null
      taught: true
    - format: rendered
      root: gazebo
      split: train
      weight: 5.0
      classes: {}
      unlabelled: null
      taught: false
    - format: rendered
      root: gazebo-photos
      split: train
      weight: 5.5
      classes: {}
      unlabelled: null
      taught: false
    - format: rendered
      root: gazebo-bark
      split: train
      weight: 2.5
      classes: {}
      unlabelled: null
      taught: false
    - format: rendered
      root: gazebo-snow
      split: train
      weight: 0.4
      classes:
        grass: [unfamiliar]
        smooth_trail: [unfamiliar]
        puddle: [ground, not_ground]
        obstacle: [ground, not_ground]
        low_vegetation: [ground, not_ground]
        high_vegetation: [ground, not_ground]
        sky: [ground, not_ground]
        person: [ground, not_ground]
      unlabelled: null
      taught: false
    target: {path: null, split: null, topic: null, odom: null, params: null, max_frames: 2000}
    labelled_target: null
    teacher: null
    teacher_run: forest-large
    start_from: forest-small-shaded
    distilled_share: 0.5
    teacher_threshold: 0.5
    teacher_mirrors: true
    large_model: true
    check: true
    encoder_weights: null
    precision: auto
    threshold: 0.7
    unscored: []
    workers: 0
    checkpoint_every: 250
    seed: 4
scores:
  hazards: {navigable_iou: 86.23, false_navigable: 7.82, ground_kept: 92.04, frames: 199.0,
    doubted: 10.0, clear_lanes: 15.0, false_stops: 1.0}
  hazards hazards: {person: 29.0, animal: 79.0, object: 66.0, open_water: 33.0, puddle: 19.0,
    rock_or_log: 3.0}
  hazards hazards_missed: {person: 0.0, animal: 8.0, object: 4.0, open_water: 8.0,
    puddle: 12.0, rock_or_log: 0.0}
  ycor/val: {miou: 49.85, navigable_iou: 85.39, false_navigable: 3.63, ground_kept: 89.05,
    frames: 219.0, doubted: 0.0, clear_lanes: 160.0, false_stops: 7.0}
  ycor/val hazards: {puddle: 20.0, obstacle: 39.0, low_vegetation: 107.0, high_vegetation: 249.0}
  ycor/val hazards_missed: {puddle: 14.0, obstacle: 2.0, low_vegetation: 29.0, high_vegetation: 10.0}
