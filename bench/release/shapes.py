"""New ids in the shape of the real ones, of which none is real."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from string import ascii_lowercase, ascii_uppercase, digits

import numpy as np

from synthboard.tabular.people.labels import doubtful_labels
from synthboard.tabular.writing.numbers import commonest

# For each place in an id, the characters that may stand there.
Shape = list[str]
STUDIED = 20_000
# A character stays if this many ids have it there, and at least half of all.
LEAST_SHARED = 5
FEW_CHARACTERS = 4
# A word in an id. Those in hex digits alone are left out.
LETTERS = r"(?![a-fA-F]+(?![^\W\d_]))(?<![^\W\d_])[^\W\d_]{3,}"
# Were every free id used, the ones left over would be the real ones.
SPARE = 2
# In so many ids, chance hits no real one, and avoiding them shows nothing.
VAST = 1e24


def shape_of(ids: Sequence[str]) -> Shape:
    """The commonest pattern of signs, letters and digits among these distinct ids."""
    ids = ids[:: len(ids) // STUDIED + 1]
    outlines = [re.sub(r"[^\W_]", "x", text) for text in ids]
    usual = commonest(outlines, "x")
    alike = [text for text, outline in zip(ids, outlines, strict=True) if outline == usual]
    # An id may hold a name, as MBEKI-012 does, which neither a fixed nor a narrow place may spell.
    is_named = doubtful_labels("", list(set(re.findall(LETTERS, " ".join(alike))))).any()
    shape = []
    for place, characters in enumerate(zip(*alike, strict=True)):
        seen = Counter(characters)
        shared = sum(text[place : place + 1] == characters[0] for text in ids)
        is_fixed = len(seen) == 1 and shared >= max(LEAST_SHARED, len(ids) / 2)
        if is_named and any(map(str.isalpha, seen)):
            shape.append(_any_letter(seen))
        else:
            shape.append(characters[0] if is_fixed or usual[place] != "x" else _alphabet(seen))
    if shape[0] == digits and not any(text.startswith("0") for text in alike):
        shape[0] = digits[1:]
    return shape


def new_values(
    shape: Shape, count: int, real: set[str], rng: np.random.Generator, blind: bool = False
) -> list[str]:
    """All different, and none in `real`, which is in lower case. A tight shape is loosened.

    `blind` loosens it until it can't hold a real value, so that the draws depend on none of them.
    """
    shape = list(shape)
    if blind:
        while _free_a_digit(shape):
            pass
        while _room(shape) < VAST and _taken(shape, real):
            _lengthen(shape)
    while (free := _room(shape) - _taken(shape, real)) < SPARE * count:
        if not _free_a_digit(shape):
            _lengthen(shape)
    alphabets = [np.array([ord(sign) for sign in alphabet], np.uint32) for alphabet in shape]
    made: dict[str, str] = {}
    while missing := count - len(made):
        size = missing * (_room(shape) // free + 1)
        codes = np.column_stack([rng.choice(alphabet, size) for alphabet in alphabets])
        for text in codes.view(f"U{len(shape)}").ravel().tolist():
            if len(made) < count and text.lower() not in real:
                made.setdefault(text.lower(), text)
    return list(made.values())


def _alphabet(seen: Counter[str]) -> str:
    if all(map(str.isdigit, seen)):
        return digits
    # As in EU-1 and US-2, or the variant of a UUID.
    if 1 < len(seen) <= FEW_CHARACTERS and min(seen.values()) >= LEAST_SHARED:
        return "".join(sorted(seen))
    return _any_letter(seen)


def _any_letter(seen: Counter[str]) -> str:
    """In the cases that were seen, with digits if any were, and only a to f if they are hex."""
    letters = "".join(sign for sign in seen if not sign.isdigit())
    has_digits = len(letters) < len(seen)
    span = 6 if has_digits and set(letters.lower()) <= set("abcdef") else 26
    upper = ascii_uppercase[:span] if any(map(str.isupper, letters)) else ""
    lower = "" if letters.isupper() else ascii_lowercase[:span]
    return (digits if has_digits else "") + upper + lower


def _room(shape: Shape) -> int:
    return math.prod(len(set(alphabet.lower())) for alphabet in shape)


def _taken(shape: Shape, real: set[str]) -> int:
    pattern = re.compile("".join(f"[{re.escape(alphabet.lower())}]" for alphabet in shape))
    return sum(len(text) == len(shape) and bool(pattern.fullmatch(text)) for text in real)


def _free_a_digit(shape: Shape) -> bool:
    """Lets the last fixed digit vary, as the zeros of P000123 may."""
    for place in reversed(range(len(shape))):
        if len(shape[place]) == 1 and shape[place].isdigit():
            shape[place] = digits[1:] if place == 0 and shape[0] != "0" else digits
            return True
    return False


def _lengthen(shape: Shape) -> None:
    last = max((place for place, alphabet in enumerate(shape) if len(alphabet) > 1), default=-1)
    if last < 0:
        shape.append(digits)
    else:
        shape.insert(last + 1, digits if shape[last].isdigit() else shape[last])
