"""`study merge` and `run --with`."""

import os
import shutil
from dataclasses import replace
from importlib import metadata

import pandas as pd
import pytest

import synthboard
from support import fits
from support import synthboard as run_command
from synthboard.cli.main import main
from synthboard.curation import sources
from synthboard.store.folder import Store
from synthboard.store.snapshot import take_snapshot

MINE = ["run", "experiment=ours", "generator=teller", "generator.fill=2.0", "--out", "new"]


def edit_shared(change, folder="shared"):
    store = Store.open(folder)
    before = store.imported()
    store.save_imported(replace(before, cells=list(map(change, before.cells))))


def with_later_shapes(cell):
    later = {"definition": "later", "portable_key": "later", "version": 99}
    changed = {n: replace(o, **later) for n, o in cell.origins.items() if n == "column_shapes"}
    return replace(cell, origins=cell.origins | changed)


def test_the_halves_of_a_study_merge_into_the_whole(lab):
    whole = synthboard.open_study("study")
    for seed in (0, 1):
        shutil.copytree("study", f"half{seed}")
        half = synthboard.open_study(f"half{seed}")
        half.drop(seeds=[seed])
        half.prune()
    half.rename("clinic", "their name for it")
    assert main(["study", "merge", "all", "half0", "half1", "shared", "--dry-run"]) == 0
    assert not (lab / "all").exists()
    for _ in range(2):
        assert main(["study", "merge", "all", "shared", "half0", "half1"]) == 0
    merged = synthboard.open_study("all")
    pd.testing.assert_frame_equal(merged.cells(), whole.cells())
    pd.testing.assert_frame_equal(merged.leaderboard(), whole.leaderboard())
    for part in (
        lambda s: s.samples("clinic", "smote"),
        lambda s: s.details("clinic", "smote", "telling"),
    ):
        pd.testing.assert_frame_equal(part(merged), part(whole))


def other_value(cell):
    return replace(cell, scores={n: replace(s, value=0.123) for n, s in cell.scores.items()})


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (other_value, "is in both, and column_shapes is"),
        (lambda cell: replace(cell, scored_rows="other"), "the samples differ"),
        (lambda cell: replace(cell, split_key="other"), "split otherwise for seed"),
        (lambda c: replace(c, seed=c.seed + 5, data=replace(c.data, version="x")), "other rows"),
        (lambda cell: with_later_shapes(replace(cell, seed=cell.seed + 5)), "and 99 there"),
    ],
)
def test_what_disagrees_is_told_and_kept_out(lab, change, cause):
    study = synthboard.open_study("study")
    before = study.scores()
    edit_shared(change)
    assert cause in " ".join(study.merge("shared"))
    pd.testing.assert_frame_equal(study.scores(), before)


def test_another_entrant_of_the_same_label_is_listed_apart(lab):
    edit_shared(lambda c: replace(c, generator_version="theirs") if c.generator == "smote" else c)
    study = synthboard.open_study("study")
    for _ in range(2):
        assert study.merge("shared") == []
        assert list(study.cells()["generator"]).count("smote@shared") == 2
        assert len(study.cells()) == 10


def test_a_method_joins_from_a_machine_with_other_libraries_and_paths(lab):
    for name in ("numpy", "pandas", "pyarrow", "scikit_learn", "synthboard"):
        (info := lab / "site" / f"{name}-0.dist-info").mkdir(parents=True)
        version = f"{metadata.version(name)}.1"
        (info / "METADATA").write_text(f"Name: {name}\nVersion: {version}\n")
    shutil.move("Plantedfolder/clinic.csv", moved := lab / "mine.csv")
    edit_shared(
        lambda c: replace(c, generation=c.generation and replace(c.generation, machine="x"))
    )
    words = ["run", "experiment=ours", f"dataset.path={moved}", "generator=teller", "seed=1"]
    words += ["--with", "shared", "--out", "new"]
    done = run_command(*words, cwd=lab, env=os.environ | {"PYTHONPATH": str(lab / "site")})

    assert fits(lab) == 1
    assert "smote" in done.stdout
    assert "teller@shared" not in done.stdout + done.stderr
    assert "Failed" not in done.stderr
    snapshot = take_snapshot(Store.open("new"))
    cells = {cell.generator: cell for cell in snapshot.cells}
    assert len(cells) == len(snapshot.cells) == 4
    assert len({(cell.dataset, cell.split_key) for cell in snapshot.cells}) == 1
    assert cells["smote"].timed_elsewhere
    assert not cells["teller"].timed_elsewhere
    assert "other versions of libraries" in " ".join(snapshot.notes)

    # One entrant, whose other seed is theirs.
    overrides = ["experiment=ours", f"dataset.path={moved}", "generator=independent", "seed=0"]
    synthboard.run(overrides, "new", with_studies="shared")
    snapshot = take_snapshot(Store.open("new"))
    assert [cell.source for cell in snapshot.cells if cell.generator == "teller"] == ["shared", ""]
    assert "teller were fitted under more than one version of numpy" in " ".join(snapshot.notes)


def test_a_packaged_study_is_joined_by_name_and_a_rerun_renews_it(lab, monkeypatch):
    monkeypatch.setattr(sources, "PACKAGED", lab / "packaged")
    shutil.copytree("shared", "packaged/standing")
    study, grid = synthboard.open_study("study"), ["experiment=ours", "generator=teller"]
    expected = study.leaderboard()
    study.drop(["smote", "independent", "teller(fails=true)"])
    synthboard.run([*grid, "seed=1"], "study", with_studies="standing")
    assert set(study.cells().query("generator == 'smote'")["seed"]) == {1}
    synthboard.run([*grid, "seed=0"], "study", with_studies="standing")
    pd.testing.assert_frame_equal(study.leaderboard(), expected)

    # As after an upgrade, in which a generator changed.
    edit_shared(lambda c: replace(c, generator_version=f"new {c.generator}"), "packaged/standing")
    synthboard.run([*grid, "seed=0"], "study", with_studies="standing")
    cells = take_snapshot(Store.open("study")).cells
    assert [c.generator_version for c in cells if "smote" in c.generator] == ["new smote"] * 2
    assert fits(lab) == 0

    # Its tables can't be made again from the records alone.
    shutil.rmtree("study/private")
    with pytest.raises(synthboard.InputError, match="without its private/"):
        synthboard.open_study("study")


def test_a_shared_study_takes_a_new_entrant_and_keeps_its_own(lab):
    edit_shared(
        lambda c: replace(c, generator_version=f"their {c.generator}", generator_portable_key="")
    )
    study = synthboard.run(["experiment=ours", "generator=teller", "seed=0,1"], "shared")
    status = study.status()
    assert len(status) == 10
    assert set(status.query("generator.str.startswith('teller@')")["state"]) == {"done"}
    assert (
        main(["run", "experiment=ours", "dataset.target=ward", "--out", "shared", "--dry-run"]) == 0
    )
    pd.read_csv(path := "Plantedfolder/clinic.csv").iloc[::-1].to_csv(path, index=False)
    assert main([*MINE[:-1], "shared"]) == 2
    pd.testing.assert_frame_equal(study.status(), status)


@pytest.mark.parametrize("other", ["shared", "study"])
def test_an_unfair_comparison_is_refused_before_any_fit(lab, capsys, other):
    def refusal(*words):
        assert main([*MINE, *words, "--with", other]) == 2
        assert (fits(lab), (lab / "new").exists()) == (0, False)
        return capsys.readouterr().err

    assert "It has seed=0,1" in refusal("seed=7")
    assert "split.holdout is 0.5 here and 0.2 there" in refusal("split=halves")
    assert f"needs pair_trends, which {other} did not score" in refusal("weighting=pairs")
    assert "telling has the options" in refusal("metrics.telling.greeting=hello")
    if other == "shared":
        edit_shared(with_later_shapes)
        assert "here and 99 there" in refusal()
    rows = pd.read_csv(path := "Plantedfolder/clinic.csv")
    rows.assign(pay=rows["pay"].mask(rows.index == 50, 1.5)).to_csv(path, index=False)
    assert "clinic has other rows: its values" in refusal()


def test_a_second_study_through_one_inbox_takes_nothing_from_the_first(lab):
    hub, other = synthboard.Study(lab / "hub"), ["metrics=told", "weighting=shapes", "jobs=1"]
    synthboard.open_study("study").share("inbox")
    assert hub.merge("inbox") == []
    before = hub.scores()
    pd.read_csv("Plantedfolder/clinic.csv").head(90).to_csv("clinic.csv", index=False)
    b = synthboard.run([*other, "generator=teller", "report=false"], "b", data="clinic.csv")
    b.share("inbox", force=True)
    assert "clinic has other rows" in " ".join(hub.merge("inbox"))
    joining = ["run", *other, "--data", "clinic.csv", "generator=copy", "--with", "inbox"]
    assert main([*joining, "--out", "hub"]) == 2
    pd.testing.assert_frame_equal(hub.scores(), before)


def test_a_run_on_other_rows_supersedes_no_merged_cell(lab):
    hub = synthboard.Study(lab / "hub")
    hub.merge("study")
    before = hub.scores()
    pd.read_csv(path := "Plantedfolder/clinic.csv").head(90).to_csv(path, index=False)
    with pytest.raises(synthboard.InputError, match="from study: clinic has other rows"):
        synthboard.run(["experiment=ours", "generator=smote"], "hub")
    pd.testing.assert_frame_equal(hub.scores(), before)


def test_a_merge_adds_what_its_source_has_changed_and_replaces_nothing(lab):
    hub = synthboard.Study(lab / "hub")
    hub.merge("shared")
    edit_shared(lambda c: replace(c, generator_version="new") if c.generator == "smote" else c)
    hub.merge("shared")
    shutil.move("shared", "moved")
    assert hub.merge("moved") == []
    counts = hub.cells()["generator"].value_counts()
    assert (counts["smote"], counts["smote@shared"], counts.sum()) == (2, 2, 10)


def test_a_merge_replaces_no_stale_cell(lab):
    store = Store.open("study")
    old = next(cell for cell in store.cells() if cell.generator == "smote" and cell.seed == 0)
    shutil.copytree("study", "other")
    store.save_cell(stale := replace(old, generator_version="earlier", requested=0))
    study = synthboard.open_study("study")
    assert "a stale cell here" in " ".join(study.merge("other"))
    assert store.cell(old.id) == stale
    study.drop(states="stale")
    assert study.merge("other") == []
    assert len(study.cells()) == 8


def test_a_shared_cell_takes_the_place_of_one_that_failed_here(lab):
    store = Store.open("study")
    cell = next(cell for cell in store.cells() if cell.generator == "smote")
    store.save_cell(replace(cell, status="timeout", generation=None, scores={}, origins={}))
    study = synthboard.open_study("study")
    assert study.merge("shared") == []
    assert set(study.cells().query("generator == 'smote'")["status"]) == {"ok"}


@pytest.mark.parametrize("file", ["train/0.parquet", "train/tables.jsonl", "holdout/0.parquet"])
def test_a_truncated_split_keeps_its_cells_out(lab, capsys, file):
    store = Store.open("study")
    cell = next(cell for cell in store.cells() if cell.seed == 1)
    path = store.split_folder(cell.split_key, file)
    path.write_bytes(path.read_bytes()[:-20])
    assert main(["study", "merge", "all", "study"]) == 1
    assert (
        "Kept out 4 cell(s): its split of clinic for seed 1 is damaged" in capsys.readouterr().err
    )
    assert list(synthboard.open_study("all").cells()["seed"]) == [0] * 4


def test_a_display_name_for_a_shared_cell_gets_no_warning(lab, capsys):
    synthboard.open_study("shared").rename("smote", "theirs")
    assert main(["leaderboard", "shared", "table.names.theirs=Theirs"]) == 0
    assert "Warning" not in capsys.readouterr().err
