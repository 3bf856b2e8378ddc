"""Helpers that several families of metrics use: rows, columns, associations and learners."""
