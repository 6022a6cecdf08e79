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
provenance:
  steps: 3600
  torch: 2.10.0
  recipe:
    format_version: 1
    sources:
    - {format: ycor, root: ycor, split: train, weight: 3.0}
    - {format: ycor, root: gazebo, split: train, weight: 1.0}
    network: {encoder: mobilenetv3_large_100.ra_in1k, pretrained: true, head_width: 64,
      input_width: 384, input_height: 256}
    steps: 3600
    batch_size: 8
    lr: 0.0004
    head_lr_factor: 5.0
    weight_decay: 0.05
    warmup_steps: 100
    whole_frame_share: 0.1
    threshold: 0.5
    checkpoint_every: 100
    seed: 0
scores:
  gazebo/dev: {miou: 74.15, navigable_iou: 98.36, false_navigable: 1.4}
  ycor/val: {miou: 50.93, navigable_iou: 88.04, false_navigable: 5.57}
