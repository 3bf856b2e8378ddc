"""The draws can't be seeded, so each bound here fails by luck less than once in a billion runs."""

import os

import numpy as np
import pytest
import torch
from scipy import stats

from support import mixed_table
from synthboard.generators.outside.worker.marginals import _SecureSelection
from synthboard.generators.private.budget import Budget
from synthboard.generators.private.dp_vae import DpVae
from synthboard.generators.private.network import DpTrainer, Vae
from synthboard.generators.private.noise import GRID, SecureNoise, poisson_sample
from synthboard.tabular.dataset import plain_frame

pytestmark = pytest.mark.slow


def test_the_noise_is_gaussian_and_adds_to_a_count_exactly():
    drawn = SecureNoise().normal(0, 7, 50_000)
    assert stats.kstest(drawn, "norm", (0, 7)).pvalue > 1e-10
    assert ((drawn + 123_456) - 123_456 == drawn).all()
    assert (drawn / GRID % 1 == 0).all()


def test_a_batch_has_each_row_by_chance():
    batch = poisson_sample(100_000, 0.1, SecureNoise())
    assert stats.binomtest(len(batch), 100_000, 0.1).pvalue > 1e-10
    assert stats.kstest(batch / 100_000, "uniform").pvalue > 1e-10


def test_a_selection_follows_its_weights_and_no_seed():
    first, second = (
        [random.choice(3, p=[0.7, 0.3, 0]) for _ in range(2000)]
        for random in (_SecureSelection(0), _SecureSelection(0))
    )
    assert first != second
    assert stats.binomtest(first.count(0), 2000, 0.7).pvalue > 1e-10
    assert 2 not in first


def test_gradients_get_the_noise_that_is_charged_and_torchs_generator_is_never_asked():
    noise, network = SecureNoise(), Vae([np.linspace(-1, 1, 50), np.zeros(40)], 32, 2, 0.5)
    plan = Budget(1, 1e-5, 5, 1, noise)
    trainer, state = DpTrainer(network, plan, 3, 10, 1, 0.01, noise), torch.get_rng_state()
    trainer.step(torch.zeros((0, 2), dtype=torch.long))
    trainer.step(torch.tensor([[0, 3], [49, -1], [7, 39]]))
    added = torch.cat([(p.grad - p.summed_grad).flatten() for p in network.parameters()])
    assert float(added.std()) == pytest.approx(plan.accountant.history[0][0], rel=0.07)
    assert torch.equal(state, torch.get_rng_state())


def test_all_that_a_secure_fit_learns_goes_by_the_systems_bytes(monkeypatch):
    table = mixed_table(400).select_columns(["x", "colour", "label"])

    def fitted(seed, entropy):
        monkeypatch.setattr(os, "urandom", np.random.default_rng(entropy).bytes)
        generator = DpVae(epochs=1, secure_noise=True, enable_gpu=False)
        generator.fit(plain_frame(table.frame), table.schema, seed)
        return generator.details

    assert fitted(0, 0) == fitted(0, 0)
    assert fitted(0, 0)["noisy_rows"] == fitted(1, 0)["noisy_rows"] != fitted(0, 1)["noisy_rows"]
