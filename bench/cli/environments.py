"""`synthboard build`."""

from argparse import Namespace

from synthboard.cli.main import SOME_FAILED
from synthboard.common.errors import InputError
from synthboard.config.composer import Composer
from synthboard.config.grid import expand
from synthboard.planning.environments import build_all
from synthboard.planning.generator_config import environment_of


def build(arguments: Namespace) -> int:
    grid = expand(Composer(arguments.config_dir), arguments.overrides, [], None)
    if "generator" in grid.globbed:
        raise InputError("A glob never starts a download. Name the generators: generator=aim,mst.")
    named = [
        (str(point.composed.choices["generator"]), environment)
        for point in grid.points
        if (environment := environment_of(point.settings.generator))
    ]
    if not named:
        raise InputError("No generator here has an `_environment_`. Name one: generator=aim.")
    succeeded = build_all({environment: name for name, environment in reversed(named)})
    for name, environment in dict.fromkeys(named):
        if environment.is_built:
            print(f"{name}  {environment.folder}")
    return 0 if succeeded else SOME_FAILED
