"""Weighting schemes, and the composite score of a cell under one."""
