"""Helpers that several adapters use."""

import os
import random
from typing import Any

import numpy as np
import pandas as pd


def threads() -> int:
    """Returns the cell's `threads`, for packages that would otherwise take every core."""
    return int(os.environ.get("OMP_NUM_THREADS", "1"))


def seed_torch(seed: int) -> None:
    import torch

    random.seed(seed)
    np.random.seed(seed)
    torch.manual_seed(seed)


def torch_device() -> str:
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"


def whole_columns(data: pd.DataFrame) -> list[str]:
    return [name for name in data if data[name].dtype == "Int64"]


def numpy_typed(data: pd.DataFrame) -> Any:
    """Replaces pandas' nullable integers by NumPy's types."""
    return data.astype({n: float if data[n].hasnans else int for n in whole_columns(data)})
