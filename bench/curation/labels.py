"""Labels as users type them, and cells under other labels than their configs give them."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from itertools import count, groupby

from synthboard.common.errors import unknown_name
from synthboard.common.labels import QUOTED, Label
from synthboard.store.records import Cell

FIELDS = ("dataset", "generator")
# A quoted value, whose brackets and commas are its own, or any one sign.
TOKEN = re.compile(rf"={QUOTED}(?=\s*[,)])|.", re.DOTALL)


def split_label_list(words: Iterable[str], known: Collection[str]) -> list[str]:
    """Splits words such as `a,b(k=1, n=2)` into labels. A known label is never split."""
    return [label for word in words for label in ([word] if word in known else _listed_in(word))]


def _listed_in(word: str) -> list[str]:
    """Split at each comma outside a label's brackets."""
    labels, depth = [""], 0
    for token in TOKEN.findall(word):
        depth += {"(": 1, ")": -1}.get(token, 0)
        if token == "," and depth <= 0:
            labels.append("")
        else:
            labels[-1] += token
    return labels


def resolve_label(what: str, typed: str, labels: Collection[Label]) -> Label:
    """The label that a user meant. A name alone will do if only one label has it, and overrides may
    come in any order.
    """
    exact = [label for label in labels if label == typed]
    # Spaces beside commas don't count.
    wanted = Label.parse(_spaced(typed.strip()))
    alike = [
        label
        for label in labels
        if label.name.strip() == wanted.name.strip()
        and {key: _spaced(text) for key, text in label.overrides.items()} == wanted.overrides
    ]
    variants = sorted(label for label in labels if label.name == typed)
    for found in (exact, alike, variants):
        if len(found) == 1:
            return found[0]
    raise unknown_name(what, typed, variants or sorted(labels))


def _spaced(text: str) -> str:
    return re.sub(r"\s*,\s*", ", ", text)


def seed_ranges(seeds: Iterable[int]) -> str:
    """As in "0,1,5-60", for a column that must stay narrow."""
    places = enumerate(sorted(set(seeds)))
    runs = ([seed for _, seed in run] for _, run in groupby(places, lambda at: at[1] - at[0]))
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 3 else seeds_of(run) for run in runs)


def seeds_of(seeds: Iterable[int]) -> str:
    return ",".join(map(str, sorted(set(seeds))))


def version(cell: Cell, field: str) -> str:
    """The version of the cell's "dataset" or "generator". An external file's is its rows' key."""
    return cell.data.version if field == "dataset" else cell.generator_version or cell.sample_key


def relabelled(cell: Cell, field: str, label: Label) -> Cell:
    """The cell under another label. It remembers its first label, unless it is back under that."""
    first = cell.original_label(field)
    former = cell.renamed_from | {field: first}
    if label == first:
        del former[field]
    labels = {name: getattr(cell, name) for name in FIELDS} | {field: label}
    return replace(
        cell, dataset=labels["dataset"], generator=labels["generator"], renamed_from=former
    )


class Renames:
    """Maps labels as configs give them to those that `study rename` has set in a study."""

    def __init__(self, held: Iterable[Cell]) -> None:
        self._labels: dict[tuple[str, str, str], Label] = {}
        for cell in held:
            for field in FIELDS:
                label, first = getattr(cell, field), cell.renamed_from.get(field)
                self._labels[field, label, version(cell, field)] = label
                if first:
                    self._labels.setdefault((field, first, version(cell, field)), label)

    def follow(self, cell: Cell) -> Cell:
        """The cell under the study's labels."""
        for field in FIELDS:
            if label := self._labels.get((field, getattr(cell, field), version(cell, field))):
                cell = relabelled(cell, field, label)
        return cell


def distinct_label(cell: Cell, source: str, taken: Mapping[Label, str]) -> Label:
    """A label such as `cart@reference`, for an imported entrant whose own label is in use.

    `taken` has the version of each label in use.
    """
    label = f"{cell.generator}@{source}"
    labels = (f"{label} #{number}" if number > 1 else label for number in count(1))
    own = cell.generator_version
    return next(each for each in map(Label, labels) if taken.get(each, own) == own)
