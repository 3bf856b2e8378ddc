"""How table configs, their defaults and overrides combine."""

import pytest

from synthboard.common.errors import InputError
from synthboard.config.composer import Composer
from synthboard.workflows.table_overrides import chosen_table


def spec_of(folder, text, *overrides):
    (folder / "table").mkdir()
    (folder / "table/mine.yaml").write_bytes(text.encode())
    return chosen_table(Composer(folder), ["table=mine", *overrides]).spec


def test_a_list_chooses_among_inherited_metrics_and_a_style_at_the_top_reaches_them(tmp_path):
    text = "\ufeffdefaults: [tabsyn]\r\nmetrics: [dcr, column_shapes]\r\ncaption: a ${ b\r\n"
    spec = spec_of(tmp_path, text, "table.precision=1", "table.metrics.dcr.precision=4")
    found = [(m.metric, m.name, m.formula(1), m.precision) for m in spec.measures]
    assert found == [("dcr", "dcr", 1, 4), ("column_shapes", "Shape error (%)", 0, 1)]
    assert spec.caption == "a ${ b"


def test_overrides_rename_and_remove(tmp_path):
    text = "defaults: [ablation]\nmetrics: {privacy: false}\nnames:\n  a(k=0.5): A\n"
    changes = ["~table.metrics.utility", "table.metrics.fidelity.precision=2", "table.names.v1.2=B"]
    spec = spec_of(tmp_path, text, *changes)
    assert [(m.name, m.precision) for m in spec.measures] == [("Fidelity", 2), ("Composite", None)]
    assert spec.naming.names == {"a(k=0.5)": "A", "v1.2": "B"}


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("defaults: [mine]", "among its own defaults"),
        ("defaults: [tabsin]", "Did you mean 'tabsyn'"),
        ("- dcr", "must hold lines"),
        ("caption: a: b", "mine.yaml"),
        ("metrics: {dcr: A, dcr: B}", "duplicate key dcr"),
        ("metrics: [{dcr: A}]", "a list of ids"),
    ],
)
def test_a_mistake_in_the_file_is_named(tmp_path, text, told):
    with pytest.raises(InputError, match=told):
        spec_of(tmp_path, text)
