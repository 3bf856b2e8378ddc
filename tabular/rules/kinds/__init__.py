"""Each file holds one kind of rule, and the search that finds it."""
