"""Writes dates as a real column does, in a style that reproduces its own dates."""

import re
from collections.abc import Callable, Sequence

import pandas as pd

from synthboard.tabular.writing.numbers import commonest

DateField = Callable[[pd.Timestamp], str]
# Fields, and the signs between them.
DateStyle = list[DateField | str]
# A style must reproduce this share of the real dates. A column may mix several.
MIN_SHARE = 0.25


def _offset(moment: pd.Timestamp, colon: str) -> str:
    offset = moment.isoformat()[-6:] if moment.tzinfo else ""
    return offset.replace(":", colon)


def _short_offset(moment: pd.Timestamp) -> str:
    return re.sub(r"(?<=[-+])0|:00", "", _offset(moment, ":"))


def _digits(number: Callable[[pd.Timestamp], int]) -> list[DateField]:
    return [lambda t: f"{number(t):02}", lambda t: str(number(t))]


def _cased(word: DateField) -> list[DateField]:
    return [word, lambda t: word(t).upper(), lambda t: word(t).lower()]


def _named(name: DateField) -> list[DateField]:
    return [*_cased(name), *_cased(lambda t: name(t)[:3])]


def _fraction(digits: int) -> DateField:
    return lambda t: f"{t.microsecond:06}000"[:digits]


# Each group is used once. Where several fit equally well, the first is taken.
FIELDS: dict[str, list[DateField]] = {
    "year": [lambda t: f"{t.year:04}", lambda t: f"{t.year % 100:02}"],
    "month": [*_digits(lambda t: t.month), *_named(pd.Timestamp.month_name)],
    "day": _digits(lambda t: t.day),
    "weekday": _named(pd.Timestamp.day_name),
    "hour": [*_digits(lambda t: t.hour), *_digits(lambda t: (t.hour - 1) % 12 + 1)],
    "minute": [lambda t: f"{t.minute:02}"],
    "second": [lambda t: f"{t.second:02}"],
    "fraction": [_fraction(digits) for digits in range(9, 0, -1)],
    "half": _cased(lambda t: "AM" if t.hour < 12 else "PM"),
    "offset": [
        lambda t: _offset(t, ":"),
        lambda t: _offset(t, ""),
        lambda t: _offset(t, "")[:3],
        _short_offset,
    ],
    "zone": [lambda t: t.tzname() or ""],
}
PRECEDED_BY = {"minute": "hour", "second": "minute", "fraction": "second", "half": "hour"}


def date_style(texts: Sequence[str], moments: Sequence[pd.Timestamp]) -> DateStyle | None:
    """Picks, left to right, the field that writes the next part of most texts, if any does."""
    left = list(zip(texts, moments, strict=True))
    style: DateStyle = []
    used: set[str] = set()
    while len(left) >= max(MIN_SHARE * len(texts), 1):
        if 2 * sum(not text for text, _ in left) > len(left):
            return style if "year" in used else None
        choices: list[tuple[str, DateField | str]] = [
            (group, field)
            for group, fields in FIELDS.items()
            if group not in used and PRECEDED_BY.get(group, "") in {"", *used}
            for field in fields
        ]
        # A digit is always a field's, or it would be a real date's.
        if not (sign := commonest((text[0] for text, _ in left if text), "")).isdigit():
            choices.append(("", sign))
        rests = [_remainders(left, part) for _, part in choices]
        if not rests:
            break
        best = max(range(len(rests)), key=lambda i: _fit_quality(rests[i]))
        left = rests[best]
        used.add(choices[best][0])
        style.append(choices[best][1])
    return None


def format_date(moment: pd.Timestamp, style: DateStyle) -> str:
    return "".join(part if isinstance(part, str) else part(moment) for part in style)


def _remainders(
    left: list[tuple[str, pd.Timestamp]], part: DateField | str
) -> list[tuple[str, pd.Timestamp]]:
    written = ((text, moment, format_date(moment, [part])) for text, moment in left)
    return [(text[len(own) :], t) for text, t, own in written if own and text.startswith(own)]


def _fit_quality(rests: list[tuple[str, pd.Timestamp]]) -> tuple[int, int]:
    return len(rests), -sum(len(text) for text, _ in rests)
