"""A metric of whether a model of the synthetic rows serves every group as the real one does."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd

from synthboard.common.errors import ShareableError
from synthboard.common.keys import key_of
from synthboard.metrics.definition import Measurement, NotApplicable, metric
from synthboard.metrics.searches import entities_of, rows_of
from synthboard.metrics.tables import Tables
from synthboard.metrics.tools.bins import cut, quantile_edges
from synthboard.metrics.tools.columns import matrix_names
from synthboard.metrics.tools.learners import LearnerConfig, Predictor
from synthboard.metrics.tools.options import require_known
from synthboard.metrics.utility.model_comparison import ModelComparison
from synthboard.metrics.utility.predictable import MIN_SKILL
from synthboard.metrics.utility.prediction import target_comparison
from synthboard.tabular.encoding import Flags, Floats

Groups = dict[str, Flags]

MIN_GROUP_ROWS = 30
# A rate among fewer rows is mostly chance.
MIN_RATE_ROWS = 10
NUMERIC_GROUPS = 4
# Standard errors by which the real model must beat chance in a group, for a ratio to mean anything.
CHANCE_MARGIN = 3.0
GAPS = ("parity", "odds")


@metric(pillar="utility", version=2, roles=("target", "keys", "sensitive"), needs_holdout=True)
def subgroup_utility(
    tables: Tables, learner: LearnerConfig = "boosting", column: str | None = None
) -> Measurement:
    """Measures the share of the real model's skill that is kept in the worst-served group."""
    names = _grouping_columns(tables, column)
    models = target_comparison(tables, learner)
    groupings = {name: dict(_groups(tables, models, name)) for name in names}
    groupings = {name: groups for name, groups in groupings.items() if len(groups) > 1}
    purpose = key_of("subgroups", [matrix_names(tables).index(name) for name in groupings])
    real, synthetic = models.judge_both(
        purpose, lambda model: _skills_and_gaps(models, model, groupings)
    )
    rows = []
    for (name, groups), before, after in zip(groupings.items(), real, synthetic, strict=True):
        gaps = {f"real_{gap}": before[gap] for gap in GAPS}
        gaps |= {f"{gap}_change": after[gap] - before[gap] for gap in GAPS}
        skills = zip(before["skills"], after["skills"], strict=True)
        for (group, members), (real_skill, skill) in zip(groups.items(), skills, strict=True):
            if _beats_chance(models, members, real_skill):
                facts = {"column": name, "group": group, "rows": int(members.sum())}
                ratio = models.skill_ratio(real_skill, skill, MIN_SKILL)
                rows.append(facts | {"real": real_skill, "synthetic": skill, "value": ratio} | gaps)
    if not rows:
        raise NotApplicable(
            f"needs a column with two groups of {MIN_GROUP_ROWS} held-out rows, in one of which "
            "the real rows clearly predict the target"
        )
    details = pd.DataFrame(rows).sort_values("value", kind="stable", ignore_index=True)
    worst = details.iloc[0]
    note = (
        f"a model of the synthetic rows keeps {worst['value']:.0%} of the real one's skill in one "
        f"group of '{worst['column']}'; between that column's groups, the gap in demographic "
        f"parity changes by {worst['parity_change']:+.3f} and in equalised odds by "
        f"{worst['odds_change']:+.3f}"
    )
    return Measurement(worst["value"], worst["value"], details.assign(score=details["value"]), note)


def _grouping_columns(tables: Tables, column: str | None) -> list[str]:
    schema = tables.schema
    if column is None:
        roles = [name for name in (*schema.sensitive, *schema.keys) if name != schema.target]
        return list(dict.fromkeys(roles)) or [n for n in schema.categorical if n != schema.target]
    if column not in schema.columns and tables.tables_scored > 1:
        raise NotApplicable(f"the table has no column '{column}'")
    require_known("subgroup_utility column", [column], schema.columns)
    if column == schema.target:
        raise ShareableError("subgroup_utility needs a `column` other than the target.")
    return [column]


def _groups(tables: Tables, models: ModelComparison, name: str) -> Iterator[tuple[str, Flags]]:
    """Yields the held-out rows of each large category, or of each quartile of the real numbers."""
    encoding, table = tables.encoded.encoding, models.holdout.table
    if name in encoding.categorical:
        position = encoding.categorical.index(name)
        codes, labels = table.codes[position], list(map(str, encoding.categories[position]))
        all_codes = rows_of(tables, "holdout").codes[position]
    else:
        position = encoding.numeric.index(name)
        values = tables.encoded.train.numbers[position]
        edges = quantile_edges(values, NUMERIC_GROUPS)
        codes = cut(table.numbers[position], edges).codes
        all_codes = cut(rows_of(tables, "holdout").numbers[position], edges).codes
        below = [np.sum(values < edge) / np.sum(~np.isnan(values)) for edge in edges]
        labels = [f"from {low:.0%} to {high:.0%}" for low, high in pairwise([0, *below, 1])]
    # Counted by entity, so that no group is one person.
    people = np.unique([all_codes, entities_of(tables, "holdout")], axis=1)[0]
    sizes = np.bincount(people, minlength=len(labels) + 1)
    for code, label in enumerate([*labels, "(missing)"]):
        if sizes[code] >= MIN_GROUP_ROWS and (members := codes == code).sum() >= MIN_GROUP_ROWS:
            yield label, members


def _skills_and_gaps(
    models: ModelComparison, model: Predictor, groupings: dict[str, Groups]
) -> list[dict[str, object]]:
    task, labels, predicted = models.task, models.holdout.labels, model(models.holdout.table)
    if task.classes:
        guesses = predicted.argmax(axis=1)
        outcomes = [(labels == c, guesses == c) for c in task.judged_classes(labels)]
    else:
        # Labels are standardised, so this asks whether a value is above the real mean.
        outcomes = [(labels > 0, predicted > 0)]
    return [
        {
            "skills": [
                task.skill(labels[rows], predicted[rows]) if task.can_judge(labels[rows]) else 0.0
                for rows in groups.values()
            ],
            "parity": max(_rate_gap(guessed, groups, True) for _, guessed in outcomes),
            "odds": max(
                _rate_gap(guessed, groups, among)
                for actual, guessed in outcomes
                for among in (actual, ~actual)
            ),
        }
        for groups in groupings.values()
    ]


def _rate_gap(guessed: Flags, groups: Groups, among: Flags | bool) -> float:
    """Returns the gap between the groups' highest and lowest rate of that guess."""
    parts = [guessed[members & among] for members in groups.values()]
    rates = [part.mean() for part in parts if len(part) >= MIN_RATE_ROWS]
    return float(np.ptp(rates)) if rates else 0.0


def _beats_chance(models: ModelComparison, members: Flags, real_skill: float) -> bool:
    labels: Floats = models.holdout.labels[members]
    return real_skill >= MIN_SKILL and real_skill >= models.task.chance_skill(labels, CHANCE_MARGIN)
