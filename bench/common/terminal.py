"""Messages for the terminal."""

import re
import sys

# ECMA-48's control sequences, its control strings such as a window's title, and its other escapes.
ESCAPE_CODES = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*|\x1b[ -/]*[0-~]"
)
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def plain_text(text: str) -> str:
    """Removes the escape codes and control characters, apart from tabs and new lines."""
    return CONTROLS.sub("", ESCAPE_CODES.sub("", text))


def tell(message: str) -> None:
    """Prints to standard error, since standard output is kept for tables."""
    print(plain_text(message), file=sys.stderr, flush=True)
