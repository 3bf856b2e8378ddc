"""Short content keys for plain data."""

import hashlib
import json


def key_of(*parts: object) -> str:
    """A key that is equal for equal JSON-like values, in any process. Dict order doesn't count."""
    text = json.dumps(parts, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:24]
