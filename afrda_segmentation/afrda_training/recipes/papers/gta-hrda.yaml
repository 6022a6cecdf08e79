extends: gta-hrda-afr
network: {afr: false}
