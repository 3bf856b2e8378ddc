"""What a generator is, and what its output must be.

Beside `fit` and `sample`, a generator may have:

- `imports`: heavy modules that it imports lazily. They are loaded before the clock starts, and
  their versions key its samples. `extra` names the synthboard extra that installs them.
- `iterations`: the name of the setting that early stopping may lower.
- `details`: after `fit`, a dict with any of `device`, `loss`, `epsilon`, `delta`, `epsilon_spent`.
- `files()`: files whose content keys its samples.
- `fits_in_sample`: true if `sample` does the fitting, whose time then counts as the fit's.
- `collapse_advice`: what to try when a column comes out constant.
- `small_variant`: the config to recommend when a fit will take hours.
- `gpu_memory_gb`: a guess at the GPU memory that a fit needs.
- `setup_seconds`: after `fit`, the part of its time that went on starting another Python.
- `set_people(people)`: called before `fit` where a person has several rows, with a number for
  each row that says whose it is.
- `fit_related` and `sample_related`, to model linked tables itself rather than one at a time.
"""

from typing import Protocol, runtime_checkable

import pandas as pd

from synthboard.common.errors import ShareableError
from synthboard.tabular.dataset import Dataset, TypedTable
from synthboard.tabular.encoding import Ints
from synthboard.tabular.kinds.names import listed
from synthboard.tabular.kinds.typed import check_typed
from synthboard.tabular.schema import Schema

UNSEEN_SHARE_MARGIN = 0.05
# The setting that every generator has. It wraps the generator, and never reaches its class.
KEEP_RULES = "keep_rules"


@runtime_checkable
class Generator(Protocol):
    def fit(self, data: pd.DataFrame, schema: Schema, seed: int) -> None: ...

    def sample(self, rows: int, seed: int) -> pd.DataFrame: ...


@runtime_checkable
class RelatedGenerator(Protocol):
    def fit_related(self, dataset: Dataset, seed: int) -> None: ...

    def sample_related(self, rows: int, seed: int) -> dict[str, pd.DataFrame]:
        """Returns the root table with that many rows, and its descendants."""


def tell_people(generator: object, people: Ints) -> None:
    if hasattr(generator, "set_people") and len(pd.unique(people)) < len(people):
        generator.set_people(people.copy())


def checked_output(frame: object, like: TypedTable, rows: int | None) -> TypedTable:
    """Types the output like the training table. Wrong columns or a wrong row count are an error."""
    if not isinstance(frame, pd.DataFrame):
        raise ShareableError(f"sample() returned {type(frame).__name__}, not a DataFrame.")
    expected = like.schema.columns
    missing = [name for name in expected if name not in frame.columns]
    repeated = frame.columns.duplicated()
    surplus = list(frame.columns[repeated | ~frame.columns.isin(list(expected))])
    faults = [f"missing {listed(missing)}"] if missing else []
    faults += [f"{len(surplus)} unexpected or repeated"] if surplus else []
    if faults:
        # An unexpected name may be a real value, as after one-hot encoding.
        named = f"Those are {listed(surplus)}." if surplus else ""
        raise ShareableError(f"The samples have the wrong columns: {'; '.join(faults)}.", named)
    if rows is not None and len(frame) != rows:
        raise ShareableError(f"The samples have {len(frame)} rows, where {rows} were asked for.")
    return check_typed(frame, like)


def output_warnings(
    synthetic: TypedTable, train: TypedTable, collapse_advice: str = ""
) -> list[str]:
    """Warns of faults that are scored as they are. No message holds a real value."""
    real, sample = train.modelled().frame, synthetic.frame
    collapsed = [
        name for name in real if _is_constant(sample[name]) and not _is_constant(real[name])
    ]
    incomplete = [name for name in real if sample[name].hasnans and not real[name].hasnans]
    warnings = []
    if collapsed:
        warnings.append(f"Collapsed to one value: {listed(collapsed)}. {collapse_advice}".strip())
    if incomplete:
        warnings.append(f"Missing values where the training rows have none: {listed(incomplete)}.")
    invented = [c for c in train.schema.categorical if _invents_categories(sample[c], real[c])]
    if invented:
        warnings.append(f"Many unknown categories, as if respelt or coded: {listed(invented)}.")
    if (target := train.schema.target) in train.schema.categorical:
        classes = set(real[target].cat.categories)
        if lost := classes - set(sample[target].cat.categories):
            warnings.append(f"Lost {len(lost)} of the {len(classes)} classes of '{target}'.")
    return warnings


def _is_constant(column: pd.Series) -> bool:
    present = column.dropna()
    return bool(present.empty or (present == present.iloc[0]).all())


def _invents_categories(sampled: pd.Series, real: pd.Series) -> bool:
    """Compares with new real rows, whose share of unseen values is about that of the singletons."""
    counts = sampled.value_counts()
    unseen = counts[~counts.index.astype(object).isin(real.cat.categories)].sum()
    expected = (real.value_counts() == 1).sum() / max(len(real), 1)
    return bool(unseen > (2 * expected + UNSEEN_SHARE_MARGIN) * len(sampled))
