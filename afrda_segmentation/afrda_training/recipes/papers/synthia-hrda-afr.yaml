extends: synthia-mic-afr
self_training: {masked_share: 0}
