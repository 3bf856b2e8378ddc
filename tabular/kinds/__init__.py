"""Turns cells into typed columns."""
