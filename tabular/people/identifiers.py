"""Tells values and headings that name a person."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from synthboard.tabular.people.vocabulary import is_place, reading
from synthboard.tabular.reading.cells import PROBE

EMAIL = r"[^\s@]+@[^\s@]+\.\pL{2,}"
# With a country code, an area code in brackets, or in the groups that phone numbers are written in.
PHONE = (
    r"^(\+\d[\d ()./-]{7,}\d|\(\d{2,5}\) ?\d[\d .-]{4,}\d|(1[ .-])?\d{3}[ .-]\d{3}[.-]\d{4}"
    r"|\d{3} \d{3} \d{4}|0\d{1,4}([ /-]\d{2,8}){2,4}\d\d|0\d( \d\d){4}|0\d{2,4} \d{6,8})$"
)
PERSON_WORDS = (
    "patient|person|participant|respondent|individual|customer|client|user|member|employee|student|"
    "pupil|player|driver|caller|subscriber|guest|donor|voter|applicant|borrower|household|"
    "resident|tenant|inmate|passenger|cust|emp|usubj|subj"
)
# These name people as often as anything else.
LOOSE_WORDS = "(full|first|last|given|family|sur|fore|nick)?name|subject|account|case|pid|mrn|"
PLACE_WORDS = "city|town|county|state|region|district|country"
THING_WORDS = (
    "product|item|article|sku|model|brand|category|store|shop|branch|site|station|route|course|"
    f"{PLACE_WORDS}|zip|postal|postcode|"
    "year|month|week|day|date|hour|age|species|breed"
)
# Under these, a word that no list has is a category.
CATEGORY_HEADINGS = (
    "type|kind|status|level|grade|sex|gender|race|ethnicity|religion|language|nationality|"
    "education|occupation|job|industry|sector|department|diagnosis|treatment|drug|outcome|result|"
    "method|colou?r|island|continent|province"
)
PRICE_WORDS = "price|unitprice|msrp|rrp"
ID_WORDS = "id|no|nr|nbr|num|number|key|code|name"
# Whoever does a job is a person too, though the rows are seldom theirs.
NAMING_WORDS = (
    f"{PERSON_WORDS}|(sur|user|first|last|full|nick)?name|e ?mail|phone|telephone|tel|mobile|"
    "contact|author|owner|doctor|physician|nurse|teacher|manager|agent|rep|salesperson|assignee|by|"
    "nom|nombre|apellidos?|cognome|pr[eé]nom|[fl]name|forename|"
    "nome|naam|navn|namn|vorname|nachname|имя|姓名|氏名|名前|이름"
)
TITLES = "mrs?|ms|miss|dr"
PARTS_OF_NAMES = "first|middle|last|given|maiden"
NAME_PARTICLES = r"(?:van|von|der|den|de|del|della|da|dos|di|du|la|le|al|el|bin|ibn|ter|ten|y)"
# Two to five capitalised words.
NAME_WORD = rf"\p{{Lu}}[\pL'’.-]*,?( {NAME_PARTICLES})*"
FULL_NAME = f"^{NAME_WORD}( {NAME_WORD}){{1,4}}$"
# A capital and no digits, and longer than an abbreviation.
PROPER_NOUN = rf"^({NAME_PARTICLES} |\pL['’])*\p{{Lu}}(\p{{Ll}}{{2}}|\D{{3}})\D*$"
# In small letters, and longer than an abbreviation.
SMALL_WORD = r"^\D*\p{Ll}{4}\D*$"
# Seven digits or more, however they are grouped, unless they are a date.
LONG_NUMBER, DATE = r"(\d[ ()./-]{0,2}){7}", r"^\d{4}-\d\d-\d\d"
# Among more texts than this, only one that has this share of the rows is surely no name.
FEW_VALUES, COMMON_SHARE = 12, 0.1
# The share of a list of goods that has an ordinary word. Far fewer people's names have one.
MIN_PLAIN_GOODS = 0.6


def are_contacts(texts: pa.Array) -> bool:
    """Whether most of these distinct texts are e-mail addresses or phone numbers."""
    found = pc.match_substring_regex(texts[:PROBE], f"^([^<>]*<)?{EMAIL}>?$|{PHONE}")
    return bool(found.true_count > found.false_count)


def heads_people(heading: str) -> bool:
    return _heads(heading, PERSON_WORDS)


def may_head_people(heading: str) -> bool:
    return _heads(heading, LOOSE_WORDS) or heading_words(heading).endswith(" id")


def heads_things(heading: str) -> bool:
    return _heads(heading, f"(.* )?({THING_WORDS})")


def are_goods(texts: Sequence[str], constant: Sequence[str]) -> bool:
    """Whether texts that fix these columns are goods: priced, and called by ordinary words.

    A customer may have one price too, so the words must be neither names nor numbered labels.
    """
    if not any(_heads(heading, f"(.* )?({PRICE_WORDS})") for heading in constant):
        return False
    plain = [
        reading(text).has_ordinary_word
        and not re.search(rf"\d$|\b({PERSON_WORDS}|subject|{TITLES})\b", heading_words(text))
        for text in texts[:PROBE]
    ]
    return sum(plain) >= MIN_PLAIN_GOODS * len(plain)


def possible_names(column: pd.Series) -> set[object]:
    """The categories that may name someone. Where there is doubt, they may."""
    heading, values = str(column.name), column.cat.categories
    shares = column.value_counts(sort=False).to_numpy() / max(len(column), 1)
    texts = pa.array([str(value).removesuffix(".0") for value in values], pa.string())

    def matches(pattern: str) -> pd.Series:
        return pc.match_substring_regex(texts, pattern).to_pandas()

    named = matches(EMAIL) | (matches(LONG_NUMBER) & ~matches(DATE) & ~matches(r"^-?\d+\.\d+$"))
    if values.inferred_type == "string":
        naming = f"(.* )?({NAMING_WORDS})( ({ID_WORDS}))?|{PARTS_OF_NAMES}"
        if re.fullmatch(naming, heading_words(heading)) or matches(FULL_NAME).mean() >= 0.5:
            return set(values)
        wordlike = (matches(PROPER_NOUN) | matches(SMALL_WORD)).to_numpy(bool)
        named |= _doubtful_words(heading, values, wordlike, shares)
        if len(values) > FEW_VALUES:
            named |= (shares < COMMON_SHARE) | matches(FULL_NAME)
    return set(values[named.to_numpy(bool)])


def _doubtful_words(
    heading: str, values: pd.Index, wordlike: NDArray[np.bool_], shares: NDArray[np.float64]
) -> NDArray[np.bool_]:
    """No list has every name, so a word that none has may be one: `Quistgaard` beside `Mbeki`."""
    of_places = _heads(heading, f"(.* )?({PLACE_WORDS}|province)")
    listed, unknown = np.zeros((2, len(values)), bool)
    # The rarer ones among so many are withheld anyway.
    commonest = np.argsort(-shares, kind="stable")[:PROBE]
    for place in commonest:
        if not (of_places and is_place(values[place])):
            words = reading(values[place])
            listed[place] = words.is_name
            unknown[place] = not words.has_ordinary_word and any(map(str.isalpha, values[place]))
    if not of_places and (heads_things(heading) or _heads(heading, f"(.* )?({CATEGORY_HEADINGS})")):
        # No list has species or drugs either. The heading is believed, unless names outnumber it.
        return np.full(len(values), listed[commonest].mean() >= 0.5)
    doubtful = listed | unknown & (wordlike | listed.any())
    if doubtful[commonest].mean() >= 0.5:
        return np.ones(len(values), bool)
    return np.asarray(listed | unknown & wordlike)


def _heads(heading: str, words: str) -> bool:
    return bool(re.fullmatch(f"(id )?({words}) ?({ID_WORDS})?", heading_words(heading)))


def heading_words(heading: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", heading))
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))
