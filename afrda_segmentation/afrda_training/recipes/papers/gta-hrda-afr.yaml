extends: gta-mic-afr
self_training: {masked_share: 0}
