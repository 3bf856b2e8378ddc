"""Settings that are read from environment variables. They may be secrets, so no label has them."""

import hashlib
import os
import re
from functools import cache
from typing import Any

from omegaconf import DictConfig

from synthboard.common.config_values import has_text
from synthboard.common.labels import FROM_ENVIRONMENT

RESOLVER = "oc.env:"
VARIABLE = re.compile(rf"{re.escape(RESOLVER)}\s*['\"]?(\w+)")


def reads_environment(config: DictConfig, written: Any, value: Any) -> bool:
    """Whether a setting reads an environment variable, itself or through another setting."""
    if RESOLVER in str(written):
        return True
    if "${" not in str(written):
        return False
    found = (os.environ.get(name) for name in VARIABLE.findall(str(config)))
    return any(repr(text)[1:-1] in repr(value) for text in found if text)


def secret_placeholder(value: Any) -> Any:
    """Replaces text by a code that tells it from other values. Numbers and booleans stay."""
    return f"{FROM_ENVIRONMENT}{_code(repr(value))}" if has_text(value) else value


@cache
def _code(text: str) -> str:
    # A slow hash, so that a list of likely passwords can't be tried against it quickly.
    return hashlib.scrypt(text.encode(), salt=b"synthboard", n=2**14, r=8, p=1, dklen=3).hex()
