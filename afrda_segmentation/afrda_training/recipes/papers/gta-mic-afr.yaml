# AFRDA as published: GTA V to Cityscapes.
format_version: 2
sources: [{format: gta, root: data/gta}]
target: {path: data/cityscapes, split: train, max_frames: 3000}
labelled_target: {root: data/cityscapes, split: val}
check: false
network:
  encoder: mit-b5
  head: daformer
  head_width: 256
  attention_width: 256
  sliding_detail: true
  input_width: 1024
  input_height: 1024
  frame: [2048, 1024]
crops: {source_size: [2560, 1440]}
steps: 40000
batch_size: 2
lr: 6e-5
head_lr_factor: 10
weight_decay: 0.01
warmup_steps: 1500
whole_frame_share: 0
navigability_weight: 0
rare_class_temperature: 0.01
feature_distance:
  classes: [traffic_light, traffic_sign, person, rider, car, truck, bus, train, motorcycle, bicycle]
self_training: {source_only_share: 0, ignored_border: [30, 240, 30, 30]}
checkpoint_every: 1000
