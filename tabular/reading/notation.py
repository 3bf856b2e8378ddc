"""How a table writes its values, and the user's corrections to them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from synthboard.tabular.reading.cells import Cells, any_of, as_text

_MARKER_WORDS = (
    *("na", "n/a", "n.a.", "nan", "NaN", "nat", "NaT", "<na>", "null", "none", "nil", "missing"),
    *("?", "-", "--", "–", "—", ".", "..", "\\n", "0000-00-00", "0000-00-00 00:00:00"),
    *("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"),
)
# Among numbers or dates these mean "missing". Among text they are values like any other.
MISSING_MARKERS = pa.array(
    {case for word in _MARKER_WORDS for case in (word, word.upper(), word.title())}
)


@dataclass(frozen=True)
class Notation:
    # The decimal marks that may occur, the likelier first.
    decimals: str = "."
    # Marks that, in a value like 1,234, could as well be decimal as group thousands.
    ambiguous_marks: str = ""
    day_first: bool | None = None
    date_formats: Mapping[str, str] = field(default_factory=dict)
    missing: Sequence[str] = ()
    # Further missing values, by column.
    missing_codes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    replace: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    # Each column and code or replacement that has matched a value so far.
    matched: set[tuple[str, str]] = field(default_factory=set, compare=False)

    def corrected(self, cells: Cells) -> Cells:
        """Makes the user's replacements, and blanks the values that are declared missing."""
        if changes := self.replace.get(cells.name):
            cells = as_text(cells)
            written = pa.array(list(changes), pa.string())
            position = pc.coalesce(
                pc.index_in(cells.values, written),
                pc.index_in(_without_zero_fraction(cells.values), _without_zero_fraction(written)),
            )
            found = written.take(pc.unique(position).drop_null()).to_pylist()
            self.matched.update((cells.name, value) for value in found)
            meant = pa.array([new or None for new in changes.values()], pa.string()).take(position)
            cells = cells.with_values(pc.if_else(pc.is_valid(position), meant, cells.values))
        return self.without_missing(cells)

    def without_missing(self, cells: Cells) -> Cells:
        for code in (*self.missing, *self.missing_codes.get(cells.name, ())):
            if (value := _as_value(code, cells.values.type)) is not None:
                if any_of(coded := pc.equal(cells.values, value)):
                    self.matched.add((cells.name, code))
                cells = cells.without(coded)
        return cells


def _as_value(code: str, kind: pa.DataType) -> pa.Scalar | None:
    if pa.types.is_boolean(kind):
        return None
    # -99.0 is a whole number, and a date without a zone is in UTC.
    for via in (kind, pa.timestamp("us") if pa.types.is_timestamp(kind) else pa.float64()):
        with suppress(pa.ArrowException):
            return pa.scalar(code).cast(via).cast(kind)
    return None


def _without_zero_fraction(text: pa.Array) -> pa.Array:
    """Lets -99 match -99.0. Exactly three zeros stay, since they may be thousands."""
    return pc.replace_substring_regex(text, r"^(-?\d+)[.,](00?|0{4,})$", r"\1")


def without_markers(cells: Cells) -> Cells:
    return cells.without(pc.is_in(cells.values, MISSING_MARKERS))
