import numpy as np
import pandas as pd
import pytest

from synthboard.generators.columns.durations import Durations
from synthboard.generators.model import fit_and_sample
from synthboard.generators.trees.boosted import Boosted
from synthboard.tabular.config import DatasetConfig
from synthboard.tabular.loading import load_frame

DAY = pd.Timedelta(1, "D")


def stays(rows=900, zone=None):
    """Columns out of their order in time, patients still in hospital, and one slip."""
    rng = np.random.default_rng(0)
    admitted = pd.Timestamp("2019-01-01", tz=zone) + DAY * pd.Series(rng.integers(1500, size=rows))
    grave = rng.random(rows) < 0.3
    discharged = admitted + DAY * (rng.integers(1, 5, rows) + 9 * grave)
    discharged[0] = admitted[0] - 300 * DAY
    discharged = discharged.mask(rng.random(rows) < 0.1)
    columns = {"billed": discharged + DAY * rng.integers(0, 30, rows), "discharged": discharged}
    columns |= {"admitted": admitted, "born": admitted - DAY * rng.integers(7000, 30_000, rows)}
    frame = pd.DataFrame(columns | {"grave": grave, "weight": rng.normal(size=rows)})
    return load_frame(frame, DatasetConfig(group_by=False)).dataset


def test_only_dates_that_closely_follow_another_become_durations_and_they_come_back():
    table = stays().main
    durations = Durations.of(table.frame, table.schema)
    assert list(durations.starts.items()) == [("discharged", "admitted"), ("billed", "discharged")]
    pd.testing.assert_frame_equal(durations.decode(durations.encode(table.frame)), table.frame)


@pytest.mark.slow
@pytest.mark.parametrize("zone", [None, "UTC"])
def test_boosted_keeps_the_length_of_a_stay_and_what_it_depends_on(zone):
    made = fit_and_sample(Boosted, stays(zone=zone), 0).samples.main.frame
    days = ((made["discharged"] - made["admitted"]) / DAY).dropna()
    assert 0.85 < len(days) / len(made) < 0.95
    assert days.between(1, 13).all() and (days % 1 == 0).all()
    grave = made["grave"][days.index].astype(bool)
    assert days[grave].mean() - days[~grave].mean() > 8
    assert not (made["billed"] < made["discharged"]).any()
