"""Metrics of how well the synthetic tables keep the links between the real ones."""
