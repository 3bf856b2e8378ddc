"""`synthboard.run` and `synthboard.audit`: sweeps from Python."""

import shlex
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from synthboard.api.study import Study
from synthboard.common.terminal import tell
from synthboard.config.composer import Composer
from synthboard.config.grid import expand
from synthboard.curation.sources import find_sources
from synthboard.planning.plan import study_for
from synthboard.planning.sweep import plan_sweep
from synthboard.workflows.run_summary import problems
from synthboard.workflows.sweep import run_sweep

PathLike = Path | str


def run(
    overrides: Sequence[str] | str = (),
    out: PathLike | None = None,
    *,
    data: Sequence[PathLike] | PathLike = (),
    target: str | None = None,
    config_dir: PathLike | None = None,
    force: bool = False,
    with_studies: Sequence[PathLike] | PathLike = (),
) -> Study:
    """Trains and scores generators as `synthboard run` does, and returns the study.

    `overrides` are the command's KEY=VALUE words, and `out` is the study's folder. `data` names
    your own files, and `target` their column to predict. `config_dir` has more configs, `force`
    redoes finished cells, and `with_studies` are studies to be ranked beside, such as "reference".
    A cell that fails raises nothing: see `Study.cells()`.

    >>> study = synthboard.run("dataset=penguins generator=cart report=false", "study")
    >>> study.cells()["status"].tolist()
    ['ok']
    """
    overrides, files, command = normalised_call("run", overrides, out, data, target, config_dir)
    composer = Composer(config_dir)
    others = [with_studies] if isinstance(with_studies, str | Path) else with_studies
    command += "".join(f" --with {shlex.quote(str(other))}" for other in others)
    grid = expand(composer, overrides, files, target)
    sources = find_sources(others)
    plan = plan_sweep(composer, grid, command, force)
    store = study_for(plan, out)
    finished = run_sweep(store, plan, sources)
    for line in problems(finished.board):
        tell(line)
    if finished.interrupted:
        raise KeyboardInterrupt
    finished.write_report()
    return Study(store.root, config_dir)


def audit(
    overrides: Sequence[str] | str = (),
    out: PathLike | None = None,
    *,
    data: Sequence[PathLike] | PathLike = (),
    target: str | None = None,
    config_dir: PathLike | None = None,
    force: bool = False,
) -> pd.DataFrame:
    """Refits generators on random halves and attacks them, as `synthboard audit` does.

    The arguments are those of `run`. It returns these entrants' rows of audit.csv.

    >>> synthboard.audit("dataset=penguins generator=copy audit.fits=8")["generator"].tolist()
    ['copy', 'copy']
    """
    # Imported here, so that a plain run doesn't wait for the attack's libraries.
    from synthboard.auditing.audit import run_audit
    from synthboard.auditing.planning import audit_grid, audit_store, plan_audit
    from synthboard.auditing.tables import audit_frame

    overrides, files, command = normalised_call("audit", overrides, out, data, target, config_dir)
    composer = Composer(config_dir)
    plan = plan_audit(composer, audit_grid(composer, overrides, files, target), command, force)
    return audit_frame(run_audit(audit_store(out), plan).audits)


def normalised_call(
    name: str,
    overrides: Sequence[str] | str,
    out: PathLike | None,
    data: Sequence[PathLike] | PathLike,
    target: str | None,
    config_dir: PathLike | None,
) -> tuple[list[str], list[Path], str]:
    """The overrides, the files, and the command line that would repeat the call."""
    overrides = shlex.split(overrides) if isinstance(overrides, str) else list(overrides)
    files = [Path(data)] if isinstance(data, str | Path) else [Path(file) for file in data]
    flags: dict[str, Sequence[object]] = {
        "--data": files,
        "--target": [target],
        "--config-dir": [config_dir],
        "--out": [out],
    }
    words = [str(w) for flag, values in flags.items() if any(values) for w in (flag, *values)]
    return overrides, files, shlex.join(["synthboard", name, *overrides, *words])
