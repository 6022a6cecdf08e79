# 240 epochs of 4,998 frames. The paper gives no learning rate for this dataset.
extends: cityscapes-gdaar-r101
sources: [{format: pascal, root: data/VOC2010}]
labelled_target: {root: data/VOC2010, split: val}
network: {input_width: 512, input_height: 512, frame: null}
steps: 74970
batch_size: 16
lr: 0.001
