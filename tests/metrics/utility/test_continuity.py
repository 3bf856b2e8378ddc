"""Noise earns next to nothing, a faint relation a little, and no one row decides."""

import numpy as np
import pandas as pd
import pytest
from measuring import Kept, measured, shuffled_by_column, tables_of
from sklearn.datasets import load_breast_cancer

from support import CASES
from synthboard.metrics.tools.task import TargetTask

pytestmark = pytest.mark.slow

# With a fidelity of ½, this is a composite of 0.15.
NEXT_TO_NOTHING = 0.0067


def line(rows, seed, slope=1.0):
    x, other, noise = np.random.default_rng(seed).normal(size=(3, rows))
    return pd.DataFrame({"x": x, "other": other, "y": slope * x + noise})


def classes(rows, seed, slope=1.0):
    frame = line(rows, seed, slope)
    return frame.assign(y=frame["y"] > 0)


def scorer(train, holdout, target="y", **options):
    kept = Kept()

    def result(synthetic):
        tables = tables_of(train, synthetic, holdout, target=target, cache=kept)
        return measured("prediction", tables, **options)

    return result


def cancer():
    frame = load_breast_cancer(as_frame=True).frame.sample(frac=1, random_state=0)
    frame = frame.iloc[:, -11:].astype({"target": bool})
    return frame[:400], scorer(frame[:400], frame[400:], "target", learner="linear")


@pytest.mark.parametrize("noise", ["every column", "the target", "a few rows repeated"])
def test_a_lucky_auc_from_noise_is_reported_and_earns_next_to_nothing(noise):
    train, result = cancer()

    def sample(seed):
        shuffled = shuffled_by_column(train, seed)
        if noise == "the target":
            return train.assign(target=shuffled["target"].to_numpy())
        return shuffled if noise == "every column" else pd.concat([shuffled[:20]] * 100)

    results = [result(sample(seed)) for seed in range(12)]
    lucky = [each for each in results if each.value > 0.6]
    assert len(lucky) >= 2
    assert max(each.score for each in results) < NEXT_TO_NOTHING
    assert all("may be luck" in each.note for each in lucky)


def test_the_score_rises_without_a_jump_as_real_rows_replace_noise():
    real, result = classes(1000, 1), scorer(classes(1000, 0), classes(500, 2), learner="linear")
    noise = shuffled_by_column(real)
    scores = [result(pd.concat([real[:n], noise[n:]])).score for n in range(0, 501, 10)]
    assert scores[0] < NEXT_TO_NOTHING
    assert scores[-1] > 0.95
    assert np.abs(np.diff(scores)).max() < 0.35
    assert sum(0.01 < score < 0.9 for score in scores) >= 5


def test_other_real_rows_are_credited_with_a_relation_that_is_faint_in_all_of_them():
    def table(rows, seed):
        frame = classes(rows, seed, slope=0.33)
        return frame.assign(twin=frame["other"] + frame["x"] / 9)

    result = scorer(table(250, 0), table(2000, 1), learner="linear")
    assert np.median([result(table(250, seed)).score for seed in range(2, 9)]) > 0.8
    assert max(result(shuffled_by_column(table(250, 0), s)).score for s in range(7)) < 0.01


@pytest.mark.parametrize("count", [2, 4])
def test_rank_agreement_has_the_variance_that_shuffles_give(count):
    rng = np.random.default_rng(0)
    frame = {"y": rng.geometric(0.6, 200).clip(max=count).astype(str)}
    encoded = tables_of(frame, frame).encoded
    task = TargetTask(encoded.train, encoded.encoding, 0, 10)
    labels = task.examples(encoded.train).labels
    predicted = rng.dirichlet(np.ones(task.classes), 200).round(1)
    errors = [task.rank_agreement(rng.permutation(labels), predicted) for _ in range(1500)]
    assert np.mean(errors) * 199**0.5 == pytest.approx(0, abs=0.08)
    assert np.std(errors) * 199**0.5 == pytest.approx(1, abs=0.06)


@pytest.mark.parametrize("rare_in_holdout", [False, True])
def test_one_rare_answer_costs_nothing_kept_or_lost(rare_in_holdout):
    frame = pd.read_csv(CASES / "everyday" / "one_rare_answer.csv")
    rare = frame["mood"].map(frame["mood"].value_counts()) == 1
    answer, rest = frame[rare], frame[~rare]
    train, other = pd.concat([rest[:500], answer]), rest[500:1000]
    holdout = pd.concat([rest[1000:], answer.assign(x=-answer["x"])[: int(rare_in_holdout)]])
    result = scorer(train, holdout, "mood")
    lost = result(other).score
    assert lost > 0.9
    for row in range(4):
        kept = pd.concat([other, other[row : row + 1].assign(mood=answer["mood"].item())])
        assert result(kept).score == pytest.approx(lost, abs=0.04)


def test_a_copy_gets_full_marks_where_the_real_model_fails_on_the_holdout():
    train, holdout = (
        pd.read_csv(CASES / "everyday" / f"skewed_target_{part}.csv")
        for part in ("train", "holdout")
    )
    result = scorer(train, holdout, "use")
    assert result(train).score == 1
    assert "does poorly on this holdout" in result(train).note
    assert max(result(shuffled_by_column(train, seed)).score for seed in range(5)) < NEXT_TO_NOTHING


def test_one_wild_value_does_not_decide():
    train, sample, holdout = line(400, 0, 2), line(400, 1, 2), line(200, 2, 2)
    plain = scorer(train, holdout)(sample).score

    def wild(frame):
        return frame.assign(y=frame["y"].mask(frame.index == 0, 1e6))

    assert scorer(train, holdout)(wild(sample)).score == pytest.approx(plain, abs=0.1)
    assert scorer(wild(train), holdout)(sample).score == pytest.approx(plain, abs=0.1)
    weak = sample.assign(y=sample["y"] / 3)
    expected = scorer(train, holdout)(weak).score
    assert expected < 0.7
    assert scorer(train, wild(holdout))(weak).score == pytest.approx(expected, abs=0.1)


def test_a_zero_says_why():
    result = scorer(line(300, 0), line(200, 2))(line(300, 1, slope=-1))
    assert result.score == 0
    assert result.note.startswith("models trained on the synthetic rows predict 'y' no better than")
