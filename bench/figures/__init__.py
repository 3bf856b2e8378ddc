"""Figures for a paper, drawn at the size at which they are printed."""
