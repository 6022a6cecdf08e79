extends: gta-daformer-afr
network: {afr: false}
