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
speck_threshold: 0.05
unscored: []
provenance:
  steps: 1500
  torch: 2.10.0
  recipe:
    network:
      encoder: mobilenetv3_large_100.ra_in1k
      pretrained: true
      frozen: false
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
      input_width: 384
      input_height: 256
      frame: null
    steps: 1500
    batch_size: 8
    optimiser: adamw
    lr: 0.0002
    head_lr_factor: 5.0
    weight_decay: 0.05
    warmup_steps: 30
    lr_decay: true
    lr_power: 1.0
    whole_frame_share: 0.1
    augment: true
    crops: null
    recoloured_share: 0.25
    strays: {label: obstacle, share: 0.3}
    logs: {label: obstacle, share: 0.5}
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
    target: {path: train, split: null, topic: null, max_frames: 768}
    labelled_target: null
    teacher:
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
        input_width: 448
        input_height: 256
        frame: null
      steps: 500
      batch_size: 4
      optimiser: adamw
      lr: 0.0008
      head_lr_factor: 5.0
      weight_decay: 0.05
      warmup_steps: 20
      lr_decay: true
      lr_power: 1.0
      whole_frame_share: 0.0
      augment: false
      crops: null
      recoloured_share: 0.0
      strays: {label: obstacle, share: 0.7}
      logs: null
      detail_crops: false
      detail_weight: 0.1
      navigability_weight: 1.0
      class_balance: 0.5
      rare_class_temperature: null
      feature_distance: null
      self_training: null
    teacher_run: forest-small
    start_from: forest-small
    distilled_share: 0.375
    teacher_threshold: 0.7
    consensus: {groups: 256, input_width: 640, input_height: 448}
    encoder_weights: null
    precision: auto
    threshold: 0.5
    speck_threshold: 0.05
    unscored: []
    checkpoint_every: 100
    seed: 0
scores:
  ycor/val: {miou: 54.49, navigable_iou: 87.59, false_navigable: 5.06}
