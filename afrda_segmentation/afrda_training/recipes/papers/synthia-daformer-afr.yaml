extends: synthia-hrda-afr
network: {hrda: false, input_width: 512, input_height: 512, frame: [1024, 512]}
crops: {source_size: [1280, 760]}
self_training: {ignored_border: [15, 120, 0, 0]}
