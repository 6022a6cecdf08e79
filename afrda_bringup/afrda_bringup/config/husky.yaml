# Parameters for a Husky A200. Copy this file, fill in the mount, and pass it as params:=FILE.
/**/povnav:
  ros__parameters:
    # The camera's optical centre, from the centre of the footprint on the ground.
    # Measure these: the planner does not move without them.
    # camera.x: 0.4       # metres ahead
    # camera.y: 0.0       # metres to the left
    # camera.z: 0.7       # metres above the ground
    # camera.pitch: 0.35  # radians; positive looks down
    # camera.yaw: 0.0     # radians; positive looks left
    # camera.roll: 0.0    # radians; positive lowers the right side

    robot.length: 0.99
    robot.width: 0.67
    robot.height: 0.39    # of the deck; ground that it hides from the camera is not judged
    robot.max_speed: 0.3
    robot.max_turn_rate: 1.0
    robot.max_acceleration: 1.0  # also the braking that the guard counts on
    robot.max_turn_acceleration: 1.0

    stamped: true         # false for a Humble robot, which takes Twist
