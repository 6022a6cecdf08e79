extends: synthia-daformer-afr
network: {afr: false}
