"""SDV's models."""
