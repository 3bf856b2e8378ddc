"""One entrant's audit on one dataset, kept in the study so that later audits add to it."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from synthboard.auditing.epsilon import epsilon_of_attack
from synthboard.auditing.roc import RocCurve, pooled_roc
from synthboard.auditing.shadows import score_fold, target_folds
from synthboard.auditing.signals import AuditSignals, gather_signals
from synthboard.common.keys import key_of
from synthboard.metrics.parallel import map_reproducibly
from synthboard.metrics.tools.task import auc
from synthboard.store.files import read_record, write_record, write_text
from synthboard.store.folder import Store
from synthboard.store.records import Cell
from synthboard.store.snapshot import take_snapshot
from synthboard.tables.escaping import spreadsheet
from synthboard.tables.formats import as_csv
from synthboard.tabular.dataset import Dataset, plain_frame
from synthboard.tabular.encoding import Floats
from synthboard.tabular.related.entities import people_of

AT_RISK_PEOPLE_LISTED = 200


@dataclass(frozen=True)
class Audit:
    dataset: str
    generator: str
    sample_keys: list[str]
    # How many people were attacked, and with what success, among "all" and among "outliers".
    people: dict[str, int]
    rates: dict[str, RocCurve]
    epsilon_lower: float
    # What the generator claims, if anything.
    epsilon: float | None
    delta: float | None

    @property
    def name(self) -> str:
        return key_of(self.dataset, self.generator)

    @property
    def at_risk_file(self) -> str:
        """The path of the rows most at risk, relative to the study."""
        return f"private/audits/{self.name}.csv"

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        nested: dict[str, Any] = {"rates": {k: RocCurve(**r) for k, r in saved["rates"].items()}}
        return cls(**(saved | nested))


def audit_entrant(store: Store, dataset: Dataset, cells: Sequence[Cell], threads: int) -> None:
    signals = gather_signals(store, dataset, cells, threads)
    is_member, targets = signals.is_member, target_folds(len(cells))
    scores = np.empty(is_member.shape)
    scored = map_reproducibly(lambda fold: score_fold(signals, fold), targets, threads)
    for fold, fold_scores in zip(targets, scored, strict=True):
        scores[fold] = fold_scores
    groups = {"all": np.ones_like(signals.is_outlier), "outliers": signals.is_outlier}
    epsilon, delta = (_weakest_claim(cells, name) for name in ("epsilon", "delta"))
    audit = Audit(
        dataset=cells[0].dataset,
        generator=cells[0].generator,
        sample_keys=[cell.sample_key for cell in cells],
        people={name: int(mask.sum()) for name, mask in groups.items()},
        rates={name: pooled_roc(scores[:, own], is_member[:, own]) for name, own in groups.items()},
        # Only one fold is used, since the other folds' scores depend on who was in it.
        epsilon_lower=epsilon_of_attack(scores[targets[0]], is_member[targets[0]], delta or 0.0),
        epsilon=epsilon,
        delta=delta,
    )
    write_text(store.root / audit.at_risk_file, as_csv(_most_at_risk(dataset, signals, scores)))
    write_record(_folder(store) / f"{audit.name}.jsonl", asdict(audit))


def current_audits(store: Store) -> list[Audit]:
    """Returns the stored audits whose cells have not been superseded since."""
    cells = {(c.dataset, c.generator, c.sample_key) for c in take_snapshot(store).cells}
    return [
        audit
        for audit in sorted(_stored_audits(store), key=lambda a: (a.dataset, a.generator))
        if all((audit.dataset, audit.generator, key) in cells for key in audit.sample_keys)
    ]


def copy_audits(store: Store, field: str, old: str, new: str) -> None:
    """Copies the audits of a dataset or generator to the label that it is being renamed to."""
    for audit in _stored_audits(store):
        if getattr(audit, field) != old:
            continue
        copy = Audit.from_dict(asdict(audit) | {field: new})
        with suppress(FileNotFoundError):
            shutil.copyfile(store.root / audit.at_risk_file, store.root / copy.at_risk_file)
        write_record(_folder(store) / f"{copy.name}.jsonl", asdict(copy))


def _stored_audits(store: Store) -> list[Audit]:
    saved = filter(None, map(read_record, _folder(store).glob("[!.]*.jsonl")))
    return list(map(Audit.from_dict, saved))


def _folder(store: Store) -> Path:
    return store.private / "audits"


def _weakest_claim(cells: Sequence[Cell], name: str) -> float | None:
    """Returns the largest epsilon or delta that the fits report, or None if any reports none."""
    claims = [cell.details.reported.get(name) for cell in cells if cell.generation]
    return None if None in claims else max(float(claim or 0) for claim in claims)


def _most_at_risk(dataset: Dataset, signals: AuditSignals, scores: Floats) -> pd.DataFrame:
    """Returns the real rows of the people whose scores rise most when they are trained on."""
    inside, out = (np.ma.array(scores, mask=m) for m in (~signals.is_member, signals.is_member))
    lead = (inside.mean(axis=0) - out.mean(axis=0)).filled(-np.inf)
    worst = np.argsort(-lead, kind="stable")[:AT_RISK_PEOPLE_LISTED]
    worst = worst[np.isfinite(lead[worst])]
    risks = pd.DataFrame(
        {
            "audit_rank": np.arange(len(worst)) + 1,
            "audit_auc": [auc(signals.is_member[:, p], scores[:, p]) for p in worst],
            "audit_outlier": signals.is_outlier[worst],
        },
        signals.people[worst],
    )
    owners = people_of(dataset.main)
    rows = np.flatnonzero(np.isin(owners, risks.index))
    values = plain_frame(dataset.main.take(rows).frame).rename(columns=spreadsheet)
    text = values.select_dtypes(object).columns
    values[text] = values[text].map(lambda value: "" if pd.isna(value) else str(value))
    row_risks = risks.loc[owners[rows]].reset_index(drop=True)
    order = np.argsort(row_risks["audit_rank"], kind="stable")
    return pd.concat([row_risks, values], axis=1).iloc[order]
