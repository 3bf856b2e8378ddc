"""Draws new ids in the shape of the real ones, without ever drawing a real one."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from string import ascii_lowercase, ascii_uppercase, digits

import numpy as np

from synthboard.tabular.people.labels import doubtful_labels
from synthboard.tabular.writing.numbers import commonest

# For each position in an id, the characters that may stand there.
IdShape = list[str]
MAX_IDS_STUDIED = 20_000
# A position keeps its character if this many ids, and at least half of all, have it there.
MIN_SHARING_IDS = 5
FEW_CHARACTERS = 4
# A word in an id. Those in hex digits alone are left out.
WORD_PATTERN = r"(?![a-fA-F]+(?![^\W\d_]))(?<![^\W\d_])[^\W\d_]{3,}"
# Were every free id used, the ones left over would be the real ones.
SPARE_FACTOR = 2
# Among so many possible ids no draw hits a real one, so avoiding the real ones reveals nothing.
COLLISION_FREE_CAPACITY = 1e24


def shape_of(ids: Sequence[str]) -> IdShape:
    """Returns the commonest pattern of signs, letters and digits among these distinct ids."""
    ids = ids[:: len(ids) // MAX_IDS_STUDIED + 1]
    outlines = [re.sub(r"[^\W_]", "x", text) for text in ids]
    usual = commonest(outlines, "x")
    alike = [text for text, outline in zip(ids, outlines, strict=True) if outline == usual]
    # An id may hold a name, as MBEKI-012 does, so its letters must be drawn from the alphabet.
    holds_names = doubtful_labels("", list(set(re.findall(WORD_PATTERN, " ".join(alike))))).any()
    shape = []
    for index, chars in enumerate(zip(*alike, strict=True)):
        seen = Counter(chars)
        shared = sum(text[index : index + 1] == chars[0] for text in ids)
        is_fixed = len(seen) == 1 and shared >= max(MIN_SHARING_IDS, len(ids) / 2)
        if holds_names and any(map(str.isalpha, seen)):
            shape.append(_any_letter(seen))
        elif is_fixed or usual[index] != "x":
            shape.append(chars[0])
        else:
            shape.append(_alphabet(seen))
    if shape[0] == digits and not any(text.startswith("0") for text in alike):
        shape[0] = digits[1:]
    return shape


def random_ids(
    shape: IdShape, count: int, real: set[str], rng: np.random.Generator, is_private: bool = False
) -> list[str]:
    """Draws distinct ids that are not in `real`, a set in lower case. A tight shape is widened.

    If `is_private`, it is widened until no real id fits, so that the draws depend on none of them.
    """
    shape = list(shape)
    if is_private:
        while _unfix_last_digit(shape):
            pass
        while _capacity(shape) < COLLISION_FREE_CAPACITY and _real_ids_that_fit(shape, real):
            _lengthen(shape)
    while (free := _capacity(shape) - _real_ids_that_fit(shape, real)) < SPARE_FACTOR * count:
        if not _unfix_last_digit(shape):
            _lengthen(shape)
    alphabets = [np.array([ord(char) for char in alphabet], np.uint32) for alphabet in shape]
    new_ids: dict[str, str] = {}
    while missing := count - len(new_ids):
        size = missing * (_capacity(shape) // free + 1)
        codes = np.column_stack([rng.choice(alphabet, size) for alphabet in alphabets])
        for text in codes.view(f"U{len(shape)}").ravel().tolist():
            if len(new_ids) < count and text.lower() not in real:
                new_ids.setdefault(text.lower(), text)
    return list(new_ids.values())


def _alphabet(seen: Counter[str]) -> str:
    if all(map(str.isdigit, seen)):
        return digits
    # As in EU-1 and US-2, or the variant of a UUID.
    if 1 < len(seen) <= FEW_CHARACTERS and min(seen.values()) >= MIN_SHARING_IDS:
        return "".join(sorted(seen))
    return _any_letter(seen)


def _any_letter(seen: Counter[str]) -> str:
    """Returns all letters in the cases seen, or a to f for hex, and digits if any were seen."""
    letters = "".join(char for char in seen if not char.isdigit())
    has_digits = len(letters) < len(seen)
    span = 6 if has_digits and set(letters.lower()) <= set("abcdef") else 26
    upper = ascii_uppercase[:span] if any(map(str.isupper, letters)) else ""
    lower = "" if letters.isupper() else ascii_lowercase[:span]
    return (digits if has_digits else "") + upper + lower


def _capacity(shape: IdShape) -> int:
    return math.prod(len(set(alphabet.lower())) for alphabet in shape)


def _real_ids_that_fit(shape: IdShape, real: set[str]) -> int:
    pattern = re.compile("".join(f"[{re.escape(alphabet.lower())}]" for alphabet in shape))
    return sum(len(text) == len(shape) and bool(pattern.fullmatch(text)) for text in real)


def _unfix_last_digit(shape: IdShape) -> bool:
    """Lets the last fixed digit vary, as a zero of P000123 may. Returns whether there was one."""
    for index in reversed(range(len(shape))):
        if len(shape[index]) == 1 and shape[index].isdigit():
            shape[index] = digits[1:] if index == 0 and shape[0] != "0" else digits
            return True
    return False


def _lengthen(shape: IdShape) -> None:
    last = max((index for index, alphabet in enumerate(shape) if len(alphabet) > 1), default=-1)
    if last < 0:
        shape.append(digits)
    else:
        shape.insert(last + 1, digits if shape[last].isdigit() else shape[last])
