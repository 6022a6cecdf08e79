# The paper's method at a size for one CPU core: from 'afrda render' to YCOR, without its labels.
format_version: 2
sources: [{root: data/gazebo}]
target: {path: data/ycor, split: train}
labelled_target: {root: data/ycor, split: val}
network:
  encoder: mobilenetv4_conv_small.e2400_r224_in1k
  head_width: 32
  input_width: 192
  input_height: 128
steps: 1000
batch_size: 4
lr: 2e-4
head_lr_factor: 10
warmup_steps: 50
navigability_weight: 0
rare_class_temperature: 0.1
self_training: {source_only_share: 0.5, ema_momentum: 0.99, mask_patch: 16}
unscored: [rough_trail, sky]  # Gazebo shows neither
check: false
checkpoint_every: 500
