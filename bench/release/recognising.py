"""Tells the columns and values that name or number people, whatever kind they were read as."""

import re
from collections.abc import Sequence

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from synthboard.tabular.kinds.detection import mostly_distinct
from synthboard.tabular.people import identifiers as words
from synthboard.tabular.people.vocabulary import reading
from synthboard.tabular.reading.cells import PROBE
from synthboard.tabular.schema import Kind

PLACES = "location|place|origin|destination|airport|area|borough|neighbou?rhood|make|team|school"
NO_PEOPLE = (
    f"(.* )?({words.THING_WORDS}|{words.CATEGORY_HEADINGS}|{PLACES}) ?({words.ID_WORDS})?( \\d+)?"
)
ROLES = (
    f"(.* )?({words.NAMING_WORDS}|surgeon|clinician|therapist|supervisor|interviewer|spouse|kin)"
)
# Under these, even Brown and Green are names.
NAMES = r"(.* )?((sur|fore|nick|user)name|(first|last|middle|given|family|full|maiden) ?name)|name"
ID_ENDINGS = "id|no|nr|nbr|num|number|key|code|ref|reference|uuid|guid"
PERSONAL_NUMBERS = (
    r"(.* )?(ssn|nhs|mrn|iban|passport|phone|telephone|tel|mobile|fax|account|card|licen[cs]e)"
    f" ?({ID_ENDINGS})?"
)
ADDRESSES = r"(.* )?(address|street)( line)?( ?\d)?"
# A count of accounts, or whether there is a phone, is shorter.
PERSONAL_DIGITS = 5


def personal_kind(column: pd.Series) -> Kind | None:
    """What a modelled column must be set aside as, if it holds names, addresses or ids."""
    heading, values = words._words(str(column.name)), _distinct(column)
    is_text = pd.api.types.infer_dtype(values) == "string"
    if not len(values) or not (is_text or pd.api.types.infer_dtype(values) == "integer"):
        return None
    texts = [str(value) for value in values[:PROBE]]
    if is_text and are_names(str(column.name), texts):
        return "text"
    numbered = _mostly([any(map(str.isdigit, text)) for text in texts])
    if is_text and re.fullmatch(ADDRESSES, heading) and (numbered or len(texts) > words.FEW_VALUES):
        return "text"
    long = _mostly([sum(map(str.isdigit, text)) >= PERSONAL_DIGITS for text in texts])
    unique = mostly_distinct(len(values), column.count())
    is_id = (
        (is_text and words.are_contacts(pa.array(texts)))
        or (long and re.fullmatch(PERSONAL_NUMBERS, heading))
        or (len(texts) > 2 and re.fullmatch(f"{ROLES} ?({ID_ENDINGS})", heading))
        or (
            (unique or long or (is_text and numbered and len(texts) > 2))
            and re.fullmatch(ROLES, heading)
        )
        or (unique and re.fullmatch(f"(.* )?({ID_ENDINGS})|id .*|[a-z]{{1,3}}id", heading))
    )
    return "id" if is_id and heading not in ("paid", "acid", "bid", "aid") else None


def are_names(heading: str, texts: Sequence[str]) -> bool:
    """Whether these distinct texts are people's names."""
    heading, texts = words._words(heading), texts[:PROBE]
    worded = [len(text.split()) <= 6 and not re.search(r"[\d@]", text) for text in texts]
    if not _mostly(worded) or re.fullmatch(NO_PEOPLE, heading):
        return False
    if re.fullmatch(NAMES, heading):
        return True
    readings = [reading(text) for text in texts]
    unusual = [each.is_name or not each.has_ordinary_word for each in readings]
    if re.fullmatch(f"{ROLES}( name)?|{words.PARTS_OF_NAMES}", heading):
        # Y and N are no initials.
        count = sum(odd and len(text) > 1 for odd, text in zip(unusual, texts, strict=True))
        return 2 * count + any(each.is_name for each in readings) > len(texts)
    full = [odd and shaped for odd, shaped in zip(unusual, _are_full(texts), strict=True)]
    return _mostly([each.is_name or whole for each, whole in zip(readings, full, strict=True)])


def personal_values(column: pd.Series) -> list[str]:
    """The few categories among others that are a full name, or hold an address or a number."""
    if pd.api.types.infer_dtype(values := _distinct(column)) != "string":
        return []
    texts = values.tolist()
    contacts = pc.match_substring_regex(pa.array(texts), f"{words.EMAIL}|{words.PHONE}")
    may_name = not re.fullmatch(NO_PEOPLE, words._words(str(column.name)))
    return [
        text
        for text, contact, full in zip(texts, contacts.to_pylist(), _are_full(texts), strict=True)
        if contact or (may_name and full and _is_listed_name(text))
    ]


def _is_listed_name(text: str) -> bool:
    found = reading(text)
    return found.is_name and (not found.has_ordinary_word or reading(text.split()[0]).is_name)


def _are_full(texts: Sequence[str]) -> list[bool]:
    return list(pc.match_substring_regex(pa.array(texts, pa.string()), words.FULL_NAME).to_pylist())


def _distinct(column: pd.Series) -> pd.Index:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.categories
    return pd.Index(column.dropna().unique())


def _mostly(flags: Sequence[bool]) -> bool:
    return 2 * sum(flags) >= len(flags) > 0
