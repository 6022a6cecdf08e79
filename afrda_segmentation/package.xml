<?xml version="1.0"?>
<package format="3">
  <name>afrda_segmentation</name>
  <version>0.7.1</version>
  <description>AFRDA semantic segmentation: navigability from RGB frames, and its offline trainer</description>
  <maintainer email="maintainers@example.org">The project's maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>povnav_planner</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-yaml</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
