"""`synthboard.generate`: a release from Python."""

from collections.abc import Sequence
from pathlib import Path

from synthboard.api.study import Study
from synthboard.api.sweep import PathLike, normalised_call
from synthboard.common.errors import InputError
from synthboard.release.pipeline import make_release
from synthboard.release.request import Release, ReleaseRequest


def generate(
    overrides: Sequence[str] | str = (),
    *,
    output: PathLike,
    data: PathLike | None = None,
    target: str | None = None,
    study: Study | PathLike | None = None,
    entrant: str | None = None,
    dataset: str | None = None,
    keep: Sequence[str] | str = (),
    accept_exposure: bool = False,
    force: bool = False,
    out: PathLike | None = None,
    config_dir: PathLike | None = None,
) -> Release:
    """Writes a checked synthetic table to `output`, as `synthboard generate` does.

    The real table is the file `data`, with `target` as its column to predict, or else the `dataset`
    of a `study`, whose `entrant` then generates. `overrides` and `config_dir` are those of `run`.
    `keep` names columns that only look personal. `force` overwrites the output, and `out` keeps the
    study of the check. A serious exposure raises `NotReleased`, unless `accept_exposure` is set.

    >>> synthboard.generate("dataset=fair rows=100", output="new.csv").rows
    100
    """
    if isinstance(study, Study):
        config_dir, study = config_dir or study.config_dir, study.path
    if not isinstance(data, str | Path | None):
        raise InputError("`data` is the path of a file, whose formats the release then has.")
    overrides, files, command = normalised_call(
        "generate", overrides, out, data or (), target, config_dir
    )
    request = ReleaseRequest(
        output=Path(output),
        command=command,
        overrides=overrides,
        data=files,
        target=target,
        study=study,
        entrant=entrant,
        dataset=dataset,
        keep=[keep] if isinstance(keep, str) else keep,
        accept_exposure=accept_exposure,
        force=force,
        out=out,
        config_dir=config_dir,
    )
    return make_release(request)
