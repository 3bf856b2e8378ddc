"""Why cells from two studies can't stand in one table. No path or library version counts."""

import math

from synthboard.common.versions import own_version
from synthboard.store.records import Cell, ScoreOrigin
from synthboard.store.snapshot import latest_origins

# The dataset's settings that a shared study keeps, and that are part of what a dataset is.
DEFINING_SETTINGS = ("target", "max_rows", "keys", "sensitive", "key_pairs", "drop", "columns")


class Peers:
    """The cells that imported ones are to be ranked with."""

    def __init__(self, cells: list[Cell]) -> None:
        self._datasets = {cell.dataset: cell for cell in cells}
        self._splits = {(cell.dataset, cell.seed): cell for cell in cells}
        self._latest = latest_origins(cells)

    def other_rows(self, cell: Cell) -> str:
        """Why the cell's rows differ from the peers', or "" if they don't."""
        peer = self._splits.get((cell.dataset, cell.seed)) or self._datasets.get(cell.dataset)
        return rows_difference(peer, cell) if peer else ""

    def other_metrics(self, cell: Cell) -> dict[str, str]:
        """For each of the cell's metrics that the peers define differently, how it differs."""
        pairs = ((n, self._latest.get(n, origin), origin) for n, origin in cell.origins.items())
        return {pair[0]: cause for pair in pairs if (cause := metric_difference(*pair))}


def rows_difference(here: Cell, there: Cell) -> str:
    """How two cells' datasets or splits differ, or "" if they can be compared."""
    if here.data.version != there.data.version:
        return f"{there.dataset} has other rows: {_likely_cause(here, there)}"
    if here.seed == there.seed and here.split_key != there.split_key:
        return (
            f"{there.dataset} is split otherwise for seed {here.seed}, as by another tool or by "
            "another version of numpy or synthboard"
        )
    return ""


def _likely_cause(here: Cell, there: Cell) -> str:
    if here.is_external and not there.is_external:
        return (
            "files given to `score` can be paired only with a split that is in the study. First "
            "`run` any generator on that dataset, with the same seed and --out"
        )
    for group, keys in (("split", here.config.split), ("dataset", DEFINING_SETTINGS)):
        ours, theirs = (cell.config.settings[group] for cell in (here, there))
        for key in keys:
            if key in theirs and (ours.get(key) or None) != (theirs[key] or None):
                return f"{group}.{key} is {ours.get(key)} here and {theirs[key]} there"
    ours, theirs = (cell.data.train_rows for cell in (here, there))
    if ours != theirs:
        return f"it has {ours:,} training rows here and {theirs:,} there"
    return "its values, their order, or the kinds and roles of its columns differ"


def metric_difference(name: str, here: ScoreOrigin, there: ScoreOrigin) -> str:
    if here.is_same_definition(there):
        return ""
    if not (here.portable_key and there.portable_key):
        return f"{name} may be defined differently, which `synthboard rescore` on both would settle"
    if here.version != there.version:
        made_by = f" (synthboard {there.release})" if there.release != own_version() else ""
        return f"{name} has version {here.version} here and {there.version} there{made_by}"
    if here.entry != there.entry:
        return f"{name} has the options {here.entry} here and {there.entry} there"
    return f"the code or defaults of {name} differ"


def relabel_notice(here: Cell, there: Cell, label: str) -> str:
    return (
        f"The {there.generator} of {there.source} is listed as {label}, since it is not the one "
        f"here: {_entrant_difference(here, there)}."
    )


def _entrant_difference(here: Cell, there: Cell) -> str:
    if here.is_external or there.is_external:
        return "one was run, and one given as a file"
    ours, theirs = (cell.generation.versions if cell.generation else {} for cell in (here, there))
    for name in sorted(ours.keys() & theirs.keys() - {"synthboard"}):
        if ours[name] != theirs[name]:
            return f"{name} is {ours[name]} here and {theirs[name]} there"
    return "their code, settings or libraries differ"


def disagreement(here: Cell, there: Cell) -> str:
    """How two records of one cell contradict each other, or "" if they agree."""
    if here.sample_key != there.sample_key or _have_other_samples(here, there):
        return "the samples differ"
    for name in sorted(here.scores.keys() & there.scores.keys()):
        ours, theirs = here.scores[name].value, there.scores[name].value
        if ours is not None and theirs is not None and not math.isclose(ours, theirs, abs_tol=1e-9):
            return f"{name} is {ours:.6g} here and {theirs:.6g} there"
    return ""


def _have_other_samples(here: Cell, there: Cell) -> bool:
    """This happens if a generator ignores its seed, or ran on another kind of processor."""
    return bool(here.scores and there.scores) and here.scored_rows != there.scored_rows
