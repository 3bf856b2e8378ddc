"""What runs inside an environment. It imports nothing of synthboard from outside this folder.

`serve` and `wire` must work on Python 3.8 and pandas 1.
"""
