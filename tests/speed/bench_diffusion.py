"""The diffusion models' step beside a plain eager one, and their fits beside the published figures.

The step is timed on the GPU if there is one. The published fits need one, and the public datasets.
"""

import statistics
import time

import pytest
import torch
from plain_diffusion import NAMES, ON_GPU, model_at_its_size, plain_gradients
from speed.timing import report

import synthboard
from support import DATA, data_file
from synthboard.generators.diffusion.step import TrainingStep

EPOCHS, ADULT_BATCHES = 11, 8
# Shape error %, Trend error % and AUC from the TabDiff paper, as reprinted in arXiv:2602.22586.
PUBLISHED = {
    ("tabddpm", "adult"): (1.75, 3.01, 0.907),
    ("tabsyn", "adult"): (0.81, 1.93, 0.909),
    ("tabdiff", "adult"): (0.63, 1.49, 0.912),
    ("tabddpm", "shoppers"): (2.72, 6.61, 0.918),
    ("tabsyn", "shoppers"): (1.44, 2.13, 0.914),
    ("tabdiff", "shoppers"): (1.28, 1.74, 0.921),
}


def milliseconds(update):
    """The median of some epochs, per update: process time on a CPU, and wall time on a GPU."""
    clock, times = time.perf_counter if ON_GPU else time.process_time, []
    for _ in range(EPOCHS):
        start = clock()
        # As in a fit, the loss is read back once in each epoch.
        sum(update() for _ in range(ADULT_BATCHES)).tolist()
        times.append(clock() - start)
    return 1000 * statistics.median(times) / ADULT_BATCHES


@pytest.mark.parametrize("name", NAMES)
def test_the_fast_step_beside_the_plain_one(name):
    torch.set_num_threads(1)
    model, batch = model_at_its_size(name)
    step, stock = TrainingStep(model, 1e-5, 0), torch.optim.AdamW(model.parameters(), 1e-5)

    def plain_update():
        terms = plain_gradients(model, *batch)
        stock.step()
        return terms

    times = {"plain": milliseconds(plain_update), "eager": milliseconds(lambda: step(*batch))}
    fast = times["eager"]
    # Only a GPU's fits are compiled.
    if ON_GPU:
        step.accelerate(torch.cuda.is_bf16_supported(including_emulation=False))
        fast = times["accelerated"] = milliseconds(lambda: step(*batch))
    device = torch.cuda.get_device_name() if ON_GPU else "a CPU"
    report(f"{name} on {device}, ms a step", **times, ratio=times["plain"] / fast)
    assert fast <= times["plain"]


@pytest.mark.skipif(not ON_GPU, reason="the published settings need a GPU")
@pytest.mark.parametrize(("generator", "dataset"), PUBLISHED)
def test_published_figures(generator, dataset, tmp_path, monkeypatch):
    data_file(dataset)
    monkeypatch.setenv("SYNTHBOARD_DATA", str(DATA))
    overrides = ["experiment=tabsyn", f"dataset={dataset}", f"generator={generator}", "seed=0"]
    study = synthboard.run([*overrides, "report=false"], tmp_path / "study")
    values = study.scores().set_index("metric")["value"]
    shape, trend = (100 * (1 - values[m]) for m in ("column_shapes", "sdmetrics_pair_trends"))
    auc, seconds = values["prediction"], study.cells()["fit_seconds"].item()
    report(f"{generator} on {dataset}", shape=shape, trend=trend, auc=auc, fit_seconds=seconds)
    published = PUBLISHED[generator, dataset]
    assert shape <= published[0] + 0.4
    assert trend <= published[1] + 0.8
    assert auc >= published[2] - 0.007
    if (generator, dataset) == ("tabdiff", "adult") and "H100" in torch.cuda.get_device_name():
        assert seconds <= 240
