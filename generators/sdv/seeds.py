"""Makes SDV follow a seed. Left alone, it samples from one fixed seed whatever the global ones."""

from typing import Any

import numpy as np


def seed_sampling(synthesizer: Any, rng: np.random.Generator) -> None:
    synthesizer.reset_sampling()
    seed_model(synthesizer, rng)
    # These draw, among other things, which values go missing.
    processors = [
        synthesizer._data_processor._hyper_transformer,
        getattr(synthesizer, "_gaussian_normalizer_hyper_transformer", None),
    ]
    for processor in filter(None, processors):
        for transformer in processor._transformers_sequence:
            state = np.random.RandomState(rng.integers(2**31))
            transformer.set_random_state(state, "reverse_transform")


def seed_model(synthesizer: Any, rng: np.random.Generator) -> None:
    if synthesizer._model is not None:
        synthesizer._set_random_state(int(rng.integers(2**31)))
