"""Short content keys for plain data."""

import hashlib
import json


def key_of(*parts: object) -> str:
    """Returns a hash of JSON-like values, the same in any process and for any order of keys."""
    text = json.dumps(parts, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:24]
