"""Intervals and tests over seeds and datasets."""
