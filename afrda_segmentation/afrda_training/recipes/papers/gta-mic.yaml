extends: gta-mic-afr
network: {afr: false}
