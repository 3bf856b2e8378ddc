"""Tells where a packaged study no longer matches its experiment. It reads no dataset."""

from dataclasses import asdict

from synthboard.config.composer import Composer
from synthboard.config.grid import expand
from synthboard.config.labels import dataset_label, labelled_weighting
from synthboard.curation.sharing import public_definition
from synthboard.planning.entrants import find_entrants
from synthboard.planning.suite import metric_spec, metric_specs


def points_of(overrides):
    """One for each dataset, by its label."""
    composer = Composer()
    grid = expand(composer, [*overrides, "generator=independent"], [], None)
    return composer, {dataset_label(composer, point): point for point in grid.points}


def recipes_of(overrides):
    """For each entrant's label, what makes it the same entrant on any machine."""
    composer = Composer()
    grid = expand(composer, [*overrides, "dataset=penguins"], [], None)
    return {entrant.label: entrant.portable_key for _, entrant in find_entrants(composer, grid, [])}


def out_of_date(shipped, overrides):
    composer, points = points_of(overrides)
    first = next(iter(points.values()))
    weighting = labelled_weighting(composer, first.composed)
    suite = metric_specs(first.settings.metrics, weighting, related=False)
    faults = {"it is partial"} if shipped.unfinished or not shipped.cells else set()
    if shipped.weighting != weighting:
        faults.add("the weighting has changed")
    recipes = recipes_of(overrides)
    faults |= {f"{n} was not run" for n in recipes.keys() - {c.generator for c in shipped.cells}}
    for cell in shipped.cells:
        if cell.generator_portable_key != recipes.get(cell.generator):
            faults.add(f"{cell.generator} has changed")
        if (point := points.get(cell.dataset)) is None:
            faults.add(f"the experiment no longer has {cell.dataset}")
            continue
        definition = public_definition(asdict(point.dataset))["definition"]
        if cell.config.dataset.get("definition") != definition:
            faults.add(f"the definition of {cell.dataset} has changed")
        if _set(cell.config.split) != _set(asdict(point.settings.split)):
            faults.add("the split has changed")
        if cell.status == "ok":
            faults |= {f"{name} was not scored" for name in suite.keys() - cell.scores.keys()}
        for name, origin in cell.origins.items():
            if (
                origin.portable_key
                != (suite.get(name) or metric_spec(name, origin.entry)).portable_key
            ):
                faults.add(f"{name} has changed")
    return sorted(faults)


def _set(settings):
    return {name: value for name, value in settings.items() if value is not None}
