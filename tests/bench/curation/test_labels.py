import pickle
from copy import deepcopy
from dataclasses import replace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from studies import cell

from synthboard.common.errors import InputError
from synthboard.common.labels import Label
from synthboard.curation.labels import resolve_label, seed_ranges, split_label_list
from synthboard.curation.redaction import Redactor
from synthboard.store.folder import Store

LABELS = list(map(Label.parse, ["a", "a(k=1)", "a(dims=[1,2], k=1)", "a(dims=[2,1], k=1)"]))


@pytest.mark.parametrize("typed", ["a(dims=[1,2],k=1)", "a(k=1, dims=[1,2])", "a (k=1,dims=[1,2])"])
def test_overrides_may_be_typed_in_any_order(typed):
    assert resolve_label("entrant", typed, LABELS) == "a(dims=[1,2], k=1)"


def test_other_overrides_are_another_label():
    with pytest.raises(InputError):
        resolve_label("entrant", "a(dims=[1,2])", LABELS)


def test_text_that_looks_like_two_settings_is_one():
    label = Label.of("data (1)", {"prompt": "be brief, t=1", "top": 2})
    assert label == "data (1)(prompt='be brief, t=1', top=2)"
    parsed = Label.parse(label)
    assert (parsed.name, parsed.overrides) == (
        "data (1)",
        {"prompt": "'be brief, t=1'", "top": "2"},
    )
    assert split_label_list([f"{label},b"], ()) == [label, "b"]
    labels = [label, Label.of("data (1)", {"prompt": "be brief", "t": 1, "top": 2})]
    assert resolve_label("entrant", "data (1)(top=2,prompt='be brief, t=1')", labels) == label


@pytest.mark.parametrize("key", ["New York", "weight (kg)", "Paris, TX", "1) North", "<=50K"])
def test_a_setting_may_be_named_after_any_column_or_category(key):
    label = Label.of("mine", {"max_rows": 5, f"replace.town.{key}": "x", "target": "y"})
    assert Redactor([]).dataset_label(label) == "mine(max_rows=5, replace.town=…, target=y)"
    assert len(Label.parse(Label.of("mine", {f"replace.town.{key}": "x"})).overrides) == 1


TEXTS = st.lists(st.sampled_from([", t=", ",", " ", "'", "\\", "(", ")", "=", "\n", "a"])).map(
    "".join
)


@pytest.mark.slow
@settings(max_examples=100)
@example({"a": "'", "b": "'"})
@given(st.dictionaries(st.sampled_from("abc"), TEXTS | st.lists(TEXTS, max_size=2)))
def test_any_label_parses_back_to_its_settings(changed):
    label = Label.of("mine", changed)
    assert vars(Label.parse(str(label))) == vars(label)
    assert (label.name, list(label.overrides)) == ("mine", sorted(changed))


def test_a_stored_label_is_not_parsed_again(tmp_path):
    """A file's name may look like a label with overrides."""
    labels = {"dataset": Label("sales(v=2)"), "generator": Label.of("a(b=1)", {"k": 2})}
    store, made = Store(tmp_path), replace(cell(), **labels)
    store.save_cell(made)
    for read in (store.cell(made.id), pickle.loads(pickle.dumps(made)), deepcopy(made)):
        assert vars(read.dataset) == {"name": "sales(v=2)", "overrides": {}}
        assert vars(read.generator) == {"name": "a(b=1)", "overrides": {"k": "2"}}


def test_many_seeds_take_little_room():
    assert seed_ranges([2, 0, 1, *range(5, 61), 99]) == "0,1,2,5-60,99"
