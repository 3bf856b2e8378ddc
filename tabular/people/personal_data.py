"""Decides what is personal, once, for releases, reports, figures and shared studies."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import pandas as pd
import pyarrow as pa

from synthboard.tabular.dataset import Dataset, TypedTable
from synthboard.tabular.kinds.detection import mostly_distinct
from synthboard.tabular.people.headings import ID_ENDINGS, ROLE_WORDS, heading_words, names_people
from synthboard.tabular.people.identifiers import are_contacts
from synthboard.tabular.people.labels import FEW_CODES, are_names, doubtful_labels, mostly
from synthboard.tabular.people.vocabulary import words_of
from synthboard.tabular.reading.cells import PROBE_ROWS, to_text
from synthboard.tabular.reading.notation import MISSING_MARKERS
from synthboard.tabular.related.entities import people_of

# "text" is whatever else may be personal: addresses, remarks, and labels that are in doubt.
Content = Literal["names", "emails", "ids", "text"]
PERSONAL_NUMBERS = (
    r"(.* )?(ssn|nhs|mrn|iban|passport|phone|telephone|tel|mobile|fax|account|card|licen[cs]e)"
    f" ?({ID_ENDINGS})?"
)
# A count of accounts, or whether there is a phone, is shorter.
PERSONAL_DIGITS = 5
ADDRESSES = r"(.* )?(address|street)( line)?( ?\d)?"
ID_HEADINGS = f"(?!(paid|acid|bid|aid)$)((.* )?({ID_ENDINGS})|id .*|[a-z]{{1,3}}id)"
# Written as one word, as in Kundennummer or KVNR.
JOINED_ID_HEADINGS = r".*(nr|nummer|number)"


@dataclass(frozen=True)
class Judgement:
    # What the whole column holds. None where it may be shown, but for the labels below.
    content: Content | None = None
    # The categories that must not be shown.
    withheld: frozenset[object] = frozenset()


class PersonalDataJudge:
    """Judges the columns of one dataset. A dataset that is `published` has no secret labels."""

    def __init__(self, dataset: Dataset, published: bool = False) -> None:
        self._dataset, self._published = dataset, published

    def column(self, table_name: str, name: str) -> Judgement:
        table = self._dataset.tables[table_name]
        if table.schema.columns[name] in ("id", "text"):
            return Judgement(_content_set_aside(table, name))
        if self._published or table.declared_kind(name) not in ("numerical", "categorical"):
            return Judgement()
        if table.schema.columns[name] == "numerical":
            return Judgement(_content_modelled(table, name))
        values, content = table.frame[name].cat.categories, _content_modelled(table, name)
        doubtful = values
        if content in (None, "names") and len(values):
            doubtful = values[self._doubtful_values(name, values)]
        if content is None and 0 < len(values) <= 2 * len(doubtful):
            content = "text" if values.inferred_type == "string" else "ids"
        withheld = frozenset(doubtful) - set(table.schema.public.get(name, ()))
        return Judgement(content, withheld) if withheld else Judgement()

    def lists_people(self, table_name: str) -> bool:
        """Whether each row of a lookup table is a person, as in a table of staff."""
        if names_people(table_name.removesuffix("s")):
            return True
        table = self._dataset.tables[table_name]
        for name in table.schema.of_kind("categorical", "text", "id"):
            texts = distinct_texts(table.frame[name])
            # A genre has a name too, so that heading alone doesn't count.
            heading = "" if name.casefold() == "name" else name
            if are_names(heading, texts) or any("@" in text for text in texts[:PROBE_ROWS]):
                return True
        return False

    @cached_property
    def real_names(self) -> set[str]:
        """The words in the dataset's columns of names, in lower case."""
        found: set[str] = set()
        for table in self._dataset.tables.values():
            for name in table.schema.of_kind("categorical", "text", "id"):
                if are_names(name, distinct_texts(table.frame[name][: 20 * PROBE_ROWS])):
                    parts = set(" ".join(distinct_texts(table.frame[name])).split())
                    found.update(word.key for text in parts for word in words_of(text))
        return found

    def _doubtful_values(self, name: str, values: pd.Index) -> Sequence[bool]:
        texts = [to_text(value) or "" for value in values.tolist()]
        if values.inferred_type != "string":
            return [len(text) >= 7 and text.isdigit() for text in texts]
        return list(doubtful_labels(name, texts, self.real_names))


def distinct_texts(column: pd.Series) -> list[str]:
    """Lists a column's distinct values as text, without missing ones or markers such as NA."""
    markers = set(MISSING_MARKERS.to_pylist())
    texts = map(to_text, column.dropna().unique().tolist())
    return [text for text in texts if text and text not in markers]


def _content_set_aside(table: TypedTable, name: str) -> Content:
    texts = distinct_texts(table.frame[name][: 20 * PROBE_ROWS])[:PROBE_ROWS]
    texts = texts or distinct_texts(table.frame[name])[:PROBE_ROWS]
    if _are_emails(texts):
        return "emails"
    if are_names(name, texts):
        return "names"
    if table.schema.columns[name] == "text":
        return "ids" if _are_grouped_codes(texts) else "text"
    is_key = name in (table.primary_key, table.schema.group_by)
    # Words that are joined by signs, as in `kettle;lamp`, are mostly distinct too.
    has_digits = mostly([any(map(str.isdigit, text)) for text in texts])
    has_no_signs = mostly([text.isalnum() for text in texts])
    return "ids" if is_key or has_digits or has_no_signs else "text"


def _content_modelled(table: TypedTable, name: str) -> Content | None:
    """Finds names, addresses and ids that were read as categories or whole numbers."""
    column = table.frame[name]
    if column.dtype.kind == "f":
        return None
    values = pd.Index(column.dropna().unique().tolist())
    if values.inferred_type not in ("string", "integer"):
        return None
    texts, is_text = [str(value) for value in values[:PROBE_ROWS]], values.inferred_type == "string"
    if is_text and _are_emails(texts):
        return "emails"
    if is_text and are_names(name, texts):
        return "names"
    heading = heading_words(name)
    numbered = mostly([any(map(str.isdigit, text)) for text in texts])
    if is_text and re.fullmatch(ADDRESSES, heading) and (numbered or len(texts) > FEW_CODES):
        return "text"

    def is_unique() -> bool:
        """Someone's number repeats in all their rows, so people are counted."""
        holders = pd.DataFrame({"person": people_of(table), "value": column.array})
        return mostly_distinct(len(values), len(holders.dropna().drop_duplicates()))

    long = mostly([sum(map(str.isdigit, text)) >= PERSONAL_DIGITS for text in texts])
    several, role = len(texts) > 2, f"(.* )?({ROLE_WORDS})"
    is_id = (
        (is_text and are_contacts(pa.array(texts)))
        or (long and re.fullmatch(PERSONAL_NUMBERS, heading))
        or (several and re.fullmatch(f"{role} ?({ID_ENDINGS})", heading))
        or (re.fullmatch(role, heading) and (long or (is_text and numbered and several)))
        or (re.fullmatch(f"{role}|{ID_HEADINGS}", heading) and is_unique())
        or (long and re.fullmatch(JOINED_ID_HEADINGS, heading) and is_unique())
    )
    return "ids" if is_id else None


def _are_emails(texts: list[str]) -> bool:
    return mostly(["@" in text for text in texts]) and are_contacts(pa.array(texts))


def _are_grouped_codes(texts: Sequence[str]) -> bool:
    """Whether these are ids written in groups, as QQ 12 34 56 C or SW1A 1AA is."""
    return mostly(
        [
            bool(re.fullmatch(r"(?=.*\d)[A-Z\d]+([ ./-][A-Z\d]+)+", text))
            and (not re.search("[A-Z]{3}", text) or mostly([*map(str.isdigit, text)]))
            for text in texts
        ]
    )
