"""Many seeded missions, in the flat simulator or in Gazebo."""
