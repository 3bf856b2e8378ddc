"""The rules that a table's rows obey. Start at `finding.py`; `kinds/` has a file for each kind."""
