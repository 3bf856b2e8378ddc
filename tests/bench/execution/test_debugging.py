from functools import partial

import numpy as np
import pytest

from support import QUICK, mixed_table, synthboard
from synthboard.config.settings import Protection
from synthboard.execution.steps.synthesis import synthesise
from synthboard.tabular.dataset import Dataset

PAUSED = """from plugins import Bootstrap

class Paused(Bootstrap):
    def fit(self, data, schema, seed):
        print("about to fit")
        breakpoint()
        super().fit(data, schema, seed)
"""


def test_debug_gives_the_fit_the_terminal_and_leaves_the_study_alone(project):
    (project / "paused.py").write_text(PAUSED)
    (project / "conf/generator/paused.yaml").write_text("_target_: paused.Paused\n")
    words = ["run", *QUICK, "generator=paused", "debug=true", "--out", "study"]
    shown = synthboard(*words, cwd=project, input="p len(data) * 1000\nc\n").stdout
    assert all(text in shown for text in ("about to fit", "(Pdb) 96000", "Composite"))
    assert not (project / "study").exists()
    assert (project / "study-debug/methods.md").exists()


class Seeded:
    def __init__(self, use):
        self.use = use

    def fit(self, data, schema, seed):
        self.data = data

    def sample(self, rows, seed):
        rng = np.random.default_rng(self.use(seed))
        return self.data.iloc[rng.integers(len(self.data), size=rows)]


@pytest.mark.parametrize(
    ("use", "found"),
    [(int, ""), (lambda _: None, "two different samples"), (lambda _: 0, "the same sample")],
)
def test_a_generator_that_ignores_its_seed_is_warned_of(use, found):
    train = Dataset.of(mixed_table())
    warnings = synthesise(partial(Seeded, use), train, 0, 300, Protection())[1].warnings
    assert [found in text for text in warnings if "seed" in text] == [True] * bool(found)
