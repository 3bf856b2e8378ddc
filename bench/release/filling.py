"""Gives samples the columns that no generator sees: new ids, and made-up or empty text."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from string import ascii_lowercase

import numpy as np
import pandas as pd
import pyarrow as pa

from synthboard.release.recognising import are_codes, are_names, words_in
from synthboard.release.screening import Place, title
from synthboard.release.shapes import new_values, shape_of
from synthboard.tabular.dataset import Dataset
from synthboard.tabular.people.identifiers import are_contacts
from synthboard.tabular.reading.cells import PROBE, spell
from synthboard.tabular.reading.spelling import MARKERS
from synthboard.tabular.schema import MODELLED_KINDS
from synthboard.tabular.writing.numbers import commonest

NEW_IDS, NAMES, EMAILS, EMPTY = "New ids", "Made-up names", "Made-up e-mails", "Left empty"
CONSONANTS, VOWELS = "bdfghklmnprstvz", "aeiou"
WORD = [CONSONANTS, VOWELS] * 3 + [CONSONANTS]
MOST_WORDS = 3
# Reserved for examples by RFC 2606, so that no mail reaches anyone.
DOMAIN = "@example.com"
MAILBOX, LONG_MAILBOX = 10, 18


@dataclass(frozen=True)
class Filled:
    dataset: Dataset
    # What was done → the columns.
    done: dict[str, list[str]]


def filled(
    samples: Dataset, real: Dataset, kept: set[Place], rng: np.random.Generator, blind: bool
) -> Filled:
    """`real` has every row of the input. With `blind`, only its formats shape the result."""
    maker, tables = _Maker(real, rng, blind), {}
    renamed: dict[str, tuple[pd.Index, pd.Series]] = {}
    done = defaultdict(list)
    for name, table in real.tables.items():
        # The samples' lookups have only the columns that a generator sees.
        made = (samples if name in real.owned() else real).tables[name].frame
        parents = {
            link.foreign_key: link.parent for link in real.relationships if link.child == name
        }
        frame = pd.DataFrame(index=made.index)
        for column, kind in table.schema.columns.items():
            if column in parents:
                old, new = renamed[parents[column]]
                frame[column] = new.array.take(old.get_indexer(made[column]), allow_fill=True)
            elif kind in MODELLED_KINDS or (name, column) in kept:
                frame[column] = made[column]
            else:
                what, frame[column] = maker.column(name, column, len(made))
                done[what].append(title(real, name, column))
        if key := table.primary_key:
            first = ~made[key].duplicated()
            renamed[name] = pd.Index(made[key][first]), _as_keys(frame[key][first])
        tables[name] = replace(table, frame=frame)
    return Filled(real.with_tables(tables), dict(done))


def _as_keys(column: pd.Series) -> pd.Series:
    """In a type that can hold a gap."""
    return column.astype("Int64" if column.dtype.kind == "i" else object)


class _Maker:
    def __init__(self, real: Dataset, rng: np.random.Generator, blind: bool) -> None:
        self._real, self._rng, self._blind = real, rng, blind
        self._texts = {
            (name, column): _distinct_texts(table.frame[column])
            for name, table in real.tables.items()
            for column in table.schema.of_kind("id", "text")
        }
        self._names = {place for place, texts in self._texts.items() if are_names(place[1], texts)}
        self._numbered = {
            (name, column)
            for (name, column), texts in self._texts.items()
            if real.tables[name].schema.columns[column] == "id" or are_codes(texts)
        }
        # One column's ids may be another's too, as a manager is an employee.
        self._ids = {text.lower() for place in self._numbered for text in self._texts[place]}
        self._words = words_in([text for place in self._names for text in self._texts[place]])

    def column(self, name: str, column: str, rows: int) -> tuple[str, pd.Series]:
        table, texts = self._real.tables[name], self._texts[name, column]
        real, is_id = table.frame[column], (name, column) in self._numbered
        is_key = column in (table.primary_key, table.schema.group_by)
        if _are_emails(texts):
            what, values = EMAILS, self._emails(rows)
        elif (name, column) in self._names and not self._blind:
            # Names repeat about as often as the real ones do.
            pool = rows if is_key else max(round(rows * len(texts) / real.count()), 1)
            what, values = NAMES, np.resize(self._made_up(texts, pool), rows).tolist()
            self._rng.shuffle(values)
        elif texts and is_id and (name, column) not in self._names:
            what, values = NEW_IDS, self._new_ids(real, texts, rows)
        else:
            return EMPTY, pd.Series([None] * rows, dtype=object)
        result = pd.Series(values, dtype=object)
        if what == NEW_IDS and pd.api.types.infer_dtype(real) == "integer":
            # One digit more may not fit in 64 bits. The ids then stay text.
            with suppress(OverflowError):
                result = result.map(int).astype(np.int64).astype("Int64")
        if self._blind or column == table.primary_key:
            return what, result
        gaps = real.isna() | real.isin(MARKERS.to_pylist())
        return what, result.where(self._rng.random(rows) >= gaps.mean(), None)

    def _new_ids(self, real: pd.Series, texts: list[str], rows: int) -> list[str]:
        ids = new_values(shape_of(texts), rows, self._ids, self._rng, self._blind)
        is_sorted = not self._blind and real.dropna().is_monotonic_increasing
        return sorted(ids) if is_sorted else ids

    def _emails(self, rows: int) -> list[str]:
        shape = [ascii_lowercase] * (LONG_MAILBOX if self._blind else MAILBOX) + list(DOMAIN)
        return new_values(shape, rows, self._ids, self._rng)

    def _made_up(self, texts: list[str], count: int) -> list[str]:
        """No word of them is in a real name."""
        texts = texts[:PROBE]
        size = min(commonest((len(text.split()) for text in texts), 1), MOST_WORDS)
        gap = commonest((", " if ", " in text else " " for text in texts), " ")
        case = commonest(
            (str.upper if t.isupper() else str.lower if t.islower() else str.title for t in texts),
            str.title,
        )
        words = new_values(WORD, size * count, self._words, self._rng)
        names = (" ".join(words[start : start + size]) for start in range(0, len(words), size))
        return [case(name.replace(" ", gap, 1)) for name in names]


def _distinct_texts(column: pd.Series) -> list[str]:
    markers = set(MARKERS.to_pylist())
    return [
        text
        for text in map(spell, column.dropna().unique().tolist())
        if text and text not in markers
    ]


def _are_emails(texts: list[str]) -> bool:
    some = texts[:PROBE]
    return 2 * sum("@" in text for text in some) > len(some) and are_contacts(pa.array(some))
