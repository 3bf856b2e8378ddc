"""The packaged Hydra config groups."""

from pathlib import Path

PACKAGED = Path(__file__).parent.resolve()
