"""Converts columns to the forms that generators model, and back."""
