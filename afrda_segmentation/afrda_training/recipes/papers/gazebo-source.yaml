extends: gazebo-mic
target: {path: null, split: null}
self_training: null
