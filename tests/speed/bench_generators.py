"""Our generators beside SDV's copula and TabDiff's published figures, and how their cost grows."""

import time

import pandas as pd
import pytest
from omegaconf import OmegaConf
from speed.shapes import generated
from speed.timing import best_seconds, report
from threadpoolctl import threadpool_limits

from support import ROOT, adult, data_file
from synthboard.generators.model import Model
from synthboard.generators.sdv.models import GaussianCopula
from synthboard.generators.trees.arf import Arf
from synthboard.generators.trees.boosted import Boosted
from synthboard.generators.trees.cart import Cart
from synthboard.metrics.registry import request
from synthboard.metrics.scoring import score_dataset
from synthboard.tabular.config import DatasetConfig, SplitConfig
from synthboard.tabular.dataset import Dataset
from synthboard.tabular.loading import load
from synthboard.tabular.splitting import split

# Shape error %, Trend error % and AUC of TabDiff (Shi et al. 2025), from arXiv:2602.22586.
TABDIFF = {
    "adult": (0.63, 1.49, 0.912),
    "default": (1.24, 2.55, 0.763),
    "shoppers": (1.28, 1.74, 0.921),
    "magic": (0.78, 0.76, 0.936),
}
METRICS = ["column_shapes", "pair_trends", "prediction", "dcr_share", "membership_attack"]


@pytest.fixture(autouse=True)
def one_thread():
    # A first fit loads the libraries, so that their threads can be limited and no import is timed.
    for kind in (Boosted, Arf, Cart, GaussianCopula):
        Model(kind, generated(100, 1, 1, 2, seed=0), 0)
    with threadpool_limits(1):
        yield


def seconds(kind, dataset, repeats=1):
    return best_seconds(lambda: Model(kind, dataset, 0).sample(len(dataset), 0), repeats)


def test_trees_beside_the_copula_on_adult():
    dataset = Dataset.of(adult())
    copula = best_seconds(lambda: Model(GaussianCopula, dataset, 0), 2)
    cart, arf = seconds(Cart, dataset, 3), seconds(Arf, dataset, 2)
    report("adult, seconds", copula_fit=copula, cart=cart, arf=arf)
    assert cart / copula <= 1.1 / 7
    assert arf / copula <= 11 / 7


def published_cell(parts, seed):
    start = time.process_time()
    model = Model(Boosted, parts.train, seed)
    fit = time.process_time() - start
    samples = model.sample(len(parts.train), seed)
    scored = score_dataset(parts, samples, [request(name) for name in METRICS], seed)
    shapes, trends, auc, share, attack = (scored[name][0].value for name in METRICS)
    chance = len(parts.train) / (len(parts.train) + len(parts.holdout))
    return {
        "shape": 100 * (1 - shapes),
        "trend": 100 * (1 - trends),
        "auc": auc,
        "dcr_share_risk": (share - chance) / (1 - chance),
        "attack_auc": attack,
        "fit_cpu_seconds": fit,
    }


@pytest.mark.parametrize("name", TABDIFF)
def test_boosted_beside_tabdiff(name):
    saved = OmegaConf.load(ROOT / f"conf/dataset/{name}.yaml")
    config = OmegaConf.to_object(OmegaConf.merge(DatasetConfig, saved))
    data_file(config.path)
    parts = split(load(config), SplitConfig(holdout=0.1, fixed=True), seed=0)
    cells = pd.DataFrame([published_cell(parts, seed) for seed in range(3)])
    report(f"boosted on {name}, mean of three seeds", **cells.mean())
    print(cells.round(4))
    shape, trend, auc = TABDIFF[name]
    assert cells["shape"].mean() <= shape
    # On shared bins: the published Trend bins a sample on its own range, and so rewards extremes.
    assert cells["trend"].mean() <= trend + 1
    assert cells["attack_auc"].mean() <= 0.53
    assert cells["auc"].mean() >= auc - 0.01
    assert cells["dcr_share_risk"].mean() <= 0.1
    assert cells["fit_cpu_seconds"].max() <= 60


@pytest.mark.parametrize("kind", [Cart, Arf, Boosted])
@pytest.mark.parametrize(
    ("growth", "small", "large", "limit"),
    [
        # A tree's cost has a factor log(rows).
        ("rows", (10_000, 4, 4, 6), (100_000, 4, 4, 6), 16),
        ("columns", (2000, 25, 25, 6), (2000, 250, 250, 6), 16),
        ("categories", (20_000, 4, 4, 50), (20_000, 4, 4, 5000), 3),
    ],
)
def test_growth(kind, growth, small, large, limit):
    before, after = (seconds(kind, generated(*shape, seed=0)) for shape in (small, large))
    report(f"{kind.__name__}, {growth}", small=before, large=after, ratio=after / before)
    assert after / before <= limit
