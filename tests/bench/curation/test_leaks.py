"""Nothing real leaves `private/` by a generator's details or an error, and no secret by a label."""

import zipfile
from pathlib import Path

import synthboard
from support import ROOT
from synthboard.config.composer import Composer
from synthboard.config.labels import from_environment, overridden
from synthboard.store.files import read_record, write_record
from synthboard.store.folder import Store
from synthboard.store.records import FitDetails

SECRET = b"plantedsecret"


def holders(text, *folders):
    files = (path for folder in folders for path in Path(folder).rglob("*") if path.is_file())
    return {path for path in files if text.lower() in path.read_bytes().lower()}


def test_no_file_outside_private_has_a_planted_row_or_secret(lab):
    """Teller puts its whole table in its details and its error, and `broken` in a metric's."""
    Path("conf/metrics/broken.yaml").write_text("column_shapes: {}\nbroken: telling_plugins.broken")
    grid = ["experiment=ours", "metrics=broken", "generator=teller", "generator.fails=false,true"]
    secrets = [
        "generator.favourite=${oc.env:TELLER_LOGIN}",
        "generator.notes=by ${generator.login}",
    ]
    study = synthboard.run([*grid, *secrets, "report=true"], "new")
    study.share("out/shared")
    study.export("out/samples")
    Path("out/printed.tex").write_text(study.table("tex", table="ablation"))

    # A header, then the first row: as the generator's text has them, and no chart or sample does.
    for text in (b"label\n0,", b"label\\n0,", b",ward,town", SECRET):
        assert {path.parts[1] for path in holders(text, "new", "out")} <= {"private"}
    assert holders(b",ward,town", "new/private/logs")
    assert holders(SECRET, "new/private/cells")
    assert Path("new/report.html").exists()
    assert "env:" in study.cells()["generator.favourite"][0]


def test_text_from_the_environment_is_told_apart_and_not_shown(lab, monkeypatch):
    def changed(secret):
        monkeypatch.setenv("TELLER_LOGIN", secret)
        composer = Composer()
        lines = ["generator.favourite=[${oc.env:TELLER_LOGIN}]", "generator.notes=${.login}"]
        composed = composer.compose(["generator=teller", *lines])
        assert from_environment(composed) == ["favourite", "login", "notes"]
        return list(overridden(composer, composed, "generator").values())

    first, second = changed("it's one"), changed("another")
    assert all(code.startswith("env:") for code in [*first, *second])
    assert len({*first, *second}) == 4
    assert changed("it's one") == first


def test_a_release_from_a_study_names_no_secret(lab):
    asked = {"study": "study", "entrant": "teller", "accept_exposure": True}
    release = synthboard.generate("generator.fill=1.0", output="out/new.csv", **asked)
    assert "teller(fill=1.0" in release.sheet.read_text()
    assert holders(SECRET, "out") == holders(b",ward,town", "out") == set()


def test_what_an_earlier_format_stored_is_not_shown_again(tmp_path):
    with zipfile.ZipFile(ROOT / "tests/study_format_2.zip") as archive:
        archive.extractall(tmp_path)
    store = Store.open(tmp_path)
    made = next(cell for cell in store.cells() if cell.generation)
    saved = read_record(store.cell_path(made.id))
    losses = {"Ada Planted2x": [1.0], "Train loss": [2.0]}
    saved["generation"]["details"] = {"device": "Ada Planted1x", "loss": losses, "seen": "Ada"}
    write_record(store.cell_path(made.id), saved)
    write_record(store.samples_folder(made.sample_key) / "generation.jsonl", saved["generation"])
    expected = FitDetails(device="other", loss={"curve 1": [1.0], "Train loss": [2.0]})
    assert store.cell(made.id).details == store.generation(made.sample_key).details == expected


def test_a_secret_in_an_earlier_formats_label_is_not_shared(lab):
    study = synthboard.open_study("study")
    study.rename("teller", "teller(login=plantedsecret)")
    study.share("shared")
    assert holders(SECRET, "shared") == set()
