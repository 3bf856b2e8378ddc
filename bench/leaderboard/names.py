"""What entrants and datasets are called in tables, figures and the report, and their order."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Self, TypeVar

from synthboard.common.labels import Label
from synthboard.store.folder import Store
from synthboard.store.records import Cell

Text = TypeVar("Text", bound=str)


@dataclass(frozen=True)
class NamingChoices:
    """The user's display names and order. A key is a label, or a name for all its variants."""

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

    def over(self, other: "NamingChoices") -> "NamingChoices":
        """These choices, with the other's wherever this one makes none."""
        orders = (self.entrants or other.entrants, self.datasets or other.datasets)
        return NamingChoices(other.names | self.names, *orders)


class DisplayNames:
    """The display name of each label. No two entrants, and no two datasets, get the same."""

    def __init__(self, naming: NamingChoices, cells: Sequence[Cell]) -> None:
        self.naming = naming
        self._labels: dict[str, Label] = {
            label: label for cell in cells for label in (cell.dataset, cell.generator)
        }
        datasets = list(dict.fromkeys(cell.dataset for cell in cells))
        shared = {
            key: text
            for key, text in (datasets[0].overrides if datasets else {}).items()
            if all(label.overrides.get(key) == text for label in datasets)
        }
        # The overrides that every dataset has. Their names leave these to a caption.
        self.shared = _as_text(shared)
        self._datasets = _display_names(datasets, naming.names, shared)
        self._entrants = _display_names({cell.generator for cell in cells}, naming.names, ())

    def entrant(self, label: str) -> str:
        return self._entrants[label]

    def dataset(self, label: str) -> str:
        return self._datasets[label]

    def place(self, label: str) -> str:
        """A dataset within a sentence: without its overrides, unless they tell it from another."""
        name = self._labels[label].name
        namesakes = sum(self._labels[other].name == name for other in self._datasets)
        is_renamed = label in self.naming.names or name in self.naming.names
        return self.dataset(label) if is_renamed or namesakes > 1 else name

    def generator(self, label: str) -> str:
        """The entrant's name without its overrides, for a curve or a row that shows them."""
        name = self._labels[label].name
        return self.naming.names.get(name, name)

    def entrants_in_order(self, labels: Iterable[Text]) -> list[Text]:
        """Those that the user placed come first, and the others keep the order they came in."""
        return self._in_order(labels, self.naming.entrants)

    def datasets_in_order(self, labels: Iterable[Text]) -> list[Text]:
        return self._in_order(labels, self.naming.datasets)

    def _in_order(self, labels: Iterable[Text], chosen: list[str]) -> list[Text]:
        def position(label: str) -> int:
            keys = (label, self._labels[label].name)
            return next((chosen.index(key) for key in keys if key in chosen), len(chosen))

        return sorted(labels, key=position)


def _as_text(overrides: Mapping[str, str]) -> str:
    return ", ".join(f"{key}={text}" for key, text in overrides.items())


def _display_names(
    labels: Iterable[Label], names: Mapping[str, str], shared: Collection[str]
) -> dict[str, str]:
    def name_of(label: Label) -> str:
        if label in names:
            return names[label]
        brief = label.keeping(lambda key: key not in shared)
        if label.name not in names:
            return str(brief)
        name = names[label.name]
        return f"{name} ({_as_text(brief.overrides)})" if brief.overrides else name

    shown = {label: name_of(label) for label in labels}
    uses = Counter(shown.values())
    return {
        label: name if uses[name] == 1 or name == label else f"{name} [{label}]"
        for label, name in shown.items()
    }
