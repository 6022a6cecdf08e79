# The default recipe, for longer, from YCOR to Gazebo frames whose labels it never opens.
format_version: 1
sources: [{root: data/ycor, split: train}]
target: {path: data/gazebo/train, max_frames: 600}
teacher:
  network: {encoder: dinov2-small, frozen: true, input_width: 448, input_height: 256}
  steps: 700
  batch_size: 4
  warmup_steps: 20
  augment: false
  detail_crops: false
  whole_frame_share: 0
  class_balance: 0.5
teacher_threshold: 0.9  # YCOR has few logs and rocks, so the teacher merely doubts them
distilled_share: 0.25
network: {encoder: mobilenetv3_large_100.ra_in1k, input_width: 384, input_height: 256}
steps: 2600
batch_size: 8
class_balance: 0.5
