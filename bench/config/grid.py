"""Expands overrides into the points of a sweep."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice, product
from math import prod
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hydra.core.override_parser.types import Override, ValueType

from synthboard.common.errors import InputError
from synthboard.common.structured import Unconfigured
from synthboard.config.composer import ComposedConfig, Composer
from synthboard.config.settings import Settings
from synthboard.tabular.config import DatasetConfig

MAX_CELLS = 100_000
COMPRESSED = (".gz", ".bz2", ".xz", ".zip", ".zst")

if TYPE_CHECKING:
    from synthboard.tabular.dataset import DatasetSource


@dataclass(frozen=True)
class SweepPoint:
    """One dataset and generator, with every seed to run them on."""

    composed: ComposedConfig
    dataset_name: str
    dataset: DatasetConfig
    seeds: list[int]
    # Rows that are at hand already, and stand in for those that `dataset` would load.
    source: "DatasetSource | None" = None

    @property
    def settings(self) -> Settings:
        return self.composed.settings

    def hydra_view(self, seed: int) -> dict[str, Any]:
        """The overrides and choices that Hydra's callbacks are told for this cell."""
        overrides = [*self.composed.config.hydra.overrides.task, f"seed={seed}"]
        return {"overrides": overrides, "choices": self.composed.choices}


@dataclass(frozen=True)
class SweepGrid:
    points: list[SweepPoint]
    # The groups that were chosen by a glob, which passes over what can't run.
    globbed: set[str]
    # The generator settings that overrides change, as opposed to add with a plus.
    generator_keys: set[str]
    notices: list[str]


def expand(
    composer: Composer, overrides: Sequence[str], files: Sequence[Path], target: str | None
) -> SweepGrid:
    """Expands an experiment, commas, ranges and globs into the points of a sweep."""
    given = _with_experiment(composer, overrides, drop_datasets=bool(files))
    globbed = {o.key_or_group for o in given if o.value_type is ValueType.GLOB_CHOICE_SWEEP}
    axes = {o.key_or_group: _values(o) for o in given}
    if prod(map(len, axes.values())) > MAX_CELLS:
        raise InputError(f"The sweep has over {MAX_CELLS:,} cells. Split it into several runs.")
    for key in axes:
        if len(axes[key]) > 1 and key.startswith(
            ("weighting", "experiment", "hydra", "jobs", "limits")
        ):
            raise InputError(
                f"{key} takes one value per run. To compare weightings, run once, then "
                "`synthboard leaderboard STUDY weighting=NAME`, which never refits."
                if key.startswith("weighting")
                else f"{key} takes one value per run."
            )
    # Composing is slow and a seed changes nothing else, so seeds are set afterwards.
    seeds = [_seed(line) for line in axes.pop("seed", [])]
    named = axes.pop("dataset", [] if files else [""])
    sources: list[str | Path] = [*named, *files]

    points, notices = [], []
    for source, lines in product(sources, product(*axes.values())):
        choice = "~dataset" if isinstance(source, Path) else source
        try:
            composed = composer.compose([line for line in (choice, *lines) if line])
        except Unconfigured as error:
            if (group := error.group) not in globbed:
                raise
            line = next(line for line in (choice, *lines) if line.startswith(f"{group}="))
            notices.append(f"Left out {line}: {error}")
            continue
        points.append(_point(composed, source, target, seeds, bool(files)))
    changes = [o.key_or_group for o in given if not (o.is_add() or o.is_force_add())]
    keys = {key.split(".")[1] for key in changes if key.startswith("generator.")}
    if axes.keys() & {"hydra.sweep.dir", "hydra.run.dir"}:
        notices.append("Hydra's output folders are not used. --out names the study.")
    return SweepGrid(points, globbed, keys, list(dict.fromkeys(notices)))


def single_point(
    composer: Composer,
    overrides: Sequence[str],
    files: Sequence[Path],
    target: str | None,
    allowed: tuple[str, ...],
) -> SweepPoint:
    """The one point of a command that sweeps nothing but seeds, and takes only these keys."""
    for override in composer.parse(overrides):
        if not override.key_or_group.startswith(allowed):
            keys = ", ".join(f"{key}NAME" if key.endswith(".") else key for key in allowed)
            raise InputError(f"'{override.input_line}' has no place here. The keys are: {keys}.")
    points = expand(composer, overrides, files, target).points
    if len(points) != 1:
        raise InputError("This command takes one dataset, and one value for each key.")
    return points[0]


@contextmanager
def skipping(globbed: set[str], choice: str, notices: list[str]) -> Iterator[None]:
    """Turns a choice that can't run into a notice rather than an error, if a glob made it."""
    try:
        yield
    except Unconfigured as error:
        if choice.partition("=")[0] not in globbed:
            raise
        notices.append(f"Left out {choice}: {error}")


def stem(path: Path) -> str:
    """The name without its format's suffix, or its compression's."""
    return Path(path.stem).stem if path.suffix.lower() in COMPRESSED else path.stem


def _with_experiment(
    composer: Composer, overrides: Sequence[str], drop_datasets: bool
) -> list[Override]:
    """The experiment's own sweep, then the given overrides, which replace its keys."""
    given = composer.parse(overrides)
    chosen = [o for o in given if o.key_or_group == "experiment" and not o.is_sweep_override()]
    if not chosen:
        return given
    params = composer.config([str(chosen[-1].input_line)]).hydra.sweeper.params or {}
    own = [f"{k}={v}" for k, v in params.items() if not (drop_datasets and k == "dataset")]
    return [*composer.parse(own), *given]


def _values(override: Override) -> list[str]:
    if not override.is_sweep_override():
        return [str(override.input_line)]
    if not override.is_discrete_sweep():
        raise InputError(f"'{override.input_line}' is no list of values. Use commas or range().")
    values = override.sweep_string_iterator()
    lines = [f"{override.key_or_group}={v}" for v in islice(values, MAX_CELLS + 1)]
    if not lines:
        raise InputError(f"'{override.input_line}' matches nothing. See `synthboard list`.")
    return list(dict.fromkeys(lines))


def _seed(line: str) -> int:
    try:
        return int(line.partition("=")[2])
    except ValueError:
        raise InputError(f"{line}: a seed is a whole number.") from None


def _point(
    composed: ComposedConfig,
    source: str | Path,
    target: str | None,
    seeds: list[int],
    has_files: bool,
) -> SweepPoint:
    """`target` applies to the files or, if there are none, to the named datasets."""
    dataset, name = composed.settings.dataset, str(composed.choices["dataset"])
    if isinstance(source, Path):
        dataset, name = replace(dataset, path=str(source)), stem(source)
    if target and isinstance(source, Path) == has_files:
        dataset = replace(dataset, target=target)
    return SweepPoint(composed, name, dataset, seeds or [composed.settings.seed])
