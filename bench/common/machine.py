"""The kind of machine that a time was taken on."""

import os
import platform
import re
from contextlib import suppress
from functools import cache
from pathlib import Path


@cache
def this_machine() -> str:
    """Describes the processor and system. It is shared with scores, so names no host or user."""
    processor = platform.machine()
    with suppress(OSError):
        if named := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text()):
            processor = " ".join(named[1].split())
    return f"{processor}, {os.cpu_count()} cores, {platform.system()}"
