"""Writes a study's samples as files for other tools."""

from collections import Counter
from collections.abc import Set
from pathlib import Path
from urllib.parse import quote

from synthboard.common.errors import unknown_name
from synthboard.common.keys import key_of
from synthboard.store.files import read_record
from synthboard.store.folder import Store, layout_path
from synthboard.store.frames import load_samples
from synthboard.store.outputs import Outputs
from synthboard.store.records import Cell
from synthboard.tabular.exchange import write_table

FORMATS = ("csv", "parquet")
LONGEST_NAME = 120


def export(
    store: Store, cells: list[Cell], out: Path, format: str, force: bool
) -> tuple[list[Path], list[str]]:
    """As DATASET/ENTRANT/seed-N.csv; related tables as DATASET/ENTRANT/seed-N/TABLE.csv.

    Returns the files, and the columns that had formulas.
    """
    if format not in FORMATS:
        raise unknown_name("format", format, FORMATS)
    datasets = _file_names({cell.dataset for cell in cells})
    entrants = _file_names({cell.generator for cell in cells})
    files = []
    for cell in cells:
        stem = out / datasets[cell.dataset] / entrants[cell.generator] / f"seed-{cell.seed}"
        layout = read_record(layout_path(store.samples_folder(cell.sample_key))) or {}
        tables = _file_names({table["name"] for table in layout.get("tables", [])})
        stems = {name: stem / safe if len(tables) > 1 else stem for name, safe in tables.items()}
        files.append({name: Path(f"{stem}.{format}") for name, stem in stems.items()})
    paths = [path for own in files for path in own.values()]
    defused = []
    with Outputs(paths, study=store).writing(force) as scratch:
        for cell, own in zip(cells, files, strict=True):
            for name, table in load_samples(store, cell).tables.items():
                defused += write_table(table, scratch[own[name]], for_people=True)
    return paths, defused


def _file_names(labels: Set[str]) -> dict[str, str]:
    """A safe and distinct file name for each label, on any system."""
    names = {label: quote(label, safe=" (),=@[]+") for label in labels}
    names = {label: f"%2E{n[1:]}" if n.startswith(".") else n for label, n in names.items()}
    uses = Counter(name.casefold() for name in names.values())
    return {
        label: name
        if len(name) <= LONGEST_NAME and uses[name.casefold()] == 1
        else f"{name[:LONGEST_NAME]}-{key_of(label)[:8]}"
        for label, name in names.items()
    }
