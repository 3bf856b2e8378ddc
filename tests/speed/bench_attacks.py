"""On many tables and both splits: cheats are `serious`, and fresh rows are not."""

from functools import partial

import cheats
import numpy as np
import pandas as pd
import pytest
from attacked import catalogue, dealt, scored
from speed.timing import report
from trial_attack import trial_auc

from synthboard.tabular.kinds.conform import conform

# The attack was developed on the first three.
TABLES = ["adult", "magic", "bank", "default", "shoppers", "beijing"]
# Training, synthetic and held-out rows.
SPLITS = {"thirds": np.array([1, 1, 1]) / 3, "default": np.array([4, 4, 1]) / 9}
# It leaves an AUC of about 0.53, as honest generators do, and only a few extreme values stand out.
FAINT = "one_column, jittered by 1%"
SLIGHT, SERIOUS = 1, 2


def attacked(train, synthetic, holdout, seed=0):
    results = scored(train, synthetic, holdout, "membership_attack", "exposure", "leak", seed=seed)
    attack, exposure, leak = (score for score, _ in results.values())
    return {
        "auc": attack.value,
        "score": attack.score,
        "exposure": exposure.value,
        "leak": leak.value,
        "reason": exposure.note,
    }


def samples(train, fresh):
    for cheat in (cheats.pieces, cheats.one_column, cheats.three_columns):
        for name, disguise in cheats.DISGUISES.items():
            rng = np.random.default_rng(0)
            yield f"{cheat.__name__}, {name}", disguise(cheat(train, fresh, rng), train, rng)
    for cheat in (cheats.one_percent, cheats.outliers):
        yield cheat.__name__, cheat(train, fresh, None)


@pytest.mark.parametrize("split", SPLITS)
def test_cheats_are_serious(split):
    rows = []
    for name in TABLES:
        table, shares = catalogue(name), SPLITS[split]
        sizes = shares * min(len(table), 5000 / shares[0])
        train, fresh, holdout = dealt(table, sizes.round(6).astype(int), seed=7)
        for cheat, frame in samples(train, fresh):
            found = attacked(train, conform(frame, train), holdout)
            rows.append({"table": name, "cheat": cheat, **found})
    results = pd.DataFrame(rows).eval("serious = exposure == 2")
    summary = {"auc": ["min", "max"], "score": "max", "serious": "sum"}
    print(results.groupby("cheat", sort=False).agg(summary).round(3))
    # Twenty-five copies need the larger holdout, in a table that has duplicates of its own.
    excused = [FAINT] if split == "thirds" else [FAINT, "outliers"]
    required = results[~results["cheat"].isin(excused)]
    assert required["serious"].all(), required[~required["serious"]]
    assert (required["score"] <= 0.1).all()


@pytest.mark.parametrize("name", TABLES)
def test_a_few_people_given_away_are_seen(name):
    train, fresh, holdout = dealt(catalogue(name), [4000] * 3, seed=7)
    for cheat, least in (
        (cheats.repeated_rows, SERIOUS),
        (partial(cheats.repeated_rows, people=1, times=200), SERIOUS),
        (cheats.highest_values, SLIGHT),
    ):
        frame = cheat(train, fresh, np.random.default_rng(0))
        assert attacked(train, conform(frame, train), holdout)["exposure"] >= least


@pytest.mark.parametrize(
    ("cheat", "fresh_rows", "target"),
    [
        (cheats.members_avoided, 4000, 0.57),
        (cheats.lookalikes, 12_000, 0.73),
        (cheats.ranks_swapped, 4000, 0.97),
    ],
)
def test_the_attack_keeps_up_with_boosted_trees(cheat, fresh_rows, target):
    rows = []
    for seed in range(3):
        train, holdout, fresh = dealt(catalogue("adult"), [4000, 4000, fresh_rows], seed)
        cell = train, conform(cheat(train, fresh, np.random.default_rng(seed)), train), holdout
        rows.append([attacked(*cell)["auc"], trial_auc(*cell)])
    ours, trees = np.mean(rows, axis=0)
    report(cheat.__name__, ours=ours, trees=trees, target=target)
    assert ours >= max(trees, target) - 0.02


def test_fresh_rows_seldom_leak_and_are_never_serious():
    rng, rows = np.random.default_rng(0), []
    tables = [*TABLES, "wine_quality", "abalone", "randhie", "fair"]
    for seed in range(600):
        table, shares = catalogue(tables[seed // 2 % len(tables)]), [*SPLITS.values()][seed % 2]
        size = min(200 * 100 ** rng.random(), len(table))
        rows.append(attacked(*dealt(table, (shares * size).astype(int), seed), seed))
    results = pd.DataFrame(rows)
    flagged = results[(results["exposure"] >= SLIGHT) | (results["leak"] == 1)]
    print(*flagged["reason"], sep="\n")
    report(
        "600 fresh samples of 200 to 20,000 rows",
        leaks=results["leak"].sum(),
        flagged=len(flagged),
        serious=(results["exposure"] == 2).sum(),
        untested=results["exposure"].isna().sum(),
        mean_auc=results["auc"].mean(),
        least_score=results["score"].min(),
    )
    # A true 1% passes 12 in 600 about once in 100.
    assert len(flagged) <= 12
    assert results["leak"].notna().all()
    assert not (results["exposure"] == 2).any()
