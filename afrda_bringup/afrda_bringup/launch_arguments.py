"""The launch file's arguments. It runs on ROS's own Python, so this imports nothing."""

IMAGE_TOPIC = "sensors/camera_0/color/image"
CAMERA_INFO_TOPIC = "sensors/camera_0/color/camera_info"
ODOMETRY_TOPIC = "platform/odom/filtered"
IMU_TOPIC = "sensors/imu_0/data"
GPS_TOPIC = "sensors/gps_0/fix"
DEPTH_TOPIC = "sensors/camera_0/depth/image"
DEPTH_INFO_TOPIC = "sensors/camera_0/depth/camera_info"

# Default and description. An empty value leaves the choice to the parameter file.
ARGUMENTS = {
    "namespace": ("", "The robot's namespace. Default: a200_0000, or husky_sim in Gazebo"),
    "params": ("", "A parameter file. It may hold the camera's mount, in place of TF's"),
    "model": ("", "A model folder. Default: the shipped one"),
    "unchecked_model": ("", "The model's folder again, to drive though it passed no safety check"),
    "backend": ("", "auto (the default), tensorrt or onnxruntime"),
    "platform": ("", "a200 or a300. Default: a300 if the namespace begins so, or else a200"),
    "image": (IMAGE_TOPIC, "The camera's topic, raw or compressed"),
    "camera_info": (CAMERA_INFO_TOPIC, "The camera's calibration topic"),
    "odom": (ODOMETRY_TOPIC, "The odometry topic"),
    "imu": (IMU_TOPIC, "An IMU with orientation. Used if it is published"),
    "gps": (GPS_TOPIC, "A NavSatFix topic. Used if it is published"),
    "tf": ("tf", "TF's topic, and with _static its other one. /tf for one outside the namespace"),
    "depth": ("", "A depth topic, raw or compressedDepth, or true for Clearpath's. Default: none"),
    "depth_info": ("", "The depth camera's calibration. Default: the camera_info beside it"),
    "fence": ("", "A GPX, KML, GeoJSON or CSV file with a polygon that is never left"),
    "stamped": ("", "true (the default) for TwistStamped, or false for Twist"),
    "dry_run": ("", "true plans without commanding the robot"),
    "horizon_only": ("", "true takes no goal and sends no command, for Nav2 to use the horizon"),
    "use_sim_time": ("", "true follows /clock, as a bag or another simulator needs"),
    "record": ("false", "true saves a bag in ~/afrda_bags; or name a new folder"),
    "rviz": ("false", "true starts RViz"),
    "sim": ("false", "true starts Gazebo in place of a real robot"),
    "seed": ("0", "The simulated forest"),
    "look": ("summer", "The simulated forest's look: summer, autumn, dusk, winter or snow"),
}
