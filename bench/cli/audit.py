"""`synthboard audit`."""

import os
from argparse import Namespace
from pathlib import Path

from synthboard.auditing.audit import run_audit
from synthboard.auditing.planning import audit_grid, audit_store, plan_audit
from synthboard.auditing.tables import audit_text
from synthboard.cli.main import SOME_FAILED
from synthboard.cli.sweeps import print_config, print_preview
from synthboard.common.terminal import tell
from synthboard.config.composer import Composer


def audit(arguments: Namespace) -> int:
    composer, files = Composer(arguments.config_dir), [Path(file) for file in arguments.data]
    grid = audit_grid(composer, arguments.overrides, files, arguments.target)
    if arguments.cfg:
        return print_config(grid, arguments)
    plan = plan_audit(composer, grid, arguments.command, arguments.force, arguments.dry_run)
    store = audit_store(arguments.out)
    if arguments.dry_run:
        return print_preview(store, plan.sweep)
    audited = run_audit(store, plan)
    if audited.audits:
        print(f"\n{audit_text(audited.audits)}", flush=True)
        tell(f"audit.csv and figures/audit_roc.pdf: {arguments.out or os.path.relpath(store.root)}")
    return SOME_FAILED if audited.some_failed else 0
