"""Distance from the wheels and heading from the gyro, as the Husky's filter combines them."""

import math
import sys
from collections import deque

import numpy as np
import rclpy
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import Imu
from std_msgs.msg import Bool
from tf2_msgs.msg import TFMessage

from afrda_simulation.ros.frames import fixed_frames, moving_frame
from povnav_planner.geometry import Pose, Velocity
from povnav_planner.message_fields import seconds
from povnav_planner.ros.interruption import interruptible_ros

BACKLOG = 50
SAME_TIME = 1e-6


class GyroOdometry(Node):
    """Reads only the IMU's turn rate: Gazebo's orientation is the truth, without drift."""

    def __init__(self) -> None:
        super().__init__("odometry")
        self._wheels: deque[Odometry] = deque(maxlen=BACKLOG)
        self._turn_rates: deque[tuple[float, float]] = deque(maxlen=BACKLOG)
        self._pose = Pose(0.0, 0.0, 0.0)
        self._last: tuple[float, Velocity] | None = None
        self._filtered = self.create_publisher(Odometry, "platform/odom/filtered", 10)
        self._tf = self.create_publisher(TFMessage, "tf", 100)
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self.create_publisher(TFMessage, "tf_static", latched).publish(fixed_frames())
        self.create_subscription(Odometry, "platform/odom", self._on_wheels, BACKLOG)
        self.create_subscription(Imu, "sensors/imu_0/data", self._on_imu, BACKLOG)
        # A real base reports its emergency stop too. This one's is never pressed.
        stop = self.create_publisher(Bool, "platform/emergency_stop", qos_profile_sensor_data)
        self.create_timer(1.0, lambda: stop.publish(Bool(data=False)))

    def _on_wheels(self, odometry: Odometry) -> None:
        self._wheels.append(odometry)
        self._catch_up()

    def _on_imu(self, imu: Imu) -> None:
        self._turn_rates.append((seconds(imu.header), imu.angular_velocity.z))
        self._catch_up()

    def _catch_up(self) -> None:
        known_until = self._turn_rates[-1][0] + SAME_TIME if self._turn_rates else -math.inf
        while self._wheels and seconds(self._wheels[0].header) <= known_until:
            self._integrate(self._wheels.popleft())

    def _integrate(self, odometry: Odometry) -> None:
        stamp, twist, place = seconds(odometry.header), odometry.twist.twist, odometry.pose.pose
        twist.angular.z = float(np.interp(stamp, *np.transpose(self._turn_rates)))
        velocity = Velocity(twist.linear.x, twist.angular.z)
        if self._last:
            then, before = self._last
            mean = Velocity(*(np.add(before, velocity) / 2).tolist())
            self._pose = self._pose.advanced(mean, stamp - then)
        self._last = stamp, velocity
        place.position.x, place.position.y, yaw = self._pose
        place.orientation.z, place.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
        self._filtered.publish(odometry)
        self._tf.publish(moving_frame(odometry))


def main() -> None:
    with interruptible_ros(sys.argv) as interrupted:
        node = GyroOdometry()
        while not interrupted.is_set():
            rclpy.spin_once(node, timeout_sec=0.1)


if __name__ == "__main__":
    main()
