"""The code that runs in an environment. It imports nothing of synthboard from outside this folder.

`serve` and `messages` must work on Python 3.8 and pandas 1.
"""
