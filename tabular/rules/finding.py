"""The one way to a table's rules, for scoring, generating and `inspect` alike.

A change to what is found raises the versions of `rule_violations` and of the stage "keeping rules".
"""

import json
from collections.abc import Collection
from typing import Any

import pandas as pd

from synthboard.common.errors import InputError
from synthboard.tabular.dataset import TypedTable
from synthboard.tabular.encoding import Ints
from synthboard.tabular.rules.coding import Coding
from synthboard.tabular.rules.declared import Declarations
from synthboard.tabular.rules.expression import names_in
from synthboard.tabular.rules.kinds.calendars import find_date_parts, find_schedules
from synthboard.tabular.rules.kinds.elapsed import find_elapsed_times
from synthboard.tabular.rules.kinds.exclusions import find_exclusions
from synthboard.tabular.rules.kinds.formulas import find_formulas
from synthboard.tabular.rules.kinds.lookups import find_lookups
from synthboard.tabular.rules.kinds.one_hot import find_one_hot_groups
from synthboard.tabular.rules.kinds.orders import find_date_orders, find_orders
from synthboard.tabular.rules.kinds.ranges import find_gaps_beyond_a_threshold, find_ranges
from synthboard.tabular.rules.rule import Rule
from synthboard.tabular.rules.search import LEAST_EVIDENCE, Search
from synthboard.tabular.schema import Schema

# The strongest kinds come first, since a search skips what an earlier rule explains.
SEARCHES = (
    find_date_parts,
    find_elapsed_times,
    find_one_hot_groups,
    find_formulas,
    find_lookups,
    find_exclusions,
    find_ranges,
    find_gaps_beyond_a_threshold,
    find_orders,
    find_date_orders,
    find_schedules,
)


def find_rules(
    frame: pd.DataFrame, schema: Schema, owners: Ints | None = None, declared_only: bool = False
) -> list[Rule]:
    """Returns the declared rules of a typed frame, then those that are found in its rows.

    `owners` numbers the person of each row, where a person may have several. The rules check
    values that `Coding(frame, schema)` has encoded.
    """
    coding = Coding(frame, schema)
    if frame.empty or not coding.kinds:
        return []
    if owners is not None and len(pd.unique(owners)) == len(owners):
        owners = None
    removals = [_columns_in(text, coding.kinds) for text in schema.rules.get("remove", [])]
    search = Search(frame[list(coding.kinds)], coding, owners)
    for rule in Declarations(search, coding).rules(schema):
        search.add(rule)
    if not declared_only and search.size >= LEAST_EVIDENCE:
        for find in SEARCHES:
            find(search)
    return [rule for rule in search.rules if not _is_removed(rule, removals, coding.kinds)]


def check_declared_rules(table: TypedTable) -> None:
    """Raises an `InputError` for a mistake in the table's `rules` or `constraints`."""
    if table.schema.rules or table.schema.constraints:
        find_rules(table.frame, table.schema, declared_only=True)
    for text in table.schema.rules.get("remove", []):
        if not _columns_in(text, table.schema.columns):
            raise InputError(
                f"'{text}', under dataset.rules.remove, names no column. Copy the rule as "
                "`synthboard inspect` words it."
            )


def rules_to_json(rules: list[Rule]) -> str:
    return json.dumps([(type(rule).__name__, vars(rule)) for rule in rules])


def rules_from_json(text: str) -> list[Rule]:
    kinds: dict[str, Any] = {kind.__name__: kind for kind in Rule.__subclasses__()}
    return [kinds[name](**fields) for name, fields in json.loads(text)]


def _columns_in(text: str, columns: Collection[str]) -> set[str]:
    return set(names_in(text)).intersection(columns)


def _is_removed(rule: Rule, removals: list[set[str]], columns: Collection[str]) -> bool:
    """Rules are matched by their columns, since other rows may give a rule other words."""
    named = set(rule.columns), _columns_in(rule.text, columns)
    return not rule.declared and any(each in removals for each in named)
