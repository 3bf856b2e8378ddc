"""Metrics of how well the synthetic rows serve for analysis and prediction."""
