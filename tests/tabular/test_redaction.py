import pandas as pd

from synthboard.tabular.dataset import Dataset
from synthboard.tabular.kinds.infer import typed_table
from synthboard.tabular.redaction import redacted


def test_rare_real_values_are_blanked_and_the_rest_stays():
    frame = pd.DataFrame(
        {"ill": ["flu"] * 9 + ["a (rare) one"], "pay": [1000.0] * 9 + [5234.56789]}
    )
    message = "12 rows: 'flu', 1000.0; 'a (rare) one', 5234.568, 1961-08-04; line 2077"
    assert (
        redacted(message, Dataset.of(typed_table(frame)))
        == "12 rows: 'flu', 1000.0; '…', …, …; line 2077"
    )
