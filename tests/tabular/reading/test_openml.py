"""OpenML, from scikit-learn's own cache, so that nothing is asked of the network."""

import gzip
import hashlib
import json
import socket

import pytest

from synthboard.common.errors import InputError
from synthboard.tabular.loading import load

ARFF = b"@relation t\n@attribute size numeric\n@attribute grade {1,2}\n@data\n1,1\n2,2\n?,1\n"
FLAGS = {"is_ignore": "false", "is_row_identifier": "false"}
FEATURES = [
    {"index": "0", "name": "size", "data_type": "numeric", "is_target": "false"},
    {"index": "1", "name": "grade", "data_type": "nominal", "is_target": "true"},
]
DESCRIPTION = {
    "name": "t",
    "version": "1",
    "status": "active",
    "format": "ARFF",
    "description": "",
    "file_id": "7",
    "url": "http://127.0.0.1/data/t.arff",
    "md5_checksum": hashlib.md5(ARFF).hexdigest(),
}
ANSWERS = {
    "api/v1/json/data/7": {"data_set_description": DESCRIPTION},
    "api/v1/json/data/features/7": {
        "data_features": {
            "feature": [f | FLAGS | {"number_of_missing_values": "0"} for f in FEATURES]
        }
    },
    "api/v1/json/data/qualities/7": {"data_qualities": {"quality": []}},
}


def cache(answers, tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTHBOARD_DATA", str(tmp_path))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("not in the cache"))
    files = {name: json.dumps(answer).encode() for name, answer in answers.items()}
    for name, contents in (files | {"data/t.arff": ARFF}).items():
        path = tmp_path / "openml" / "openml" / "openml.org" / f"{name}.gz"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(contents))


def test_a_sparse_set_is_not_blamed_on_the_connection(tmp_path, monkeypatch, packaged):
    sparse = {"data_set_description": DESCRIPTION | {"format": "Sparse_ARFF"}}
    cache(ANSWERS | {"api/v1/json/data/7": sparse}, tmp_path, monkeypatch)
    with pytest.raises(InputError, match=r"sparse matrix.*ARFF file") as refusal:
        load(packaged("openml", openml_id=7))
    assert "connection" not in str(refusal.value)


def test_kinds_and_target_are_openmls(tmp_path, monkeypatch, packaged):
    cache(ANSWERS, tmp_path, monkeypatch)
    table = load(packaged("openml", openml_id=7)).dataset.main
    assert table.schema.columns == {"size": "numerical", "grade": "categorical"}
    assert table.schema.target == "grade"
    assert table.frame["size"].isna().tolist() == [False, False, True]
