"""Tells the columns and values that name or number people, whatever kind they were read as."""

import re
from collections.abc import Collection, Sequence

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from synthboard.tabular.kinds.detection import mostly_distinct
from synthboard.tabular.people import identifiers as words
from synthboard.tabular.people.vocabulary import is_place, reading
from synthboard.tabular.reading.cells import PROBE
from synthboard.tabular.related.entities import Rows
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
ID_HEADINGS = f"(.* )?({ID_ENDINGS})|id .*|[a-z]{{1,3}}id"
# Written as one word, as in Kundennummer or KVNR.
JOINED_ID_HEADINGS = r".*(nr|nummer|number)"
REMARKS = (
    r"(.* )?((note|comment|remark|memo|commentaire|remarque|nota|comentario)s?|"
    r"(notiz|bemerkung|anmerkung|opmerking)(en)?|kommentare?|free ?text|freitext)( ?\d)?"
)
WORD = r"[^\W\d_]+"
# Prof without its full stop starts a job, as in Prof Specialty.
TITLED = rf"(^|\P{{L}})((?i:{words.TITLES}|herrn?|frau|mme)\.? |(?i:prof)\. )\p{{Lu}}\p{{Ll}}"
# Nine digits or more, which no date has, after a prefix that no amount has.
PHONE_IN_TEXT = r"\pL.*[\s:(]((\+\d|0[1-9])([ ()/-]{0,2}\d){7,}|\d{3}\)?[ .-]\d{3}[.-]\d{4})"


def personal_kind(column: pd.Series, people: Rows) -> Kind | None:
    """What a modelled column must be set aside as, if it holds names, addresses or ids.

    `people` says whose each row is: someone's number repeats in all their rows.
    """
    heading, values = words.heading_words(str(column.name)), _distinct(column)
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
    holders = pd.DataFrame({"person": people, "value": column.array}).dropna().drop_duplicates()
    unique = mostly_distinct(len(values), len(holders))
    is_id = (
        (is_text and words.are_contacts(pa.array(texts)))
        or (long and re.fullmatch(PERSONAL_NUMBERS, heading))
        or (len(texts) > 2 and re.fullmatch(f"{ROLES} ?({ID_ENDINGS})", heading))
        or (
            (unique or long or (is_text and numbered and len(texts) > 2))
            and re.fullmatch(ROLES, heading)
        )
        or (unique and re.fullmatch(ID_HEADINGS, heading))
        or (unique and long and re.fullmatch(JOINED_ID_HEADINGS, heading))
    )
    return "id" if is_id and heading not in ("paid", "acid", "bid", "aid") else None


def are_names(heading: str, texts: Sequence[str]) -> bool:
    """Whether these distinct texts are people's names."""
    heading, texts = words.heading_words(heading), texts[:PROBE]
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
    full = map(all, zip(unusual, _matching(texts, words.FULL_NAME), strict=True))
    return _mostly([each.is_name or whole for each, whole in zip(readings, full, strict=True)])


def are_codes(texts: Sequence[str]) -> bool:
    """Whether these distinct texts are ids written in groups, as QQ 12 34 56 C or SW1A 1AA is."""
    return _mostly(
        [
            bool(re.fullmatch(r"(?=.*\d)[A-Z\d]+([ ./-][A-Z\d]+)+", text))
            and (not re.search("[A-Z]{3}", text) or _mostly([*map(str.isdigit, text)]))
            for text in texts[:PROBE]
        ]
    )


def words_in(texts: Sequence[str]) -> set[str]:
    return set(re.findall(WORD, " ".join(texts).lower()))


def personal_values(column: pd.Series, real_names: Collection[str]) -> list[str]:
    """The categories among others that hold a name or a contact.

    `real_names` has the words of the dataset's own columns of names, which no list may have.
    """
    if pd.api.types.infer_dtype(values := _distinct(column)) != "string":
        return []
    texts, heading = values.tolist(), words.heading_words(str(column.name))
    plainly = _matching(texts, f"{words.EMAIL}|{words.PHONE}|{PHONE_IN_TEXT}")
    may_name, is_remark = not re.fullmatch(NO_PEOPLE, heading), bool(re.fullmatch(REMARKS, heading))
    shapes = zip(_matching(texts, words.FULL_NAME), _matching(texts, TITLED), strict=True)
    named = [
        titled or (full and _is_listed_name(text)) or _mentions_name(text, real_names, is_remark)
        for text, (full, titled) in zip(texts, shapes, strict=True)
    ]
    return [
        text
        for text, contact, name in zip(texts, plainly, named, strict=True)
        if contact or (may_name and name)
    ]


def _mentions_name(text: str, real_names: Collection[str], is_remark: bool) -> bool:
    """Any word of a remark may be one. Elsewhere, only a capital inside a sentence shows it."""
    found = re.findall(WORD, text)
    if not is_remark:
        is_sentence = any(word.islower() and len(word) > 3 for word in text.split())
        found = [word for word in found[1:] if is_sentence and word.istitle()]
    for word in found:
        known = reading(word)
        is_real = len(word) > 2 and word.lower() in real_names
        if not known.has_ordinary_word and (is_real or (known.is_name and not is_place(word))):
            return True
    return False


def _is_listed_name(text: str) -> bool:
    found = reading(text)
    return found.is_name and (not found.has_ordinary_word or reading(text.split()[0]).is_name)


def _matching(texts: Sequence[str], pattern: str) -> list[bool]:
    return list(pc.match_substring_regex(pa.array(texts, pa.string()), pattern).to_pylist())


def _distinct(column: pd.Series) -> pd.Index:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.categories
    return pd.Index(column.dropna().unique())


def _mostly(flags: Sequence[bool]) -> bool:
    return 2 * sum(flags) >= len(flags) > 0
