"""`synthboard generate`."""

from argparse import Namespace
from dataclasses import fields
from pathlib import Path

from synthboard.cli.main import SOME_FAILED
from synthboard.common.terminal import tell
from synthboard.metrics.verdict import ANSWERS
from synthboard.release.pipeline import make_release
from synthboard.release.request import NotReleased, ReleaseRequest


def generate(arguments: Namespace) -> int:
    arguments.data = list(map(Path, arguments.data))
    given = {field.name: getattr(arguments, field.name) for field in fields(ReleaseRequest)}
    try:
        release = make_release(ReleaseRequest(**given))
    except NotReleased as refusal:
        tell(f"\nNothing was written. {refusal}")
        return SOME_FAILED
    print(f"\n{arguments.output}: {release.rows:,} rows\nSheet: {release.sheet}")
    print(f"May it be shared? {ANSWERS[release.exposure].headline}.")
    print(f"Exposure is {release.exposure}. {release.exposure_reason}")
    if release.epsilon is not None:
        print(f"Epsilon {release.epsilon:g}, delta {release.delta:g}: for the file, not its sheet.")
    return 0
