"""The Privacy Protection Level: what the settings promise, unless the exposure says otherwise."""

import pandas as pd

from synthboard.metrics.definition import Measurement, NotApplicable, metric
from synthboard.metrics.privacy.exposure import verdict
from synthboard.metrics.tables import Tables

FILTER_POINTS = {"medium": 1, "high": 2}
POINTS: dict[str, dict[str, int] | dict[bool, int]] = {
    "outliers": FILTER_POINTS,
    "similarity": FILTER_POINTS,
    "early_stopping": {True: 1},
    "differential_privacy": {True: 1},
}
# The least points of each level.
LEVELS = {"Poor": -1, "Normal": 0, "Good": 1, "Very Good": 3, "Excellent": 5}


@metric(pillar="privacy", version=3, has_score=False, needs_random_holdout=True, roles=())
def protection_level(tables: Tables) -> Measurement:
    """Measures the points for the protections that acted, capped if the exposure shows a leak."""
    exposure = verdict(tables)
    if exposure.level == "untested":
        raise NotApplicable(exposure.reason)
    rows: list[tuple[str, str, str, int | None]] = []
    for name, scale in POINTS.items():
        setting = tables.protection.get(name, False)
        earned = scale.get(setting, 0)
        status = "on" if setting is True else setting
        rows.append(("mechanism", name, status if earned else "off", earned))
    points = LEVELS["Poor"] if exposure.level == "serious" else sum(row[3] or 0 for row in rows)
    if exposure.level == "slight":
        points = min(points, LEVELS["Very Good"] - 1)
    rows.append(("test", "exposure", exposure.level, None))
    level = [name for name, least in LEVELS.items() if points >= least][-1]
    details = pd.DataFrame(rows, columns=["kind", "name", "status", "points"])
    return Measurement(points, details=details, note=level)
