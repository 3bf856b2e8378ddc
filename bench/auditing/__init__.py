"""The attack that refits: many fits on random halves show what training on each row changes."""
