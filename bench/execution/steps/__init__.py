"""The work that a child process does for a cell."""
