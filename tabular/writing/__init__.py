"""Writes typed rows to a file in the same way as the real file is written."""
