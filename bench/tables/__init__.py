"""A board in words and tables, for people and for programs."""
