"""From typed rows to a file that is written as the real one is."""
