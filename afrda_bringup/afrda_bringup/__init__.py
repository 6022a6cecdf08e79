"""What needs both perception and planning: the afrda command, the demo and launch."""
