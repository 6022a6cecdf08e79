"""Rigs, mocks and small datasets that several tests use."""
