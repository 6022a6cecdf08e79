extends: rugd-hrda-afr
network: {afr: false}
