"""Worlds for Gazebo, and the link to a running server."""
