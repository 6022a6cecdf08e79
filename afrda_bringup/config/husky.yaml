# Copy this file, change what you need, and launch with params:=FILE. The values are the defaults,
# and the ranges are in brackets. The launch arguments model, backend, platform, stamped, dry_run,
# horizon_only, depth, fence and use_sim_time win over this file.
/**/povnav:
  ros__parameters:
    # The camera's optical centre, from the centre of the footprint on the ground. It comes from TF,
    # and each line here wins over that. With the first three, TF is not used, and the rest are 0.
    # camera.x:                         # metres ahead [-2, 2]
    # camera.z:                         # metres above the ground [0.05, 5]
    # camera.pitch:                     # radians; positive looks down [-0.5, 1.5]
    # camera.y:                         # metres to the left [-2, 2]
    # camera.yaw:                       # radians; positive looks left [-0.5, 0.5]
    # camera.roll:                      # radians; positive lowers the right side [-3.64, 3.64]
    # A camera that hangs upside down needs a roll of 3.14 here. One on its side is not supported.
    camera_image: auto                  # raw or rectified; auto goes by the image topic's name

    robot.max_speed: 0.3                # m/s; may be changed while running [0.05, 2]
    robot.max_turn_rate: 1.0            # rad/s [0.05, 4]
    max_goal_distance: 100.0            # metres to a goal, or between waypoints [1, 10000]
    goal_tolerance: 0.3                 # metres [0.15, 5]
    waypoint_tolerance: 0.7             # metres; a waypoint passed farther off is missed [0.15, 20]
    detour_limit: 20.0                  # metres from the straight line to a goal [2, 25]
    people_margin: 1.0                  # metres kept from people, where there is room [0, 3]
    safety_margin: 0.1                  # metres round the footprint [0.05, 1]
    creep_speed: 0.25                   # m/s on unseen ground and in reverse [0.05, 0.5]
    free_lifetime: 8.0                  # seconds that ground out of view stays free [2, 60]
    max_tilt: 0.262                     # radians of roll and pitch together [0.02, 0.8]
    # grass_height: 0.3                 # metres that depth lets grass stand [0, 1]
    memory: true                        # false plans on the current image alone
    search: true                        # false makes the goal's own bearing the POG
    stamped: true                       # false for a base that takes Twist
    dry_run: false                      # true sends commands to dry_run/cmd_vel
    horizon_only: false                 # true takes no goal and sends no command
    use_depth: false                    # true plans with the depth topic, and stops without it
    fence: ""                           # "LAT,LON LAT,LON ..."; may be changed while running
    track_folder: ~/afrda_tracks        # for the driven track as GPX; "" saves none

    localisation.imu_is_aligned: false  # true takes the IMU's axes for the body's, whatever TF says
    localisation.max_jump: 3.0          # metres that one correction may move the robot [0.1, 100]
    localisation.gps_error: 3.0         # metres RMS that a fix is off, at least [0.02, 15]
    localisation.max_blind_distance: 60.0  # metres driven without a usable fix [1, 1000]
    # With a datum, latitudes and longitudes are placed through TF's map frame, not by bare fixes.
    # localisation.datum_latitude:      # degrees, of the map's origin [-90, 90]
    # localisation.datum_longitude:     # degrees [-180, 180]
    localisation.datum_yaw: 0.0         # radians from east to the map's x axis [-6.28319, 6.28319]

    # The platform sets the rest, and these are an A200's. Enlarge them if a payload juts out.
    # platform: a200                    # or a300
    # localisation.base_height: 0.1323  # metres from the ground up to base_link [0, 1]
    # robot.length: 0.99                # metres [0.1, 3]
    # robot.width: 0.67                 # metres [0.1, 3]
    # robot.height: 0.39                # metres to the deck, which may hide ground [0, 3]
    # robot.ground_clearance: 0.13      # metres; a blot under half of it is a pebble [0, 0.5]
    # robot.mast_height: 1.0            # metres to its top; depth blocks what hangs lower [0.1, 5]
    # robot.max_acceleration: 1.0       # m/s^2; also the braking that the guard counts on [0.05, 10]
    # robot.max_turn_acceleration: 1.0  # rad/s^2 [0.05, 20]

/**/segmentation:
  ros__parameters:
    model: ""                           # a model folder; empty for the shipped one
    backend: auto                       # or tensorrt, or onnxruntime
    threads: 0                          # 0 for one a core, up to four [0, 256]
    # upside_down: false                # the launch sets it from camera.roll
    # The classes to drive on; may be changed while running. The default is the model's own.
    # navigable: [smooth_trail, grass, rough_trail]
