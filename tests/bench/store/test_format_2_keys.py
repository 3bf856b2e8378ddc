"""A run that adds to a study of format 2 hides only the cells that other code has made."""

import zipfile
from dataclasses import replace

import pytest

from support import ROOT
from synthboard.common.packaged import STAGE_VERSIONS
from synthboard.config.composer import Composer
from synthboard.config.grid import expand
from synthboard.generators.trees.cart import Cart
from synthboard.planning.sweep import plan_sweep
from synthboard.store.folder import Store
from synthboard.store.records import Generation
from synthboard.store.snapshot import take_snapshot


@pytest.fixture
def store(tmp_path, monkeypatch):
    """With today's `cart` at the versions that the study's has."""
    with zipfile.ZipFile(ROOT / "tests/study_format_2.zip") as archive:
        archive.extractall(tmp_path)
    monkeypatch.setattr(Cart, "version", 1)
    monkeypatch.setitem(STAGE_VERSIONS, "fitting", 1)
    return Store.open(tmp_path)


def add_cart(store, *overrides, **libraries):
    """Returns the earlier cells of `cart` that are still shown."""
    composer, earlier = Composer(), store.cells()
    grid = expand(composer, ["dataset=penguins", "generator=cart", *overrides], [], None)
    (job,) = plan_sweep(composer, grid, "", force=False).jobs.values()
    requested = max(cell.requested for cell in earlier) + 1
    made = Generation(1, versions=libraries)
    store.save_cell(replace(job.cell, requested=requested, generation=made))
    shown = take_snapshot(store).cells
    return [cell for cell in shown if cell.generator == "cart" and cell.dataset != "penguins"]


@pytest.mark.parametrize("override", ["seed=2", "generator.min_leaf=3", "protection.outliers=high"])
def test_the_same_version_of_a_generator_hides_nothing(store, override):
    assert len(add_cart(store, override)) == 3
    versions = {c.generator_version for c in take_snapshot(store).cells if c.generator == "cart"}
    assert len(versions) == 1


def test_a_later_version_makes_its_cells_stale_and_then_supersedes_them(store, monkeypatch):
    assert "Cart" not in " ".join(take_snapshot(store).notes)
    monkeypatch.setattr(Cart, "version", 2)
    note = "3 cell(s) of cart are stale: Cart had version 1, and has 2. Run them again."
    assert note in take_snapshot(store).notes
    assert add_cart(store) == []


def test_so_does_a_later_stage(store, monkeypatch):
    monkeypatch.setitem(STAGE_VERSIONS, "fitting", 2)
    assert add_cart(store) == []


def test_so_does_another_library(store):
    assert add_cart(store, numpy="1.0") == []
