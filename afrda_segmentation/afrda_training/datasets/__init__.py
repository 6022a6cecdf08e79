"""Labelled frames and their augmentation."""
