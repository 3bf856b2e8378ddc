"""Takes the noise of floating point out of the real rows, so that a release doesn't imitate it."""

from dataclasses import replace

from synthboard.generators.columns.precision import decimals_of
from synthboard.tabular.dataset import Dataset
from synthboard.tabular.decimals import intended_decimals, round_to

# Noise shows only after this many zeros or nines, as in 17.9899998.
LEAST_SPARE_DIGITS = 3


def without_float_noise(dataset: Dataset) -> Dataset:
    """Rounds each column in which a value such as 731.9399999999999 stands for 731.94."""
    tables = {}
    for name in dataset.owned():
        table = dataset.tables[name]
        frame = table.frame.copy(deep=False)
        for column in frame[table.schema.numeric].select_dtypes("float"):
            written = decimals_of(frame[column].dropna().to_numpy()).max(initial=0)
            intended = intended_decimals(frame[column].to_numpy())
            if written > intended + LEAST_SPARE_DIGITS:
                frame[column] = round_to(frame[column].to_numpy(), intended)
        tables[name] = replace(table, frame=frame)
    return dataset.with_tables(tables)
