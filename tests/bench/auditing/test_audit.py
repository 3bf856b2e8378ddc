"""The audit's statistics against worked examples, and the command against planted leaks."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score, roc_curve

import synthboard as api
from support import CASES, QUICK
from synthboard.api.study import reported
from synthboard.auditing.epsilon import epsilon_lower_bound, epsilon_of_attack
from synthboard.auditing.roc import pooled_roc
from synthboard.auditing.shadows import score_fold, target_folds
from synthboard.auditing.signals import AuditSignals
from synthboard.cli.main import main
from synthboard.store.folder import Store
from synthboard.tabular.config import DatasetConfig, SplitConfig
from synthboard.tabular.loading import load
from synthboard.tabular.related.entities import take_entities
from synthboard.tabular.splitting import split, training_entities

PLANTED = '''
import numpy as np, pandas as pd

class Copier:
    def fit(self, data, schema, seed):
        self.data, self.details = data, {"epsilon": 1.0, "delta": 1e-5}
    def sample(self, rows, seed):
        return self.data

class Deaf:
    def fit(self, data, schema, seed):
        self.details = {"epsilon": 1.0}
    def sample(self, rows, seed):
        rng = np.random.default_rng(seed)
        return pd.DataFrame({"=a": rng.normal(size=rows), "b": rng.normal(size=rows), "c": "x"})

class Telltale(Deaf):
    """Copies one row alone."""
    def fit(self, data, schema, seed):
        self.told = data[data["c"] == "=secret"]
    def sample(self, rows, seed):
        return pd.concat([self.told, super().sample(rows - len(self.told), seed)])
'''


@pytest.mark.parametrize(("guesses", "bound"), [(100, 3.49), (1000, 5.81)])
def test_the_bound_on_epsilon_has_the_published_values(guesses, bound):
    assert epsilon_lower_bound(guesses, guesses, guesses, 0) == pytest.approx(bound, abs=0.005)
    assert epsilon_lower_bound(guesses, guesses, 10 * guesses, 1e-4) < bound - 0.01
    assert (
        epsilon_lower_bound(guesses // 2, guesses, guesses, 0)
        == epsilon_lower_bound(0, guesses, 9, 0)
        == 0
    )


@pytest.mark.slow
def test_randomised_response_is_seldom_refuted_and_nearly_matched():
    rng, bounds = np.random.default_rng(0), []
    for _ in range(200):
        is_member = rng.random((4, 5000)) < 0.5
        answers = is_member ^ (rng.random(is_member.shape) < 1 / (1 + np.e))
        bounds.append(epsilon_of_attack(answers.astype(float), is_member, 0))
    assert np.mean(np.array(bounds) > 1) <= 0.08
    assert np.median(bounds) > 0.75


@pytest.mark.parametrize("decimals", [0, 6])
def test_rates_agree_with_scikit_learn(decimals):
    rng = np.random.default_rng(0)
    is_member = rng.random((16, 1000)) < 0.5
    scores = (is_member + rng.normal(size=is_member.shape)).round(decimals)
    found = pooled_roc(scores, is_member).figures
    false, true, _ = roc_curve(is_member.ravel(), scores.ravel())
    assert found["auc"] == pytest.approx(roc_auc_score(is_member.ravel(), scores.ravel()), abs=1e-3)
    assert found["tpr_at_1%"] == pytest.approx(np.interp(0.01, false, true), abs=2e-3)


def audited(signals, is_member):
    audit_signals, scores = AuditSignals(None, None, is_member, signals), np.empty(is_member.shape)
    for fold in target_folds(len(signals)):
        scores[fold] = score_fold(audit_signals, fold)
    return pooled_roc(scores, is_member).figures


def test_shadows_find_what_each_persons_own_level_hides():
    rng = np.random.default_rng(0)
    is_member = rng.random((32, 500)) < 0.5
    signals = (rng.normal(0, 5, (3, 500)) + rng.normal(size=(32, 3, 500))).astype(np.float32)
    signals[:, 0] += is_member
    assert roc_auc_score(is_member.ravel(), signals[:, 0].ravel()) < 0.57
    # One standard deviation apart gives 0.76 at best.
    assert 0.73 < audited(signals, is_member)["auc"] < 0.77


@pytest.mark.slow
def test_on_noise_the_interval_holds_chance():
    rng, held = np.random.default_rng(0), 0
    for _ in range(60):
        signals = rng.normal(size=(8, 5, 150)).astype(np.float32)
        found = audited(signals, rng.random((8, 150)) < 0.5)
        held += found["auc_low"] <= 0.5 <= found["auc_high"]
    assert held >= 54


@pytest.mark.parametrize("file", ["control.csv", "everyday/visits.csv"])
def test_training_entities_are_those_that_the_split_trains_on(file):
    source, how = load(DatasetConfig(path=str(CASES / file))), SplitConfig(holdout=0.5)
    named = take_entities(source.dataset, training_entities(source.dataset, how, 3))
    rows = (
        sorted(d.main.frame.to_csv(index=False).splitlines())
        for d in (named, split(source, how, 3).train)
    )
    assert next(rows) == next(rows)


def test_a_copier_is_refuted_a_deaf_generator_is_at_chance_and_one_exposed_row_is_named(
    project, monkeypatch, capsys
):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"=a": rng.normal(size=200), "b": rng.normal(size=200), "c": "x"})
    rows.loc[7, "c"] = "=secret"
    rows.to_csv("rows.csv", index=False)
    Path("audited.py").write_text(PLANTED)
    for name in ("Copier", "Deaf", "Telltale"):
        Path(f"conf/generator/{name.lower()}.yaml").write_text(f"_target_: audited.{name}\n")
    quick = [*QUICK[1:], "jobs=1", "audit.fits=12"]

    assert main(["audit", "--data", "rows.csv", "generator=copier,deaf", *quick]) == 0
    assert "1, refuted" in capsys.readouterr().out
    told = api.audit(["generator=telltale", *quick], data="rows.csv")
    assert told["generator"].tolist() == ["telltale"] * 2

    study = Path("results/audit")
    table = pd.read_csv(study / "audit.csv").query("rows == 'all'").set_index("generator")
    assert table["claim"].fillna("").tolist() == ["refuted", "not refuted", ""]
    assert table.loc["copier", "auc"] > 0.99
    # Three standard deviations, at this size.
    assert table.loc["deaf", "auc"] == pytest.approx(0.5, abs=0.047)
    at_risk = pd.read_csv(study / table.loc["telltale", "most_at_risk"])
    assert at_risk.loc[0, ["audit_auc", "audit_outlier", "c"]].tolist() == [1, True, "'=secret"]
    assert "'=a" in at_risk
    shared = [path for path in study.rglob("*") if path.is_file() and "private" not in path.parts]
    assert study / "figures" / "audit_roc.pdf" in shared
    assert not [path for path in shared if b"secret" in path.read_bytes()]

    # Audits follow their cells.
    opened = api.open_study(study)
    opened.rename("rows", "renamed")
    opened.drop("deaf")
    opened.prune()
    table = pd.read_csv(study / "audit.csv").query("rows == 'all'")
    assert table[["dataset", "generator"]].to_numpy().tolist() == [
        ["renamed", "copier"],
        ["renamed", "telltale"],
    ]
    assert {study / name for name in table["most_at_risk"]} == {*study.glob("private/audits/*.csv")}

    # The figure follows the study's display names.
    drawn = []
    monkeypatch.setattr(
        "synthboard.auditing.figure.save_pdf_and_png", lambda one, _: drawn.append(one)
    )
    monkeypatch.setattr("synthboard.report.build.write_report", lambda board: None)
    reported(Store.open(study), ["table.names.copier=Ours", "table.names.renamed=Rows"], None)
    assert [text.get_text() for text in drawn[0].legends[0].texts] == ["Ours", "telltale", "chance"]
    assert drawn[0].subfigs[0].get_suptitle().startswith("Rows")


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("audit.fits=3", "from 8 to 2,000"),
        ("audit.fits=8,16", "one whole number"),
        ("seed=0,1", "one whole number"),
        ("audit.fit=8", "Did you mean 'audit.fits'"),
        ("split=thirds", "always fits on random halves"),
        ("split.holdout=0.1", "always fits on random halves"),
    ],
)
def test_what_an_audit_cannot_do_is_refused_before_any_fit(project, override, message):
    with pytest.raises(api.InputError, match=message):
        api.audit([*QUICK, override])
    assert not Path("results").exists()
