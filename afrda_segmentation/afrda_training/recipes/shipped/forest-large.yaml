# The shipped large model. Its card says how to lay out the data.
format_version: 2
taxonomy: forest
sources:
  - {root: data/ycor, weight: 9}
  - {root: data/views/train, weight: 3, classes: {ice: [unfamiliar]}}
  - {root: data/landscapes/train, weight: 3, classes: {ice: [unfamiliar]}}
  - {root: data/outdoor-people/train, weight: 1.5, classes: {ice: [unfamiliar]}}
  - {root: data/gazebo, format: rendered, weight: 3}
network:
  encoder: dinov2-small
  frozen: true
  familiarity: {patches: 4096, threshold: 0.45}
  input_width: 640
  input_height: 448
view_size: [448, 320]
distinct_views: 3200
steps: 1600
batch_size: 8
lr: 6e-4
warmup_steps: 50
detail_crops: false
whole_frame_share: 0
close_up_share: 0.15
recoloured_share: 0.1
degraded_share: 0.15
toppled_share: 0.05
pasting:
  share: 0.6
  puddle_label: puddle
  cutouts:
    - data/cutouts/train
    - data/views/train/cutouts
    - data/landscapes/train/cutouts
    - data/outdoor-people/train/cutouts
  textures: [data/textures/train, data/game-textures/train]
class_balance: 0.3
precision: bf16
checkpoint_every: 250
