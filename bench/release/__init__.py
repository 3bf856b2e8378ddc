"""`synthboard generate`: from an entrant to a file that can be shared, and its sheet."""
