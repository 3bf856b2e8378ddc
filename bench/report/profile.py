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
from synthboard.report.charts import Chart, ChartMaker
from synthboard.report.grouping import CategoryColumn, ChartColumn, NumberColumn
from synthboard.report.scales import AxisScale, TimeCountScale
from synthboard.tabular.dataset import Dataset, Relationship, TypedTable
from synthboard.tabular.encoding import EXACT_IN_FLOAT, Encoded, Encoding, Floats, encode
from synthboard.tabular.people.counting import MIN_PEOPLE, PeopleCounter
from synthboard.tabular.people.personal_data import Judgement, PersonalDataJudge
from synthboard.tabular.related.entities import owners, parent_rows
from synthboard.tabular.schema import MODELLED_KINDS

# A metric's details by its id; None where it wasn't scored.
Details = Callable[[str], pd.DataFrame | None]
# What is personal in a column, by its name.
Judge = Callable[[str], Judgement]
Profile = dict[str, Any]
# The first of these that was scored gives the distribution scores.
COLUMN_METRICS = ("column_shapes", "jensen_shannon", "field_distribution_stability")
PAIR_METRIC = "association_similarity"
MAX_FIELDS, MAX_IN_HEATMAP, MAX_KEY_PAIRS, WORST_PAIRS = 48, 16, 6, 3
ROWS_FOR_LENGTH = 1000


def distribution(
    real: Dataset,
    synthetic: Dataset,
    column: str,
    table: str | None = None,
    published: bool = False,
) -> Chart:
    """Charts one modelled column, as `labels` and the `real` and `synthetic` share of each."""
    name = table or real.root
    own = real.tables[name]
    encoding, sides = encode([own.frame, synthetic.tables[name].frame], own.schema)
    maker = _chart_makers(real, synthetic)[0][name]
    judge = partial(PersonalDataJudge(real, published).column, name)
    return maker.distribution(_column(own, encoding, sides[0], sides[1], judge, column))


def _chart_makers(real: Dataset, synthetic: Dataset) -> tuple[dict[str, ChartMaker], set[str]]:
    """Returns a maker for each table but the lookups, and the tables with sound synthetic keys."""
    real_owners, synthetic_owners = owners(real), {}
    # Repeated synthetic keys lead to no one person, so each row counts as its own.
    with suppress(InvalidIndexError):
        synthetic_owners = owners(synthetic)
    grouped = real.main.schema.group_by is not None
    # Flat samples don't say whose a row is, and may hold all the rows of a real person.
    enough = PeopleCounter(real_owners[real.root]).rows_of_enough()
    fewest = math.ceil(enough * max(len(synthetic) / len(real), 1))
    makers = {
        name: ChartMaker(PeopleCounter(owner), PeopleCounter(synthetic_owners.get(name), fewest))
        for name, owner in real_owners.items()
    }
    root_people = PeopleCounter(real_owners[real.root] if grouped else None)
    makers[real.root] = ChartMaker(root_people, PeopleCounter(min_people=fewest))
    return makers, set(synthetic_owners)


def profile(
    real: Dataset, synthetic: Dataset, details: Details, published: bool = False
) -> Profile:
    """Returns what the report shows of a cell's rows. If `published`, it withholds no label."""
    makers, linked = _chart_makers(real, synthetic)
    judge = PersonalDataJudge(real, published)
    tables = [
        {"name": name if real.is_related else ""}
        | _table_profile(
            real.tables[name],
            synthetic.tables[name],
            makers[name],
            partial(_table_details, details, name),
            partial(judge.column, name),
        )
        for name in real.owned()
    ]
    links = [
        {
            "title": f"{link.child} per row of {link.parent}, by {link.foreign_key}",
            "chart": makers[link.parent].distribution(_child_counts(real, synthetic, link)),
        }
        for link in real.relationships
        if link.parent in linked
    ]
    lookups = [name for name in real.tables if name not in real.owned()]
    return {"tables": tables, "links": links, "lookups": lookups}


def _child_counts(real: Dataset, synthetic: Dataset, link: Relationship) -> NumberColumn:
    first, second = (
        PeopleCounter().count(parent_rows(side, link), len(side.tables[link.parent])).astype(float)
        for side in (real, synthetic)
    )
    return NumberColumn(first, second, AxisScale("whole"))


def _table_details(details: Details, table: str, metric_id: str) -> pd.DataFrame | None:
    found = details(metric_id)
    if found is not None and "table" in found:
        found = found[found["table"] == table]
    return None if found is None or found.empty else found


def _table_profile(
    real: TypedTable, synthetic: TypedTable, maker: ChartMaker, details: Details, judge: Judge
) -> Profile:
    schema = real.schema
    counts = {"rows": [len(real), len(synthetic)], "columns": len(schema.columns)}
    scored_by, scores = _column_scores(details)
    roles = [schema.target, *(name for pair in schema.key_pairs for name in pair)]
    # On a wide table, what the user named and what came out worst.
    wanted = sorted(schema.columns, key=lambda name: (name not in roles, scores.get(name, 2.0)))
    shown = sorted(wanted[:MAX_FIELDS], key=list(schema.columns).index)
    encoding, (first, second) = encode([real.frame, synthetic.frame], schema)
    column = cache(partial(_column, real, encoding, first, second, judge))
    charted = schema.modelled().columns if len(real) else ()
    fields = [
        _field_facts(name, real, synthetic, maker)
        | {"score": scores.get(name), "band": band(scores[name]) if name in scores else ""}
        | {"chart": maker.distribution(column(name)) if name in charted else False}
        for name in shown
    ]
    pairs = details(PAIR_METRIC)
    key_pairs = list(schema.key_pairs[:MAX_KEY_PAIRS]) if len(real) else []
    return counts | {
        "fields": fields,
        "scored_by": scored_by,
        "associations": None if pairs is None else _associations(pairs, list(schema.columns)),
        "fault": "" if pairs is None else association_fault(pairs, len(real)),
        "components": _components(first, second, encoding.sizes, maker),
        "pairs": [
            pair | {"chart": maker.pair(pair["names"], *map(column, pair["names"]))}
            for pair in _chosen_pairs(pairs, key_pairs)
        ],
    }


def _column_scores(details: Details) -> tuple[str, dict[str, float]]:
    for metric_id in COLUMN_METRICS:
        if (found := details(metric_id)) is not None:
            return metric_id, dict(zip(found["column"], found["score"], strict=True))
    return "", {}


def _column(
    table: TypedTable,
    encoding: Encoding,
    real: Encoded,
    other: Encoded,
    judge: Judge,
    name: str,
) -> ChartColumn:
    if table.schema.columns[name] == "categorical":
        place = encoding.categorical.index(name)
        names, order = encoding.categories[place], table.schema.orders.get(name, ())
        return CategoryColumn(
            real.codes[place], other.codes[place], names, judge(name).withheld, order
        )
    place = encoding.numeric.index(name)
    if judge(name).content:
        return _withheld_numbers(real.numbers[place], other.numbers[place])
    values, origin = real.numbers[place], encoding.origins[place]
    whole = not np.any(np.abs(values - values.round()) > 0, where=np.abs(values) < EXACT_IN_FLOAT)
    scale, form = AxisScale("whole" if whole else "real", origin), table.formats.get(name)
    if table.schema.columns[name] == "datetime":
        scale = AxisScale("time", origin)
    if form and form.counted:
        scale = TimeCountScale(scale.kind, form=form)
    return NumberColumn(values, other.numbers[place], scale)


def _withheld_numbers(real: Floats, synthetic: Floats) -> CategoryColumn:
    """Treats ids that were read as numbers as categories, of which none is shown."""
    names = pd.Index(np.unique(real[~np.isnan(real)]))
    sides = (
        np.where(np.isin(side, names), names.searchsorted(side), len(names) + ~np.isnan(side))
        for side in (real, synthetic)
    )
    return CategoryColumn(next(sides), next(sides), names, frozenset(names))


def _field_facts(name: str, real: TypedTable, synthetic: TypedTable, maker: ChartMaker) -> Profile:
    kind = real.schema.columns[name]
    sides = [real.frame[name], *([synthetic.frame[name]] if kind in MODELLED_KINDS else [])]
    unique, missing, length = zip(
        *map(_column_facts, sides, [maker.real, maker.synthetic]), strict=True
    )
    shown = real.declared_kind(name)
    return {"name": name, "kind": shown, "unique": unique, "missing": missing, "length": length}


def _column_facts(column: pd.Series, people: PeopleCounter) -> tuple[str, str, str]:
    """Returns as text the number of distinct values, of missing ones, and their mean length."""
    gaps = pd.isna(column.array)
    known, missing = np.flatnonzero(~gaps), int(gaps.sum())
    texts = list(map(str, column.take(known[:: len(known) // ROWS_FOR_LENGTH + 1]).tolist()))
    return (
        f"{column.nunique():,}",
        _too_few_text(people) if 0 < people.among(gaps) < people.min_people else f"{missing:,}",
        f"{sum(map(len, texts)) / len(texts):.1f}" if people.among(~gaps) >= MIN_PEOPLE else "–",
    )


def _too_few_text(people: PeopleCounter) -> str:
    return f"< {people.min_people}" if people.owners is None else f"< {people.min_people} people"


def _chosen_pairs(pairs: pd.DataFrame | None, key_pairs: list[tuple[str, str]]) -> list[Profile]:
    """Returns the worst pairs and the key ones, worst first. `rank` is among all pairs."""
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
    """Charts the associations; on a wide table, only among the columns of the worst pairs."""
    ends = pairs.sort_values("score", kind="stable")[["column_a", "column_b"]]
    names = pd.unique(ends.to_numpy().ravel()).tolist()
    chart = charts.associations(pairs, sorted(names[:MAX_IN_HEATMAP], key=order.index))
    return chart | {"of": len(names)}


def _components(
    real: Encoded, synthetic: Encoded, sizes: list[int], maker: ChartMaker
) -> Chart | None:
    if len(real) < 2 * MIN_PEOPLE or not len(synthetic) or len(real.numbers) + len(sizes) < 2:
        return None
    first, second = principal_components(real, synthetic, sizes)
    if len(first) < 2:
        return None
    axes = [NumberColumn(*values, AxisScale()) for values in zip(first, second, strict=True)]
    return maker.pair(("component 1", "component 2"), *axes)
