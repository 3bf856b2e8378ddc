"""Tables that are linked by keys."""
