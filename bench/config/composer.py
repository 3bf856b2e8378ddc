"""Hydra's composition without its global state, and its errors in a few lines."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, cast

import yaml
from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from hydra.core.utils import setup_globals
from hydra.errors import HydraException, OverrideParseException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf, open_dict
from omegaconf.errors import OmegaConfBaseException

from synthboard.common.errors import InputError, unknown_name
from synthboard.common.structured import structured
from synthboard.conf import PACKAGED
from synthboard.config.settings import Settings
from synthboard.config.sources import GROUPS, user_folders

HYDRA_BEHAVIOUR = "1.3"


@dataclass(frozen=True)
class ComposedConfig:
    """One point of a sweep, composed and checked."""

    settings: Settings
    # Group → the name of the config chosen.
    choices: dict[str, str | None]
    # With Hydra's own settings, for the launcher.
    config: DictConfig
    # Generator settings that a study had from the environment, and that `config` has written out.
    from_environment: tuple[str, ...] = ()


class Composer:
    """Composes configs from the packaged folder and the user's."""

    def __init__(self, config_dir: Path | str | None = None) -> None:
        setup_globals()
        version.setbase(HYDRA_BEHAVIOUR)
        search_path = create_config_search_path(f"file://{PACKAGED}")
        self.folders = user_folders(config_dir)
        for folder in self.folders:
            # Hydra needs its schema source to stay last.
            search_path.prepend("user", f"file://{folder}", SearchPathQuery(provider="schema"))
        self.loader = ConfigLoaderImpl(search_path)
        self._parser = OverridesParser.create(config_loader=self.loader)
        self._composed: dict[tuple[str, ...], ComposedConfig] = {}
        # The loader has this method too, but copies the whole repository on each call.
        self._options = cache(self.loader.repository.get_group_options)
        self._plain: dict[tuple[str, str], object] = {}

    def parse(self, overrides: Sequence[str]) -> list[Override]:
        try:
            return self._parser.parse_overrides(list(overrides))
        except OverrideParseException as error:
            raise InputError(
                f"Can't read the override '{error.override}'. Write KEY=A,B with no spaces, "
                "and quote odd values, as in \"dataset.target='a (b)'\".\n"
                "Files go after --data. Odd column names as keys go in a dataset's YAML."
            ) from None

    def config(self, overrides: Sequence[str]) -> DictConfig:
        """One point of a sweep, composed but not yet checked."""
        parsed = self.parse(overrides)
        if any(override.key_or_group.partition(".")[0] == "table" for override in parsed):
            raise InputError(
                "table= says how a study is shown. After the run, give it to `synthboard "
                "leaderboard STUDY`, or to `synthboard report STUDY` to keep its names."
            )
        lines = [self._checked_line(override) for override in parsed]
        with _brief_errors():
            return self.loader.load_configuration("config", lines, RunMode.RUN, from_shell=False)

    def compose(self, overrides: Sequence[str]) -> ComposedConfig:
        if (key := tuple(overrides)) not in self._composed:
            config = self.config(overrides)
            choices = {group: config.hydra.runtime.choices.get(group) for group in GROUPS}
            with resolving_hydra(config), open_dict(config):
                hydra = config.pop("hydra")
                settings = structured(Settings, config, other_keys=GROUPS)
                if "${seed}" in str(config):
                    # It would make each seed another entrant or another dataset.
                    raise InputError("Remove ${seed}: `fit` and `sample` are given their seeds.")
                config.hydra = hydra
            self._composed[key] = ComposedConfig(settings, choices, config)
        return self._composed[key]

    def applied(self, overrides: Sequence[str], values: dict[str, Any]) -> dict[str, Any]:
        """Applies overrides of single values to a config that comes from no file."""
        config = OmegaConf.create(values)
        lines = [self._checked_line(override) for override in self.parse(overrides)]
        with _brief_errors():
            self.loader._apply_overrides_to_config(self.parse(lines), config)
            return cast(dict[str, Any], OmegaConf.to_container(config, resolve=True))

    def plain(self, group: str, name: str) -> dict[str, Any]:
        """A config as its file has it, before any override."""
        if (group, name) not in self._plain:
            self._check_choice(group, name)
            with _brief_errors():
                # Reading one file is many times faster than composing.
                own = self.loader.repository.load_config(f"{group}/{name}")
                is_whole = own is not None and not own.defaults_list
                config = own.config if own and is_whole else self.config([f"{group}={name}"])[group]
                self._plain[group, name] = OmegaConf.to_container(config)
        return cast(dict[str, Any], self._plain[group, name])

    def _checked_line(self, override: Override) -> str:
        key = override.key_or_group
        if override.is_delete():
            return str(override.input_line)
        if key in ("target", "data", "out"):
            raise InputError(f"{key} is a flag: write --{key} {override.value()}.")
        value = override.get_value_element_as_str()
        if key in (*GROUPS, "hydra/launcher"):
            self._check_choice(key, override.value())
            return f"{key}={value}"
        # Any key may be set here, since the typed settings then refuse the unknown ones by name.
        return str(override.input_line) if override.is_hydra_override() else f"++{key}={value}"

    def _check_choice(self, group: str, value: object) -> None:
        if isinstance(value, list) and group != "metrics":
            raise InputError(f"To sweep, leave out the brackets: {group}={','.join(value)}.")
        valid = self._options(group)
        for name in map(str, value if isinstance(value, list) else [value]):
            if name.startswith("submitit") and name not in valid:
                raise InputError(f"{name} needs the `cluster` extra: pip install '.[cluster]'.")
            if name not in valid and group == "generator" and "." in name:
                raise InputError(
                    f"generator= takes a config's name. To enter a class, write `_target_: {name}` "
                    "in conf/generator/mine.yaml, and run generator=mine."
                )
            if name not in valid:
                raise unknown_name("metric suite" if group == "metrics" else group, name, valid)


@contextmanager
def resolving_hydra(config: DictConfig) -> Iterator[None]:
    """Lets `${hydra:…}` resolve, and then restores the global that it reads, which the caller's own
    Hydra app may be using.
    """
    shared = HydraConfig.instance()
    before = shared.cfg
    if "${hydra:" in str(OmegaConf.masked_copy(config, [str(k) for k in config if k != "hydra"])):
        shared.set_config(copy.deepcopy(config))
    try:
        yield
    finally:
        shared.cfg = before


@contextmanager
def _brief_errors() -> Iterator[None]:
    try:
        yield
    except (HydraException, OmegaConfBaseException, yaml.YAMLError, ValueError) as error:
        said = [
            str(part).split("\nConfig search path")[0] for part in (error, error.__cause__) if part
        ]
        raise InputError("\n".join("\n".join(said).strip().splitlines()[:8])) from None
