"""A skid-steer Husky A200 with a mast, a camera that also measures depth, and a gyro."""

import itertools
import math
from xml.etree.ElementTree import Element

from afrda_simulation.gazebo.sdf import geometry, system, tag
from povnav_planner import Camera, Robot

ROBOT = Robot(length=0.99, width=0.67, max_speed=1.0, max_turn_rate=1.0, max_acceleration=1.0)
CAMERA = Camera(
    width=640, height=480, fx=466, fy=466, cx=319.5, cy=239.5, x=0.4, y=0.0, z=0.7, pitch=0.35
)
DEPTH_CAMERA = CAMERA.resized(320, 240)  # the same view. It is rendered only when listened to.
CAMERA_FRAME, IMU_FRAME, GPS_FRAME = "camera_0_color_optical_frame", "imu_0_link", "gps_0_link"
BASE_HEIGHT = 0.1323  # of base_link above the ground
MAST_X, MAST_THICKNESS = 0.33, 0.04
IMAGE_TOPIC, DEPTH_TOPIC = "/husky/camera/image", "/husky/depth/image"
TRUE_POSE_TOPIC = "/truth/odometry"
FRAME_PERIOD = 0.1
MOTION_RATE = 20  # Hz, of odometry and the IMU
HEIGHT = 0.39
GROUND_CLEARANCE = 0.13
WHEEL_RADIUS = 0.1651
WHEEL_WIDTH = 0.1143
WHEELBASE = 0.512
TRACK = 0.555
SKID_MULTIPLIER = 1.875
CHASSIS_MASS, WHEEL_MASS = 39.5, 2.64
SLIP_COMPLIANCE = 0.001  # m/s per newton; more would let a parked robot creep down slopes
PIXEL_NOISE = 0.007
GYRO_NOISE, GYRO_BIAS = 0.002, 0.0001  # rad/s
YELLOW, BLACK = (0.9, 0.7, 0.05, 1), (0.05, 0.05, 0.05, 1)


def camera_sensor(
    kind: str, topic: str, camera: Camera, *options: Element, **fields: object
) -> Element:
    lens = tag(
        "camera",
        tag("image", width=camera.width, height=camera.height, anti_aliasing=0),
        tag("clip", near=0.1, far=100),
        *options,
        horizontal_fov=2 * math.atan(camera.width / (2 * camera.fx)),
    )
    rate = 1 / FRAME_PERIOD
    return tag("sensor", lens, name_=kind, type_=kind, topic=topic, update_rate=rate, **fields)


def pixel_noise() -> Element:
    return tag("noise", type="gaussian", mean=0, stddev=PIXEL_NOISE)


def _solid(
    shape: Element, colour: tuple[float, ...], pose: tuple[float, ...], *surface: Element
) -> list[Element]:
    return [
        tag("collision", shape, *surface, name_="collision", pose=pose),
        tag(
            "visual",
            shape,
            tag("material", ambient=colour, diffuse=colour),
            name_="visual",
            pose=pose,
        ),
    ]


def _chassis() -> Element:
    size = (ROBOT.length, TRACK, HEIGHT - GROUND_CLEARANCE)
    centre = (0, 0, (HEIGHT + GROUND_CLEARANCE) / 2, 0, 0, 0)
    drift = tag("noise", type_="gaussian", stddev=GYRO_NOISE, bias_mean=GYRO_BIAS)
    gyro = tag("imu", tag("angular_velocity", tag("z", drift)))
    mount = (CAMERA.x, CAMERA.y, CAMERA.z, 0, CAMERA.pitch, 0)
    mast = geometry("box", size=(MAST_THICKNESS, TRACK, ROBOT.mast_height - HEIGHT))
    upright = (MAST_X, 0, (ROBOT.mast_height + HEIGHT) / 2, 0, 0, 0)
    return tag(
        "link",
        tag("inertial", tag("inertia", ixx=0.6, iyy=1.7, izz=2.0), mass=CHASSIS_MASS, pose=centre),
        *_solid(geometry("box", size=size), YELLOW, centre),
        tag("collision", mast, name_="mast", pose=upright),
        camera_sensor(
            "camera",
            IMAGE_TOPIC,
            CAMERA,
            pixel_noise(),
            pose=mount,
            gz_frame_id=CAMERA_FRAME,
        ),
        camera_sensor(
            "depth_camera", DEPTH_TOPIC, DEPTH_CAMERA, pose=mount, gz_frame_id=CAMERA_FRAME
        ),
        tag(
            "sensor",
            gyro,
            name_="imu",
            type_="imu",
            topic="/husky/imu",
            update_rate=MOTION_RATE,
            gz_frame_id=IMU_FRAME,
        ),
        name_="base_link",
    )


def _wheel(name: str, x: float, y: float) -> list[Element]:
    # Equal slip along and across the tyres widens the effective track to 1 + (wheelbase/track)²
    # times the real one, which is the skid multiplier to within 2 %.
    grip = tag("ode", mu=1.0, mu2=1.0, slip1=SLIP_COMPLIANCE, slip2=SLIP_COMPLIANCE)
    friction = tag("surface", tag("friction", grip))
    tyre = geometry("cylinder", radius=WHEEL_RADIUS, length=WHEEL_WIDTH)
    link = tag(
        "link",
        tag("inertial", tag("inertia", ixx=0.025, iyy=0.044, izz=0.025), mass=WHEEL_MASS),
        *_solid(tyre, BLACK, (0, 0, 0, math.pi / 2, 0, 0), friction),
        name_=name,
        pose=(x, y, WHEEL_RADIUS, 0, 0, 0),
    )
    axle = tag("axis", xyz=(0, 1, 0))
    joint = tag(
        "joint", axle, name_=f"{name}_joint", type_="revolute", parent="base_link", child=name
    )
    return [link, joint]


def husky_model() -> Element:
    drive = system(
        "DiffDrive",
        topic="/husky/cmd_vel",
        odom_topic="/husky/wheel_odometry",
        odom_publish_frequency=MOTION_RATE,
        frame_id="odom",
        child_frame_id="base_link",
        wheel_separation=TRACK * SKID_MULTIPLIER,
        wheel_radius=WHEEL_RADIUS,
        max_linear_velocity=ROBOT.max_speed,
        min_linear_velocity=-ROBOT.max_speed,
        max_angular_velocity=ROBOT.max_turn_rate,
        min_angular_velocity=-ROBOT.max_turn_rate,
        max_linear_acceleration=ROBOT.max_acceleration,
        min_linear_acceleration=-ROBOT.max_acceleration,
        max_angular_acceleration=ROBOT.max_turn_acceleration,
        min_angular_acceleration=-ROBOT.max_turn_acceleration,
    )
    truth = system(
        "OdometryPublisher",
        odom_topic=TRUE_POSE_TOPIC,
        odom_frame="world",
        odom_publish_frequency=MOTION_RATE,
        dimensions=3,
    )
    model = tag("model", _chassis(), drive, truth, name_="husky")
    for (end, x), (side, y) in itertools.product(
        (("front", WHEELBASE / 2), ("rear", -WHEELBASE / 2)),
        (("left", TRACK / 2), ("right", -TRACK / 2)),
    ):
        model.extend(_wheel(f"{end}_{side}", x, y))
        drive.extend(tag("joints", **{f"{side}_joint": f"{end}_{side}_joint"}))
    return model
