# The default for a drive. The shipped networks stay as they are, and gain a part each.
format_version: 2
taxonomy: forest
target: {max_frames: 200}
start_from: forest-small
teacher_run: forest-large
teacher_mirrors: false
network:
  encoder: mobilenetv4_conv_small.e2400_r224_in1k
  adapter_width: 64
steps: 400
batch_size: 8
lr: 1e-3
warmup_steps: 10
detail_crops: false
whole_frame_share: 0.1
degraded_share: 0.1
threshold: 0.7
pasting:
  share: 0.8
  smallest: 0.13
  littered_share: 0.6
  puddle_label: puddle
  own_textures: true
workers: 1
