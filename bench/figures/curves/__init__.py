"""Measures against a setting, or against each other, with bands over seeds."""
