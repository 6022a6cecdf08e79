# The default recipe's networks, with augmentation for the teacher, and trained for longer.
format_version: 2
teacher:
  network: {encoder: dinov2-small, frozen: true, input_width: 640, input_height: 384}
  steps: 3000
  batch_size: 4
  lr: 8e-4
  detail_crops: false
  whole_frame_share: 0
  navigability_weight: 1
  class_balance: 0.75
network: {encoder: mobilenetv3_large_100.ra_in1k, input_width: 384, input_height: 256}
steps: 10000
batch_size: 16
class_balance: 0.5
checkpoint_every: 500
