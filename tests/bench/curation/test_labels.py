import pytest

from synthboard.common.errors import InputError
from synthboard.curation.labels import label_meant, seed_ranges

LABELS = ["a", "a(k=1)", "a(dims=[1,2], k=1)", "a(dims=[2,1], k=1)"]


@pytest.mark.parametrize("typed", ["a(dims=[1,2],k=1)", "a(k=1, dims=[1,2])", "a (k=1,dims=[1,2])"])
def test_overrides_may_be_typed_in_any_order(typed):
    assert label_meant("entrant", typed, LABELS) == "a(dims=[1,2], k=1)"


def test_other_overrides_are_another_label():
    with pytest.raises(InputError):
        label_meant("entrant", "a(dims=[1,2])", LABELS)


def test_many_seeds_take_little_room():
    assert seed_ranges([2, 0, 1, *range(5, 61), 99]) == "0,1,2,5-60,99"
