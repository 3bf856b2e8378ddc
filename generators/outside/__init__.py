"""Generators that run outside the harness's Python, in an environment of their own."""
