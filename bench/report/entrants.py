"""All that the report says about one entrant on one dataset."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import pandas as pd

from synthboard.common.errors import InputError
from synthboard.common.keys import key_of
from synthboard.leaderboard.exposure import cell_verdict, exposure_of, most_exposed
from synthboard.leaderboard.results import Result
from synthboard.metrics.fidelity.quality_score import USES, grade, suitable_uses
from synthboard.report.advice import EXPOSURE_ADVICE, size_advice
from synthboard.report.charts import loss_curves
from synthboard.report.profile import COLUMN_METRICS, PAIR_METRIC, Details, Profile, profile
from synthboard.store.files import read_record
from synthboard.store.folder import Store, layout_path
from synthboard.store.frames import load_dataset, load_details
from synthboard.store.records import Cell

# Raise this when profiles change, and the cached ones are made again.
PROFILE_VERSION = 1
# For each metric that has a section of its own, a suite that gives it.
SUITES = {
    "sqs": "gretel",
    "protection_level": "gretel",
    "duplicated_lines": "gretel",
    "copy_risk": "standard",
    "column_shapes": "standard",
    PAIR_METRIC: "standard",
}
RESCORE = (
    "Not scored together with the exposure. To add both: synthboard report STUDY metrics=gretel"
)


class Describer:
    def __init__(self, store: Store) -> None:
        self.store = store
        # The entrants of a dataset come in a row, and mostly share their training rows.
        self._load_real = lru_cache(maxsize=2)(load_dataset)

    def describe(self, results: list[Result]) -> dict[str, Any]:
        """From one of the seeds: the most exposed, so that it can't hide behind another."""
        shown, exposure = most_exposed(results), exposure_of(results)
        cell = shown.cell
        details = cache(lambda metric_id: load_details(self.store, cell, metric_id))
        rows = self._profile(cell, details) if cell.generation else None
        advice = []
        if rows and not cell.reference:
            advice += [
                f"{table['name']}: {table['advice']}".removeprefix(": ")
                for table in rows["tables"]
                if table["advice"]
            ]
            advice += size_advice(cell)
        loss = cell.generation.details.get("loss") if cell.generation else None
        return {
            "cell": cell,
            "seeds": len(results),
            "exposure": exposure,
            "exposure_advice": EXPOSURE_ADVICE[exposure.grade],
            "failures": [result for result in results if result.status != "ok"],
            "warnings": list(dict.fromkeys(text for r in results for text in r.cell.warnings)),
            "advice": advice,
            "quality": _quality(cell, details),
            "protection": _protection(shown, details),
            "attacks": _attacks(cell, details),
            "profile": rows,
            "loss": loss and loss_curves(loss),
            "absent": _absence(cell),
        }

    def _profile(self, cell: Cell, details: Details) -> Profile | None:
        """None if the stored rows are missing or damaged."""
        real = self.store.split_folder(cell.split_key, "train")
        synthetic = self.store.samples_folder(cell.sample_key)
        layouts = [read_record(layout_path(folder)) for folder in (real, synthetic)]
        scored = [cell.origins[m].key for m in (*COLUMN_METRICS, PAIR_METRIC) if m in cell.origins]
        try:
            found: Profile = self.store.cached(
                key_of("report", PROFILE_VERSION, layouts, scored),
                lambda: profile(self._load_real(real), load_dataset(synthetic), details),
            )
        except InputError:
            return None
        return found


def _absence(cell: Cell) -> Callable[[str], str]:
    def why(metric_id: str) -> str:
        score = cell.scores.get(metric_id)
        if score is None:
            return f"Not scored. To add it: synthboard report STUDY metrics={SUITES[metric_id]}"
        if metric_id == "protection_level" and score.status == "ok":
            return RESCORE
        reason = score.note if score.status != "ok" else "nothing to measure here"
        return f"{'Failed' if score.status == 'failed' else 'Not applicable'}: {reason}."

    return why


def _records(frame: pd.DataFrame | None) -> list[dict[str, Any]]:
    return (
        []
        if frame is None
        else [dict(zip(frame, row, strict=True)) for row in frame.to_numpy(object)]
    )


def _quality(cell: Cell, details: Details) -> dict[str, Any] | None:
    score = cell.scores.get("sqs")
    if score is None or score.value is None:
        return None
    suited = suitable_uses(score.value)
    return {
        "points": int(score.value),
        "grade": grade(score.value),
        "uses": {use: use in suited for use in USES},
        "parts": _records(details("sqs")),
    }


def _protection(result: Result, details: Details) -> dict[str, Any] | None:
    """None where an earlier definition left a level that the verdict contradicts."""
    score, found = result.cell.scores.get("protection_level"), details("protection_level")
    if score is None or score.value is None or found is None:
        return None
    level, poor = cell_verdict(result).level, score.value < 0
    if poor:
        agrees = level in ("serious", "untested")
    else:
        agrees = level in ("none", "slight") and "exposure" in set(found["name"])
    if not agrees:
        return None
    if "table" in found:
        # The level is the worst table's.
        sharing = found[found["kind"] == "sharing"]
        suitable = (sharing["status"] == "suitable").groupby(sharing["table"]).sum()
        found = found[found["table"] == suitable.idxmin()]
    return {
        "level": score.note,
        "mechanisms": _records(found[found["kind"] == "mechanism"]),
        "sharing": _records(found[found["kind"] == "sharing"]),
    }


def _attacks(cell: Cell, details: Details) -> list[dict[str, Any]]:
    """Those of the metric with the lowest score come first."""
    privacy = {n: s.score for n, s in cell.scores.items() if s.pillar == "privacy"}
    found = map(details, sorted(privacy, key=lambda name: (privacy[name] is None, privacy[name])))
    return [
        attack
        for frame in found
        if frame is not None and {"attack", "risk", "low", "high"} <= set(frame)
        for attack in _records(frame)
        if pd.notna(attack["risk"])
    ]
