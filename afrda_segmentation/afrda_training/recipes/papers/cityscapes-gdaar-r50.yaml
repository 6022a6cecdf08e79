extends: cityscapes-gdaar-r101
network: {encoder: resnet50c.gluon_in1k}
