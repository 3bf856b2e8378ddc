"""What a dataset, an entrant, a sample and a score are. Every command takes its keys from here.

Two things are the same if their keys are equal. A key is made from content, never from a name, and
covers all that shapes the result. The store only compares keys.
"""

# Their versions can change any sample and any score.
BASE_LIBRARIES = ("numpy", "pandas", "scipy", "sklearn")
