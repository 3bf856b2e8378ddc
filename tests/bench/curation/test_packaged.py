"""The studies that the package ships are those of today's experiments."""

import pytest
from standing import out_of_date, points_of

from support import data_file
from synthboard.cli.main import main
from synthboard.curation.sources import find_source, packaged_studies
from synthboard.planning.datasets import DatasetLoader

NAMES = ["reference", "tabsyn"]


def test_every_packaged_study_is_checked_here():
    assert packaged_studies() == NAMES


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_the_shipped_scores_are_up_to_date(name):
    """If not, rescore the study that has the samples, or run it again, and package it anew."""
    assert out_of_date(find_source(name).store.imported(), [f"experiment={name}"]) == []


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_the_public_files_give_the_rows_and_splits_that_were_scored(name):
    cells, loader = find_source(name).store.imported().cells, DatasetLoader([])
    points = points_of([f"experiment={name}"])[1]
    for cell in cells:
        data_file(points[cell.dataset].dataset.path)
        split = loader.dataset(points[cell.dataset]).summary(cell.seed)
        assert (split.info.version, split.key) == (cell.data.version, cell.split_key)


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_a_run_may_join_it(name, tmp_path, capsys):
    data_file("adult/adult.data")
    words = [f"experiment={name}", "dataset=adult", "generator=cart", "--with", name]
    assert main(["run", *words, "--dry-run", "--out", str(tmp_path / "study")]) == 0
    assert f"cart@{name}" not in capsys.readouterr().err
