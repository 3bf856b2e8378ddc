"""The fast step against the plain one, and the pieces that the samplers stand on."""

import pytest
import torch
from plain_diffusion import ADULT_NUMBERS, ADULT_SIZES, NAMES, assert_same_step, model_and_batch

from synthboard.generators.diffusion.categories import CategoricalLayout
from synthboard.generators.diffusion.step import TrainingStep, use_bfloat16
from synthboard.generators.diffusion.tabsyn import LatentDiffusion

pytestmark = pytest.mark.slow

SIZES = [2, 7, 1, 3]


@pytest.mark.parametrize("name", NAMES)
def test_the_fast_step_has_the_plain_loss_and_gradients(name):
    model, batch = model_and_batch(name, 3, SIZES, rows=2000, width=16)
    step = TrainingStep(model, 1e-3, 0)
    assert_same_step(step, batch, 1e-3)
    # Tracing into one graph. tests/speed also generates its code, which takes minutes.
    step.accelerate(bfloat16=False, backend="eager")
    assert_same_step(step, batch, 1e-3)


@pytest.mark.parametrize("name", ["tabdiff", "latent_diffusion", "tabddpm"])
def test_bfloat16_changes_the_step_only_by_rounding(name):
    model, batch = model_and_batch(name, 3, SIZES, rows=500, width=16)
    use_bfloat16(model, True)
    assert_same_step(TrainingStep(model, 1e-3, 0), batch, 0.2)


def test_the_published_networks_have_the_published_size():
    model, _ = model_and_batch("tabdiff", ADULT_NUMBERS, ADULT_SIZES, rows=1, width=1024)
    assert round(sum(weight.numel() for weight in model.parameters()), -5) == 10_600_000
    assert (model.rho[0].item(), model.k[0].item()) == pytest.approx((12.0, 1.0025), abs=1e-3)


def test_categories_are_drawn_by_their_probability_whatever_the_logits_size():
    torch.manual_seed(0)
    logits = torch.tensor([[0.2, 0.8, 1.0, 0.5, 0.0, 0.5]]).log()
    logits += torch.tensor([1000, 1000, 0, -1000, -1000, -1000])
    categories = CategoricalLayout([2, 1, 3])
    shares = categories.one_hot(categories.draw(logits.expand(20_000, -1))).mean(0)
    assert shares.tolist() == pytest.approx([0.2, 0.8, 1, 0.5, 0, 0.5], abs=0.01)


def mixture(noisy, sigma):
    """For 30% N(−1, 0.3²) and 70% N(1, 0.3²): each part's logit, and its best guess at a row."""
    centres, variance = torch.tensor([-1.0, 1.0]), 0.09 + sigma**2
    logits = torch.tensor([0.3, 0.7]).log() - (noisy - centres) ** 2 / (2 * variance)
    return logits, centres + 0.09 / variance * (noisy - centres)


def assert_is_the_mixture(values, upper):
    assert upper.float().mean().item() == pytest.approx(0.7, abs=0.02)
    for part, centre in ((values[~upper], -1), (values[upper], 1)):
        assert (part.mean().item(), part.std().item()) == pytest.approx((centre, 0.3), abs=0.02)


@torch.no_grad()
def test_given_the_exact_denoiser_tabdiffs_sampler_draws_the_exact_distribution():
    def exact(numbers, sigma, one_hot, masked, t):
        logits, guesses = mixture(numbers, sigma)
        weights = masked * logits.softmax(1) + (1 - masked) * one_hot
        return (weights * guesses).sum(1, keepdim=True), logits

    model, _ = model_and_batch("tabdiff", 1, [2], rows=1, width=2)
    model.denoise = exact
    numbers, codes = model.sample(10_000, 50)
    assert_is_the_mixture(numbers[:, 0], codes[:, 0] == 1)


def test_given_the_exact_denoiser_tabsyns_sampler_draws_the_exact_distribution():
    def exact(noisy, sigma):
        logits, guesses = mixture(noisy, sigma)
        return (logits.softmax(1) * guesses).sum(1, keepdim=True)

    torch.manual_seed(0)
    model = LatentDiffusion(1, 2)
    model.denoise = exact
    values = model.sample(10_000, 50)[:, 0] / 2
    assert_is_the_mixture(values, values > 0)
