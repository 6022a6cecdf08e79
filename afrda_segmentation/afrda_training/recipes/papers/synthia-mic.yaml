extends: synthia-mic-afr
network: {afr: false}
