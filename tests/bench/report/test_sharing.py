"""One answer to "May I share this?", and nothing on the page that gainsays it."""

from dataclasses import replace

import pytest
from browsing import words_in
from studies import board_of, cell, scores_of, split_of, stored_cells

from support import mixed_table
from synthboard.metrics.score import Score
from synthboard.report.build import write_report
from synthboard.report.sections.sharing import sharing_of
from synthboard.tabular.dataset import Dataset, Split

EXCELLENT = {"sqs": Score("fidelity", "ok", 95, 0.95, "Excellent")}
NORMAL = {"protection_level": Score("privacy", "ok", 0, None, "Normal")}


def page_of(cells, folder):
    return words_in(write_report(board_of(cells, folder=folder)))


@pytest.mark.parametrize(
    ("verdicts", "leak", "headline", "level"),
    [
        (["none", "none"], 0, "Yes, as far as tested", "Normal"),
        (["none", "slight"], 1, "Only with care", "Normal"),
        (["none", "untested"], 0, "Don't share: untested", None),
        (["slight", "untested"], 0, "Don't share: untested", None),
        (["none", "untested"], 1, "Don't share: untested", None),
        (["none", "slight", "serious"], 1, "Don't share", "Poor"),
    ],
)
def test_the_worst_dataset_decides_everywhere(verdicts, leak, headline, level, tmp_path):
    cells = [
        cell("a", f"d{n}", scores=scores_of(leak=leak, verdict=v) | EXCELLENT | NORMAL)
        for n, v in enumerate(verdicts)
    ]
    found = sharing_of(board_of(cells))["a"]
    assert found.answer.headline == headline
    assert (found.protection and found.protection.level) == level
    page = page_of(cells, tmp_path)
    assert f"May it be shared? {headline}" in page
    others = {"Yes, as far as tested", "Only with care", "Don't share"}
    assert [each for each in others if each in page] == [headline.partition(":")[0]]
    assert ("suitable" in page) == (", Excellent" in page) == found.answer.allows_sharing


def test_a_sample_that_teaches_nothing_is_not_for_machine_learning(tmp_path):
    utilities = enumerate([1.0, 0.0])
    cells = [cell(seed=seed, scores=scores_of(utility=u) | EXCELLENT) for seed, u in utilities]
    page = page_of(cells, tmp_path)
    assert "Of no use for prediction on d, in 1 of 2 cells." in page
    assert "For machine learning no: prediction is 0.00 on seed 1" in page
    assert "For demos suitable" in page
    assert "For machine learning suitable" in page_of(cells[:1], tmp_path)


def test_a_neural_generator_that_learnt_nothing_gets_its_reason_and_no_grade(tmp_path):
    config = {"generator": {"epochs": 300, "batch_size": 500}}
    page = page_of([cell(scores=scores_of(utility=0.0) | EXCELLENT, config=config)], tmp_path)
    assert "Of no use for prediction on d, probably from too little training." in page
    assert "300 epochs over 800 rows, in batches of 500, are at most 600 steps" in page
    assert "95 of 100 This score is likeness alone" in page and ", Excellent" not in page


def test_a_copy_with_no_holdout_is_not_to_be_shared(tmp_path):
    train = Dataset.of(mixed_table())
    metric_ids = ["sqs", "duplicated_lines", "protection_level", "exposure"]
    page = page_of(stored_cells(tmp_path, "d", Split(train), {"a": train}, metric_ids), tmp_path)
    assert "Don't share: untested" in page and "exact copies of 300 of the 300 training" in page
    assert "100 of 100 Don't share: untested. This score is likeness alone" in page
    assert "Excellent" not in page and "suitable" not in page


@pytest.mark.slow
@pytest.mark.parametrize("verdict", ["serious", "untested"])
def test_a_protection_level_that_the_verdict_contradicts_is_withheld(verdict, tmp_path):
    split = split_of(mixed_table(1000))
    samples = {"a": Dataset.of(mixed_table(800, seed=1))}
    [safe] = stored_cells(tmp_path, "d", split, samples, ["protection_level"])
    page = page_of([safe], tmp_path)
    assert "Protection level Normal" in page and "nough for sharing" not in page
    other = replace(safe, scores=safe.scores | scores_of(verdict=verdict))
    assert "Protection level Normal" not in page_of([other], tmp_path)


def test_a_reference_is_never_to_be_shared(tmp_path):
    page = page_of([cell("fresh", reference=True, scores=scores_of() | EXCELLENT)], tmp_path)
    assert "Don't share A reference may be made of real people's rows." in page
    assert "Yes, as far as tested" not in page and "suitable" not in page


def test_the_attacks_shown_are_of_the_most_exposed_seed(tmp_path):
    verdicts = enumerate(["slight", "serious", "none"])
    cells = [cell(seed=seed, scores=scores_of(leak=1, verdict=v)) for seed, v in verdicts]
    assert "Attacks seed 1, the most exposed" in page_of(cells, tmp_path)
