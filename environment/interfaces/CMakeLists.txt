# Builds the package named PACKAGE from the definitions beside this file.
cmake_minimum_required(VERSION 3.20)
project(${PACKAGE} C CXX)

foreach(needed ament_cmake rosidl_cmake rosidl_generator_type_description rosidl_generator_c
    rosidl_typesupport_fastrtps_c rosidl_typesupport_introspection_c rosidl_typesupport_c
    rosidl_generator_py ${NEEDS})
  find_package(${needed} REQUIRED)
endforeach()
# rclpy loads no C++ types, which would double the time.
list(FILTER AMENT_EXTENSIONS_rosidl_generate_idl_interfaces EXCLUDE REGEX "^[a-z_]+_cpp:")

file(GLOB definitions RELATIVE ${CMAKE_SOURCE_DIR} msg/* action/*)
rosidl_generate_interfaces(${PACKAGE} ${definitions} DEPENDENCIES ${NEEDS})
ament_package()
