"""The diffusion models at their published sizes, on a GPU. Nothing here needs a download.

The table is made up, with Adult's shape and a known distribution. Only the training is shortened.
"""

from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context

import pandas as pd
import pytest
from plain_diffusion import NAMES, ON_GPU, assert_same_step, model_at_its_size
from scipy import stats
from speed.short_fits import BRIEF, SHORTENED, fit_apart, fitted, made_up_rows
from speed.timing import report

import synthboard
from synthboard.generators.diffusion.step import TrainingStep

needs_gpu = pytest.mark.skipif(not ON_GPU, reason="the published sizes need a GPU")
# What CUDA itself takes in each process, beside what torch reserves.
CONTEXT_GB = 1
# The epochs that each attempt lives for. TabSyn is killed once in each of its two models.
KILLS = {"tabdiff": [150], "tabsyn": [150, 600], "tabddpm": [150]}


@needs_gpu
@pytest.mark.parametrize("name", SHORTENED)
def test_a_fit_learns_repeats_resumes_and_keeps_to_its_memory(name, tmp_path):
    """One fit is left alone and one is killed, in two processes that share no compiled code."""
    with ProcessPoolExecutor(2, get_context("spawn"), max_tasks_per_child=1) as pool:
        folders = tmp_path / "whole", tmp_path / "resumed"
        whole, resumed = pool.map(fit_apart, [name] * 2, folders, [[], KILLS[name]])
    real = made_up_rows(seed=1)
    shape = max(stats.ks_2samp(real[column], whole.rows[column]).statistic for column in real)
    correlation = (real.corr("spearman") - whole.rows.corr("spearman")).abs().max(axis=None)
    gpu_gb = whole.reserved_gb + CONTEXT_GB
    report(name, worst_ks=shape, worst_correlation=correlation, gpu_gb=gpu_gb)
    assert whole.details["device"] == "cuda"
    assert resumed.details == whole.details
    pd.testing.assert_frame_equal(resumed.rows, whole.rows, check_exact=True)
    assert gpu_gb <= SHORTENED[name].gpu_memory_gb
    assert shape < 0.1
    # Independent columns would miss by about 0.5.
    assert correlation < 0.1


@pytest.mark.parametrize("name", NAMES)
def test_the_compiled_step_has_the_plain_loss_and_gradients(name):
    model, batch = model_at_its_size(name)
    step = TrainingStep(model, 1e-5, 0)
    assert_same_step(step, batch, 1e-2)
    step.accelerate(bfloat16=False)
    # A GPU warms up at the first call, records its graphs at the second, and then replays them.
    for _ in range(3):
        assert_same_step(step, batch, 1e-2)


@needs_gpu
@pytest.mark.parametrize("name", SHORTENED)
@pytest.mark.parametrize("kind", ["number", "code"])
def test_a_table_with_one_kind_of_column(name, kind):
    frame = made_up_rows(seed=0).filter(like=kind)[:1000]
    assert fitted(BRIEF[name], frame).sample(100, 0).shape == (100, frame.shape[1])


@needs_gpu
@pytest.mark.parametrize("name", SHORTENED)
def test_a_fit_that_is_not_accelerated_repeats_too(name):
    generator, frame = replace(BRIEF[name], accelerate=False), made_up_rows(seed=0)
    first, second = (fitted(generator, frame) for _ in range(2))
    assert first.details == second.details
    pd.testing.assert_frame_equal(first.sample(100, 0), second.sample(100, 0), check_exact=True)


@needs_gpu
def test_a_cell_of_a_run_fits_on_the_gpu(tmp_path):
    cell = ["dataset=penguins", "generator=tabddpm", "generator.steps=1000", "metrics=fidelity"]
    study = synthboard.run([*cell, "report=false"], tmp_path / "study")
    assert study.cells()[["status", "device"]].to_numpy().tolist() == [["ok", "cuda"]]
