"""The povnav node."""
