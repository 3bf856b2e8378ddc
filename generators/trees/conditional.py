"""Learns one column's distribution given other columns, with gradient-boosted trees.

A value is reached by halving the column again and again, so its distribution can have any shape:
spikes, gaps, several modes. Classifiers give the odds of each upper half. They are told how far
a regression's estimate lies from the cut, which lets all the cuts share what they learn.
"""

from typing import Any

import numpy as np
from scipy.special import expit, ndtri
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import Ridge

from synthboard.generators.columns.levels import LevelColumn, Levels
from synthboard.generators.trees.level_tree import LevelTree
from synthboard.tabular.encoding import Floats

# What one model learns from. Below the least, a choice doesn't depend on other columns.
MIN_ROWS, MAX_ROWS = 40, 100_000
# A row makes many deep choices, which matter least. Past this many, one for each row will do.
AMPLE_CHOICES = 25_000
# The depths at which another classifier takes over.
STAGES = np.array([1, 3])
# With fewer levels, an estimate adds nothing to what the classifiers find.
MIN_LEVELS_TO_ESTIMATE = 4
SHIFT_PENALTY, NEWTON_STEPS = 0.15, 8


def normal_scores(column: LevelColumn) -> Floats:
    return np.asarray(ndtri(column.ranks))


class Conditional:
    def __init__(
        self, column: LevelColumn, bins: int, boosting: dict[str, Any], models: int
    ) -> None:
        """Each choice gets the mean log-odds of `models` classifiers."""
        self._column, self._boosting, self._models = column, boosting, models
        self._tree = LevelTree.of(column, bins)
        self._estimators: list[_Estimator] = []
        self._classifiers: dict[int, list[Any]] = {}

    def fit(self, features: Floats, rng: np.random.Generator) -> None:
        column, tree = self._column, self._tree
        if not features.shape[1] or len(features) < MIN_ROWS or not tree.child[0]:
            return
        estimates = self._fit_estimators(features, rng)
        ranks = (column.counts.cumsum() - 1)[column.levels]
        rows, nodes, depths = tree.choices(ranks)
        stages = STAGES.searchsorted(depths, "right")
        limit = min(max(len(features), AMPLE_CHOICES), MAX_ROWS)
        for stage in np.unique(stages):
            picked = rng.permutation(np.flatnonzero(stages == stage))[:limit]
            row, node = rows[picked], nodes[picked]
            upper = ranks[row] >= tree.cut[node]
            if len(row) >= MIN_ROWS and np.bincount(upper, minlength=2).min() > 1:
                cases = self._split_features(features[row], estimates[row], node)
                self._classifiers[stage] = [
                    HistGradientBoostingClassifier(**self._seeded(rng)).fit(cases, upper)
                    for _ in range(self._models)
                ]

    def draw(self, shares: Floats, features: Floats, rng: np.random.Generator) -> Floats:
        """Draws, for each row, a quantile of a column whose levels have these shares."""
        tree, count = self._tree, len(features)
        estimates = np.zeros(count)
        for estimator, rows in zip(self._estimators, _halves(count, rng), strict=False):
            estimates[rows] = estimator.predict(features[rows])
        edges = np.append(0, self._column.counts.cumsum())
        bounds = edges.searchsorted([tree.start, tree.cut, tree.stop])
        start, cut, stop = np.append(0, shares.cumsum())[bounds]
        nodes, depth = np.zeros(count, np.intp), 0
        while len(rows := np.flatnonzero(tree.child[nodes])):
            at = nodes[rows]
            chances = (stop - cut)[at] / (stop - start)[at]
            if classifiers := self._classifiers.get(int(STAGES.searchsorted(depth, "right"))):
                cases = self._split_features(features[rows], estimates[rows], at)
                odds = np.mean([each.decision_function(cases) for each in classifiers], axis=0)
                chances = _calibrated(odds, at, chances)
            nodes[rows] = tree.child[at] + (rng.random(len(rows)) < chances)
            depth += 1
        return np.asarray(rng.uniform(start[nodes], stop[nodes]))

    def _fit_estimators(self, features: Floats, rng: np.random.Generator) -> Floats:
        """Returns each row's estimate, from a model of the half of the rows that it is not in.

        An estimate that had seen its row would look surer than it is, and samples would hug rows.
        """
        estimates = np.zeros(len(features))
        if self._column.size >= MIN_LEVELS_TO_ESTIMATE:
            scores = normal_scores(self._column)[self._column.levels]
            halves = _halves(len(features), rng)
            for seen, unseen in (halves, halves[::-1]):
                rows = seen[:MAX_ROWS]
                self._estimators.append(_Estimator(features[rows], scores[rows], self._seeded(rng)))
                estimates[unseen] = self._estimators[-1].predict(features[unseen])
        return estimates

    def _split_features(self, features: Floats, estimates: Floats, nodes: Levels) -> Floats:
        """Returns what a classifier sees of a choice: the row, the cut, and their distance."""
        tree = self._tree
        ranks = np.array([tree.start, tree.cut, tree.stop])
        start, cut, stop = ndtri((ranks + 0.5) / (tree.stop[0] + 1))
        share = (tree.stop - tree.cut) / (tree.stop - tree.start)
        lead, width = estimates - cut[nodes], (stop - start)[nodes]
        return np.column_stack([features, lead, lead * width, cut[nodes], width, share[nodes]])

    def _seeded(self, rng: np.random.Generator) -> dict[str, Any]:
        return self._boosting | {"random_state": int(rng.integers(2**31))}


class _Estimator:
    """A linear model, and trees for what it leaves. Trees alone need many rows to learn a slope."""

    def __init__(self, features: Floats, scores: Floats, boosting: dict[str, Any]) -> None:
        self._line = Ridge().fit(features, scores)
        line = self._line.predict(features)
        self._rest = HistGradientBoostingRegressor(**boosting)
        self._rest.fit(np.column_stack([features, line]), scores - line)

    def predict(self, features: Floats) -> Floats:
        line = self._line.predict(features)
        return np.asarray(line + self._rest.predict(np.column_stack([features, line])))


def _halves(count: int, rng: np.random.Generator) -> list[Levels]:
    return np.array_split(rng.permutation(count), 2)


def _calibrated(odds: Floats, nodes: Levels, wanted: Floats) -> Floats:
    """Turns log-odds into probabilities, shifted per node to bring their mean near `wanted`.

    Shifts are penalised, so a choice that earlier columns settle is not overturned to fill a share.
    """
    shifts = np.zeros(nodes.max() + 1)
    penalty = SHIFT_PENALTY * np.bincount(nodes, wanted * (1 - wanted)) + 1e-9
    for _ in range(NEWTON_STEPS):
        chances = expit(odds + shifts[nodes])
        slope = np.bincount(nodes, wanted - chances) - penalty * shifts
        shifts += (slope / (np.bincount(nodes, chances * (1 - chances)) + penalty)).clip(-1, 1)
    return np.where((wanted > 0) & (wanted < 1), expit(odds + shifts[nodes]), wanted)
