format_version: 1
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
navigable: [smooth_trail, grass, rough_trail]
threshold: 0.5
unscored: []
provenance:
  steps: 3000
  torch: 2.10.0
  recipe:
    network: {encoder: mobilenetv3_large_100.ra_in1k, pretrained: true, frozen: false,
      head: light, head_width: 64, afr: true, input_width: 384, input_height: 256}
    steps: 3000
    batch_size: 8
    lr: 0.0004
    head_lr_factor: 5.0
    weight_decay: 0.05
    warmup_steps: 100
    lr_decay: true
    whole_frame_share: 0.1
    augment: true
    recoloured_share: 0.25
    strays: {label: obstacle, share: 0.3}
    detail_crops: true
    detail_weight: 0.1
    navigability_weight: 2.0
    class_balance: 0.5
    rare_class_temperature: null
    feature_distance: null
    self_training: null
    format_version: 1
    sources:
    - {format: auto, root: ycor, split: train, weight: 1.0}
    target: {path: train, split: null, topic: null, max_frames: 600}
    labelled_target: null
    teacher:
      network: {encoder: dinov2-small, pretrained: true, frozen: true, head: light,
        head_width: 64, afr: true, input_width: 448, input_height: 256}
      steps: 500
      batch_size: 4
      lr: 0.0008
      head_lr_factor: 5.0
      weight_decay: 0.05
      warmup_steps: 20
      lr_decay: true
      whole_frame_share: 0.0
      augment: false
      recoloured_share: 0.0
      strays: {label: obstacle, share: 0.7}
      detail_crops: false
      detail_weight: 0.1
      navigability_weight: 1.0
      class_balance: 0.5
      rare_class_temperature: null
      feature_distance: null
      self_training: null
    teacher_run: null
    distilled_share: 0.375
    teacher_threshold: 0.7
    consensus: {groups: 256, input_width: 640, input_height: 448}
    encoder_weights: null
    precision: auto
    threshold: 0.5
    checkpoint_every: 100
    seed: 0
scores:
  ycor/val: {miou: 51.07, navigable_iou: 87.03, false_navigable: 5.94}
