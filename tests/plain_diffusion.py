"""The diffusion losses and their training step, written plainly from the papers' formulas.

They loop over columns and use torch's stock functions. Only the weights come from our models.
"""

import math
from copy import deepcopy
from functools import partial

import torch
from torch.nn import functional as fn

from synthboard.generators.diffusion.tabddpm import TabDdpmModel
from synthboard.generators.diffusion.tabdiff import TabDiffModel
from synthboard.generators.diffusion.tabsyn import Autoencoder, LatentDiffusion

ON_GPU = torch.cuda.is_available()
# Its numeric columns, and the levels of each categorical one.
ADULT_NUMBERS, ADULT_SIZES = 6, [2, 9, 16, 7, 15, 6, 5, 2, 42]


def mlp(net, x, time):
    half = net.project.out_features // 2
    angles = time * torch.exp(-math.log(10_000) * torch.arange(half, device=x.device) / half)
    return net.layers(net.project(x) + net.time(torch.cat([angles.sin(), angles.cos()], 1)))


def transformer(layers, x):
    for layer in layers:
        query, key, value = layer.query_key_value(layer.norm(x)).chunk(3, -1)
        x = x + fn.scaled_dot_product_attention(query, key, value)
        x = x + layer.feed_forward(x)
    return x


def tokens(net, numbers, one_hots, tables):
    each = [numbers[:, [i]] * net.weight[i] for i in range(numbers.shape[1])]
    each += [one_hot @ table for one_hot, table in zip(one_hots, tables, strict=True)]
    return torch.stack(each, 1) + net.bias


def read_out(net, x, sizes):
    count = net.numbers
    heads = zip(net.weight[count:].split(sizes), net.bias.split(sizes), strict=True)
    logits = [fn.linear(x[:, count + j], *head) for j, head in enumerate(heads)]
    return (x[:, :count] * net.weight[:count]).sum(-1), logits


def edm(sigma, s):
    """The factors skip, output and input, and the loss's weight."""
    total = sigma**2 + s**2
    return s**2 / total, sigma * s / total.sqrt(), 1 / total.sqrt(), total / (sigma * s) ** 2


def tabdiff(model, numbers, codes, t, epsilon, logistic):
    sizes, count = model.categories.sizes, model.numbers

    def schedule(rho):
        return (0.002 ** (1 / rho) + t * (80 ** (1 / rho) - 0.002 ** (1 / rho))) ** rho

    sigma, k = schedule(fn.softplus(model.raw_rho) + 5), fn.softplus(model.raw_k) + 1
    chance = (1 - 1e-3 - 1e-5) * t**k + 1e-5
    weight = (1 - 1e-3 - 1e-5) * k * t ** (k - 1) / chance
    noisy_hots, masked, tables = [], [], []
    *levels, masks = model.tokens.weight[count:].split([*sizes, len(sizes)])
    for j, size in enumerate(sizes):
        scores = torch.stack([(1 - chance[:, j]).log(), chance[:, j].log() + logistic[:, j]], 1)
        soft = (scores / 0.01).softmax(1)
        choice = fn.one_hot(soft.argmax(1), 2) - soft.detach() + soft
        masked.append(soft.argmax(1))
        kept = choice[:, :1] * fn.one_hot(codes[:, j], size)
        noisy_hots.append(torch.cat([kept, choice[:, 1:]], 1))
        tables.append(torch.cat([levels[j], masks[[j]]]))
    noisy, (skip, out, scale, edm_weight) = numbers + sigma * epsilon, edm(sigma, 1)
    x = transformer(model.encoder, tokens(model.tokens, noisy * scale, noisy_hots, tables))
    x = mlp(model.mlp, x.flatten(1), schedule(7).log() / 4).view(x.shape)
    output, logits = read_out(model.read_out, transformer(model.decoder, x), sizes)
    categorical = [
        masked[j] * weight[:, j] * fn.cross_entropy(logit, codes[:, j], reduction="none")
        for j, logit in enumerate(logits)
    ]
    numeric = edm_weight * (skip * noisy + out * output - numbers) ** 2
    return [numeric.mean(), torch.stack(categorical).mean()]


def autoencoder(model, numbers, codes, epsilon):
    sizes = model.categories.sizes
    one_hots = [fn.one_hot(codes[:, j], size).float() for j, size in enumerate(sizes)]
    x = tokens(
        model.tokens, numbers, one_hots, model.tokens.weight[numbers.shape[1] :].split(sizes)
    )
    x = torch.cat([model.cls.repeat(len(x), 1, 1), x], 1)
    mu, deviation = transformer(model.mean, x), (transformer(model.log_variance, x) / 2).exp()
    latent = mu[:, 1:] + deviation[:, 1:] * epsilon
    rebuilt, logits = read_out(model.read_out, transformer(model.decoder, latent), sizes)
    categorical = sum(map(fn.cross_entropy, logits, codes.T)) / len(sizes)
    normal = torch.distributions.Normal
    divergence = torch.distributions.kl_divergence(normal(mu, deviation), normal(0, 1))
    return [fn.mse_loss(rebuilt, numbers), categorical, divergence.mean()]


def latent_diffusion(model, latent, sigma, epsilon):
    clean, (skip, out, scale, weight) = (latent - model.centre) / 2, edm(sigma, 0.5)
    noisy = clean + sigma * epsilon
    denoised = skip * noisy + out * mlp(model.mlp, scale * noisy, sigma.log() / 4)
    return [(weight * (denoised - clean) ** 2).mean()]


def tabddpm(model, numbers, codes, t, epsilon, noisy_codes):
    sizes, count, steps = model.categories.sizes, model.numbers, model.timesteps
    times = torch.arange(steps + 1, dtype=torch.float64, device=t.device) / steps
    curve = torch.cos((times + 0.008) / 1.008 * math.pi / 2) ** 2
    alphas = (curve[1:] / curve[:-1]).clamp(min=0.001)
    bars = torch.cat([alphas.new_ones(1), alphas.cumprod(0)])
    alpha, bar, bar_before = alphas[t], bars[t + 1], bars[t]
    noisy = (bar.sqrt() * numbers + (1 - bar).sqrt() * epsilon).float()
    noisy_hots = [fn.one_hot(noisy_codes[:, j], size) for j, size in enumerate(sizes)]
    output = mlp(model.mlp, torch.cat([noisy, *noisy_hots], 1), t)

    def posterior(clean, noisy_hot):
        size = clean.shape[1]
        theta = (alpha * noisy_hot + (1 - alpha) / size) * (
            bar_before * clean + (1 - bar_before) / size
        )
        return theta / theta.sum(1, keepdim=True)

    bounds = []
    for j, logits in enumerate(output[:, count:].split(sizes, 1)):
        clean = fn.one_hot(codes[:, j], sizes[j])
        guess = posterior(logits.softmax(1), noisy_hots[j]).log()
        divergence = fn.kl_div(guess, posterior(clean, noisy_hots[j]), reduction="none").sum(1)
        bounds.append(torch.where(t[:, 0] == 0, -(clean * guess).sum(1), divergence))
    return [fn.mse_loss(output[:, :count], epsilon), steps * torch.stack(bounds).mean().float()]


LOSSES = {
    TabDiffModel: tabdiff,
    Autoencoder: autoencoder,
    LatentDiffusion: latent_diffusion,
    TabDdpmModel: tabddpm,
}


def plain_gradients(model, *batch):
    """Leaves them in the model, and returns the loss's terms."""
    model.zero_grad()
    terms = torch.stack(LOSSES[type(model)](model, *batch, *model.noise(*batch)))
    (terms * model.term_weights).sum().backward()
    return terms.detach()


def model_and_batch(name, numbers, sizes, rows, width):
    """At `width=1024`, the published networks."""
    torch.manual_seed(0)
    codes = torch.stack([torch.randint(size, (rows,)) for size in sizes], 1)
    batch = torch.randn(rows, numbers), codes
    if name == "latent_diffusion":
        size = 4 * (numbers + len(sizes))
        return LatentDiffusion(size, width), (torch.randn(rows, size),)
    if name == "autoencoder":
        return Autoencoder(numbers, sizes, 4, 2, 128, 0.01), batch
    if name == "tabdiff":
        return TabDiffModel(numbers, sizes, 4, 2, 128, width), batch
    return TabDdpmModel(numbers, sizes, width, [width, 2 * width, 2 * width, width], 1000), batch


def model_at_its_size(name):
    """For Adult: the published size on a GPU, and the small variants' batch and width on a CPU."""
    rows, width, device = (4096, 1024, "cuda") if ON_GPU else (256, 128, "cpu")
    model, batch = model_and_batch(name, ADULT_NUMBERS, ADULT_SIZES, rows, width)
    return model.to(device), [tensor.to(device) for tensor in batch]


NAMES = [loss.__name__ for loss in LOSSES.values()]


def assert_same_step(step, batch, tolerance):
    """The loss's terms and every weight's gradient agree, relative to their size."""
    # A copy, since a CUDA graph goes on writing to the gradients that it was recorded with.
    twin, found = deepcopy(step.model), []
    for model, gradients in ((step.model, step.gradients), (twin, partial(plain_gradients, twin))):
        torch.manual_seed(1)
        found.append([gradients(*batch), *(weight.grad for weight in model.parameters())])
    for fast, plain in zip(*found, strict=True):
        assert plain.norm() > 0
        assert (fast - plain).norm() <= tolerance * plain.norm()
