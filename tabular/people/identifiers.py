"""Patterns in which contacts and names are written."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from synthboard.tabular.encoding import Flags
from synthboard.tabular.reading.cells import PROBE_ROWS

EMAIL = r"[^\s@]+@[^\s@]+\.\pL{2,}"
# With a country code, an area code in brackets, or in the groups that phone numbers are written in.
PHONE = (
    r"^(\+\d[\d ()./-]{7,}\d|\(\d{2,5}\) ?\d[\d .-]{4,}\d|(1[ .-])?\d{3}[ .-]\d{3}[.-]\d{4}"
    r"|\d{3} \d{3} \d{4}|0\d{1,4}([ /-]\d{2,8}){2,4}\d\d|0\d( \d\d){4}|0\d{2,4} \d{6,8})$"
)
# Nine digits or more, which no date has, after a prefix that no amount has.
PHONE_IN_TEXT = r"\pL.*[\s:(]((\+\d|0[1-9])([ ()/-]{0,2}\d){7,}|\d{3}\)?[ .-]\d{3}[.-]\d{4})"
# Seven digits in a row, or a label that is nothing but seven digits or more, however grouped.
LONG_NUMBER = r"\d{7}|^\pL{0,4}[ -]?(\d[ ()./-]{0,2}){7,}\pL?$"
DATE_OR_DECIMAL = r"^\d{4}-\d\d-\d\d|^\d\d?[./-]\d\d?[./-]\d{4}$|^-?\d+\.\d+$"
TITLES = "mrs?|ms|miss|dr"
# Prof without its full stop starts a job, as in Prof Specialty.
TITLED = rf"(^|\P{{L}})((?i:{TITLES}|herrn?|frau|mme)\.? |(?i:prof)\. )\pL\pL"
AFTER_INITIAL = r"(^|\P{L})\p{Lu}\. ?\p{Lu}\p{Ll}{2}"
NAME_PARTICLES = r"(?:van|von|der|den|de|del|della|da|dos|di|du|la|le|al|el|bin|ibn|ter|ten|y)"
# Two to five capitalised words.
NAME_WORD = rf"\p{{Lu}}[\pL'’.-]*,?( {NAME_PARTICLES})*"
FULL_NAME = f"^{NAME_WORD}( {NAME_WORD}){{1,4}}$"


def are_contacts(texts: pa.Array) -> bool:
    """Whether most of these distinct texts are e-mail addresses or phone numbers."""
    found = pc.match_substring_regex(texts[:PROBE_ROWS], f"^([^<>]*<)?{EMAIL}>?$|{PHONE}")
    return bool(found.true_count > found.false_count)


def identify_someone(texts: Sequence[str]) -> Flags:
    """Marks the texts with a contact, a long number, or a name after a title or an initial."""
    numbered = matching(texts, LONG_NUMBER) & ~matching(texts, DATE_OR_DECIMAL)
    return numbered | matching(texts, f"{EMAIL}|{PHONE}|{PHONE_IN_TEXT}|{TITLED}|{AFTER_INITIAL}")


def matching(texts: Sequence[str], pattern: str) -> Flags:
    found = pc.match_substring_regex(pa.array(texts, pa.string()), pattern)
    return np.asarray(found.to_numpy(zero_copy_only=False), bool)
