# The shipped model. Its card says how to lay out the two sources.
format_version: 1
sources:
  - {root: data/ycor, split: train, weight: 3}
  - {root: data/gazebo, split: train, weight: 1}
network:
  encoder: mobilenetv3_large_100.ra_in1k
  head_width: 64
  input_width: 384
  input_height: 256
steps: 3600
batch_size: 8
lr: 4e-4
