extends: synthia-hrda-afr
network: {afr: false}
