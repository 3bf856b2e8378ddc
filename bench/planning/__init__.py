"""Turns configs into checked jobs with their keys. It fits and scores nothing."""
