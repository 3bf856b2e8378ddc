"""What is done to a study as a whole: its status, edits, merges, shares and exports."""
