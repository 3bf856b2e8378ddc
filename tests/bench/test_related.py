import pandas as pd
import pytest

import synthboard
from support import data_file

pytestmark = pytest.mark.slow


def test_chinook_gets_a_leaderboard_and_all_its_sampled_keys_resolve(tmp_path):
    data_file("chinook/Chinook_Sqlite.sqlite")
    names = ["hma", "gaussian_copula", "cart", "copy"]
    study = synthboard.run(["dataset=chinook", f"generator={','.join(names)}", "jobs=1"], tmp_path)
    board = pd.read_csv(tmp_path / "leaderboard.csv").set_index("generator")
    assert board["cells_ok"].to_dict() == dict.fromkeys(names, 1)
    assert board.loc["copy", "leak"] == 1
    assert board.loc["copy", "privacy"] < 0.001
    assert board.loc["copy", "utility"] == 1
    assert {"cardinality_fidelity", "intertable_dependence"} <= set(study.scores()["metric"])
    for name in names:
        tables = study.samples("chinook", name)
        assert tables["Customer"]["CustomerId"].is_unique
        assert tables["Invoice"]["CustomerId"].isin(tables["Customer"]["CustomerId"]).all()
