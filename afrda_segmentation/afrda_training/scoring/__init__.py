"""Scoring a model on labelled frames: by pixel, by hazard missed and by false stop."""
