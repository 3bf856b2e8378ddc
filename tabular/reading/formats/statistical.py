"""Reads the files of Stata, SPSS and SAS, with their value labels and missing codes."""

import io
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import pandas as pd

from synthboard.common.errors import InputError
from synthboard.tabular.config import TableConfig
from synthboard.tabular.kinds.names import check_width, clean_name, listed
from synthboard.tabular.reading.cells import to_text
from synthboard.tabular.reading.formats.labels import labelled
from synthboard.tabular.reading.layout import RawTable
from synthboard.tabular.reading.limits import check_cells, check_shared_text

# Suffix → the program, and pyreadstat's function.
STATISTICAL_FORMATS = {
    ".dta": ("Stata", "read_dta"),
    ".sav": ("SPSS", "read_sav"),
    ".zsav": ("SPSS", "read_sav"),
    ".por": ("SPSS", "read_por"),
    ".sas7bdat": ("SAS", "read_sas7bdat"),
    ".xpt": ("SAS", "read_xport"),
}
NO_ANSWER = re.compile(
    r"(?i)\W*(refus(ed|al)|declined|(do not|don\W?t) know|dk|no (answer|response)|missing|"
    r"not (applicable|answered|asked|ascertained|stated)|inapplicable|prefer not)"
    r"( to (answer|say))?( ?/.*)?\W*"
)
# Stata counts its periods from 1960.
MONTHS_TO_1970 = 120
OTHER_PERIODS = re.compile(r"%-?t[wqh]")


def read_statistical(data: bytes, suffix: str, path: Path, config: TableConfig) -> RawTable:
    """Reads `data`. It needs the file's `path`, since SAS keeps its labels in a file beside it."""
    import pyreadstat

    program, function = STATISTICAL_FORMATS[suffix]
    read, encoding = getattr(pyreadstat, function), config.encoding
    options = {} if encoding is None or suffix == ".por" else {"encoding": encoding}
    try:
        _, head = read(io.BytesIO(data), metadataonly=True, **options)
        check_width(head.number_columns)
        check_cells(head.number_rows or 0, head.number_columns)
        frame, meta = read(io.BytesIO(data), **options)
        codes = _missing_codes(data, frame, options) if function == "read_sav" else {}
        labels = _sas_labels(path, meta) if program == "SAS" else meta.variable_value_labels
    except InputError:
        raise
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as e:
        raise InputError(
            f"Not readable as a {program} file: {e}. Save it again or, if its letters are the "
            "trouble, set dataset.encoding. If it is plain text, end its name in .csv."
        ) from e
    for name, kind in meta.readstat_variable_types.items():
        # Widened as it comes, a stored 0.1 would be 0.10000000149.
        if kind == "float" and frame[name].dtype.kind == "f":
            frame[name] = frame[name].astype("float32")
    exempt = [name for name in labels if config.missing_codes.get(clean_name(name)) == []]
    unanswered = _blank_non_answers(frame, labels, meta.variable_measure, exempt)
    applied, notes = _apply_labels(frame, labels, meta.variable_measure, {*codes, *unanswered})
    check_shared_text(frame)
    if codes:
        notes.append(f"The file's own missing codes were read as missing in {listed(codes)}.")
    if unanswered:
        notes.append(
            f"Codes with a label such as 'Refused' were read as missing in {listed(unanswered)}. "
            "To keep them, give the column an empty list under dataset.missing_codes."
        )
        codes |= {name: codes.get(name, {}) | found for name, found in unanswered.items()}
    if program == "Stata":
        notes += _apply_periods(frame, meta.original_variable_types)
    meanings = {clean_name(n): applied.get(n, {}) | codes.get(n, {}) for n in applied | codes}
    return RawTable(frame, notes, labels=meanings)


def _missing_codes(data: bytes, frame: pd.DataFrame, options: dict[str, str]) -> dict[str, Any]:
    """Finds the numbers and texts that SPSS calls user-missing, and that are blank in `frame`."""
    import pyreadstat

    written, meta = pyreadstat.read_sav(io.BytesIO(data), user_missing=True, **options)
    found = {name: set(written[name][frame[name].isna()].dropna()) for name in meta.missing_ranges}
    return {
        name: {str(to_text(code)): "" for code in sorted(codes)}
        for name, codes in found.items()
        if codes and all(isinstance(code, float | str) for code in codes)
    }


def _blank_non_answers(
    frame: pd.DataFrame,
    labels: dict[str, dict[Any, str]],
    measures: dict[str, str],
    exempt: Collection[str],
) -> dict[str, dict[str, str]]:
    """Blanks refusals, which are no step of a scale. Among unordered categories they may stay."""
    found = {}
    for name, named in labels.items():
        is_numeric = frame[name].dtype.kind in "if"
        if name in exempt or measures.get(name) == "nominal" or not is_numeric:
            continue
        blank = frame[name].isin([c for c in named if NO_ANSWER.fullmatch(named[c])])
        if blank.any():
            found[name] = {str(to_text(code)): "" for code in sorted(frame[name][blank].unique())}
            frame[name] = frame[name].mask(blank)
    return found


def _apply_periods(frame: pd.DataFrame, formats: dict[str, str]) -> list[str]:
    """Makes months of Stata's %tm columns, and tells of periods that stay numbers."""
    for name, written in formats.items():
        if re.match("%-?tm", written):
            counts = pd.to_numeric(frame[name]).astype(float) // 1 - MONTHS_TO_1970
            ordinals = counts.fillna(0).astype("int64")
            frame[name] = pd.PeriodIndex.from_ordinals(ordinals, freq="M").where(counts.notna())
    others = [name for name, written in formats.items() if OTHER_PERIODS.match(written)]
    note = f"Read as Stata's count of weeks, quarters or half-years since 1960: {listed(others)}."
    return [note] if others else []


def _sas_labels(path: Path, meta: Any) -> dict[str, dict[Any, str]]:
    """Reads each column's labels from a catalogue of the file's name or SAS's default name."""
    import pyreadstat

    for stem in (path.name.partition(".")[0], "formats"):
        if (catalogue := path.with_name(f"{stem}.sas7bcat")).is_file():
            stored = pyreadstat.read_sas7bcat(catalogue)[1].value_labels
            formats = {_format_name(name): labels for name, labels in stored.items()}
            named = {column: _format_name(name) for column, name in meta.variable_to_label.items()}
            return {column: formats[name] for column, name in named.items() if name in formats}
    return {}


def _format_name(written: str) -> str:
    """Removes the width that a format may end in, as in SEX6."""
    return written.rstrip("0123456789.").upper()


def _apply_labels(
    frame: pd.DataFrame,
    labels: dict[str, dict[Any, str]],
    measures: dict[str, str],
    with_codes: set[str],
) -> tuple[dict[str, dict[str, str]], list[str]]:
    """Returns what each code became, and notes. A column with unlabelled values keeps its codes."""
    applied, partial = {}, []
    for name, named in labels.items():
        codes = frame[name].mask(frame[name] == "")
        present = set(codes.dropna().unique())
        if present and present <= named.keys():
            is_text = isinstance(min(present), str)
            measure = measures.get(name)
            ordered = measure == "ordinal" if is_text else measure != "nominal"
            frame[name] = labelled(codes, {code: named[code] for code in sorted(present)}, ordered)
            firsts = codes.dropna().drop_duplicates()
            applied[name] = {str(to_text(code)): frame[name][row] for row, code in firsts.items()}
        elif present & named.keys():
            partial.append(name)
    notes = [f"Read by their value labels: {listed(applied)}."] if applied else []
    if partial:
        notes.append(f"Read by their codes, since only some have labels: {listed(partial)}.")
        if not with_codes.issuperset(partial):
            notes[-1] += " If a code means 'no answer', list it under dataset.missing_codes."
    return applied, notes
