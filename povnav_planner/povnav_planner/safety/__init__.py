"""What may stop the robot."""
