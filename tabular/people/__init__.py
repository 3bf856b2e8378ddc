"""The people behind the rows: who they are, and which values name them."""
