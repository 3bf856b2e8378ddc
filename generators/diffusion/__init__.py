"""TabDDPM, TabSyn and TabDiff. Only `methods` can be imported without loading torch."""
