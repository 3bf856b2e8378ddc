"""The commands that both make scores and read them: run a sweep, then publish its tables."""
