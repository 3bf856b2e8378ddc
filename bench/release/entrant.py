"""Chooses the one dataset and entrant to release, from overrides or from a study."""

import copy
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf, open_dict

from synthboard.common.errors import InputError
from synthboard.common.structured import structured
from synthboard.config.composer import Composer
from synthboard.config.grid import SweepGrid, SweepPoint, expand
from synthboard.config.settings import Settings
from synthboard.curation.labels import resolve_label
from synthboard.generators.contract import KEEP_RULES
from synthboard.generators.references import Fresh
from synthboard.leaderboard.wording import sentence
from synthboard.metrics.verdict import Exposure, verdict_of
from synthboard.planning.generator_config import find_code
from synthboard.planning.identity.dataset import dataset_version
from synthboard.release.request import ReleaseRequest
from synthboard.store.folder import Store
from synthboard.store.records import Cell
from synthboard.store.snapshot import take_snapshot
from synthboard.tabular.config import DatasetConfig, SplitConfig, escape_interpolation
from synthboard.tabular.dataset import DatasetSource
from synthboard.tabular.loading import load

# Unlike `run`'s default, it makes lifelike rows, and is built not to memorise them.
DEFAULT_GENERATOR = "boosted"
# The parts of the config that are taken from a study's cell.
DATASET_KEYS = ("dataset",)
ENTRANT_KEYS = ("generator", "protection", "rows", "threads", "limits", "seed")
REFUSED_OVERRIDES = {
    "experiment": "an experiment is a sweep. Run it, then name its winner with --study.",
    "hydra": "generate fits one entrant, on the machine where it is started.",
    "debug": "debug a generator with `synthboard run`.",
    "split.train_rows": "a release is fitted on all the rows that are not held out.",
}


@dataclass(frozen=True)
class ChosenEntrant:
    grid: SweepGrid
    # With --study: the entrant's label there, its tuned settings, and its cells on this dataset.
    label: str = ""
    tuned: dict[str, Any] | None = None
    cells: list[Cell] = field(default_factory=list)

    @property
    def point(self) -> SweepPoint:
        return self.grid.points[0]


def choose_entrant(composer: Composer, request: ReleaseRequest) -> ChosenEntrant:
    overrides = _checked_overrides(composer, request)
    if request.study is not None:
        chosen = _from_study(composer, request, overrides)
    elif request.entrant or request.dataset:
        raise InputError("--entrant and --dataset name labels of a study. Add --study DIR.")
    elif not request.data and "dataset" not in overrides:
        raise InputError("Name the real table: --data FILE, dataset=NAME or --study DIR.")
    else:
        overrides = {"generator": f"generator={DEFAULT_GENERATOR}"} | overrides
        grid = expand(composer, list(overrides.values()), request.data, request.target)
        chosen = ChosenEntrant(grid)
    if issubclass(find_code("", chosen.point.settings.generator).generator_class, Fresh):
        raise InputError(
            "generator=fresh gives real rows. It is a yardstick, and makes no release."
        )
    generator = {KEEP_RULES: True} | chosen.point.settings.generator
    point = with_settings(chosen.point, generator=generator)
    return replace(chosen, grid=replace(chosen.grid, points=[point]))


def leaks_in_study(chosen: ChosenEntrant, whole: DatasetSource) -> list[Exposure]:
    """Returns the leaks that the entrant's cells in its study showed on these same rows."""
    if not chosen.cells:
        return []
    source = whole if chosen.point.dataset.max_rows is None else load(chosen.point.dataset)
    version = dataset_version(source, SplitConfig(**chosen.cells[0].config.split))
    verdicts = (verdict_of(cell.scores) for cell in chosen.cells if cell.data.version == version)
    return [
        Exposure(verdict.level, f"In one of the study's fits: {sentence(verdict.reason)}")
        for verdict in verdicts
        if verdict.level in ("slight", "serious")
    ]


def _checked_overrides(composer: Composer, request: ReleaseRequest) -> dict[str, str]:
    """Returns each override as it was typed, by its key."""
    overrides = {}
    for override in composer.parse(request.overrides):
        key, line = override.key_or_group, str(override.input_line)
        for prefix, reason in REFUSED_OVERRIDES.items():
            if key.startswith(prefix):
                raise InputError(f"{line}: {reason}")
        if key == "rows" and re.fullmatch(r"rows=\d{1,3}(,\d{3})+", line):
            raise InputError(f"Write the number without commas: {line.replace(',', '')}.")
        if override.is_sweep_override():
            raise InputError(
                f"{line} is a sweep, and generate writes one release. Compare with `synthboard "
                "run`, then name the winner here, or with --study and --entrant."
            )
        overrides[key] = line
    if len(request.data) + ("dataset" in overrides) > 1:
        raise InputError(
            "generate takes one dataset. Run it once for each or, if the files are tables linked "
            "by keys, name them under dataset.tables in one dataset's YAML."
        )
    return overrides


def with_settings(point: SweepPoint, **changes: Any) -> SweepPoint:
    settings = replace(point.settings, **changes)
    return replace(point, composed=replace(point.composed, settings=settings))


def _from_study(
    composer: Composer, request: ReleaseRequest, overrides: dict[str, str]
) -> ChosenEntrant:
    """Takes the dataset from the study, and the entrant too unless `generator=` was typed."""
    has_new_generator = "generator" in overrides
    settled_keys = ["dataset"] if has_new_generator else ["dataset", "tune.trials"]
    for key in settled_keys:
        if key in overrides:
            raise InputError(
                f"{overrides[key]}: the study settles that. Use --entrant and --dataset."
            )
    if has_new_generator and request.entrant:
        raise InputError(f"Leave out --entrant, whose place {overrides['generator']} takes.")
    store = Store.open(request.study or "")
    cells = _cells_with_label(take_snapshot(store).cells, "dataset", request.dataset, "--dataset")
    if not has_new_generator:
        cells = _cells_with_label(cells, "generator", request.entrant, "--entrant")
    fitted = [cell for cell in cells if not cell.is_external]
    if not fitted:
        raise InputError(f"{cells[0].generator} is a file that was scored. It can't be fitted.")
    sampled = [cell for cell in fitted if cell.generation] or fitted
    cell = next((c for c in sampled if overrides.get("seed") == f"seed={c.seed}"), sampled[0])
    tuned = None if has_new_generator else _tuned_settings(cell)

    keys = DATASET_KEYS if has_new_generator else (*DATASET_KEYS, *ENTRANT_KEYS)
    for_stored = [line for key, line in overrides.items() if key.partition(".")[0] in keys]
    others = [line for line in overrides.values() if line not in for_stored]
    grid = expand(composer, others, [Path()], None)
    of_cell = cell.config.settings | {"seed": cell.seed}
    stored = OmegaConf.create(escape_interpolation({key: of_cell[key] for key in keys}))
    for key, value in (tuned or {}).items():
        OmegaConf.update(stored, f"generator.{key}", escape_interpolation(value), merge=False)
    values: Any = OmegaConf.to_container(stored)
    settings = structured(Settings, escape_interpolation(composer.applied(for_stored, values)))
    point = with_settings(grid.points[0], **{key: getattr(settings, key) for key in keys})
    point = replace(
        point if has_new_generator else _with_entrant_of(point, cell),
        dataset_name=cell.dataset.name,
        dataset=_dataset_config(settings.dataset, request),
    )
    grid = replace(grid, points=[point])
    if any(key.startswith(("generator", "protection.")) for key in overrides):
        return ChosenEntrant(grid, tuned=tuned)
    return ChosenEntrant(grid, cell.generator, tuned, cells)


def _tuned_settings(cell: Cell) -> dict[str, Any] | None:
    tuned = cell.details.tuned
    if tuned is None and cell.config.tune_trials:
        raise InputError(f"{cell.title} failed, so it has no tuned settings. Run it again.")
    return tuned


def _with_entrant_of(point: SweepPoint, cell: Cell) -> SweepPoint:
    """Returns the point as if the cell's generator had been typed, so that it gets that label."""
    config = copy.deepcopy(point.composed.config)
    with open_dict(config):
        config.generator = escape_interpolation(point.settings.generator)
    name = cell.original_label("generator").name
    composed = replace(
        point.composed,
        config=config,
        choices=point.composed.choices | {"generator": name},
        from_environment=tuple(cell.from_environment),
    )
    return replace(point, composed=composed, seeds=[point.settings.seed])


def _dataset_config(stored: DatasetConfig, request: ReleaseRequest) -> DatasetConfig:
    path = str(request.data[0]) if request.data else stored.path
    if path and not stored.download and not Path(path).expanduser().exists():
        raise InputError(
            f"The study's table, {path}, is not there. Run this in the folder where the study was "
            "run, or name the file with --data."
        )
    return replace(stored, path=path, target=request.target or stored.target)


def _cells_with_label(cells: list[Cell], part: str, name: str | None, flag: str) -> list[Cell]:
    """Returns the cells whose dataset or generator is `name`, or all if there is only one."""
    labels = sorted({getattr(cell, part) for cell in cells})
    if not labels:
        raise InputError("The study has no cells yet.")
    if name is None and len(labels) > 1:
        raise InputError(f"Choose one with {flag}: {'; '.join(labels)}.")
    meant = labels[0] if name is None else resolve_label(flag.removeprefix("--"), name, labels)
    return [cell for cell in cells if getattr(cell, part) == meant]
