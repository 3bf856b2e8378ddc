"""Writes numbers as a real column does, with its marks, decimals, unit and negative sign."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np
import pyarrow as pa

from synthboard.tabular.reading.cells import all_match
from synthboard.tabular.reading.numbers import number_pattern

T = TypeVar("T")
PARTS = re.compile(r"([^\d.,]*)([\d.,](?:[\d.,'’\s]*\d)?)([eE][-+]?\d+)?(\D*)")
NEGATIVE = re.compile(r"[-−(]")


def commonest(items: Iterable[T], default: T) -> T:
    return next((item for item, _ in Counter(items).most_common(1)), default)


@dataclass(frozen=True)
class NumberStyle:
    # What stands before and after the digits.
    positive: tuple[str, str] = ("", "")
    negative: tuple[str, str] = ("-", "")
    mark: str = "."
    thousands: str = ""
    min_decimals: int = 0
    min_digits: int = 1
    # The exponent's letter, in a column that always has one.
    exponent: str = ""

    @classmethod
    def of(cls, texts: Sequence[str], marks: str) -> Self:
        """Finds the style of real values, given the decimal marks that the file may have."""
        parts = [found.groups("") for found in map(PARTS.fullmatch, texts) if found]
        if not parts:
            return cls()
        bodies = pa.array([re.sub(r"\s", " ", body) for _, body, _, _ in parts])
        mark = next((m for m in marks if all_match(bodies, number_pattern(m))), marks[0])
        wholes, _, fractions = zip(*(body.partition(mark) for _, body, _, _ in parts), strict=True)
        ends = [(before, after) for before, _, _, after in parts]
        minus = [pair for pair in ends if NEGATIVE.search("".join(pair))]
        bare = [(re.sub("[-−(]", "", b), re.sub("[-)]", "", a)) for b, a in ends]
        positive = commonest(bare, ("", ""))
        return cls(
            positive,
            commonest(minus, (f"-{positive[0]}", positive[1])),
            mark,
            commonest(re.findall(r"\D", "".join(wholes)), ""),
            min(map(len, fractions)),
            commonest((len(whole) for whole in wholes if re.match(r"0\d", whole)), 1),
            parts[0][2][:1] if all(part[2] for part in parts) else "",
        )

    def written(self, number: float) -> str:
        before, after = self.negative if number < 0 else self.positive
        if self.exponent:
            digits, _, power = np.format_float_scientific(float(abs(number))).partition("e")
            after = f"{self.exponent}{power}{after}"
        elif isinstance(number, int):
            digits = str(abs(number))
        else:
            digits = np.format_float_positional(abs(number))
        whole, _, fraction = digits.partition(".")
        if self.thousands:
            whole = f"{int(whole):,}".replace(",", self.thousands)
        fraction = fraction.ljust(self.min_decimals, "0")
        tail = f"{self.mark}{fraction}" if fraction else ""
        return f"{before}{whole.zfill(self.min_digits)}{tail}{after}"
