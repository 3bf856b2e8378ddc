"""Reduces a cell's real and synthetic rows to aggregates. No row gets past this module."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from pandas.errors import InvalidIndexError

from synthboard.metrics.fidelity.components import principal_components
from synthboard.metrics.tools.summary import band
from synthboard.report import charts
from synthboard.report.advice import association_fault
from synthboard.report.charts import Chart, Painter
from synthboard.report.counted_scale import CountedScale
from synthboard.report.pooling import Categories, Column, Numbers
from synthboard.report.scales import Scale
from synthboard.store.records import Cell
from synthboard.tabular.config import DatasetConfig
from synthboard.tabular.dataset import Dataset, Relationship, TypedTable
from synthboard.tabular.encoding import EXACT_IN_FLOAT, Encoded, Encoding, Floats, encode
from synthboard.tabular.people.counting import MIN_PEOPLE, PeopleCounter
from synthboard.tabular.people.personal_data import Judgement, PersonalDataJudge
from synthboard.tabular.related.entities import owners, parent_rows
from synthboard.tabular.schema import MODELLED_KINDS

# A metric's details by its id; None where it wasn't scored.
Details = Callable[[str], pd.DataFrame | None]
# What is personal in a column, by its name.
Judged = Callable[[str], Judgement]
Profile = dict[str, Any]
# The first of these that was scored gives the distribution scores.
COLUMN_METRICS = ("column_shapes", "jensen_shannon", "field_distribution_stability")
PAIR_METRIC = "association_similarity"
MOST_FIELDS, MOST_IN_HEATMAP, MOST_KEY_PAIRS, WORST_PAIRS = 48, 16, 6, 3
ROWS_FOR_LENGTH = 1000


def is_published(cell: Cell) -> bool:
    origin = cell.config.dataset
    return DatasetConfig(
        embedded=origin.get("embedded"), openml_id=origin.get("openml_id")
    ).is_published


def distribution(
    real: Dataset,
    synthetic: Dataset,
    column: str,
    table: str | None = None,
    published: bool = False,
) -> Chart:
    """One modelled column of both, as `labels` and the `real` and `synthetic` share of each."""
    name = table or real.root
    own = real.tables[name]
    encoding, sides = encode([own.frame, synthetic.tables[name].frame], own.schema)
    painter = _painters(real, synthetic)[0][name]
    judged = partial(PersonalDataJudge(real, published).column, name)
    return painter.distribution(_column(own, encoding, sides[0], sides[1], judged, column))


def _painters(real: Dataset, synthetic: Dataset) -> tuple[dict[str, Painter], set[str]]:
    """For each table that belongs to people; and those whose synthetic keys can be followed."""
    real_owners, synthetic_owners = owners(real), {}
    # Repeated synthetic keys lead to no one person, so each row counts as its own.
    with suppress(InvalidIndexError):
        synthetic_owners = owners(synthetic)
    grouped = real.main.schema.group_by is not None
    # Flat samples don't say whose a row is, and may hold all the rows of a real person.
    enough = PeopleCounter(real_owners[real.root]).rows_of_enough()
    fewest = math.ceil(enough * max(len(synthetic) / len(real), 1))

    def painter(name: str) -> Painter:
        if name == real.root:
            return Painter(
                PeopleCounter(real_owners[name] if grouped else None),
                PeopleCounter(min_people=fewest),
            )
        return Painter(
            PeopleCounter(real_owners[name]), PeopleCounter(synthetic_owners.get(name), fewest)
        )

    return {name: painter(name) for name in real_owners}, set(synthetic_owners)


def profile(
    real: Dataset, synthetic: Dataset, details: Details, published: bool = False
) -> Profile:
    """Of a dataset that is `published` already, no label is withheld."""
    painters, linked = _painters(real, synthetic)
    judge = PersonalDataJudge(real, published)
    tables = [
        {"name": name if real.is_related else ""}
        | _table(
            real.tables[name],
            synthetic.tables[name],
            painters[name],
            partial(_of, details, name),
            partial(judge.column, name),
        )
        for name in real.owned()
    ]
    links = [
        {
            "title": f"{link.child} per row of {link.parent}, by {link.foreign_key}",
            "chart": painters[link.parent].distribution(_children(real, synthetic, link)),
        }
        for link in real.relationships
        if link.parent in linked
    ]
    lookups = [name for name in real.tables if name not in real.owned()]
    return {"tables": tables, "links": links, "lookups": lookups}


def _children(real: Dataset, synthetic: Dataset, link: Relationship) -> Numbers:
    first, second = (
        PeopleCounter().count(parent_rows(side, link), len(side.tables[link.parent])).astype(float)
        for side in (real, synthetic)
    )
    return Numbers(first, second, Scale("whole"))


def _of(details: Details, table: str, metric_id: str) -> pd.DataFrame | None:
    found = details(metric_id)
    if found is not None and "table" in found:
        found = found[found["table"] == table]
    return None if found is None or found.empty else found


def _table(
    real: TypedTable, synthetic: TypedTable, painter: Painter, details: Details, judged: Judged
) -> Profile:
    schema = real.schema
    counts = {"rows": [len(real), len(synthetic)], "columns": len(schema.columns)}
    scored_by, scores = _column_scores(details)
    roles = [schema.target, *(name for pair in schema.key_pairs for name in pair)]
    # On a wide table, what the user named and what came out worst.
    wanted = sorted(schema.columns, key=lambda name: (name not in roles, scores.get(name, 2.0)))
    shown = sorted(wanted[:MOST_FIELDS], key=list(schema.columns).index)
    encoding, (first, second) = encode([real.frame, synthetic.frame], schema)
    column = cache(partial(_column, real, encoding, first, second, judged))
    fields = [
        _field(name, real, synthetic, painter)
        | {"score": scores.get(name), "band": band(scores[name]) if name in scores else ""}
        | {"chart": modelled and len(real) and painter.distribution(column(name))}
        for name in shown
        for modelled in [schema.columns[name] in MODELLED_KINDS]
    ]
    pairs = details(PAIR_METRIC)
    key_pairs = list(schema.key_pairs[:MOST_KEY_PAIRS]) if len(real) else []
    return counts | {
        "fields": fields,
        "scored_by": scored_by,
        "associations": None if pairs is None else _associations(pairs, list(schema.columns)),
        "fault": "" if pairs is None else association_fault(pairs, len(real)),
        "components": _components(first, second, encoding.sizes, painter),
        "pairs": [
            pair | {"chart": painter.pair(pair["names"], *map(column, pair["names"]))}
            for pair in _chosen_pairs(pairs, key_pairs)
        ],
    }


def _column_scores(details: Details) -> tuple[str, dict[str, float]]:
    for metric_id in COLUMN_METRICS:
        if (found := details(metric_id)) is not None:
            return metric_id, dict(zip(found["column"], found["score"], strict=True))
    return "", {}


def _column(
    table: TypedTable, encoding: Encoding, real: Encoded, other: Encoded, judged: Judged, name: str
) -> Column:
    if table.schema.columns[name] == "categorical":
        place = encoding.categorical.index(name)
        names, order = encoding.categories[place], table.schema.orders.get(name, ())
        return Categories(
            real.codes[place], other.codes[place], names, judged(name).withheld, order
        )
    place = encoding.numeric.index(name)
    if judged(name).content:
        return _withheld_numbers(real.numbers[place], other.numbers[place])
    values, origin = real.numbers[place], encoding.origins[place]
    whole = not np.any(np.abs(values - values.round()) > 0, where=np.abs(values) < EXACT_IN_FLOAT)
    timed = table.schema.columns[name] == "datetime"
    scale = Scale("time" if timed else "whole" if whole else "real", origin)
    if (form := table.formats.get(name)) and form.counted:
        scale = CountedScale(scale.kind, form=form)
    return Numbers(values, other.numbers[place], scale)


def _withheld_numbers(real: Floats, synthetic: Floats) -> Categories:
    """Ids that were read as numbers are labels, and none of them is shown."""
    names = pd.Index(np.unique(real[~np.isnan(real)]))
    sides = (
        np.where(np.isin(side, names), names.searchsorted(side), len(names) + ~np.isnan(side))
        for side in (real, synthetic)
    )
    return Categories(next(sides), next(sides), names, frozenset(names))


def _field(name: str, real: TypedTable, synthetic: TypedTable, painter: Painter) -> Profile:
    kind = real.schema.columns[name]
    sides = [real.frame[name], *([synthetic.frame[name]] if kind in MODELLED_KINDS else [])]
    unique, missing, length = zip(
        *map(_facts, sides, [painter.real, painter.synthetic]), strict=True
    )
    shown = real.declared_kind(name)
    return {"name": name, "kind": shown, "unique": unique, "missing": missing, "length": length}


def _facts(column: pd.Series, people: PeopleCounter) -> tuple[str, str, str]:
    """Distinct values, missing ones, and their mean length as text over evenly spaced rows."""
    gaps = pd.isna(column.array)
    known, missing = np.flatnonzero(~gaps), int(gaps.sum())
    texts = list(map(str, column.take(known[:: len(known) // ROWS_FOR_LENGTH + 1]).tolist()))
    return (
        f"{column.nunique():,}",
        _handful(people) if 0 < people.among(gaps) < people.min_people else f"{missing:,}",
        f"{sum(map(len, texts)) / len(texts):.1f}" if people.among(~gaps) >= MIN_PEOPLE else "–",
    )


def _handful(people: PeopleCounter) -> str:
    return f"< {people.min_people}" if people.owners is None else f"< {people.min_people} people"


def _chosen_pairs(pairs: pd.DataFrame | None, key_pairs: list[tuple[str, str]]) -> list[Profile]:
    """The worst pairs and the key ones, worst first. `rank` is among all pairs."""
    keys = {frozenset(names): names for names in key_pairs}
    chosen = []
    if pairs is not None:
        ranked = pairs.sort_values("score", kind="stable", ignore_index=True)
        wanted = (ranked.index < WORST_PAIRS) & (ranked["score"] < 1)
        for names in key_pairs:
            wanted |= ranked["column_a"].isin(names) & ranked["column_b"].isin(names)
        for place, row in ranked[wanted].to_dict("index").items():
            names = row["column_a"], row["column_b"]
            key = keys.pop(frozenset(names), None)
            chosen.append(
                {"names": key or names, "key": bool(key), "rank": place + 1, "of": len(pairs)}
                | {fact: row[fact] for fact in ("score", "real", "synthetic")}
            )
    return chosen + [{"names": names, "key": True, "rank": None} for names in keys.values()]


def _associations(pairs: pd.DataFrame, order: list[str]) -> Chart:
    """On a wide table, over the columns of the worst pairs."""
    ends = pairs.sort_values("score", kind="stable")[["column_a", "column_b"]]
    names = pd.unique(ends.to_numpy().ravel()).tolist()
    chart = charts.associations(pairs, sorted(names[:MOST_IN_HEATMAP], key=order.index))
    return chart | {"of": len(names)}


def _components(
    real: Encoded, synthetic: Encoded, sizes: list[int], painter: Painter
) -> Chart | None:
    if len(real) < 2 * MIN_PEOPLE or not len(synthetic) or len(real.numbers) + len(sizes) < 2:
        return None
    first, second = principal_components(real, synthetic, sizes)
    if len(first) < 2:
        return None
    axes = [Numbers(*values, Scale()) for values in zip(first, second, strict=True)]
    return painter.pair(("component 1", "component 2"), *axes)
