"""`keep_rules`: wraps any generator, so that its samples obey the rules of the training rows.

The generator still models every column, since a derived one such as a weekday predicts the others.
Its rows are then repaired, and those that can't be are drawn again.
"""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from synthboard.common.seeds import stream, stream_seed
from synthboard.generators.contract import RelatedGenerator, checked_output, tell_people
from synthboard.generators.details import checked_details
from synthboard.tabular.dataset import Dataset, TypedTable, plain_frame
from synthboard.tabular.encoding import Flags, Ints
from synthboard.tabular.related.entities import owners
from synthboard.tabular.rules.bounds import outer_bounds
from synthboard.tabular.rules.coding import Coding, Values, same
from synthboard.tabular.rules.finding import find_rules
from synthboard.tabular.rules.kinds.elapsed import Elapsed
from synthboard.tabular.rules.kinds.orders import Wait
from synthboard.tabular.rules.rule import Repair, in_computing_order
from synthboard.tabular.schema import Kind, Schema

# One repair can undo another, so they are repeated.
PASSES = 3
REDRAWS = 5
# Repairs borrow values from other sampled rows, so a redraw is never very small.
LEAST_REDRAWN = 200


class Repairer:
    """Finds the rules of one table, and makes other rows obey them."""

    def __init__(
        self, table: TypedTable, people: Ints | None = None, declared_only: bool = False
    ) -> None:
        self._schema, self._coding = table.schema, Coding(table.frame, table.schema)
        self._real = self._coding.encode(table.frame)
        self.rules = find_rules(table.frame, table.schema, people, declared_only)
        self._waits = [rule for rule in self.rules if isinstance(rule, Wait)]

    def with_waits(self, table: TypedTable, rng: np.random.Generator) -> TypedTable:
        """Adds a column for the time between each two dates that closely follow each other."""
        waits = {
            rule.extra_column: rule.steps(self._real, rng).astype(np.int64) for rule in self._waits
        }
        added: dict[str, Kind] = dict.fromkeys(waits, "numerical")
        schema = replace(table.schema, columns=table.schema.columns | added)
        return TypedTable(table.frame.assign(**waits), schema)

    def repaired(self, frame: pd.DataFrame, rng: np.random.Generator) -> tuple[pd.DataFrame, Flags]:
        """Returns the repaired rows, and which of them are still impossible."""
        drawn = self._coding.encode(frame)
        values = {name: column.copy() for name, column in drawn.items()}
        waits = [rule.extra_column for rule in self._waits if rule.extra_column in frame]
        values |= {name: frame[name].to_numpy(float, na_value=np.nan) for name in waits}
        derived = in_computing_order(self.rules)
        adjusting = sorted(self.rules, key=lambda rule: isinstance(rule, Elapsed))
        settled = filter(None, [self._schema.target, *(rule.derived for rule in derived)])
        repair = Repair(rng, self.rules, set(settled))
        broken = np.zeros(len(frame), bool)
        for _ in range(PASSES if self.rules and len(frame) else 0):
            # The second round lets an end follow a start that the first one moved.
            for rule in (*adjusting, *adjusting):
                rule.adjust(values, repair)
            for rule in derived:
                rule.compute(values)
            broken = np.asarray(np.any([rule.broken(values) for rule in self.rules], axis=0))
            if not broken.any():
                break
        result = self._coding.updated(frame, values)[list(self._schema.columns)]
        return result, broken | self._implausible(drawn, values)

    def _implausible(self, drawn: Values, values: Values) -> Flags | bool:
        """The rows to which a repair gave a value unlike the column's own, as a negative share."""
        implausible: Flags | bool = False
        for name, real in self._real.items():
            real, own = real[~np.isnan(real)], values[name]
            changed = ~same(drawn[name], own) & ~np.isnan(own)
            if not len(real) or not changed.any():
                continue
            if self._coding.kinds[name] == "categorical":
                implausible = implausible | (changed & ~np.isin(own, real))
            else:
                low, high = outer_bounds(real)
                implausible = implausible | (changed & ((own < low) | (own > high)))
        return implausible


class KeepRules:
    """Behaves as the generator that `make` builds, whose other attributes it passes on."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self._make, self.generator = make, make()
        self._people: Ints | None = None

    def __getattr__(self, name: str) -> Any:
        # While it is being copied or unpickled, it has no generator yet.
        if name == "generator":
            raise AttributeError(name)
        return getattr(self.generator, name)

    def set_people(self, people: Ints) -> None:
        self._people = people

    def fit(self, data: pd.DataFrame, schema: Schema, seed: int) -> None:
        typed = TypedTable(data.astype(dict.fromkeys(schema.categorical, "category")), schema)
        self._modelled, self._repairer = typed, None
        if not self._is_private():
            self._repairer = Repairer(typed, self._people)
            self._modelled = self._repairer.with_waits(typed, stream(seed, "waits"))
        self._fit(seed)
        if self._repairer and self._is_private():
            # It told of its epsilon only now, so it must forget what the rules added.
            has_added = self._modelled.schema != schema
            self._modelled, self._repairer = typed, None
            if has_added:
                self.generator = self._make()
                self._fit(seed)

    def sample(self, rows: int, seed: int) -> pd.DataFrame:
        rng = stream(seed, "rules")
        drawn = self._draw(rows, seed)
        # Under an epsilon, declared rules learn what they need from the samples alone.
        repairer = self._repairer or Repairer(drawn, declared_only=True)
        frame, impossible = repairer.repaired(drawn.frame, rng)
        parts, missing = [frame[~impossible]], int(impossible.sum())
        can_redraw = not getattr(self.generator, "fits_in_sample", False)
        for attempt in range(REDRAWS):
            if not missing or not can_redraw:
                break
            wanted = 1.5 * missing / max(1 - impossible.mean(), 0.01)
            size = int(min(max(wanted, LEAST_REDRAWN), rows))
            more = self._draw(size, stream_seed(seed, "redraw", attempt))
            spare, is_bad = repairer.repaired(more.frame, rng)
            parts.append(spare[~is_bad][:missing])
            missing -= len(parts[-1])
        parts.append(frame[impossible][:missing])
        return pd.concat([plain_frame(part) for part in parts if len(part)], ignore_index=True)

    def _fit(self, seed: int) -> None:
        if self._people is not None:
            tell_people(self.generator, self._people)
        self.generator.fit(plain_frame(self._modelled.frame), deepcopy(self._modelled.schema), seed)

    def _draw(self, rows: int, seed: int) -> TypedTable:
        return checked_output(self.generator.sample(rows, seed), self._modelled, rows)

    def _is_private(self) -> bool:
        details = checked_details(getattr(self.generator, "details", None))[0]
        return "epsilon" in details or getattr(self.generator, "epsilon", None) is not None


class KeepRelatedRules(KeepRules):
    """For a generator that models related tables itself. No linked row is redrawn."""

    def fit_related(self, dataset: Dataset, seed: int) -> None:
        self._dataset = deepcopy(dataset)
        self.generator.fit_related(dataset, seed)
        self._repairers = {}
        if not self._is_private():
            for name, people in owners(self._dataset).items():
                self._repairers[name] = Repairer(self._dataset.tables[name], people)

    def sample_related(self, rows: int, seed: int) -> dict[str, pd.DataFrame]:
        frames = dict(self.generator.sample_related(rows, seed))
        for name in self._dataset.owned():
            drawn = checked_output(frames.get(name), self._dataset.tables[name], None)
            repairer = self._repairers.get(name) or Repairer(drawn, declared_only=True)
            frames[name] = repairer.repaired(drawn.frame, stream(seed, "rules", name))[0]
        return frames


def keeping_rules(make: Callable[[], Any]) -> KeepRules:
    """Returns a new, unfitted generator from `make`, wrapped so that it keeps the rules."""
    is_related = isinstance(make(), RelatedGenerator)
    return KeepRelatedRules(make) if is_related else KeepRules(make)
