from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from attacked import measured, scored, table_of

from synthboard.metrics.registry import packaged_metrics, request
from synthboard.metrics.scoring import score_dataset
from synthboard.tabular.dataset import Dataset, Relationship, Split, plain_frame
from synthboard.tabular.kinds.infer import typed_table

LINKS = (Relationship("shops", "orders", "shop"), Relationship("orders", "items", "order"))
RELATED = [id for id, metric in packaged_metrics().items() if metric.related]


def keyed(frame):
    kinds = {c: "categorical" if frame[c].dtype == object else "numerical" for c in frame}
    kinds |= {name: "id" for name in ("id", "shop", "order") if name in frame}
    return replace(typed_table(frame, kinds), primary_key="id")


def shops(count, seed):
    """Three levels. Some shops have no orders, and the rows of one shop are much alike."""
    rng = np.random.default_rng(seed)
    size, habit = rng.normal(size=(2, count))
    shop = np.repeat(np.arange(count), rng.poisson(8, count) * (rng.random(count) < 0.8))
    order = np.repeat(np.arange(len(shop)), rng.poisson(1.5, len(shop)))
    noise = rng.normal(0, 0.01, len(shop))
    frames = {
        "shops": {"size": size, "region": np.where(size > 0, "north", "south").astype(object)},
        "orders": {"shop": shop, "total": (size + habit)[shop] + noise, "fee": habit[shop]},
        "items": {"order": order, "price": habit[shop[order]].round(2)},
    }
    tables = {name: keyed(pd.DataFrame(f).reset_index(names="id")) for name, f in frames.items()}
    return Dataset(tables, LINKS, "shops")


def changed(dataset, name, change):
    return dataset.with_tables({name: keyed(change(plain_frame(dataset.tables[name].frame)))})


def score(train, synthetic, *ids, holdout=None, **settings):
    return score_dataset(Split(train, holdout), synthetic, list(map(request, ids)), **settings)


def broken(dataset):
    """With repeated, missing and dangling keys."""
    dataset = changed(dataset, "shops", lambda f: f.assign(id=f["id"].replace({1: 0, 2: np.nan})))
    return changed(dataset, "items", lambda f: f.assign(order=f["order"].mask(f.index < 5) + 9))


@pytest.mark.slow
@pytest.mark.parametrize("gaps_in_real", [False, True])
@pytest.mark.parametrize("damage", [lambda dataset: dataset, broken], ids=["sound", "broken"])
def test_link_metrics_equal_sdmetrics(damage, gaps_in_real):
    from sdmetrics.column_pairs import ReferentialIntegrity
    from sdmetrics.multi_table import CardinalityShapeSimilarity
    from sdmetrics.single_column import KeyUniqueness

    train, synthetic = shops(60, 0), damage(shops(50, 1))
    if gaps_in_real:
        train = changed(train, "items", lambda f: f.assign(order=f["order"].mask(f.index < 3)))
    real, fake = (
        {n: plain_frame(t.frame) for n, t in d.tables.items()} for d in (train, synthetic)
    )
    relationships = [
        {
            "parent_table_name": link.parent,
            "parent_primary_key": "id",
            "child_table_name": link.child,
            "child_foreign_key": link.foreign_key,
        }
        for link in LINKS
    ]
    integrity = [
        ReferentialIntegrity.compute(
            *((d[link.parent]["id"], d[link.child][link.foreign_key]) for d in (real, fake))
        )
        for link in LINKS
    ]
    metadata = {"tables": {name: {"columns": {}} for name in real}, "relationships": relationships}
    theirs = {
        "cardinality_shape_similarity": CardinalityShapeSimilarity.compute(real, fake, metadata),
        "referential_integrity": np.mean(integrity),
        "key_uniqueness": np.mean(
            [KeyUniqueness.compute(real[n]["id"], fake[n]["id"]) for n in real]
        ),
    }
    ours = {id: result.value for id, (result, _) in score(train, synthetic, *theirs).items()}
    assert ours == pytest.approx(theirs, abs=1e-9)


def test_intertable_trends_are_pair_trends_of_the_joined_tables():
    def joined(dataset):
        parent, child = (plain_frame(dataset.tables[name].frame) for name in ("shops", "orders"))
        both = child.merge(parent, left_on="shop", right_on="id")
        return table_of(**both[["size", "region", "total", "fee"]])

    train, synthetic = shops(60, 0), shops(60, 1)
    pairs = measured("pair_trends", joined(train), joined(synthetic))[1]
    expected = {frozenset((p.column_a, p.column_b)): p.value for p in pairs.itertuples()}
    details = score(train, synthetic, "intertable_trends")["intertable_trends"][1]
    assert details["child"].value_counts().to_dict() == {"orders": 4, "items": 2}
    for pair in details.query("child == 'orders'").itertuples():
        assert pair.value == pytest.approx(
            expected[frozenset((pair.parent_column, pair.child_column))]
        )


def test_link_metrics_do_not_apply_to_one_table():
    table = table_of(v=[1, 2])
    assert {s.status for s, _ in scored(table, table, None, *RELATED).values()} == {
        "not_applicable"
    }


def test_broken_keys_and_childless_samples_are_scored_as_they_are():
    train = shops(40, 0)
    childless = changed(changed(train, "orders", lambda f: f[:0]), "items", lambda f: f[:0])
    for synthetic in (broken(train), childless):
        results = score(train, synthetic, *RELATED, "column_shapes")
        assert {result.status for result, _ in results.values()} == {"ok"}
    assert results["intertable_trends"][0].score == 0
    failure = score(train, childless, "dcr")["dcr"][0]
    assert (failure.status, failure.note) == ("failed", "orders: no synthetic rows")


def test_fidelity_is_the_mean_over_the_owned_tables_and_lookups_are_left_out():
    lookup = {"regions": keyed(pd.DataFrame({"id": [0, 1], "area": [3.5, 4.5]}))}
    train, synthetic = (shops(60, seed).with_tables(lookup) for seed in (0, 1))
    result, details = score(train, synthetic, "column_shapes")["column_shapes"]
    names = ["shops", "orders", "items"]
    alone = [measured("column_shapes", train.tables[n], synthetic.tables[n])[0] for n in names]
    assert result.value == pytest.approx(np.mean([each.value for each in alone]))
    assert details["table"].unique().tolist() == names


def test_privacy_takes_the_worst_table():
    train, holdout = shops(60, 0), shops(30, 1)
    synthetic = train.with_tables({"shops": shops(60, 2).main})
    results = score(
        train, synthetic, "copy_risk", "leak", "protection_level", "dcr", holdout=holdout
    )
    assert results["copy_risk"][0].score < 0.001
    assert results["copy_risk"][1].set_index("table")["risk"]["shops"] == 0
    assert (results["leak"][0].value, results["dcr"][0].value) == (1, 0)
    assert results["protection_level"][0].note == "Poor"


def test_one_real_column_of_a_child_table_is_serious_and_counted_in_entities():
    train, fresh, holdout = (shops(150, seed) for seed in range(3))
    totals = train.tables["orders"].frame["total"].to_numpy()
    synthetic = changed(fresh, "orders", lambda f: f.assign(total=np.resize(totals, len(f))))
    results = score(train, synthetic, "membership_attack", "exposure", holdout=holdout)
    with_orders = train.tables["orders"].frame["shop"].nunique()
    assert results["membership_attack"][0].value > 0.9
    assert results["exposure"][0].value == 2
    assert results["exposure"][0].note.startswith("In orders: ")
    assert f"of {with_orders} people" in results["exposure"][0].note
    assert score(train, fresh, "exposure", holdout=holdout)["exposure"][0].value == 0


def test_a_table_with_too_few_entities_leaves_the_dataset_untested():
    train, fresh, holdout = (
        changed(shops(150, seed), "items", lambda f: f[:60]) for seed in range(3)
    )
    result = score(train, fresh, "exposure", holdout=holdout)["exposure"][0]
    assert result.status == "not_applicable"
    assert result.note.startswith("In items: There are too few rows")


@pytest.mark.slow
def test_fresh_entities_pass_although_their_rows_are_alike():
    risks = ["copy_risk", "near_copy_risk", "dcr_share", "membership_inference"]
    risks.append("membership_attack")
    leaks, row_by_row, mingling, intervals = [], [], [], []
    for seed in range(0, 180, 3):
        train, fresh, holdout = shops(80, seed), shops(80, seed + 1), shops(30, seed + 2)
        results = score(train, fresh, "leak", "multivariate_similarity", *risks, holdout=holdout)
        leaks.append(results["leak"][0].value)
        mingling.append(results["multivariate_similarity"][0].value)
        intervals += [results[id][1] for id in risks]
        orders = (dataset.tables["orders"] for dataset in (train, fresh, holdout))
        # Taken row by row, a split by shop either leaks or is no random holdout.
        row_by_row.append(scored(*orders, "leak")["leak"][0].value != 0)
    assert sum(leaks) <= 2 < 15 < sum(row_by_row)
    assert np.mean(mingling) > 0.85
    intervals = pd.concat(intervals).eval("covers = low <= 0 <= high")
    assert intervals.groupby(["table", "attack"])["covers"].mean().min() >= 0.85


@pytest.mark.slow
def test_each_table_has_its_own_cache_keys():
    kept = {}

    def cache(key, compute):
        return kept[key] if key in kept else kept.setdefault(key, compute())

    train, synthetic, holdout = (shops(80, seed) for seed in range(3))
    cached = score(train, synthetic, "prediction", holdout=holdout, cache=cache)["prediction"][0]
    assert cached == score(train, synthetic, "prediction", holdout=holdout)["prediction"][0]
    assert cached.status == "ok"
    assert kept


@pytest.mark.parametrize("held_out", [True, False])
def test_children_dealt_out_at_random_score_nothing_and_a_copy_no_more_than_real_rows(held_out):
    train, fresh, holdout = (shops(600, seed) for seed in range(3))
    rng = np.random.default_rng(0)
    dealt = changed(fresh, "orders", lambda f: f.assign(shop=rng.integers(600, size=len(f))))
    dealt = changed(dealt, "items", lambda f: f.assign(order=rng.permutation(f["order"])))

    def scores(synthetic):
        ids = "cardinality_fidelity", "intertable_dependence"
        results = score(train, synthetic, *ids, holdout=holdout if held_out else None)
        return [result.score for result, _ in results.values()]

    assert scores(train) == [1, 1]
    assert min(scores(fresh)) > 0.95
    assert np.less(scores(dealt), [0.95, 0.05]).all()


def test_a_shift_in_one_table_leaves_privacy_unmeasured_in_all():
    train, fresh, holdout = (shops(100, seed) for seed in range(3))
    later = changed(holdout, "items", lambda f: f.assign(price=f["price"] + 3))
    for held_out, status in ((holdout, "ok"), (later, "not_applicable")):
        results = score(train, fresh, "copy_risk", "exposure", holdout=held_out)
        assert [each.status for each, _ in results.values()] == [status] * 2
    assert "in items, the holdout differs" in results["copy_risk"][0].note
