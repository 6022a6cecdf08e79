"""The life of a goal."""
