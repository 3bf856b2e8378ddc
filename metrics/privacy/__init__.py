"""Metrics of how much more the synthetic rows resemble training rows than held-out ones."""
