import re
import shutil
import zipfile

import pandas as pd
import pytest

import synthboard
from support import CASES, ROOT
from synthboard.cli.main import main
from synthboard.curation.redaction import Redactor
from synthboard.store.folder import Store
from synthboard.tabular.dataset import Dataset, Split
from synthboard.tabular.kinds.infer import typed_table

PLANTED = re.compile(rb"(?i)planted|987654\.3|7654321987")


def planted_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).parts for path in files if PLANTED.search(path.read_bytes())}


def test_no_planted_value_path_or_secret_is_shared(lab):
    told = ["generator=teller", "generator.favourite=Plantedeast,Plantedwest"]
    told += ["generator.fill=987654.321", f"dataset.path={lab}/Plantedfolder/clinic.csv"]
    told += ["+dataset.missing=[Plantedgap]"]
    study = synthboard.run(["experiment=ours", *told], lab / "study", config_dir=lab / "conf")
    study.share("again")

    kinds = {parts[1] for parts in planted_in(lab / "study") if parts[0] == "private"}
    assert kinds >= {"cells", "logs", "samples", "scores", "splits"}
    assert not (lab / "again/private").exists()
    synthboard.open_study("again").report()
    assert planted_in(lab / "again") == planted_in(lab / "shared") == set()
    assert str(lab.parent) not in (lab / "again/records.jsonl").read_text()
    # What differed only in a hidden value stays apart.
    shared = synthboard.open_study("again").cells()
    assert len(shared) == len(study.cells()) == 10
    assert "teller(favourite=…, fill=…) #2" in set(shared["generator"])


@pytest.mark.parametrize("weighting", ["shapes", "distance"])
def test_a_shared_study_gives_the_same_numbers_without_the_data_or_code(lab, weighting):
    ours = synthboard.open_study("study")
    expected, scores = ours.leaderboard(weighting), ours.scores().drop(columns="note")
    for gone in ("study", "Plantedfolder"):
        shutil.rmtree(gone)
    (lab / "telling_plugins.py").unlink()
    shared = synthboard.open_study("shared")
    pd.testing.assert_frame_equal(shared.leaderboard(weighting), expected)
    pd.testing.assert_frame_equal(shared.scores().drop(columns="note"), scores)
    with pytest.raises(synthboard.InputError, match="scores alone"):
        shared.samples("clinic", "smote")


def test_a_metric_that_was_not_shared_makes_no_zeros(lab):
    shared = synthboard.open_study("shared")
    assert "smote" not in set(shared.leaderboard("pairs")["generator"])
    assert "can't be scored on pair_trends" in " ".join(shared.table("text", None, "pairs").split())


def test_sharing_again_changes_no_byte_and_overwrites_nothing_else(lab):
    before = (lab / "shared/records.jsonl").read_bytes()
    assert main(["study", "share", "study", "--out", "shared"]) == 0
    assert (lab / "shared/records.jsonl").read_bytes() == before
    for taken in ("study", "conf", "Plantedfolder"):
        assert main(["study", "share", "study", "--out", taken]) == 2
    assert not (lab / "conf/study.json").exists()


def test_a_damaged_share_is_refused_and_other_line_ends_are_no_damage(lab):
    records = lab / "shared/records.jsonl"
    records.write_bytes(records.read_bytes().replace(b"\n", b"\r\n"))
    assert len(Store.open("shared").imported().cells) == 8
    records.write_bytes(records.read_bytes()[:-400])
    with pytest.raises(synthboard.InputError, match="damaged"):
        synthboard.open_study("shared").cells()


@pytest.mark.slow
def test_a_released_study_with_related_tables_is_shared_and_merged_whole(tmp_path):
    with zipfile.ZipFile(ROOT / "tests/study_format_1.zip") as archive:
        archive.extractall(tmp_path / "old")
    old = synthboard.open_study(tmp_path / "old")
    shared = synthboard.open_study(old.share(tmp_path / "shared"))
    pd.testing.assert_frame_equal(shared.scores(), old.scores())
    assert shared.merge(tmp_path / "old") == []
    files = shared.export(tmp_path / "out", datasets="shops", entrants="cart", seeds=[0])
    assert {path.name for path in files} == {"shops.csv", "orders.csv"}


@pytest.fixture(scope="module")
def redactor():
    frame = pd.read_csv(CASES / "control.csv").head(4)
    frame["who"] = ["Mary O'Neil", "cart", "Åsa", "no"]
    frame["pay"] = [300, 21000, -41234.5, 7]
    frame["day"] = pd.to_datetime(["2001-02-03"] * 4)
    kinds = {"who": "categorical", "pay": "numerical", "day": "datetime"}
    return Redactor([Split(Dataset.of(typed_table(frame[list(kinds)], kinds)))])


@pytest.mark.parametrize(
    ("typed", "shared"),
    [
        ("generator=cart generator.epochs=300 dataset.max_rows=21000", None),
        ("--data /home/me/mary_o_neil.csv --out /home/me/x seed=0", "--data '….csv' seed=0"),
        ("--out=here --train=../a/b.csv", "--train=b.csv"),
        ("generator.low=-41234.5 generator.by=ÅSA", "'generator.low=-…' 'generator.by=…'"),
        ("generator.since=2001-02-03", "'generator.since=…'"),
        ("+dataset.missing=[-9] dataset.path=a/b", "'+dataset.missing=…' 'dataset.path=…'"),
        ("hydra/launcher=submitit_slurm hydra.launcher.account=me seed=1", "seed=1"),
        (
            "'generator.run=python /my files/p.py --in d/x.csv'",
            "'generator.run=python p.py --in x.csv'",
        ),
        (
            "generator.api_key=sk-1 generator.max_token=5",
            "'generator.api_key=…' generator.max_token=5",
        ),
        ("generator.url=https://me:word@host", "generator.url=host"),
    ],
)
def test_a_command_keeps_its_settings_and_loses_its_paths_and_values(redactor, typed, shared):
    assert redactor.command(f"synthboard run {typed}") == f"synthboard run {shared or typed}"


def test_a_setting_that_is_named_like_a_secret_is_hidden(redactor):
    config = {"client": {"api_key": "sk-1", "max_tokens": 5, "model": "org/small"}}
    assert redactor.settings(config) == {"client": config["client"] | {"api_key": "…"}}
