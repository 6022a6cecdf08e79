"""What a run says about its result, with or without labels for the target."""
