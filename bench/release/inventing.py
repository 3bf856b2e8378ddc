"""Ids, names, e-mail addresses and labels in the style of a real column's, none of them real."""

from contextlib import suppress
from itertools import count, islice, product
from string import ascii_lowercase, ascii_uppercase

import numpy as np
import pandas as pd

from synthboard.release.places import Place
from synthboard.release.screening import Screened
from synthboard.release.shapes import new_values, shape_of
from synthboard.tabular.people.personal_data import Content, distinct_texts
from synthboard.tabular.reading.cells import PROBE_ROWS
from synthboard.tabular.writing.numbers import commonest

CONSONANTS, VOWELS = "bdfghklmnprstvz", "aeiou"
WORD = [CONSONANTS, VOWELS] * 3 + [CONSONANTS]
MOST_WORDS = 3
# Reserved for examples by RFC 2606, so that no mail reaches anyone.
DOMAIN = "@example.com"
MAILBOX, LONG_MAILBOX = 10, 18


class Inventor:
    def __init__(self, screened: Screened, rng: np.random.Generator, blind: bool) -> None:
        self._real, self._rng, self._blind = screened.original, rng, blind
        contents = {**screened.aside, **screened.masked}
        self._texts = {
            (name, column): distinct_texts(self._real.tables[name].frame[column])
            for name, column in contents
        }

        def held(*wanted: Content) -> list[str]:
            places = (place for place, content in contents.items() if content in wanted)
            return [text.lower() for place in places for text in self._texts[place]]

        # One column's ids may be another's too, as a manager is an employee.
        self._ids = set(held("ids", "emails"))
        self._words = set(" ".join(held("names")).replace(",", " ").split())

    def values(self, place: Place, content: Content, size: int) -> pd.Series:
        """All different. Ids are whole numbers where the real ones are."""
        texts = self._texts[place]
        if content == "names":
            return pd.Series(self._names(texts[:PROBE_ROWS], size), dtype=object)
        if content == "emails":
            shape = [ascii_lowercase] * (LONG_MAILBOX if self._blind else MAILBOX) + list(DOMAIN)
            return pd.Series(new_values(shape, size, self._ids, self._rng), dtype=object)
        made = new_values(shape_of(texts), size, self._ids, self._rng, self._blind)
        ids, real = pd.Series(made, dtype=object), self._real.tables[place[0]].frame[place[1]]
        if pd.api.types.infer_dtype(real.dropna()[:PROBE_ROWS].tolist()) == "integer":
            # One digit more may not fit in 64 bits. The ids then stay text.
            with suppress(OverflowError):
                ids = ids.map(int).astype(np.int64).astype("Int64")
        return ids

    def lettered(self, place: Place, size: int) -> list[str]:
        """The heading and a letter, as in `midwife A`. After Z comes AA."""
        letters = (
            "".join(each) for length in count(1) for each in product(ascii_uppercase, repeat=length)
        )
        return [f"{place[1]} {each}" for each in islice(letters, size)]

    def _names(self, texts: list[str], size: int) -> list[str]:
        """No word of them is in a real name."""
        length = min(commonest((len(text.split()) for text in texts), 1), MOST_WORDS)
        gap = commonest((", " if ", " in text else " " for text in texts), " ")
        case = commonest(
            (str.upper if t.isupper() else str.lower if t.islower() else str.title for t in texts),
            str.title,
        )
        words = new_values(WORD, length * size, self._words, self._rng)
        names = (" ".join(words[start : start + length]) for start in range(0, len(words), length))
        return [case(name.replace(" ", gap, 1)) for name in names]
