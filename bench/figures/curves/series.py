"""Decides which cells make a point of a curve, and which points make a line."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from synthboard.common.config_values import as_override_text
from synthboard.common.errors import InputError, unknown_name
from synthboard.common.labels import Label
from synthboard.figures.style import PARTIAL
from synthboard.leaderboard.board import COSTS, Board
from synthboard.leaderboard.cell_settings import setting_columns, settings_of, swept_settings
from synthboard.leaderboard.exposure import exposure_of
from synthboard.leaderboard.names import DisplayNames, NamingChoices
from synthboard.leaderboard.results import SUMMARIES, Result, by_dataset, families_of, grouped
from synthboard.leaderboard.wording import count, listed
from synthboard.statistics.intervals import Estimate, estimate
from synthboard.store.records import REPORTED, Cell
from synthboard.tables.formats import applicable
from synthboard.tables.marks import EXPOSURE_MARKS, FAILED, OTHER_MACHINE, has_failed
from synthboard.tables.measure_grid import SCALED_UNITS

# Choices that have an order of their own.
ORDERED_CHOICES = ("null", "false", "true", "medium", "high", "auto")
CONFIG_GROUPS = ("generator", "split", "dataset", "protection", "tune")


@dataclass(frozen=True)
class Measure:
    """A number that each cell has: a summary, a metric, a cost, or what its fit reported."""

    name: str
    # A metric's score from 0 to 1, in place of its value.
    as_score: bool = False

    @property
    def is_share(self) -> bool:
        return self.name in SUMMARIES or (self.as_score and self.name not in (*COSTS, *REPORTED))

    def of(self, result: Result) -> float:
        cell = result.cell
        if self.name in REPORTED:
            found = settings_of(cell).get(self.name)
        elif self.name in COSTS:
            found = getattr(cell if hasattr(cell, self.name) else cell.generation, self.name, None)
        else:
            found = result.value(self.name, self.as_score)
        return math.nan if found is None else float(found)

    def over(self, results: Sequence[Result]) -> Estimate:
        """Averages over seeds and then datasets, as tables do. It is NaN if a dataset lacks it."""
        units = {r.cell.scores[self.name].unit for r in results if self.name in r.cell.scores}
        units -= {""}
        several = len({result.cell.dataset for result in results}) > 1 and not self.as_score
        if several and (len(units) > 1 or units & SCALED_UNITS):
            raise InputError(
                f"{self.name} is {listed(sorted(units))} here, whose scales differ by dataset. "
                "Add --score, or leave out --average."
            )
        runs = {
            dataset: {r.cell.seed: self.of(r) for r in own if math.isfinite(self.of(r))}
            for dataset, own in by_dataset(results).items()
        }
        return estimate(runs, families_of(results)) if all(runs.values()) else Estimate()


@dataclass(frozen=True)
class CurvePoint:
    # The value of the setting that the curve follows.
    setting: Any
    results: list[Result]


@dataclass(frozen=True)
class Curve:
    name: str
    reference: bool
    points: list[CurvePoint]
    # False for an entrant without the setting, which has one point.
    has_setting: bool

    def marks(self, measures: Sequence[Measure]) -> list[str]:
        results = [result for point in self.points for result in point.results]
        exposure, timed = exposure_of(results), any(each.name in COSTS for each in measures)
        conditions = {
            FAILED: any(has_failed(r, measure.name) for measure in measures for r in results),
            OTHER_MACHINE: timed and any(result.cell.timed_elsewhere for result in results),
            EXPOSURE_MARKS[exposure.level]: exposure.sampled,
        }
        return applicable(conditions)


@dataclass(frozen=True)
class CurveSet:
    # What the horizontal axis shows, if it is not the setting itself.
    x_measure: Measure | None
    # The setting that varies along a curve; "" where none does.
    setting: str
    # The curves of each dataset, by the title of its panel.
    panels: dict[str, list[Curve]]
    # The remarks go in the figure's footnote, and the notes to the terminal.
    remarks: list[str]
    notes: list[str]
    naming: NamingChoices


def curves_of(
    board: Board,
    against: str,
    along: str | None = None,
    datasets: Sequence[str] = (),
    entrants: Sequence[str] = (),
    as_score: bool = False,
    average: bool = False,
) -> CurveSet:
    results = _of_configs(_of_configs(board.results, "dataset", datasets), "generator", entrants)
    x_measure, setting, notes = _choose_axis(results, against, along, as_score)
    # Without the setting, the labels of a curve's cells are all alike.
    bare = {r.cell.id: _without_setting(r.cell, setting) for r in results}
    results = _with_labels(results, lambda result: bare[result.cell.id].dataset, datasets)
    results = _with_labels(results, lambda result: bare[result.cell.id].generator, entrants)
    names = DisplayNames(board.names.naming, [bare[result.cell.id] for result in results])
    by_panel = grouped(results, lambda result: bare[result.cell.id].dataset)
    panels = {}
    for dataset in names.datasets_in_order(by_panel):
        own = grouped(by_panel[dataset], lambda result: bare[result.cell.id].generator)
        order = names.entrants_in_order(sorted(own, key=lambda n: (own[n][0].cell.reference, n)))
        panels[names.dataset(dataset)] = [_curve(names.entrant(n), own[n], setting) for n in order]
    if setting and not datasets and not is_trade_off(x_measure):
        swept = {t: own for t, own in panels.items() if any(len(c.points) > 1 for c in own)}
        others = [title for title in panels if title not in swept]
        if swept and others:
            notes.append(f"Left out {listed(others)}, where no entrant varies {setting}.")
        panels = swept or panels
    if average and len(panels) > 1:
        panels = {f"Mean of {count(len(panels), 'dataset')}": _averaged(panels, notes)}
    remarks = applicable({f"With {names.shared}.": names.shared, PARTIAL: board.partial})
    return CurveSet(x_measure, setting, panels, remarks, notes, names.naming)


def _measures_in(results: Sequence[Result]) -> list[str]:
    scored = {name for result in results for name in result.cell.scores}
    reported = {name for result in results for name in result.cell.details.reported}
    return [*SUMMARIES, *COSTS, *(name for name in REPORTED if name in reported), *sorted(scored)]


def is_trade_off(x_measure: Measure | None) -> bool:
    """Whether the x axis is a score or a cost, against which a curve may turn back on itself."""
    return x_measure is not None and x_measure.name not in REPORTED


def is_number(value: Any) -> bool:
    return type(value) in (int, float) and math.isfinite(value)


def setting_order(value: Any) -> tuple[int, float, str]:
    """A sort key: numbers first, as `null` often means no limit, then choices, mild to strong."""
    if is_number(value):
        return 0, value, ""
    text = as_override_text(value)
    return 1, ORDERED_CHOICES.index(text) if text in ORDERED_CHOICES else len(ORDERED_CHOICES), text


def _choose_axis(
    results: list[Result], against: str, along: str | None, as_score: bool
) -> tuple[Measure | None, str, list[str]]:
    """Returns the measure on the x axis, the setting that varies along a curve, and any notes."""
    cells = [result.cell for result in results]
    settings = [name for name in setting_columns(cells) if name not in REPORTED]
    measures = _measures_in(results)
    if against not in measures:
        if along is not None:
            raise InputError(f"A plot against the setting {against} is along it. Leave out along.")
        return None, _full_setting_name(against, settings, measures), []
    if along is not None:
        return Measure(against, as_score), _full_setting_name(along, settings, []), []
    varied = _varied_settings(cells)
    if against in ("epsilon", "epsilon_spent") and "generator.epsilon" in varied:
        varied = ["generator.epsilon"]
    if len(varied) > 1:
        note = f"Points are not joined, since {listed(varied)} all vary. Choose one with --along."
        return Measure(against, as_score), "", [note]
    return Measure(against, as_score), "".join(varied), []


def _full_setting_name(name: str, settings: list[str], measures: list[str]) -> str:
    """Finds the setting that a user means, who may leave out its group, as in `min_leaf`."""
    for full in (name, *(f"{group}.{name}" for group in CONFIG_GROUPS)):
        if full in settings:
            return full
    swept = f"This study varies {listed(settings)}." if settings else "This study varies none."
    raise InputError(f"{unknown_name('setting', name, [*settings, *measures])} {swept}")


def _varied_settings(cells: list[Cell]) -> list[str]:
    """Lists the settings in which some generator's variants differ on some table."""
    distinct = {(cell.dataset, cell.generator): cell for cell in cells}
    variants = grouped(distinct, lambda labels: tuple(each.name for each in labels))
    varied = []
    for name in swept_settings(cells):
        ids = {labels: _without_setting(cell, name).id for labels, cell in distinct.items()}
        if any(len({ids[labels] for labels in own}) < len(own) for own in variants.values()):
            varied.append(name)
    return varied


def _without_setting(cell: Cell, setting: str) -> Cell:
    """Returns the cell with seed 0, and with labels that leave the setting out."""
    part = "dataset" if setting.startswith(("dataset.", "split.")) else "generator"
    label = getattr(cell, part).keeping(lambda key: key != setting.removeprefix(f"{part}."))
    return replace(cell, seed=0, **{part: label})


def _of_configs(results: list[Result], field: str, chosen: Sequence[str]) -> list[Result]:
    """Keeps every variant of the configs that the chosen labels name."""
    known = {getattr(result.cell, field).name for result in results}
    wanted = {_config_name(typed, known) for typed in chosen} or known
    if unknown := sorted(wanted - known):
        raise unknown_name(field, unknown[0], sorted(known))
    return [result for result in results if getattr(result.cell, field).name in wanted]


def _config_name(typed: str, known: set[str]) -> str:
    return typed if typed in known else Label.parse(typed).name


def _with_labels(
    results: list[Result], label_of: Callable[[Result], Label], chosen: Sequence[str]
) -> list[Result]:
    """Keeps the chosen labels. A name that is no label itself stands for all of its variants."""
    labels, meant = set(map(label_of, results)), set()
    for name in chosen:
        found = ({name} & labels) or {label for label in labels if label.name == name}
        if not found:
            raise unknown_name("curve or panel", name, sorted(labels))
        meant |= found
    return [result for result in results if not chosen or label_of(result) in meant]


def _curve(name: str, results: list[Result], setting: str) -> Curve:
    values = {result.cell.id: settings_of(result.cell) for result in results}
    having = [result for result in results if setting in values[result.cell.id]]
    tuned = f"tuned.{setting.partition('.')[2]}"

    def point_of(result: Result) -> tuple[str, str, str]:
        # Each seed is tuned apart, and may choose another value.
        return result.cell.dataset, result.cell.generator, repr(values[result.cell.id].get(tuned))

    points = []
    for own in grouped(having or results, point_of).values():
        found: list[Any] = [values[result.cell.id].get(setting) for result in own]
        # All the training rows of a grouped table are more for one seed than for another.
        varies = all(map(is_number, found)) and len(set(found)) > 1
        points.append(CurvePoint(round(sum(found) / len(found)) if varies else found[0], own))
    points.sort(key=lambda point: setting_order(point.setting))
    return Curve(name, results[0].cell.reference, points, bool(having))


def _averaged(panels: dict[str, list[Curve]], notes: list[str]) -> list[Curve]:
    """Joins the panels. It keeps only points that all datasets have, to be comparable."""
    averaged, lacking = [], []
    for name, own in grouped((c for p in panels.values() for c in p), lambda c: c.name).items():
        each = [{as_override_text(point.setting): point for point in curve.points} for curve in own]
        values = [v for v in each[0] if len(own) == len(panels) and all(v in one for one in each)]
        points = [
            CurvePoint(each[0][v].setting, [r for one in each for r in one[v].results])
            for v in values
        ]
        if any(len(one) > len(values) for one in each):
            lacking.append(name)
        if points:
            averaged.append(replace(own[0], points=points))
    if lacking:
        notes.append(f"Left out the points of {listed(lacking)} that not every dataset has.")
    return averaged
