# 180 epochs of 9,000 frames. The paper gives no learning rate for this dataset.
extends: cityscapes-gdaar-r101
sources: [{format: coco, root: data/cocostuff-10k}]
labelled_target: {root: data/cocostuff-10k, split: test}
network: {input_width: 512, input_height: 512, frame: null}
steps: 101250
batch_size: 16
lr: 0.001
