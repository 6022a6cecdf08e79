# GDAAR as published. 240 epochs of 2,975 frames.
format_version: 2
sources: [{format: cityscapes, root: data/cityscapes}]
labelled_target: {root: data/cityscapes, split: val}
network:
  encoder: resnet101c.gluon_in1k  # the c is the three-layer stem
  output_stride: 8
  head: gdaar
  head_width: 512
  hrda: false
  afr: false
  input_width: 768
  input_height: 768
  frame: [2048, 1024]
crops: {most_of_one_class: 1}
steps: 89250
batch_size: 8
optimiser: sgd
lr: 0.01
lr_power: 0.9
head_lr_factor: 1
weight_decay: 0.0001
warmup_steps: 0
whole_frame_share: 0
navigability_weight: 0
checkpoint_every: 1000
