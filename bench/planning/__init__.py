"""Turns configs into checked jobs with their keys. It runs nothing and writes nothing."""
