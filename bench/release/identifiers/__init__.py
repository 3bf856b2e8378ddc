"""Keeps names and ids away from the generator, and gives the release made-up ones."""
