"""Ranks the entrants of a study under a weighting."""
