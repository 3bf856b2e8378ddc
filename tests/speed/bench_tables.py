"""A table over 1,000 cells, from the command line, imports and all."""

from dataclasses import replace

import numpy as np
import pytest
from speed.timing import best_seconds, report

import synthboard
from support import synthboard as cli
from synthboard.store.folder import Store

TABLES = [
    [],
    ["weighting=release"],
    ["--metric", "detection", "--metric", "prediction"],
    *([f"table={name}", "--format", "tex"] for name in ("tabsyn", "ablation", "privacy")),
]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """One real cell, as 20 entrants on 10 datasets and 5 seeds. The scores differ, as tests of
    equal ones would cost less.
    """
    folder, rng = tmp_path_factory.mktemp("thousand"), np.random.default_rng(0)
    synthboard.run(["generator=cart", "metrics=[standard,tabsyn]", "report=false"], folder)
    store = Store.open(folder)
    [cell] = store.cells()
    levels = rng.uniform(0.6, 0.9, 20)
    for entrant, dataset, seed in np.ndindex(20, 10, 5):
        drawn = rng.normal(levels[entrant], 0.02, len(cell.scores)).tolist()
        scores = {
            name: score if name in ("leak", "exposure") else replace(score, value=x, score=x)
            for (name, score), x in zip(cell.scores.items(), drawn, strict=True)
        }
        labels = {"generator": f"cart{entrant or ''}", "dataset": f"penguins{dataset or ''}"}
        store.save_cell(replace(cell, seed=seed, scores=scores, split_key=str(seed), **labels))
    assert len(store.cells()) == 1000
    return folder


@pytest.mark.parametrize("words", TABLES, ids=" ".join)
def test_a_table_over_1000_cells(study, words):
    seconds = best_seconds(lambda: cli("leaderboard", study, *words, cwd=study))
    report(f"1,000 cells: leaderboard {' '.join(words)}", seconds=seconds)
    assert seconds < 2
