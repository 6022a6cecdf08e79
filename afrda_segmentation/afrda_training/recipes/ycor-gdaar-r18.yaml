# Small enough to compare GDAAR's parts on a CPU.
format_version: 2
sources: [{root: data/ycor}]
network:
  encoder: resnet18.a1_in1k
  head: gdaar
  head_width: 128
  hrda: false
  afr: false
  input_width: 320
  input_height: 192
steps: 300
batch_size: 8
warmup_steps: 20
precision: bf16
