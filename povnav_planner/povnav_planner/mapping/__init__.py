"""What the images say of the ground, added up over frames."""
