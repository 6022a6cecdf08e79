"""What a recorded drive says without labels: the ground that the robot crossed is drivable."""
