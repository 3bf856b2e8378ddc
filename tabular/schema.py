"""What a table's columns are, and which roles they play."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal, Self, get_args

from synthboard.common.errors import InputError, unknown_name

Kind = Literal["numerical", "categorical", "datetime", "id", "text"]
KINDS: tuple[Kind, ...] = get_args(Kind)
MODELLED_KINDS: tuple[Kind, ...] = ("numerical", "categorical", "datetime")
ROLES = ("target", "keys", "sensitive", "key_pairs")
# Saved only where they are set, so that the keys of tables without them stay what they were.
OPTIONAL = ("group_by", "orders", "unique")


@dataclass(frozen=True)
class Schema:
    columns: dict[str, Kind]
    target: str | None = None
    keys: tuple[str, ...] = ()
    sensitive: tuple[str, ...] = ()
    key_pairs: tuple[tuple[str, str], ...] = ()
    # Known without seeing the rows: [low, high] for a numeric column, or a column's categories.
    public: dict[str, list[Any]] = field(default_factory=dict)
    # SDV constraints: each names its class under `type`, beside that class's arguments.
    constraints: tuple[dict[str, Any], ...] = ()
    # The id column that says whose each row is, where a person has several rows.
    group_by: str | None = None
    # A categorical column's values from lowest to highest. Numbers have their order unlisted.
    orders: dict[str, list[Any]] = field(default_factory=dict)
    # Columns whose combination no two rows share.
    unique: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name, kind in self.columns.items():
            if kind not in KINDS:
                raise unknown_name(f"kind for column '{name}':", kind, KINDS)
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
        """Without the id and text columns."""
        return self.select_columns(self.of_kind(*MODELLED_KINDS))

    def select_columns(self, names: Collection[str]) -> Self:
        """With just these columns, among which must be those that have a role."""
        kept = set(names)
        return replace(
            self,
            columns={name: kind for name, kind in self.columns.items() if name in kept},
            group_by=self.group_by if self.group_by in kept else None,
            unique=self.unique if kept.issuperset(self.unique) else (),
        )

    def for_generator(self) -> Self:
        """Without the roles that only metrics read, so that changing them never causes a refit."""
        return replace(self, keys=(), sensitive=(), key_pairs=())

    def to_dict(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if value or key not in OPTIONAL}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Self:
        return cls(
            columns=dict(saved["columns"]),
            target=saved["target"],
            keys=tuple(saved["keys"]),
            sensitive=tuple(saved["sensitive"]),
            key_pairs=tuple((first, second) for first, second in saved["key_pairs"]),
            public=dict(saved["public"]),
            constraints=tuple(saved["constraints"]),
            group_by=saved.get("group_by"),
            orders=dict(saved.get("orders", {})),
            unique=tuple(saved.get("unique", ())),
        )


def constrained_columns(spec: Mapping[str, Any]) -> list[str]:
    single = [value for key, value in spec.items() if key.endswith("column_name")]
    return [*single, *spec.get("column_names", [])]
