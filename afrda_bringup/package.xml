<?xml version="1.0"?>
<package format="3">
  <name>afrda_bringup</name>
  <version>0.7.1</version>
  <description>Launch file, demo and command line for driving a Husky by one camera</description>
  <maintainer email="maintainers@example.org">The project's maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>afrda_segmentation</exec_depend>
  <exec_depend>afrda_simulation</exec_depend>
  <exec_depend>povnav_planner</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>action_msgs</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geographic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>nav2_msgs</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>ros_gz_bridge</exec_depend>
  <exec_depend>ros_gz_sim</exec_depend>
  <exec_depend>rviz2</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
