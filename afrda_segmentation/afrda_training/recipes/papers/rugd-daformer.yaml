extends: rugd-daformer-afr
network: {afr: false}
