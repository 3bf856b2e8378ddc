"""Columns in the forms that generators model, and back."""
