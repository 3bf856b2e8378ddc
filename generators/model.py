"""A generator as the harness sees it: from a dataset to a checked dataset."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from synthboard.common.seeds import stream_seed
from synthboard.generators.contract import (
    RelatedGenerator,
    checked_output,
    output_warnings,
    tell_people,
)
from synthboard.generators.details import SHAPES, checked_details
from synthboard.generators.fit_progress import as_current_fit, current_fit, fit_clock
from synthboard.generators.keep_rules import KeepRules
from synthboard.generators.per_table import PerTableGenerator
from synthboard.tabular.dataset import Dataset, plain_frame
from synthboard.tabular.related.entities import people_of

# Gives a new, unfitted generator.
Factory = Callable[..., Any]


class Model:
    def __init__(self, make: Factory, train: Dataset, seed: int) -> None:
        """Fits a new generator on a copy, so that what it changes can't affect the checks."""
        people = people_of(train.main)
        self.train = train = train.for_generator()
        self._generator = make()
        self._advice = getattr(self._generator, "collapse_advice", "")
        self.fits_in_sample = bool(getattr(self._generator, "fits_in_sample", False))
        if train.is_related:
            if not isinstance(self._generator, RelatedGenerator):
                self._generator = PerTableGenerator(make)
            self._generator.fit_related(deepcopy(train), seed)
        else:
            tell_people(self._generator, people)
            self._generator.fit(plain_frame(train.main.frame), deepcopy(train.main.schema), seed)
        # Starting another environment's Python counts no more than our own imports do.
        self.setup_seconds = float(getattr(self._generator, "setup_seconds", 0))
        details, self._detail_warnings = checked_details(getattr(self._generator, "details", None))
        self.details = {"device": "cpu"} | {k: v for k, v in details.items() if k in SHAPES}

    @property
    def generator(self) -> Any:
        """The generator itself, without the wrapper that keeps rules."""
        if isinstance(self._generator, KeepRules):
            return self._generator.generator
        return self._generator

    def sample(self, rows: int, seed: int) -> Dataset:
        train = self.train
        if train.is_related:
            frames = self._generator.sample_related(rows, seed)
        else:
            frames = {train.root: self._generator.sample(rows, seed)}
        return train.with_tables(
            {
                name: checked_output(
                    frames.get(name), train.tables[name], rows if name == train.root else None
                )
                for name in train.owned()
            }
        )

    def warnings(self, samples: Dataset) -> list[str]:
        return dataset_warnings(samples, self.train, self._advice) + self._detail_warnings


@dataclass(frozen=True)
class Sampled:
    samples: Dataset
    model: Model
    fit_seconds: float
    sample_seconds: float


def fit_and_sample(
    make: Factory,
    train: Dataset,
    seed: int,
    rows: int | None = None,
    draw: Callable[[Model, int, int], Dataset] = Model.sample,
) -> Sampled:
    """The one way from a cell's seed to samples: by default, as many as there are training rows.

    `draw` takes the fitted model, the row count and a seed, as a filter does.
    """
    # Tuning and early stopping fit many times in a cell: on fewer rows, with settings changed.
    changed = getattr(make, "keywords", {})
    with as_current_fit(current_fit().part(changed, len(train), seed)) as fit:
        start = fit_clock()
        model = Model(make, train, stream_seed(seed, "fit"))
        fitted = fit_clock()
        samples = draw(model, rows or len(train), stream_seed(seed, "sample"))
        end = fit_clock()
        fit.discard()
    if model.fits_in_sample:
        fitted = end
    return Sampled(samples, model, fitted - start - model.setup_seconds, end - fitted)


def dataset_warnings(samples: Dataset, train: Dataset, collapse_advice: str = "") -> list[str]:
    return [
        f"{name}: {warning}" if train.is_related else warning
        for name in train.owned()
        for warning in output_warnings(samples.tables[name], train.tables[name], collapse_advice)
    ]
