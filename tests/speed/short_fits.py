"""Short fits of the published diffusion networks, on a made-up table of Adult's shape."""

import os
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
import torch
from mortal import Killed, Mortal
from plain_diffusion import ADULT_NUMBERS, ADULT_SIZES
from scipy import stats

from synthboard.generators.diffusion.methods import TabDdpm, TabDiff, TabSyn
from synthboard.generators.fit_progress import as_current_fit
from synthboard.tabular.dataset import plain_frame
from synthboard.tabular.kinds.infer import typed_table

ROWS, SAMPLED_ROWS = 8 * 4096, 10_000
# Long enough to learn the table. TabSyn's schedule is that of its small variant.
SHORTENED = {
    "tabdiff": TabDiff(epochs=900),
    "tabsyn": TabSyn(vae_epochs=600, vae_learning_rate=1e-2, epochs=800, linear_decay=True),
    "tabddpm": TabDdpm(steps=4000),
}
BRIEF = {
    "tabdiff": TabDiff(epochs=3),
    "tabsyn": TabSyn(vae_epochs=3, epochs=3),
    "tabddpm": TabDdpm(steps=20, timesteps=50),
}


@dataclass
class Fitted:
    rows: pd.DataFrame
    details: dict
    reserved_gb: float


def made_up_rows(seed):
    """Normal scores that all correlate at 0.5. Each category is a range of its column's score."""
    rng = np.random.default_rng(seed)
    own = rng.normal(size=(ADULT_NUMBERS + len(ADULT_SIZES), ROWS))
    scores = (own + rng.normal(size=ROWS)) / np.sqrt(2)
    numbers = {f"number_{i}": np.exp(score) for i, score in enumerate(scores[:ADULT_NUMBERS])}
    codes = (stats.norm.cdf(scores[ADULT_NUMBERS:].T) * ADULT_SIZES).astype(int)
    return pd.DataFrame(numbers | {f"code_{i}": column for i, column in enumerate(codes.T)})


def fitted(generator, frame):
    table = typed_table(frame, {c: "categorical" if "code" in c else "numerical" for c in frame})
    generator = replace(generator)
    generator.fit(plain_frame(table.frame), table.schema, 0)
    return generator


def fit_apart(name, folder, kills):
    """With an empty cache of compiled code. The fit is killed after each of `kills` epochs."""
    os.environ["TORCHINDUCTOR_CACHE_DIR"] = str(folder / "compiled")
    frame, checkpoints = made_up_rows(seed=0), folder / "checkpoints"
    for epochs in kills:
        with as_current_fit(Mortal(checkpoints, epochs)), pytest.raises(Killed):
            fitted(SHORTENED[name], frame)
    with as_current_fit(Mortal(checkpoints, -1)):
        generator = fitted(SHORTENED[name], frame)
    rows = generator.sample(SAMPLED_ROWS, 0).astype(float)
    return Fitted(rows, generator.details, torch.cuda.max_memory_reserved() / 2**30)
