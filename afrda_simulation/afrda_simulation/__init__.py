"""Generated forests, and a Husky that drives through them in Gazebo."""
