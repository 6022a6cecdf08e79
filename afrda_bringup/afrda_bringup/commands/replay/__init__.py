"""Running the model and the planner over a recording, without ROS."""
