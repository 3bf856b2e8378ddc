"""Downloads, from a server on loopback."""

import functools
import hashlib
import io
import os
import threading
import zipfile
from dataclasses import replace
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace

import pandas as pd
import pytest

from support import CASES, ROOT, data_file
from synthboard.common.errors import InputError
from synthboard.tabular.config import DatasetConfig, DownloadConfig
from synthboard.tabular.loading import load

CONTROL = (CASES / "control.csv").read_bytes()


def archive(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as zipped:
        for name, contents in members.items():
            zipped.writestr(name, contents)
    return buffer.getvalue()


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTHBOARD_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (folder := tmp_path / "site").mkdir()
    handler = functools.partial(SimpleHTTPRequestHandler, directory=folder)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/set.zip"
        yield SimpleNamespace(url=url, file=folder / "set.zip", data=tmp_path / "data")
        server.shutdown()


def control_at(site):
    download = DownloadConfig(site.url, {"t.csv": hashlib.sha256(CONTROL).hexdigest()})
    return DatasetConfig(path="set/t.csv", download=download)


def served(config, site):
    return replace(config, download=replace(config.download, url=site.url))


def test_a_file_is_downloaded_once_even_from_a_nested_archive(site):
    site.file.write_bytes(archive({"inner.zip": archive({"../folder/t.csv": CONTROL})}))
    assert len(load(control_at(site)).dataset) == 120
    site.file.unlink()
    assert len(load(control_at(site)).dataset) == 120
    assert [path.name for path in site.data.rglob("*")] == ["set", "t.csv"]


@pytest.mark.parametrize("body", [None, b"<html>", archive({"t.csv": CONTROL[:-9]})], ids=range(3))
def test_a_failed_download_keeps_nothing_and_says_what_to_put_where(site, body):
    if body:
        site.file.write_bytes(body)
    with pytest.raises(
        InputError, match=f"Get {site.url}, and put 't.csv' from it in {site.data}/set"
    ):
        load(control_at(site))
    assert not list((site.data / "set").iterdir())


def test_a_changed_file_is_refused(site):
    (site.data / "set").mkdir(parents=True)
    (site.data / "set" / "t.csv").write_bytes(CONTROL + b"1,red,no\n")
    with pytest.raises(InputError, match="SHA-256 differs"):
        load(control_at(site))
    with pytest.raises(InputError, match=r"\[121, 3\] rows and columns"):
        load(replace(control_at(site), download=DownloadConfig(site.url), shape=[120, 3]))


@pytest.mark.parametrize(
    ("name", "file"),
    [("adult", "adult.zip"), ("heart", "heart+disease.zip"), ("beijing", "beijing.zip")],
)
def test_publishers_archives(name, file, site, packaged):
    site.file.write_bytes(data_file(f"{name}/{file}").read_bytes())
    assert len(load(served(packaged(name), site)).dataset) == packaged(name).shape[0]


def test_default_as_a_workbook_with_two_header_rows(site, packaged):
    frame = pd.read_csv(data_file("default/UCI_Credit_Card.csv"), nrows=50)
    names = [name.replace(".", " ") for name in frame]
    codes = ["", *(f"X{i}" for i in range(1, 24)), "Y"]
    book = io.BytesIO()
    pd.DataFrame([codes, names, *frame.to_numpy()]).to_excel(book, index=False, header=False)
    site.file.write_bytes(archive({"default of credit card clients.xls": book.getvalue()}))
    config = served(packaged("default", shape=[50, 25]), site)
    with pytest.raises(InputError, match="doesn't hold the expected file"):
        load(config)
    loaded = load(replace(config, download=replace(config.download, sha256={}))).dataset.main.frame
    pd.testing.assert_frame_equal(loaded.astype(float), frame.drop(columns="ID").astype(float))


def test_a_download_is_as_readable_as_any_new_file(site):
    site.file.write_bytes(archive({"t.csv": CONTROL}))
    before = os.umask(0o022)
    try:
        load(control_at(site))
    finally:
        os.umask(before)
    assert (site.data / "set" / "t.csv").stat().st_mode & 0o777 == 0o644


def test_every_file_that_the_catalogue_downloads_is_pinned(packaged):
    entries = (ROOT / "conf" / "dataset").glob("*.yaml")
    downloaded = [packaged(path.stem) for path in entries if "download:" in path.read_text()]
    assert len(downloaded) >= 12
    for config in downloaded:
        for path in filter(None, [config.path, config.published_holdout]):
            name = path.rpartition("/")[2]
            assert config.download.published_as.get(name, name) in config.download.sha256, path


def test_the_pinned_abalone_is_the_tested_one_with_a_last_line_end(site, packaged):
    tested = data_file("abalone/abalone.csv").read_bytes()
    site.file.write_bytes(archive({"abalone.data": tested.rstrip() + b"\n"}))
    assert len(load(served(packaged("abalone"), site)).dataset) == 4177


def test_another_edition_of_chinook_is_refused(site, packaged):
    tested = data_file("chinook/Chinook_Sqlite.sqlite").read_bytes()
    site.file.write_bytes(archive({"Chinook_Sqlite.sqlite": tested.replace(b"2021-", b"2009-")}))
    with pytest.raises(InputError, match="doesn't hold the expected file"):
        load(served(packaged("chinook"), site))
    site.file.write_bytes(archive({"Chinook_Sqlite.sqlite": tested}))
    assert len(load(served(packaged("chinook"), site)).dataset) == 59
