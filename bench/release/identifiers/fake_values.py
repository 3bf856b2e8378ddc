"""Makes up ids, names, e-mail addresses and labels in the style of a real column."""

from collections.abc import Callable
from contextlib import suppress
from itertools import count, islice, product
from string import ascii_lowercase, ascii_uppercase

import numpy as np
import pandas as pd

from synthboard.release.columns import ColumnKey
from synthboard.release.identifiers.id_shapes import random_ids, shape_of
from synthboard.release.identifiers.screening import Screening
from synthboard.tabular.people.personal_data import Content, distinct_texts
from synthboard.tabular.reading.cells import PROBE_ROWS
from synthboard.tabular.writing.numbers import commonest

CONSONANTS, VOWELS = "bdfghklmnprstvz", "aeiou"
WORD_SHAPE = [CONSONANTS, VOWELS] * 3 + [CONSONANTS]
MAX_NAME_WORDS = 3
# Reserved for examples by RFC 2606, so that no mail reaches anyone.
DOMAIN = "@example.com"
MAILBOX_LENGTH, PRIVATE_MAILBOX_LENGTH = 10, 18


class FakeValues:
    def __init__(self, screened: Screening, rng: np.random.Generator, is_private: bool) -> None:
        self._real, self._rng, self._is_private = screened.original, rng, is_private
        contents = {**screened.unmodelled, **screened.masked}
        self._texts = {
            (name, column): distinct_texts(self._real.tables[name].frame[column])
            for name, column in contents
        }

        def real_texts(*wanted: Content) -> list[str]:
            keys = (key for key, content in contents.items() if content in wanted)
            return [text.lower() for key in keys for text in self._texts[key]]

        # One column's ids may be another's too, as a manager is an employee.
        self._real_ids = set(real_texts("ids", "emails"))
        self._real_name_words = set(" ".join(real_texts("names")).replace(",", " ").split())

    def distinct_values(self, key: ColumnKey, content: Content, size: int) -> pd.Series:
        """Returns values of which none is real. Ids are whole numbers where the real ones are."""
        texts = self._texts[key]
        if content == "names":
            return pd.Series(self._names(texts[:PROBE_ROWS], size), dtype=object)
        if content == "emails":
            length = PRIVATE_MAILBOX_LENGTH if self._is_private else MAILBOX_LENGTH
            shape = [ascii_lowercase] * length + list(DOMAIN)
            return pd.Series(random_ids(shape, size, self._real_ids, self._rng), dtype=object)
        new_ids = random_ids(shape_of(texts), size, self._real_ids, self._rng, self._is_private)
        ids, real = pd.Series(new_ids, dtype=object), self._real.tables[key[0]].frame[key[1]]
        if pd.api.types.infer_dtype(real.dropna()[:PROBE_ROWS].tolist()) == "integer":
            # One digit more may not fit in 64 bits. The ids then stay text.
            with suppress(OverflowError):
                ids = ids.map(int).astype(np.int64).astype("Int64")
        return ids

    def lettered_labels(self, key: ColumnKey, size: int) -> list[str]:
        """Returns the column's name with a letter, as in `midwife A`. After Z comes AA."""
        letters = (word for length in count(1) for word in product(ascii_uppercase, repeat=length))
        return [f"{key[1]} {''.join(word)}" for word in islice(letters, size)]

    def _names(self, texts: list[str], size: int) -> list[str]:
        """Returns names of the usual length and case, made of words that no real name has."""
        length = min(commonest((len(text.split()) for text in texts), 1), MAX_NAME_WORDS)
        separator = commonest((", " if ", " in text else " " for text in texts), " ")
        case = commonest(map(_case_of, texts), str.title)
        words = random_ids(WORD_SHAPE, length * size, self._real_name_words, self._rng)
        names = (" ".join(words[start : start + length]) for start in range(0, len(words), length))
        return [case(name.replace(" ", separator, 1)) for name in names]


def _case_of(text: str) -> Callable[[str], str]:
    if text.isupper():
        return str.upper
    return str.lower if text.islower() else str.title
