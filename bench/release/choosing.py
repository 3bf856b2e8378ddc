"""The one dataset and entrant to release: from overrides, or from a study."""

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
from synthboard.generators.references import Fresh
from synthboard.leaderboard.wording import sentence
from synthboard.metrics.verdict import Exposure, verdict_of
from synthboard.planning.generator_config import find_code
from synthboard.planning.identity.dataset import dataset_version
from synthboard.release.request import Request
from synthboard.store.folder import Store
from synthboard.store.records import Cell
from synthboard.store.snapshot import take_snapshot
from synthboard.tabular.config import DatasetConfig, SplitConfig, escape_interpolation
from synthboard.tabular.dataset import DatasetSource
from synthboard.tabular.loading import load

# Unlike `run`'s default, it makes lifelike rows, and is built not to memorise them.
DEFAULT_GENERATOR = "boosted"
# What is taken from a study's cell.
OF_DATASET = ("dataset",)
OF_ENTRANT = ("generator", "protection", "rows", "threads", "limits", "seed")
REFUSED = {
    "experiment": "an experiment is a sweep. Run it, then name its winner with --study.",
    "hydra": "generate fits one entrant, on the machine where it is started.",
    "debug": "debug a generator with `synthboard run`.",
    "split.train_rows": "a release is fitted on all the rows that are not held out.",
}


@dataclass(frozen=True)
class Chosen:
    grid: SweepGrid
    # The entrant's label in its study.
    label: str = ""
    tuned: dict[str, Any] | None = None
    # The study's cells of this very entrant and dataset.
    cells: list[Cell] = field(default_factory=list)

    @property
    def point(self) -> SweepPoint:
        return self.grid.points[0]


def choose(composer: Composer, request: Request) -> Chosen:
    chosen = _chosen(composer, request)
    if issubclass(find_code("", chosen.point.settings.generator).generator_class, Fresh):
        raise InputError(
            "generator=fresh gives real rows. It is a yardstick, and makes no release."
        )
    return chosen


def study_findings(chosen: Chosen, whole: DatasetSource) -> list[Exposure]:
    """The leaks that the entrant's cells in its study showed, if they were of these rows."""
    if not chosen.cells:
        return []
    source = whole if chosen.point.dataset.max_rows is None else load(chosen.point.dataset)
    version = dataset_version(source, SplitConfig(**chosen.cells[0].config.split))
    found = (verdict_of(cell.scores) for cell in chosen.cells if cell.data.version == version)
    return [
        Exposure(each.level, f"In one of the study's fits: {sentence(each.reason)}")
        for each in found
        if each.level in ("slight", "serious")
    ]


def _chosen(composer: Composer, request: Request) -> Chosen:
    lines = {}
    for override in composer.parse(request.overrides):
        key, line = override.key_or_group, str(override.input_line)
        if reasons := [why for start, why in REFUSED.items() if key.startswith(start)]:
            raise InputError(f"{line}: {reasons[0]}")
        if key == "rows" and re.fullmatch(r"rows=\d{1,3}(,\d{3})+", line):
            raise InputError(f"Write the number without commas: {line.replace(',', '')}.")
        if override.is_sweep_override():
            raise InputError(
                f"{line} is a sweep, and generate writes one release. Compare with `synthboard "
                "run`, then name the winner here, or with --study and --entrant."
            )
        lines[key] = line
    if len(request.data) + ("dataset" in lines) > 1:
        raise InputError(
            "generate takes one dataset. Run it once for each or, if the files are tables linked "
            "by keys, name them under dataset.tables in one dataset's YAML."
        )
    if request.study is not None:
        return _from_study(composer, request, lines)
    if request.entrant or request.dataset:
        raise InputError("--entrant and --dataset name labels of a study. Add --study DIR.")
    if not request.data and "dataset" not in lines:
        raise InputError("Name the real table: --data FILE, dataset=NAME or --study DIR.")
    lines = {"generator": f"generator={DEFAULT_GENERATOR}"} | lines
    return Chosen(expand(composer, list(lines.values()), request.data, request.target))


def with_settings(point: SweepPoint, **changes: Any) -> SweepPoint:
    settings = replace(point.settings, **changes)
    return replace(point, composed=replace(point.composed, settings=settings))


def _from_study(composer: Composer, request: Request, lines: dict[str, str]) -> Chosen:
    """With `generator=`, only the dataset is the study's."""
    is_new = "generator" in lines
    settled = ["dataset"] if is_new else ["dataset", "tune.trials"]
    if typed := [lines[key] for key in settled if key in lines]:
        raise InputError(f"{typed[0]}: the study settles that. Use --entrant and --dataset.")
    if is_new and request.entrant:
        raise InputError(f"Leave out --entrant, whose place {lines['generator']} takes.")
    store = Store.open(request.study or "")
    cells = _labelled(take_snapshot(store).cells, "dataset", request.dataset, "--dataset")
    if not is_new:
        cells = _labelled(cells, "generator", request.entrant, "--entrant")
    if not (fitted := [cell for cell in cells if not cell.is_external]):
        raise InputError(f"{cells[0].generator} is a file that was scored. It can't be fitted.")
    sampled = [cell for cell in fitted if cell.generation] or fitted
    cell = next((c for c in sampled if lines.get("seed") == f"seed={c.seed}"), sampled[0])
    tuned = None if is_new else _tuned(cell)

    keys = OF_DATASET if is_new else (*OF_DATASET, *OF_ENTRANT)
    own = [line for key, line in lines.items() if key.partition(".")[0] in keys]
    grid = expand(composer, [line for line in lines.values() if line not in own], [Path()], None)
    stored = OmegaConf.create(
        escape_interpolation({key: cell.config.settings[key] for key in keys})
    )
    for key, value in (tuned or {}).items():
        OmegaConf.update(stored, f"generator.{key}", escape_interpolation(value), merge=False)
    values: Any = OmegaConf.to_container(stored)
    settings = structured(Settings, escape_interpolation(composer.applied(own, values)))
    point = with_settings(grid.points[0], **{key: getattr(settings, key) for key in keys})
    point = replace(
        point if is_new else _as_entrant(point, cell),
        dataset_name=cell.dataset.name,
        dataset=_dataset(settings.dataset, request),
    )
    grid = replace(grid, points=[point])
    if any(key.startswith(("generator", "protection.")) for key in lines):
        return Chosen(grid, tuned=tuned)
    return Chosen(grid, cell.generator, tuned, cells)


def _tuned(cell: Cell) -> dict[str, Any] | None:
    tuned = cell.details.tuned
    if tuned is None and cell.config.tune_trials:
        raise InputError(f"{cell.title} failed, so it has no tuned settings. Run it again.")
    return tuned


def _as_entrant(point: SweepPoint, cell: Cell) -> SweepPoint:
    """As if the generator's name and settings had been typed, which is what its label goes by."""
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


def _dataset(stored: DatasetConfig, request: Request) -> DatasetConfig:
    path = str(request.data[0]) if request.data else stored.path
    if path and not stored.download and not Path(path).expanduser().exists():
        raise InputError(
            f"The study's table, {path}, is not there. Run this in the folder where the study was "
            "run, or name the file with --data."
        )
    return replace(stored, path=path, target=request.target or stored.target)


def _labelled(cells: list[Cell], part: str, name: str | None, flag: str) -> list[Cell]:
    """A name alone will do where only one label has it, and none where there is only one label."""
    labels = sorted({getattr(cell, part) for cell in cells})
    if not labels:
        raise InputError("The study has no cells yet.")
    if name is None and len(labels) > 1:
        raise InputError(f"Choose one with {flag}: {'; '.join(labels)}.")
    meant = labels[0] if name is None else resolve_label(flag.removeprefix("--"), name, labels)
    return [cell for cell in cells if getattr(cell, part) == meant]
