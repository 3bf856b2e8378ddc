import numpy as np
import pandas as pd
import pytest
from attacked import awkward_pair, dealt, for_sdmetrics, measured, pasted, value_of, with_roles
from sdmetrics.single_table import CategoricalCAP, NewRowSynthesis
from sdmetrics.single_table.privacy.dcr_utils import calculate_dcr

from support import adult
from synthboard.tabular.kinds.infer import typed_table

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]


@pytest.fixture(params=["adult", 0, 1, 2])
def pair(request):
    if request.param == "adult":
        train, other = dealt(adult(), [300, 80])
        roles = {"keys": ("age", "sex"), "sensitive": ("income", "race")}
        return with_roles(train, **roles), pasted(other, train, 0.2)
    train, synthetic = awkward_pair(request.param)
    return with_roles(train, keys=("colour", "flag"), sensitive=("label",)), synthetic


def test_dcr(pair):
    (real, metadata), (synthetic, _) = map(for_sdmetrics, pair)
    theirs = calculate_dcr(synthetic, real, metadata)
    score, details = measured("dcr", *pair)
    assert score.value == pytest.approx(theirs.median(), abs=1e-9)
    assert details["percentile_5"][0] == pytest.approx(theirs.quantile(0.05), abs=1e-9)


def test_new_row_synthesis(pair):
    kinds = {name: kind for name, kind in pair[0].schema.columns.items() if kind != "datetime"}
    pair = [typed_table(pd.DataFrame(table.frame[list(kinds)]), kinds) for table in pair]
    (real, metadata), (synthetic, _) = map(for_sdmetrics, pair)
    theirs = NewRowSynthesis.compute(real, synthetic, {"tables": {"t": metadata}})
    assert 0 < theirs < 1
    assert value_of("new_row_synthesis", *pair) == pytest.approx(theirs, abs=1e-9)


def test_categorical_cap(pair):
    (real, _), (synthetic, _) = map(for_sdmetrics, pair)
    keys, sensitive = list(pair[0].schema.keys), list(pair[0].schema.sensitive)
    theirs = CategoricalCAP.compute(real, synthetic, key_fields=keys, sensitive_fields=sensitive)
    assert np.isfinite(theirs)
    assert value_of("categorical_cap", *pair) == pytest.approx(theirs, abs=1e-9)
