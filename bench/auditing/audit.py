"""Runs an audit: it makes the fits, attacks each entrant, and writes the study's files."""

from dataclasses import dataclass

import joblib

from synthboard.auditing.planning import MIN_FITS, AuditPlan
from synthboard.auditing.results import Audit, audit_entrant, current_audits
from synthboard.auditing.tables import audit_frame
from synthboard.common.terminal import tell
from synthboard.leaderboard.names import DisplayNames, NamingChoices
from synthboard.leaderboard.results import grouped
from synthboard.store.files import write_text
from synthboard.store.folder import Store
from synthboard.store.snapshot import take_snapshot
from synthboard.tables.formats import as_csv
from synthboard.workflows.run_summary import problems
from synthboard.workflows.sweep import run_sweep


@dataclass(frozen=True)
class AuditRun:
    # Only the audits that were asked for. The study's files also have its earlier ones.
    audits: list[Audit]
    some_failed: bool


def run_audit(store: Store, plan: AuditPlan) -> AuditRun:
    # The datasets are keyed by version, since the study may have a dataset under another label.
    tables = {j.cell.data.version: plan.datasets[j.cell.dataset] for j in plan.sweep.jobs.values()}
    finished = run_sweep(store, plan.sweep)
    for line in problems(finished.board):
        tell(line)
    if finished.interrupted:
        tell("Interrupted. The same command goes on from here.")
        raise KeyboardInterrupt
    threads = plan.sweep.shared.settings.jobs or joblib.cpu_count()
    cells, audited = finished.board.snapshot.cells, set()
    for (dataset, generator), fits in grouped(cells, lambda c: (c.dataset, c.generator)).items():
        sampled = [cell for cell in fits if cell.generation]
        if len(sampled) < MIN_FITS:
            tell(f"{dataset} / {generator} is not audited: only {len(sampled)} fit(s) succeeded.")
        else:
            tell(f"{dataset} / {generator}: attacking {len(sampled)} samples.")
            audit_entrant(store, tables[fits[0].data.version], sampled, threads)
            audited.add((dataset, generator))
    audits = publish_audits(store)
    finished.write_report()
    asked = [audit for audit in audits if (audit.dataset, audit.generator) in audited]
    return AuditRun(asked, any(result.status != "ok" for result in finished.board.results))


def publish_audits(store: Store) -> list[Audit]:
    from synthboard.auditing.figure import draw_roc

    table, figure = store.root / "audit.csv", store.root / "figures" / "audit_roc"
    with store.lock("views"):
        if audits := current_audits(store):
            write_text(table, as_csv(audit_frame(audits)))
            draw_roc(
                audits,
                DisplayNames(NamingChoices.stored(store), take_snapshot(store).cells),
                figure,
            )
        else:
            for path in (table, figure.with_suffix(".pdf"), figure.with_suffix(".png")):
                path.unlink(missing_ok=True)
    return audits
