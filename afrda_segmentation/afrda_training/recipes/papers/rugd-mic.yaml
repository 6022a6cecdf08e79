extends: rugd-mic-afr
network: {afr: false}
