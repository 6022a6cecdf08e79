# AFRDA as published: SYNTHIA to Cityscapes, scored on the 16 classes that they share.
extends: gta-mic-afr
sources: [{format: synthia, root: data/synthia}]
crops: {source_size: [2560, 1520]}
unscored: [terrain, truck, train]
