"""Metrics of how closely the synthetic rows follow the real distribution."""
