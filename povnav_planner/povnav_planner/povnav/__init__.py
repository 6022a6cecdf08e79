"""POVNav itself: horizon, POG, HOG, path and servo."""
