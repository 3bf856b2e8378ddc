"""What changes a key, and so causes new work or outdates the old."""

import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest

import synthboard
from support import CASES, QUICK
from synthboard.cli.main import main
from synthboard.common import code_keys, versions
from synthboard.common.packaged import STAGE_VERSIONS
from synthboard.config.composer import Composer
from synthboard.config.grid import expand
from synthboard.generators import references
from synthboard.generators.trees.cart import Cart
from synthboard.metrics.registry import packaged_metrics
from synthboard.planning.sweep import plan_sweep
from synthboard.store.snapshot import current_cells
from synthboard.store.staleness import describe_change

SHOPS = f"""
root: shops
tables:
  shops: {{path: {CASES}/hma_shops.csv, primary_key: shop_id}}
  orders: {{path: {CASES}/hma_orders.csv, primary_key: order_id, foreign_keys: {{shop_id: shops}}}}
"""


def jobs(*overrides):
    composer = Composer()
    grid = expand(composer, [*QUICK, *overrides], [], None)
    return list(plan_sweep(composer, grid, "", force=False).jobs.values())


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("file", "old", "new", "left"),
    [
        ("plugins.py", "+= self.shift", "-= self.shift", []),
        ("conf/generator/bootstrap.yaml", "fault: null", "fault: none", ["sibling"]),
        ("conf/generator/bootstrap.yaml", "fault: null\n", "", ["sibling"]),
        # The variant has its own shift, so this edit is nothing to it.
        ("conf/generator/bootstrap.yaml", "0.0", "2.0", ["bootstrap(shift=1.0)", "sibling"]),
    ],
)
def test_an_edit_outdates_the_variants_that_were_not_run_again(project, file, old, new, left):
    (project / "conf/generator/sibling.yaml").write_text("_target_: plugins.Bootstrap")
    earlier = jobs("generator=bootstrap", "generator.shift=1.0") + jobs("generator=sibling,copy")
    edit(project / file, old, new)
    cells, notes = current_cells([job.cell for job in earlier + jobs("generator=bootstrap")])
    assert {cell.generator for cell in cells} == {"bootstrap", "copy", *left}
    assert len(notes) == 2 - len(left)


def test_an_edit_to_a_nested_class_outdates_the_variants_too(project, request):
    request.addfinalizer(lambda: sys.modules.pop("nets", None))
    (project / "nets.py").write_text("class Net:\n    width = 1\n")
    edit(project / "conf/generator/bootstrap.yaml", "fault: null", "fault: {_target_: nets.Net}")
    earlier = jobs("generator=bootstrap", "generator.shift=1.0")
    edit(project / "nets.py", "= 1", "= 22")
    cells, (note,) = current_cells([job.cell for job in earlier + jobs("generator=bootstrap")])
    assert [cell.generator for cell in cells] == ["bootstrap"]
    assert "nets.Net" in note


def test_the_tables_say_which_variant_is_outdated_and_why(project):
    grid = [*QUICK, "generator=bootstrap", "jobs=1"]
    synthboard.run([*grid, "generator.shift=0.0,1.0"], "study")
    edit(project / "plugins.py", "+= self.shift", "-= self.shift")
    synthboard.run(grid, "study")
    assert list(pd.read_csv("study/leaderboard.csv")["generator"]) == ["bootstrap"]
    notes = (project / "study/leaderboard.md").read_text()
    assert "bootstrap(shift=1.0) (the code or libraries of plugins.Bootstrap changed)" in notes


def test_none_of_our_own_source_is_read_for_a_key(project, monkeypatch):
    monkeypatch.setattr(code_keys, "_read", None)
    staged = ["tune.trials=2", "protection.similarity=high", "protection.early_stopping=true"]
    assert len(jobs("generator=boosted,gaussian_copula,smote,tabsyn_small", *staged)) == 4


def keys(*overrides):
    (job,) = jobs(*overrides)
    return {job.cell.sample_key, job.cell.generator_version, job.cell.generator_portable_key}


@pytest.mark.parametrize(
    "statement",
    [
        "from synthboard.generators.trees.cart import Cart as Mine",
        "from synthboard.generators.trees import cart\nclass Mine(cart.Cart): pass",
    ],
)
def test_a_packaged_generators_version_keys_it_and_what_is_built_on_it(
    project, monkeypatch, statement
):
    (project / "plugins.py").write_text(statement)
    (project / "conf/generator/mine.yaml").write_text("_target_: plugins.Mine")
    before = {name: keys(f"generator={name}") for name in ("cart", "mine", "arf")}
    monkeypatch.setattr(Cart, "version", Cart.version + 1)
    assert not keys("generator=cart") & before["cart"]
    assert not keys("generator=mine") & before["mine"]
    assert keys("generator=arf") == before["arf"]


def test_moving_a_packaged_class_changes_no_key(project, monkeypatch):
    before = keys("generator=cart")
    monkeypatch.setattr(references, "Cart", Cart, raising=False)
    monkeypatch.setattr(Cart, "__module__", references.__name__)
    (project / "conf/generator/moved.yaml").write_text(
        f"defaults: [cart, _self_]\n_target_: {references.__name__}.Cart"
    )
    assert keys("generator=moved") == before


@pytest.mark.parametrize("stage", STAGE_VERSIONS)
def test_a_stages_version_keys_the_cells_that_go_through_it(project, monkeypatch, stage):
    (project / "conf/dataset/shops.yaml").write_text(SHOPS)
    uses = {
        "fitting": "seed=0",
        "lifting": "dataset=shops",
        "filtering": "protection.outliers=high",
        "early stopping": "protection.early_stopping=true",
        "tuning": "tune.trials=2",
        "keeping rules": "generator.keep_rules=true",
    }
    (plain,), (before,) = jobs("generator=cart"), jobs("generator=cart", uses[stage])
    monkeypatch.setitem(STAGE_VERSIONS, stage, 99)
    (after,) = jobs("generator=cart", uses[stage])
    assert after.cell.sample_key != before.cell.sample_key
    assert f"{stage} had version" in describe_change(before.cell.code_state)
    assert current_cells([replace(before.cell, seed=1), after.cell])[0] == [after.cell]
    assert (plain.cell.sample_key in keys("generator=cart")) == (stage != "fitting")


def test_early_stopping_follows_the_attacks_that_it_runs(project, monkeypatch):
    stopped, metrics = ["generator=arf", "protection.early_stopping=true"], packaged_metrics()
    before = keys(*stopped)
    monkeypatch.setitem(metrics, "exposure", replace(metrics["exposure"], version=99))
    assert not keys(*stopped) & before


def test_a_module_that_a_setting_names_keys_the_samples(project):
    (project / "losses.py").write_text("def focal(): return 1")
    before = keys("generator=bootstrap", "generator.fault=losses.focal")
    edit(project / "losses.py", "1", "22")
    assert not keys("generator=bootstrap", "generator.fault=losses.focal") & before


@pytest.mark.parametrize(
    ("library", "version", "is_same"),
    [
        ("numpy", "9.0", True),
        ("sdv", "2.99", True),
        ("sdv", "3.0", False),
        ("ctgan", "0.99", False),
    ],
)
def test_another_machines_entrant_is_the_same_within_a_series(
    project, monkeypatch, library, version, is_same
):
    (before,), installed = jobs("generator=tvae"), versions._version
    monkeypatch.setattr(versions, "_version", lambda n: version if n == library else installed(n))
    (after,) = jobs("generator=tvae")
    assert after.cell.sample_key != before.cell.sample_key
    assert (after.cell.generator_portable_key == before.cell.generator_portable_key) == is_same


def test_a_librarys_version_keys_samples_and_scores(project, monkeypatch):
    (before,) = jobs("generator=cart")
    installed = versions._version
    monkeypatch.setattr(versions, "_version", lambda n: installed(n) + "1" * (n == "scikit-learn"))
    (after,) = jobs("generator=cart")
    assert after.cell.sample_key != before.cell.sample_key
    assert after.metrics["dcr"].definition != before.metrics["dcr"].definition
    assert current_cells([replace(before.cell, seed=1), after.cell])[0] == [after.cell]


@pytest.mark.slow
def test_an_installed_package_counts_by_its_version_and_is_not_parsed(monkeypatch):
    monkeypatch.setattr(code_keys, "_read", None)
    libraries = code_keys.trace_code("torch.optim.adam", "yaml.loader").libraries
    assert versions.versions(libraries).keys() == {"torch", "pyyaml"}
    # This one's distribution has another name.
    assert versions.versions(["PIL.Image"]).keys() == {"pillow"}


def test_a_package_reinstalled_at_the_same_version_has_a_new_key(tmp_path, monkeypatch):
    site = tmp_path / "site-packages"
    (record := site / "ownkit-1.0.dist-info/RECORD").parent.mkdir(parents=True)
    record.with_name("METADATA").write_text("Name: ownkit\nVersion: 1.0\n")
    (site / "ownkit.py").touch()
    monkeypatch.syspath_prepend(site)
    found = set()
    for checksum in "ab":
        record.write_text(f"ownkit.py,sha256={checksum},0\n")
        found.add(code_keys.trace_code("ownkit").key)
    assert len(found) == 2


@pytest.mark.slow
def test_a_worker_imports_no_table_library():
    script = "import sys, synthboard.execution.worker; assert 'pandas' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_file_scored_before_the_run_is_ranked_with_it(project):
    data, quick = ["--data", "control.csv", "--target", "label"], [*QUICK[1:], "jobs=1"]
    real = ["--train", "train.csv", "--holdout", "holdout.csv", "--target", "label"]
    assert main(["split", *data, "split=thirds"]) == 0
    assert main(["score", *quick, *real, "--synthetic", "fresh.csv", "--out", "study"]) == 0
    assert main(["run", *data, *quick, "split=thirds", "generator=copy", "--out", "study"]) == 0
    cells = synthboard.open_study("study")._store.cells()
    assert {(cell.dataset, cell.generator, cell.status) for cell in cells} == {
        ("control(split=thirds)", "copy", "ok"),
        ("control(split=thirds)", "fresh", "ok"),
    }
    assert len({cell.split_key for cell in cells}) == 1


def test_a_file_of_another_split_is_not_ranked_with_a_later_run(project):
    quick = [*QUICK, "jobs=1", "--out", "study"]
    assert main(["split", "dataset=mine", "seed=5"]) == 0
    real = ["--train", "train.csv", "--holdout", "holdout.csv"]
    assert main(["score", *quick, *real, "--synthetic", "holdout.csv"]) == 0
    assert main(["run", *quick, "generator=copy"]) == 0
    cells = pd.read_csv("study/cells.csv").set_index("generator")
    assert cells["dataset"].to_dict() == {"copy": "mine", "holdout": "mine (split otherwise)"}
