"""What metrics of more than one pillar stand on: rows, columns, associations and learners."""
