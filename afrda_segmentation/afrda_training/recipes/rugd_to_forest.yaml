# The paper's RUGD to MESH task, with DINOv2 in place of MiT-B5. Give your own frames as --target.
format_version: 2
sources: [{format: rugd, root: data/RUGD}]
teacher:
  network: {encoder: dinov2-base, head: daformer, head_width: 256, input_width: 576, input_height: 320}
  steps: 40000
  batch_size: 2
  lr: 6e-5
  head_lr_factor: 10
  weight_decay: 0.01
  warmup_steps: 1500
  whole_frame_share: 0
  navigability_weight: 0
  feature_distance:
    classes: [pole, vehicle, object, log, bicycle, person, sign, rock, picnic_table]
  self_training: {}
network: {encoder: mobilenetv3_large_100.ra_in1k, input_width: 384, input_height: 256}
steps: 10000
batch_size: 16
class_balance: 0.5
checkpoint_every: 1000
