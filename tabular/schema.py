"""What a table's columns are, and which roles they play."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal, Self, cast, get_args

from synthboard.common.errors import InputError, unknown_name

Kind = Literal["numerical", "categorical", "datetime", "id", "text"]
KINDS: tuple[Kind, ...] = get_args(Kind)
MODELLED_KINDS: tuple[Kind, ...] = ("numerical", "categorical", "datetime")
ROLES = ("target", "keys", "sensitive", "key_pairs")
# Saved only where they are set, so that the keys of tables without them stay what they were.
OPTIONAL = ("group_by", "orders", "unique", "rules")


@dataclass(frozen=True)
class Schema:
    """A table's columns, with their kinds and roles. Generators and metrics are both given one.

    `numeric` lists the numerical and datetime columns, and `categorical` the categorical ones.

    Args:
        columns: Each column's kind: "numerical", "categorical", "datetime", "id" or "text".
        target: The column that utility metrics predict.
        keys: The columns that an attacker may know of a person.
        sensitive: The columns that an attacker tries to guess.
        key_pairs: The pairs of columns whose association matters most.
        public: What is known without the rows: a column's [low, high], or its categories.
        constraints: SDV constraints, each with its class under `type` beside its arguments.
        group_by: The id column that identifies each row's person, if a person has several rows.
        orders: A categorical column's values from lowest to highest. Numbers need no entry.
        unique: Columns whose combination no two rows share.
        rules: Under `add`, formulas that the rows obey. Under `remove`, found rules to ignore.

    >>> schema = Schema({"age": "numerical", "job": "categorical", "note": "text"}, target="job")
    >>> schema.numeric, schema.of_kind("id", "text")
    (['age'], ['note'])
    """

    columns: dict[str, Kind]
    target: str | None = None
    keys: tuple[str, ...] = ()
    sensitive: tuple[str, ...] = ()
    key_pairs: tuple[tuple[str, str], ...] = ()
    public: dict[str, list[Any]] = field(default_factory=dict)
    constraints: tuple[dict[str, Any], ...] = ()
    group_by: str | None = None
    orders: dict[str, list[Any]] = field(default_factory=dict)
    unique: tuple[str, ...] = ()
    rules: dict[str, list[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, kind in self.columns.items():
            if kind not in KINDS:
                raise unknown_name(f"kind for column '{name}':", kind, KINDS)
        for key in self.rules:
            if key not in ("add", "remove"):
                raise unknown_name("key under dataset.rules:", key, ["add", "remove"])
        named = {
            "target": [] if self.target is None else [self.target],
            "`keys`": self.keys,
            "`sensitive`": self.sensitive,
            "`key_pairs`": [name for pair in self.key_pairs for name in pair],
            "`public`": self.public,
        }
        for role, names in named.items():
            for name in names:
                if name not in self.columns:
                    raise unknown_name(f"{role} column", name, self.columns)
                if self.columns[name] not in MODELLED_KINDS:
                    raise InputError(
                        f"The {role} column '{name}' has kind {self.columns[name]}, which is not "
                        "modelled. Declare it categorical or numerical under `columns`."
                    )

    def of_kind(self, *kinds: Kind) -> list[str]:
        return [name for name, kind in self.columns.items() if kind in kinds]

    @property
    def numeric(self) -> list[str]:
        return self.of_kind("numerical", "datetime")

    @property
    def categorical(self) -> list[str]:
        return self.of_kind("categorical")

    def modelled(self) -> Self:
        """Returns the schema without its id and text columns."""
        return self.select_columns(self.of_kind(*MODELLED_KINDS))

    def select_columns(self, names: Collection[str]) -> Self:
        """Keeps only these columns, which must include all that have a role."""
        kept = set(names)
        return replace(
            self,
            columns={name: kind for name, kind in self.columns.items() if name in kept},
            group_by=self.group_by if self.group_by in kept else None,
            unique=self.unique if kept.issuperset(self.unique) else (),
        )

    def for_generator(self) -> Self:
        """Drops the roles that only metrics read, so that changing them never causes a refit."""
        return replace(self, keys=(), sensitive=(), key_pairs=())

    def to_dict(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if value or key not in OPTIONAL}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Self:
        fields = {name: tuple(v) if isinstance(v, list) else v for name, v in saved.items()}
        fields["key_pairs"] = tuple(map(tuple, saved["key_pairs"]))
        return cls(**cast(Any, fields))


def constrained_columns(spec: Mapping[str, Any]) -> list[str]:
    single = [value for key, value in spec.items() if key.endswith("column_name")]
    return [*single, *spec.get("column_names", [])]
