# The paper's schedule and head, on a tuned DINOv2 in place of its MiT-B5.
format_version: 2
target: {max_frames: 10000}
teacher:
  network: {encoder: dinov2-base, head: daformer, head_width: 256, input_width: 1024, input_height: 576}
  steps: 40000
  batch_size: 2
  lr: 6e-5
  head_lr_factor: 10
  weight_decay: 0.01
  warmup_steps: 1500
  whole_frame_share: 0
  rare_class_temperature: 0.01
  self_training: {}
network: {encoder: mobilenetv3_large_100.ra_in1k, input_width: 384, input_height: 256}
steps: 20000
batch_size: 32
class_balance: 0.5
checkpoint_every: 1000
