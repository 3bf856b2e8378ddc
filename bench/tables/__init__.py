"""Turns a study's results into tables and a methods section: text, Markdown, LaTeX, CSV, JSON."""
