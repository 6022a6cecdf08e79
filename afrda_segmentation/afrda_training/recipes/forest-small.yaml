# For a forest with obstacles that the source lacks: both networks see made-up ones.
format_version: 2
sources: [{root: data/ycor, split: train}]
target: {path: data/gazebo/train, max_frames: 768}
teacher:
  network: {encoder: dinov2-small, frozen: true, input_width: 448, input_height: 256}
  steps: 500
  batch_size: 4
  lr: 8e-4
  warmup_steps: 20
  augment: false
  pasting: {share: 0.7}
  distinct_views: 1000
  detail_crops: false
  whole_frame_share: 0
  navigability_weight: 1
  class_balance: 0.5
teacher_threshold: 0.7
distilled_share: 0.375
network: {encoder: mobilenetv3_large_100.ra_in1k, input_width: 384, input_height: 256}
steps: 4500
batch_size: 8
recoloured_share: 0.25
pasting: {share: 0.3}
class_balance: 0.5
