# AFRDA as published: RUGD to MESH. Give MESH's frames, or your own, as --target.
extends: gta-mic-afr
sources: [{format: rugd, root: data/RUGD}]
target: {path: data/MESH, split: null, max_frames: 10000}
labelled_target: null
network: {input_width: 336, input_height: 336, frame: [600, 338]}
crops: {source_size: [688, 550]}
rare_class_temperature: null
feature_distance:
  classes: [pole, vehicle, object, log, bicycle, person, sign, rock, picnic_table]
self_training: {ignored_border: [0, 0, 0, 0]}
