"""The AFRDA network and its parts."""
