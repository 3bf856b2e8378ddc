"""The last fit, on all the rows: the check's job again, with nothing held out or scored."""

from dataclasses import replace
from typing import Any

import numpy as np

from synthboard.execution.launch import launch
from synthboard.execution.steps.synthesis import OWN_COUNT
from synthboard.generators.columns.number_scale import TIME_STEPS
from synthboard.generators.columns.precision import decimals_of, rounded
from synthboard.leaderboard.wording import sentence
from synthboard.planning.generator_config import build
from synthboard.release.checking import Checked
from synthboard.release.guarantee import SECURE_SETTING, Privacy
from synthboard.release.request import NotReleased
from synthboard.store.folder import Store
from synthboard.store.frames import load_samples, save_split
from synthboard.store.records import Generation
from synthboard.tabular.dataset import Dataset, Split
from synthboard.tabular.encoding import as_floats
from synthboard.tabular.related.entities import entity_count, take_entities

KEY = "release"


def fit_on_all(
    store: Store,
    checked: Checked,
    real: Dataset,
    rows: int | None,
    privacy: Privacy,
    drop_copies: bool,
    rng: np.random.Generator,
) -> tuple[Dataset, Generation]:
    job = checked.job
    assert job.fit is not None
    cell = replace(
        job.cell,
        split_key=KEY,
        sample_key=KEY,
        data=replace(job.cell.data, train_rows=len(real), holdout_rows=0),
        config=_config(checked, privacy, drop_copies),
    )
    fit = replace(job.fit, rows=rows or (OWN_COUNT if privacy.may_hold else len(real)))
    store.create()
    # Filters take the first rows for a fair sample, and a generator may keep their order.
    save_split(store, KEY, Split(take_entities(real, rng.permutation(entity_count(real)))))
    last = replace(job, cell=cell, fit=fit, metrics={})
    launch(store, checked.plan.shared, [last], checked.plan.largest_bytes)
    done = store.cell(cell.id) or cell
    if done.generation is None:
        raise NotReleased(f"The fit on all the rows failed: {sentence(done.cause or done.error)}")
    return load_samples(store, done), done.generation


def _config(checked: Checked, privacy: Privacy, drop_copies: bool) -> dict[str, Any]:
    """With what tuning and early stopping chose in the check, since that is what was checked."""
    config, details = checked.job.cell.config, checked.generation.details
    chosen = details.get("tuned")
    if "stopped_at" in details:
        chosen = (chosen or {}) | {build(config["generator"]).iterations: details["stopped_at"]}
    protection = config["protection"] | {"early_stopping": False}
    if drop_copies:
        protection["similarity"] = protection["similarity"] or "medium"
    return config | {
        "generator": config["generator"] | ({SECURE_SETTING: True} if privacy.is_secure else {}),
        "protection": protection,
        "tune": {"trials": 0},
        "chosen": chosen,
        "secret_seed": privacy.is_noisy,
    }


def at_real_precision(samples: Dataset, real: Dataset) -> Dataset:
    """No finer than the real columns, so that the rows that are examined are those written."""
    tables = {}
    for name in real.owned():
        frame = samples.tables[name].frame.copy(deep=False)
        for column in real.tables[name].schema.numeric:
            known, made = real.tables[name].frame[column].dropna(), frame[column]
            if made.dtype.kind == "f" and len(known):
                decimals = int(decimals_of(as_floats(known)).max())
                # Adding zero turns −0.0 into 0.0.
                frame[column] = rounded(made.to_numpy(), decimals) + 0.0
                if known.dtype.kind == "i":
                    frame[column] = frame[column].convert_dtypes()
            elif made.dtype.kind == "M":
                ticks = known.astype(np.int64).to_numpy()
                step = next((step for step in TIME_STEPS if not (ticks % step).any()), 1)
                frame[column] = made.dt.round(f"{step}us")
        tables[name] = replace(samples.tables[name], frame=frame)
    return samples.with_tables(tables)
