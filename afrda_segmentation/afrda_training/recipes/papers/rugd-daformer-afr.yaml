extends: rugd-hrda-afr
network: {hrda: false}
