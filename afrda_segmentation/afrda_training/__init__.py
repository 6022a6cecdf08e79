"""Offline training, evaluation and export of AFRDA networks."""
