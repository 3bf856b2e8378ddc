"""Finds the labels of a column that may name someone. No list has every name, so doubt counts."""

import re
from collections.abc import Collection, Sequence
from itertools import compress

import numpy as np

from synthboard.tabular.encoding import Flags
from synthboard.tabular.people.headings import (
    ABOUT_THINGS,
    PERSON_WORDS,
    Topic,
    heading_words,
    topic_of,
)
from synthboard.tabular.people.identifiers import FULL_NAME, TITLES, identify_someone, matching
from synthboard.tabular.people.vocabulary import Word, is_place, words_of
from synthboard.tabular.reading.cells import PROBE_ROWS

# These stay even in a column of names.
PLACEHOLDER = r"(?i)^\(?(none|other|unknown|missing|yes|no|n/?a|not[ _-]applicable|[?-])\)?$"
# More numbered labels than this, such as N01 to N30, may be people's ids.
FEW_CODES, NUMBERED = 12, r"^\pL*[ _#-]?\d[\pL\d]*$"
# Under a heading such as `drug`, a kind of word is believed if more labels than this have one.
USUAL_SHARE = 0.25
# The share of a list of things that has an ordinary word. Far fewer people's names have one.
MIN_ORDINARY_SHARE = 0.6
MAX_WORDS_IN_NAME = 6
# These have small letters even in a title, as in `Arts and Crafts`.
CONNECTIVES = ("a", "and", "for", "in", "of", "on", "or", "s", "the")


def doubtful_labels(heading: str, labels: Sequence[str], real_names: Collection[str] = ()) -> Flags:
    """Marks the labels that may name someone. If half of them may, all are marked.

    `real_names` has the words of the dataset's own columns of names, in small letters.
    """
    topic, is_placeholder = topic_of(heading), matching(labels, PLACEHOLDER)
    if topic is Topic.NAMES:
        return ~is_placeholder
    words = [words_of(label) for label in labels]
    if topic is Topic.PLACES:
        # Countries and states have codes, some of which are names somewhere.
        words = [[word for word in each if not word.is_abbreviation] for each in words]
    if topic is Topic.SPECIAL:
        doubtful = _suspect_special_terms(words)
    else:
        doubtful = np.array([_may_name(each, topic) for each in words], bool)
    if topic not in (Topic.CATEGORIES, Topic.SPECIAL):
        # One King is a word, and a column of Kings, Cooks and Hills is people.
        listed = np.array(list(map(_is_mostly_names, words)), bool)
        if mostly(list(listed | doubtful)):
            doubtful |= listed
    doubtful |= np.array([_has_real_name(each, topic, real_names) for each in words], bool)
    if topic is Topic.PLACES:
        doubtful[doubtful] = [not is_place(label) for label in compress(labels, doubtful)]
    if topic not in ABOUT_THINGS and (numbered := matching(labels, NUMBERED)).sum() > FEW_CODES:
        doubtful |= numbered
    doubtful = (doubtful | identify_someone(labels)) & ~is_placeholder
    return ~is_placeholder if 2 * doubtful.sum() >= len(labels) else doubtful


def are_names(heading: str, texts: Sequence[str]) -> bool:
    """Whether these distinct texts are people's names beyond much doubt."""
    topic, texts = topic_of(heading), texts[:PROBE_ROWS]
    worded = [len(t.split()) <= MAX_WORDS_IN_NAME and not re.search(r"[\d@]", t) for t in texts]
    if not mostly(worded) or topic in ABOUT_THINGS:
        return False
    if topic is Topic.NAMES:
        return True
    named = []
    for words, is_full in zip(map(words_of, texts), matching(texts, FULL_NAME), strict=True):
        has_odd_word = any(word.is_unknown or word.is_only_a_name for word in words)
        stands_as_name = is_full or topic is Topic.ROLE
        named.append(_is_mostly_names(words) or (has_odd_word and stands_as_name))
    return mostly(named)


def are_ordinary(texts: Sequence[str]) -> bool:
    """Whether these distinct texts are in ordinary words, and neither names nor numbered people."""
    ordinary = [
        any(word.is_no_name for word in words)
        and not any(word.is_only_a_name or word.is_unknown for word in words)
        and not re.search(rf"\d$|\b({PERSON_WORDS}|subject|{TITLES})\b", heading_words(text))
        for text, words in zip(texts[:PROBE_ROWS], map(words_of, texts), strict=False)
    ]
    return sum(ordinary) >= MIN_ORDINARY_SHARE * len(ordinary)


def mostly(flags: Sequence[bool]) -> bool:
    return 2 * sum(flags) >= len(flags) > 0


def _is_mostly_names(words: list[Word]) -> bool:
    listed = [word.is_known_name and not word.is_category for word in words]
    return 2 * sum(listed) > len(words)


def _may_name(words: list[Word], topic: Topic) -> bool:
    if any(word.is_only_a_name and not word.is_abbreviation for word in words):
        return True
    if _starts_with_given_name(words):
        return True
    if any(word.is_known_name or not word.is_common for word in _capitals_in_sentence(words)):
        return True
    if any(word.is_unknown for word in words):
        return True
    if any(word.is_no_name for word in words):
        return _is_name_by_topic(words, topic)
    if any(word.is_only_a_name or word.is_given_name for word in words):
        return True
    if topic is Topic.ROLE:
        # Even initials count.
        return any(len(word.text) > 1 for word in words) or len(words) > 1
    # A job may be Baker.
    is_surname = [word.is_known_name and not word.is_common for word in words]
    return topic is not Topic.CATEGORIES and any(is_surname)


def _is_name_by_topic(words: list[Word], topic: Topic) -> bool:
    """Judges a label with an ordinary word: a doctor called Brown, or a remark `ask anna`."""
    if topic is Topic.ROLE:
        return all(word.is_known_name and not word.text.islower() for word in words)
    return topic is Topic.REMARKS and any(word.is_given_name for word in words)


def _starts_with_given_name(words: list[Word]) -> bool:
    """Finds a name such as `Anna Marrow`, whose surname is an ordinary word."""
    has_capitals = all(word.text[0].isupper() for word in words)
    return len(words) > 1 and has_capitals and words[0].is_given_name


def _capitals_in_sentence(words: list[Word]) -> list[Word]:
    if not any(word.text.islower() and word.text not in CONNECTIVES for word in words):
        return []
    # One letter, as in `hepatitis B`, names nobody.
    longer = [word for word in words[1:] if len(word.text) > 1]
    return [word for word in longer if word.text.istitle() and not word.is_category]


def _suspect_special_terms(labels: list[list[Word]]) -> Flags:
    """Species and drugs have unknown words, and some are names too, as Adélie is."""
    listed = np.array([any(w.is_only_a_name for w in words) for words in labels], bool)
    unknown = np.array([any(w.is_unknown for w in words) for words in labels], bool)
    doubtful = np.array(list(map(_starts_with_given_name, labels)), bool)
    if not USUAL_SHARE < listed.mean() < 0.5:
        doubtful |= listed
    if (unknown | listed).mean() <= USUAL_SHARE:
        doubtful |= unknown
    return doubtful


def _has_real_name(words: list[Word], topic: Topic, real_names: Collection[str]) -> bool:
    """Looks for the dataset's own names. One that is an ordinary word must stand as a name."""
    real = [word for word in words if len(word.key) > 2 and word.key in real_names]
    if topic is Topic.REMARKS or len(real) > 1:
        return any(not word.is_category for word in real)
    return any(not word.is_ordinary or word in _capitals_in_sentence(words) for word in real)
