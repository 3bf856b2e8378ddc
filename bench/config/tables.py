"""The table that overrides choose: `table=NAME` or `table=[A,B]`, and `table.KEY=VALUE`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from synthboard.common.errors import InputError
from synthboard.config.composer import Composer
from synthboard.leaderboard.names import Naming
from synthboard.leaderboard.tables.spec import PLAIN, TableSpec


@dataclass(frozen=True)
class ChosenTable:
    spec: TableSpec
    # The configs that `table=` named: none for `table=null`, and None where it was not given.
    configs: list[str] | None

    def naming(self, stored: Naming) -> Naming:
        """To print with: the table's names, then the study's, then the table's defaults."""
        below = Naming() if self.configs == [] else stored
        return self.spec.naming.over(below).over(Naming(self.spec.default_names))

    def naming_to_keep(self, stored: Naming) -> Naming:
        """`table=NAME` starts from that file. Without it, single keys change the stored names."""
        return self.naming(stored if self.configs is None else Naming())


def chosen_table(
    composer: Composer,
    overrides: Sequence[str],
    metrics: Sequence[str] = (),
    keys: Mapping[str, Any] | None = None,
) -> ChosenTable:
    """`metrics` are those of `--metric`, and `keys` come from Python. Later configs prevail."""
    names, changes = None, []
    for override in composer.parse(overrides):
        if override.key_or_group != "table":
            changes.append(str(override.input_line))
        elif override.is_delete() or (value := override.value()) is None:
            names = []
        elif isinstance(value, dict):
            raise InputError("table= takes a config's name. Set a key as table.KEY=VALUE.")
        else:
            names = [str(name) for name in (value if isinstance(value, list) else [value])]
    config = composer.merged("table", names) if names else dict(PLAIN)
    if changes:
        # A caption is text, even if it holds ${…}.
        config = composer.applied(changes, {"table": config}, resolve=False)["table"]
    for key, given in (keys or {}).items():
        adds = key == "names" and isinstance(given, Mapping)
        config[key] = {**(config.get(key) or {}), **given} if adds else given
    return ChosenTable(TableSpec.from_config(", ".join(names or ()), config, metrics), names)
