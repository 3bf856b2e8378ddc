"""What entrants and datasets are called in tables, figures and the report, and their order."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Self

from synthboard.common.labels import split_label
from synthboard.store.folder import Store
from synthboard.store.records import Cell


@dataclass(frozen=True)
class Naming:
    """What the user chose. Each key is a whole label, or a config's name for all its variants."""

    names: dict[str, str] = field(default_factory=dict)
    # These come first, in this order.
    entrants: list[str] = field(default_factory=list)
    datasets: list[str] = field(default_factory=list)

    @classmethod
    def stored(cls, store: Store) -> Self:
        return cls(**store.naming())

    def save(self, store: Store) -> None:
        store.save_naming(asdict(self))

    def setting(self, name: str, usual: str = "") -> str:
        brief = name.removeprefix("generator.")
        return self.names.get(name, self.names.get(brief, usual or brief))

    def over(self, other: "Naming") -> "Naming":
        """With the other's choices wherever this one makes none."""
        orders = (self.entrants or other.entrants, self.datasets or other.datasets)
        return Naming(other.names | self.names, *orders)


class Names:
    """A naming, applied to some cells. No two entrants, and no two datasets, get one name."""

    def __init__(self, naming: Naming, cells: Sequence[Cell]) -> None:
        self.naming = naming
        datasets = list(dict.fromkeys(cell.dataset for cell in cells))
        overrides = [_overrides(label) for label in datasets] or [[]]
        shared = [each for each in overrides[0] if all(each in own for own in overrides)]
        # The overrides that every dataset has. Their names leave these to a caption.
        self.shared = ", ".join(shared)
        self._datasets = _shown(datasets, naming.names, shared)
        self._entrants = _shown({cell.generator for cell in cells}, naming.names, [])

    def entrant(self, label: str) -> str:
        return self._entrants[label]

    def dataset(self, label: str) -> str:
        return self._datasets[label]

    def place(self, label: str) -> str:
        """A dataset within a sentence: without its overrides, unless they tell it from another."""
        name = split_label(label)[0]
        alone = sum(split_label(other)[0] == name for other in self._datasets) == 1
        return (
            name if alone and not {label, name} & self.naming.names.keys() else self.dataset(label)
        )

    def generator(self, label: str) -> str:
        """The entrant's name without its overrides, for a curve or a row that shows them."""
        name = split_label(label)[0]
        return self.naming.names.get(name, name)

    def entrants_in_order(self, labels: Iterable[str]) -> list[str]:
        """Those that the user placed come first, and the others keep the order they came in."""
        return _in_order(labels, self.naming.entrants)

    def datasets_in_order(self, labels: Iterable[str]) -> list[str]:
        return _in_order(labels, self.naming.datasets)


def _overrides(label: str) -> list[str]:
    return [f"{key}={value}" for key, value in split_label(label)[1].items()]


def _shown(labels: Iterable[str], names: Mapping[str, str], shared: list[str]) -> dict[str, str]:
    def name_of(label: str) -> str:
        if label in names:
            return names[label]
        name = split_label(label)[0]
        own = ", ".join(each for each in _overrides(label) if each not in shared)
        if name in names:
            return f"{names[name]} ({own})" if own else names[name]
        return f"{name}({own})" if own else name

    shown = {label: name_of(label) for label in labels}
    uses = Counter(shown.values())
    return {
        label: name if uses[name] == 1 or name == label else f"{name} [{label}]"
        for label, name in shown.items()
    }


def _in_order(labels: Iterable[str], chosen: list[str]) -> list[str]:
    def place(label: str) -> int:
        keys = (label, split_label(label)[0])
        return next((chosen.index(key) for key in keys if key in chosen), len(chosen))

    return sorted(labels, key=place)
