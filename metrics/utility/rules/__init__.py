"""Rules that real rows obey, and the synthetic rows that break them."""
