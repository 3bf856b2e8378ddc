"""Generators made of decision trees."""
