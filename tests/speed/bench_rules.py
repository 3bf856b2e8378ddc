"""What it costs to find rules and to keep them, beside a fit on the same rows."""

import time
from functools import partial

import numpy as np
import pandas as pd
import pytest
from measuring import tables_of
from speed.timing import report

from support import data_file
from synthboard.config.composer import Composer
from synthboard.generators.keep_rules import KeepRules
from synthboard.generators.model import Model
from synthboard.generators.trees.boosted import Boosted
from synthboard.tabular.config import SplitConfig
from synthboard.tabular.loading import load
from synthboard.tabular.rules.finding import find_rules
from synthboard.tabular.splitting import split


def cpu_seconds(work):
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


@pytest.fixture(scope="module")
def adult():
    data_file("adult")
    return split(load(Composer().compose(["dataset=adult"]).settings.dataset), SplitConfig(), 0)


def wide_table(rows=100_000):
    """200 columns that share a few factors, with gaps, a sum, a product and a lookup."""
    rng = np.random.default_rng(0)
    table = rng.normal(size=(200, 5)) @ rng.normal(size=(5, rows)) + rng.normal(size=(200, rows))
    columns = {f"x{i}": np.exp(table[i] / 3 + 3).round(2) for i in range(120)}
    columns |= {f"c{i}": (table[i] * (i % 5 + 1) / 4).round().clip(-6, 6) for i in range(120, 197)}
    for i in range(100, 120):
        columns[f"x{i}"][rng.random(rows) < 0.1] = np.nan
    columns["total"] = columns["x1"] + columns["x2"] + columns["x3"]
    columns["product"] = (columns["x4"] * columns["x5"]).round(2)
    columns["c_group"] = columns["c124"] % 3
    frame = pd.DataFrame(columns)
    kinds = {name: "categorical" for name in frame if name.startswith("c")}
    return tables_of(frame, frame[:1], kinds=kinds)


def test_a_wide_table_costs_little_more_for_each_cell_than_adult(adult):
    small, wide = adult.train.main, wide_table()
    on_adult, _ = cpu_seconds(lambda: find_rules(small.frame, small.schema))
    on_wide, rules = cpu_seconds(lambda: find_rules(wide.train, wide.schema))
    report("finding rules", adult=on_adult, wide=on_wide)
    planted = {"total = x1 + x2 + x3", "product = x4 * x5", "c124 fixes c_group"}
    assert planted <= {rule.text for rule in rules}
    assert on_wide / wide.train.size < on_adult / small.frame.size


def test_keeping_rules_adds_little_to_a_fit(adult):
    plain, _ = cpu_seconds(lambda: Model(Boosted, adult.train, 0))
    kept, _ = cpu_seconds(lambda: Model(partial(KeepRules, Boosted), adult.train, 0))
    report("boosted on Adult", plain=plain, kept=kept)
    assert kept / plain < 1.3
