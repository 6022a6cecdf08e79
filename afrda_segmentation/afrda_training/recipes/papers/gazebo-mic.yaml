extends: gazebo-mic-afr
network: {afr: false}
