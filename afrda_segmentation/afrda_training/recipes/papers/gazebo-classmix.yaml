extends: gazebo-mic
self_training: {masked_share: 0}
