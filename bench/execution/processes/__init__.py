"""Runs one step in a child process, under limits."""
