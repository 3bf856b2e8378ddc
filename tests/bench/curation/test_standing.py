"""What would put the packaged studies out of date is noticed, without the public data."""

from dataclasses import replace

import pytest
from standing import out_of_date
from studies import scores_of

from synthboard.common.labels import Label
from synthboard.config.composer import Composer
from synthboard.config.grid import expand
from synthboard.curation.redaction import Redactor
from synthboard.curation.sharing import without_rows
from synthboard.generators.references import Independent
from synthboard.metrics.registry import packaged_metrics
from synthboard.planning.sweep import plan_sweep
from synthboard.store.imported_cells import ImportedCells, read_imported, write_imported

SMALL = ["experiment=reference", "dataset=penguins", "generator=independent", "seed=0"]


def planned(*overrides):
    composer = Composer()
    return plan_sweep(composer, expand(composer, overrides, [], None), "", force=False)


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    plan = planned(*SMALL)
    (job,) = plan.jobs.values()
    origins = {name: spec.origin("", 0) for name, spec in job.metrics.items()}
    cell = replace(job.cell, origins=origins, scores=dict.fromkeys(origins, scores_of()["leak"]))
    weighting = plan.weighting
    path = tmp_path_factory.mktemp("shipped") / "records.jsonl"
    write_imported(path, ImportedCells(without_rows([cell], Redactor([]), "small"), weighting))
    return read_imported(path)


@pytest.mark.slow
def test_a_change_to_the_experiment_puts_a_study_out_of_date(shipped):
    assert out_of_date(shipped, SMALL) == []
    for change, fault in {
        "+metrics.wasserstein={}": "wasserstein was not scored",
        "+metrics.prediction.learner=linear": "prediction has changed",
        "weighting=release": "the weighting has changed",
        "split=halves": "the experiment no longer has penguins(max_rows=21000, split=thirds)",
    }.items():
        assert fault in out_of_date(shipped, [*SMALL, change])


@pytest.mark.slow
def test_so_does_a_new_version_of_a_metric(shipped, monkeypatch):
    metrics = packaged_metrics()
    monkeypatch.setitem(metrics, "leak", replace(metrics["leak"], version=99))
    assert out_of_date(shipped, SMALL) == ["leak has changed"]


@pytest.mark.slow
def test_so_does_a_new_version_of_a_generator(shipped, monkeypatch):
    monkeypatch.setattr(Independent, "version", 99)
    assert out_of_date(shipped, SMALL) == ["independent has changed"]


@pytest.mark.slow
def test_so_does_a_new_default_of_a_generator(shipped, tmp_path, monkeypatch):
    def configure(noise):
        config = f"_target_: synthboard.generators.references.NoisyCopy\nnoise: {noise}"
        (tmp_path / "conf/generator/noisy.yaml").write_text(config)

    (tmp_path / "conf/generator").mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    configure(0.1)
    overrides = [*SMALL, "generator=noisy"]
    (job,) = planned(*overrides).jobs.values()
    cell = replace(
        shipped.cells[0],
        generator=Label("noisy"),
        generator_portable_key=job.cell.generator_portable_key,
    )
    assert out_of_date(replace(shipped, cells=[cell]), overrides) == []
    configure(0.2)
    assert out_of_date(replace(shipped, cells=[cell]), overrides) == ["noisy has changed"]


@pytest.mark.slow
@pytest.mark.parametrize(("group", "edit"), [("dataset", "definition"), ("split", "holdout")])
def test_so_does_an_edit_to_the_file_of_a_dataset_or_split(shipped, group, edit):
    (cell,) = shipped.cells
    earlier = replace(
        cell, config=replace(cell.config, **{group: getattr(cell.config, group) | {edit: 0.1}})
    )
    (fault,) = out_of_date(replace(shipped, cells=[earlier]), SMALL)
    assert edit in fault or group in fault


# The packaged studies were made by code that gave these keys. If reading, sampling or splitting
# now gives others, `--with reference` refuses every run: undo that, or run those studies again.
@pytest.mark.parametrize(
    ("overrides", "keys"),
    [
        (
            ["dataset=penguins", "split=thirds", "dataset.max_rows=300"],
            ("396e5c7fda0940e79344f9ac", "9376f634059dc31770168ac2"),
        ),
        (
            ["dataset=penguins", "dataset.target=body_mass_g", "split=thirds"],
            ("64a5f609edb388d73ded9045", "e98868c82d4f433b74f8c48f"),
        ),
        (
            ["dataset=penguins", "split=published"],
            ("04947627e18235a2014354ca", "099751ba6c0c0786729477ff"),
        ),
    ],
)
def test_rows_are_keyed_and_split_as_they_were_for_the_packaged_studies(overrides, keys):
    (job,) = planned(*overrides, "generator=independent", "seed=1").jobs.values()
    assert (job.cell.data.version, job.cell.split_key) == keys
