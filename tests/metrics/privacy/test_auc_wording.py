"""The reason for an exposure agrees with its own figures."""

import re

import numpy as np
import pytest
from attacked import dealt, pasted, verdict
from scipy.stats import mannwhitneyu

from support import mixed_table
from synthboard.metrics.privacy.auc_wording import auc_sentence
from synthboard.metrics.privacy.risk import auc_risk


def figures(sentence):
    return map(float, re.search(r"is (\S+) \(plausibly (\S+) to (\S+)\)", sentence).groups())


@pytest.mark.parametrize("alternative", ["greater", "two-sided"])
@pytest.mark.parametrize("people", [60, 20_000])
def test_the_interval_leaves_out_chance_exactly_where_scipy_finds_a_difference(alternative, people):
    members, others = np.random.default_rng(0).normal(size=(2, people))
    for lead in np.linspace(-8, 8, 33) / np.sqrt(people):
        risk = auc_risk("", members + lead, others)
        auc, low, high = figures(auc_sentence(risk, 0.002, two_sided=alternative == "two-sided"))
        test = mannwhitneyu(members + lead, others, use_continuity=False, alternative=alternative)
        assert low <= auc <= high
        assert (low <= 0.5 <= high) == (test.pvalue >= 0.002)


def test_a_clean_verdict_is_short_and_its_interval_holds_chance():
    train, fresh, holdout = dealt(mixed_table(450), [200, 200, 50])
    found = verdict(train, pasted(fresh, train, 1 / 200), holdout)
    auc, low, high = figures(found.reason)
    assert found.level == "none"
    assert low < min(auc, 0.5) <= max(auc, 0.5) < high
    assert len(found.reason) < 300
