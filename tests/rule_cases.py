"""For each table in cases/rules, the share of new rows that its owner would call impossible.

These checks are plain pandas, and share nothing with the finder.
"""

from pathlib import Path

import numpy as np
import pandas as pd

FOLDER = Path(__file__).parent / "cases" / "rules"


def unknown_combination(real, new, columns):
    known = pd.MultiIndex.from_frame(real[columns].astype(object))
    return ~pd.MultiIndex.from_frame(new[columns].astype(object)).isin(known)


def date_gap(real, new):
    days = (new["admitted"] - new["onset"]).dt.days
    return (days < 0) | (days > (real["admitted"] - real["onset"]).dt.days.max())


def sum_rate(real, new):
    off = pd.concat([new["net"] + new["tax"] - new["total"], new["net"] / 5 - new["tax"]], axis=1)
    return (off.abs() > 0.00501).any(axis=1)


def age_from_dates(real, new):
    return (new["died"] - new["born"]).dt.days // 365.25 != new["age"]


def one_hot(real, new):
    return new.filter(like="region").astype(int).sum(axis=1) != 1


def office_hours(real, new):
    start = new["start"].dt
    is_open = (start.dayofweek < 5) & start.hour.between(8, 16) & (start.minute % 15 == 0)
    minutes = (new["end"] - new["start"]).dt.total_seconds() / 60
    agrees = (start.day_name() == new["weekday"]) & (minutes == new["minutes"].astype(int))
    return ~(is_open & agrees & (start.second == 0))


def town_state(real, new):
    named = new[new["city"] != "(other)"]
    return unknown_combination(real, named, ["city", "state", "zip", "tax_rate"])


def ward_gps(real, new):
    """A point is outside its ward if it is half as far again as any real one from the centre."""
    wards = real.groupby("ward", observed=True)[["lat", "lon"]]
    reach = 1.5 * (wards.max() - wards.min()) / 2
    off = (new[["lat", "lon"]] - wards.mean().loc[new["ward"]].to_numpy()).abs()
    return (off > reach.loc[new["ward"]].to_numpy()).any(axis=1)


def lab_long(real, new):
    values = real.groupby("test", observed=True)["value"]
    low, high = (ends.loc[new["test"]].to_numpy() for ends in (values.min(), values.max()))
    is_far = ~new["value"].between(1.5 * low - high / 2, 1.5 * high - low / 2)
    decimals = values.agg(lambda v: next(d for d in range(9) if np.allclose(v, v.round(d), 0)))
    scaled = new["value"] * 10.0 ** decimals.loc[new["test"]].to_numpy()
    too_fine = (scaled - scaled.round()).abs() > 1e-6
    return is_far | too_fine | unknown_combination(real, new, ["test", "unit"])


def nulls_by_status(real, new):
    def pattern(frame):
        gaps = frame[["paid_off", "loss", "per_day"]].isna()
        return gaps.assign(status=frame["status"], smoker=frame["smoker"])

    unknown = unknown_combination(pattern(real), pattern(new), list(pattern(real)))
    return unknown | (new["paid_off"] < new["start"])


CASES = [date_gap, sum_rate, age_from_dates, one_hot, office_hours, town_state, ward_gps, lab_long]
IMPOSSIBLE = {check.__name__: check for check in (*CASES, nulls_by_status)}
