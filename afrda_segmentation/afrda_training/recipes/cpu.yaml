# The default. A frozen DINOv2 learns the source, and teaches the small network the target.
format_version: 2
target: {max_frames: 400}
teacher:
  network: {encoder: dinov2-small, frozen: true, input_width: 448, input_height: 256}
  steps: 450
  batch_size: 4
  lr: 8e-4
  warmup_steps: 20
  augment: false  # so that each frame is encoded only once
  detail_crops: false
  whole_frame_share: 0
  navigability_weight: 1
  class_balance: 0.75
network: {encoder: mobilenetv3_large_100.ra_in1k, input_width: 384, input_height: 256}
steps: 400
batch_size: 8
warmup_steps: 30
class_balance: 0.5
teacher_threshold: 0.55  # what the teacher doubts in a new forest is taught as blocked
