# The small model's first stage. The large one completes the photographs' labels for it.
extends: forest-large
format_version: 2
teacher_run: runs/forest-large
sources:
  - {root: data/ycor, weight: 9}
  - {root: data/views/train, weight: 2.5, classes: {ice: [unfamiliar]}, taught: true}
  - {root: data/landscapes/train, weight: 4, classes: {ice: [unfamiliar]}, taught: true}
  - {root: data/outdoor-people/train, weight: 2, classes: {ice: [unfamiliar]}, taught: true}
  - {root: data/gazebo, format: rendered, weight: 2.5}
network:
  encoder: mobilenetv4_conv_small.e2400_r224_in1k
  frozen: false
  familiarity: null
  input_width: 384
  input_height: 256
view_size: null
distinct_views: null
steps: 5000
batch_size: 16
lr: 6e-4
head_lr_factor: 4
warmup_steps: 100
detail_crops: true
whole_frame_share: 0.15
degraded_share: 0.2
threshold: 0.6
precision: auto
