"""A key under `names` that matches nothing is never passed over in silence."""

import pytest
from studies import cell

from synthboard.common.errors import InputError
from synthboard.leaderboard.unused_names import check_names

CELLS = [
    cell("ctgan(epochs=50)", "adult(split=thirds)", config={"generator": {"epochs": 50}}),
    cell("ours_v1", "adult(split=thirds)"),
]


def checked(*keys):
    return check_names(keys, CELLS, {"ctgan", "tvae", "adult"})


def test_labels_settings_and_other_configs_pass():
    assert not checked("ctgan", "ctgan(epochs=50)", "adult", "epochs", "generator.epochs")
    assert not checked("split.train_rows", "epsilon", "tvae", "tvae(epochs=5)")


@pytest.mark.parametrize(
    ("key", "meant"), [("ctgna", "ctgan"), ("Adult", "adult"), ("epoch", "epochs")]
)
def test_a_near_miss_is_refused(key, meant):
    with pytest.raises(InputError, match=f"'{key}'.*Did you mean '{meant}'"):
        checked(key)


@pytest.mark.parametrize("key", ["elsewhere", "ours_v2", "ctgan(epochs=5)"])
def test_a_key_that_may_be_another_studys_gets_a_warning(key):
    (warning,) = checked("ours_v1", key)
    assert f"'{key}'" in warning
