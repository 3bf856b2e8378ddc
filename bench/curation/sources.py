"""The studies that cells may be taken from: a packaged one by its name, or any by its path."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from synthboard.common.errors import InputError
from synthboard.store.folder import FORMAT_FILE, Store
from synthboard.store.records import Cell

PACKAGED = Path(__file__).parents[1] / "packaged"


@dataclass(frozen=True)
class SourceStudy:
    name: str
    # The study's identity, or a packaged study's name.
    key: str
    store: Store

    def gave(self, cell: Cell) -> bool:
        """Whether the cell was imported from this study. A copy of it differs by its name."""
        return (cell.source_key, cell.source) == (self.key, self.name)


def packaged_studies() -> list[str]:
    return sorted(marker.parent.name for marker in PACKAGED.glob(f"*/{FORMAT_FILE}"))


def find_sources(names: Iterable[Path | str]) -> list[SourceStudy]:
    return list(dict.fromkeys(map(find_source, names)))


def find_source(name: Path | str) -> SourceStudy:
    """Opens a study by name or path. A packaged name prevails, in any working directory."""
    if name in packaged_studies():
        return SourceStudy(str(name), str(name), Store.open(PACKAGED / name))
    if not (path := Path(name).expanduser()).exists():
        packaged = ", ".join(packaged_studies()) or "none"
        raise InputError(f"There is no study at {name}. The packaged ones are: {packaged}.")
    store = Store.open(path)
    return SourceStudy(store.root.name, store.identity(), store)
