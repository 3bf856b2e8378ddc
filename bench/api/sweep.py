"""`synthboard.run`: a sweep from Python."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from synthboard.api.study import Study
from synthboard.config.composer import Composer
from synthboard.config.grid import expand
from synthboard.execution.progress import tell
from synthboard.execution.summary import problems
from synthboard.execution.sweep import carry_out
from synthboard.planning.plan import study_for
from synthboard.planning.sweep import plan_sweep

PathLike = Path | str


def run(
    overrides: Sequence[str] | str = (),
    out: PathLike | None = None,
    *,
    data: Sequence[PathLike] | PathLike = (),
    target: str | None = None,
    config_dir: PathLike | None = None,
    force: bool = False,
) -> Study:
    """Does what `synthboard run` does with the same overrides and flags, and opens the study.

    A cell that fails is recorded, and raises nothing: see `Study.cells()`.
    """
    overrides = shlex.split(overrides) if isinstance(overrides, str) else list(overrides)
    files = [Path(data)] if isinstance(data, str | Path) else [Path(file) for file in data]
    flags: dict[str, Sequence[object]] = {
        "--data": files,
        "--target": [target],
        "--config-dir": [config_dir],
        "--out": [out],
    }
    words = [str(w) for flag, values in flags.items() if any(values) for w in (flag, *values)]
    command = shlex.join(["synthboard", "run", *overrides, *words])

    composer = Composer(config_dir)
    plan = plan_sweep(composer, expand(composer, overrides, files, target), command, force)
    store = study_for(plan, out)
    finished = carry_out(store, plan)
    for line in problems(finished.board):
        tell(line)
    if finished.interrupted:
        raise KeyboardInterrupt
    finished.write_report()
    return Study(store.root, config_dir)
