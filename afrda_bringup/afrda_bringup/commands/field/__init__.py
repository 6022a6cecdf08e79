"""Commands that talk to a running robot."""
