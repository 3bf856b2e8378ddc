"""Prepares what the page's sliders need to rank as the command would, and that command.

The page only combines pillars and takes means. All else turns on which pillars weigh anything:
a failed metric matters only if its pillar does, and a dataset with no holdout has a composite
only if privacy doesn't. So the board is made for each such set, and those that differ are kept.
"""

import math
import shlex
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from typing import Any

from synthboard.common.labels import Label
from synthboard.leaderboard.board import Board
from synthboard.leaderboard.ranking import Ranking
from synthboard.report.sections.losses import metric_shares, zeroed_by
from synthboard.statistics.intervals import Runs
from synthboard.weighting.scheme import PILLARS


@dataclass(frozen=True)
class Sliders:
    # The pillars that can be weighed without scoring anything more.
    weights: dict[str, float]
    # The first is the board that the report was written for.
    boards: list[Board]
    # For the page's script.
    data: dict[str, Any]
    command: str
    # The study, as the command names it.
    study: Path


def sliders_of(board: Board) -> Sliders:
    weighting = board.weighting
    weights = {p: w for p, w in weighting.pillars.items() if w or _is_scored(board, p)}
    boards, variants, variant_of = [board], [_variant(board)], {}
    for size in range(1, len(weights) + 1):
        for weighed in combinations(weights, size):
            pillars = {pillar: float(pillar in weighed) for pillar in PILLARS}
            other = board.with_weighting(replace(weighting, pillars=pillars))
            variant = _variant(other)
            if variant not in variants:
                boards.append(other)
                variants.append(variant)
            variant_of[" ".join(weighed)] = variants.index(variant)
    study = _study_path(board.snapshot.store.root)
    stem = shlex.join(["synthboard", "leaderboard", str(study), *_weighting_overrides(board)])
    data = {
        "weights": weights,
        "rule": weighting.combine["pillars"],
        "variants": variants,
        "variantOf": variant_of,
        "stem": stem,
        "scheme": _without_pillars(weighting.name),
    }
    words = [f"weighting.pillars.{p}={w!r}".removesuffix(".0") for p, w in weights.items()]
    return Sliders(weights, boards, data, " ".join([stem, *words]), study)


def _is_scored(board: Board, pillar: str) -> bool:
    scored = [result.cell.scores for result in board.results if result.cell.status == "ok"]
    needed = board.weighting.metrics[pillar].keys()
    measured = any(not math.isnan(r.value(pillar)) for r in board.results if r.status == "ok")
    return measured and all(needed <= scores.keys() for scores in scored)


def _variant(board: Board) -> dict[str, Any]:
    """Returns the board's data for the page, with nothing that depends on the weights' sizes."""
    index_of: dict[tuple[str, str, int], int] = {
        (r.cell.generator, r.cell.dataset, r.cell.seed): n for n, r in enumerate(board.results)
    }

    def cells(name: str, runs: Runs) -> list[list[int]]:
        return [
            [index_of[name, dataset, seed] for seed in seeds] for dataset, seeds in runs.items()
        ]

    def entrants(ranking: Ranking) -> list[dict[str, Any]]:
        return [
            {
                "name": name,
                "reference": name in ranking.references,
                "shown": cells(name, ranking.runs[name]),
                "competes": name in ranking.ranks,
            }
            for name in sorted(ranking.entrants)
        ]

    return {
        "cells": [
            {
                "pillars": {p: r.value(p) for p in PILLARS if not math.isnan(r.value(p))},
                "rated": not math.isnan(r.value("composite")),
                "failed": r.status != "ok",
                "zeroedBy": zeroed_by(r),
                "metricShares": {p: metric_shares(r, board.weighting, p) for p in PILLARS},
            }
            for r in board.results
        ],
        # The overall one, and then each dataset's.
        "rankings": [entrants(board.ranking(scope)) for scope in (None, *board.datasets)],
    }


def _study_path(root: Path) -> Path:
    """Returns a relative path, since an absolute one would tell of the author's machine."""
    here = Path.cwd().resolve()
    return root.relative_to(here) if here in root.parents else Path(root.name)


def _without_pillars(label: Label) -> Label:
    return label.keeping(lambda key: not key.startswith("pillars."))


def _weighting_overrides(board: Board) -> list[str]:
    """Returns none for the study's own weighting, whose file may have changed or be elsewhere."""
    weighting, store = board.weighting, board.snapshot.store
    label = _without_pillars(weighting.name)
    stored = store.weighting()
    if stored and weighting == replace(stored, name=weighting.name, pillars=weighting.pillars):
        return []
    return [f"weighting={label.name}", *(f"weighting.{k}={v}" for k, v in label.overrides.items())]
