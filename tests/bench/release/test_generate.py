"""The whole command, with real fits in real processes."""

import html
import json
import re
import shutil
import sqlite3
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from browsing import chromium, opened
from planted import patients, shop, words_of

import synthboard
from synthboard import InputError, NotReleased
from synthboard.cli.main import main
from synthboard.store.folder import Store

ROWS = 300
# The verdict is scored whatever the suite.
QUICK = ["metrics=quick", "weighting=shapes"]
MINE = ["--data", "real.csv", *QUICK]


@pytest.fixture
def desk(project, monkeypatch):
    """With a table of numbers, generators for it, and a temporary folder that can be watched."""
    shutil.copy(Path(__file__).with_name("release_plugins.py"), project)
    for name in ("Smooth", "Seeded", "Secure"):
        space = "spread: 3.0\n_search_: {spread: {choices: [1.0]}}\n" * (name == "Smooth")
        path = project / "conf" / "generator" / f"{name.lower()}.yaml"
        path.write_text(f"_target_: release_plugins.{name}\n{space}")
    values = np.random.default_rng(0).normal(50, 10, (ROWS, 4)).round(2)
    frame = pd.DataFrame(values, columns=list("abcd"))
    frame.assign(id=range(1, ROWS + 1)).to_csv("real.csv", index=False)
    (project / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(project / "tmp"))
    yield project
    sys.modules.pop("release_plugins", None)
    assert not list((project / "tmp").glob("synthboard*"))


def generate(*words, status=0):
    assert main(["generate", *words]) == status


def fits():
    return [json.loads(line) for line in Path("fits.log").read_text().splitlines()]


def sheet_text(output):
    page = Path(f"{output}.sheet.html").read_text().partition("</style>")[2]
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", page)).split())


def copies(output):
    return len(pd.read_csv(output).merge(pd.read_csv("real.csv"), on=list("abcd")))


def test_a_csv_with_ids_names_dates_and_gaps_goes_to_a_release_in_one_command(desk):
    real = patients()
    real.to_csv("patients.csv", index=False, sep=";", lineterminator="\r\n")
    generate("--data", "patients.csv", "--output", "share/release.csv")

    assert {path.name for path in Path("share").iterdir()} == {
        "release.csv",
        "release.csv.sheet.html",
    }
    assert not Path("results").exists()
    assert Path("share/release.csv").read_bytes().count(b"\r\n") == len(real) + 1
    new = pd.read_csv("share/release.csv", sep=";", dtype=str, na_filter=False)
    shapes = {
        "row": r"\d{4}",
        "patient_id": r"PT-\d{5}",
        "account_no": r"\d{9}",
        "name": r"[A-Z][a-z]+ [A-Z][a-z]+",
        "email": r"[a-z]+@example\.com|NA",
        "born": r"\d\d/\d\d/19\d\d|NA",
        "seen by": r"[A-Z][a-z]+ [A-Z][a-z]+",
        "ward": r"North|South|'=1\+1|\(withheld\)",
        "weight": r"\d+\.\d|NA",
        "fee": r"\$(\d,)?\d{1,3}\.\d\d",
        "smoker": "TRUE|FALSE",
        "notes": "",
    }
    assert list(new) == list(real) == list(shapes)
    assert [name for name in new if not new[name].str.fullmatch(shapes[name]).all()] == []
    assert 0.04 < (new["born"] == "NA").mean() < 0.2
    for name in ("row", "patient_id", "account_no"):
        assert new[name].is_unique and not new[name].isin(real[name]).any()
    people = words_of([*real["name"], *real["seen by"], "Ingrid Halvorsen"])
    assert not (people | set(real["email"]) - {"NA"}) & words_of(new.to_numpy().ravel())

    text = sheet_text("share/release.csv")
    assert "Generator boosted" in text and "No row in the release equals a real row" in text
    values = real.drop(columns="row").to_numpy().ravel()
    assert [value for value in set(values) - {"NA"} if value in text] == []
    with chromium() as browser, opened(browser, desk / "share/release.csv.sheet.html") as page:
        # As long as the sheet lets each part be.
        page.evaluate(LENGTHEN)
        assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(prefer_css_page_size=True))) == 1


def test_rows_that_break_a_rule_of_the_real_ones_are_counted_in_a_warning(desk, capsys):
    real = pd.read_csv("real.csv")
    real.assign(b=(real["a"] + real["b"] / 10).round(2)).to_csv("real.csv", index=False)
    generate(*MINE, "generator=smooth", "--output", "out.csv")
    new = pd.read_csv("out.csv")
    told = f'{(new["a"] > new["b"]).mean():.1%} of the synthetic rows break the rule "a ≤ b".'
    assert told in capsys.readouterr().err and told in sheet_text("out.csv")


LENGTHEN = """() => {
    const text = length => "Some words ".repeat(99).slice(0, length);
    const add = (selector, markup) => document.querySelector(selector).innerHTML += markup;
    add("dl", "<dt>More</dt><dd></dd>".repeat(3));
    document.querySelectorAll("dd").forEach(dd => dd.textContent = text(160));
    document.querySelector(".notes").innerHTML = `<li>${text(160)}</li>`.repeat(4);
    add(".callout", `<p>${text(330)}</p><h2>Privacy</h2><p>${text(600)}</p>`);
}"""


def test_a_column_that_only_the_last_fit_spoils_stops_the_release(desk, capsys):
    words = ["generator=smooth", f"+generator.flat_from={ROWS}", "--output", "new.csv"]
    generate(*MINE, *words, status=1)
    assert "went wrong in 'a': " in capsys.readouterr().err
    assert not list(desk.glob("*new*"))


def test_samples_that_teach_nothing_come_with_a_warning(desk, capsys):
    pd.read_csv("real.csv").eval("d = a + b").round(2).to_csv("real.csv", index=False)
    generate("--data", "real.csv", "--target", "d", "generator=smooth", "--output", "new.csv")
    assert "A model learnt nothing" in capsys.readouterr().err
    assert "A model learnt nothing" in sheet_text("new.csv")


def test_a_serious_exposure_writes_nothing_unless_it_is_accepted(desk, capsys):
    words = [*MINE, "generator=copy", "rows=5", "--output", "new.tsv", "--out", "check"]
    generate(*words, status=1)
    said = capsys.readouterr().err
    assert "Exact copies of 240 of 240" in said and "generator=boosted" in said
    assert "early_stopping" not in said
    assert not list(desk.glob("*new*"))

    generate(*words, "--accept-exposure")
    assert "1 reused" in capsys.readouterr().err
    assert len(pd.read_csv("new.tsv", sep="\t").merge(pd.read_csv("real.csv"), on=list("ab"))) == 5
    assert "Don't share Exposure is serious" in sheet_text("new.tsv")
    assert len(Store.open("check").cells()) == 1


def test_copies_that_only_the_last_fit_makes_are_dropped(desk):
    settings = [*QUICK, "generator=smooth", f"+generator.copies_from={ROWS}", "rows=900"]
    release = synthboard.generate(
        [*settings, "+generator.share=0.1"], data="real.csv", output="n.csv"
    )
    assert (release.rows, release.epsilon, copies("n.csv")) == (900, None, 0)
    assert re.search(r"\d\.\d% of the drawn rows were dropped", sheet_text("n.csv"))
    assert [rows for rows, *_ in fits()] == [240, ROWS]


def test_copies_that_appear_only_when_rounded_stop_the_release(desk):
    settings = [*QUICK, "generator=smooth", f"+generator.copies_from={ROWS}"]
    with pytest.raises(NotReleased, match="After the fit on all the rows: Exact copies"):
        synthboard.generate(settings, data="real.csv", output="new.csv")
    assert not list(desk.glob("*new*"))


def test_a_failed_check_writes_nothing_even_if_exposure_is_accepted(desk, capsys):
    Path("new.csv").write_text("earlier")
    words = ["generator=smooth", "+generator.fails_from=1", "--accept-exposure", "--force"]
    generate(*MINE, *words, "--output", "new.csv", status=1)
    assert "The check failed: RuntimeError: planted fault" in capsys.readouterr().err
    assert [path.read_text() for path in desk.glob("*new*")] == ["earlier"]


def test_an_epsilon_needs_secure_noise_and_a_noisy_count(desk):
    release = synthboard.generate([*QUICK, "generator=secure"], data="real.csv", output="a.csv")
    assert (release.epsilon, release.delta, release.rows) == (2, 1e-6, ROWS + 7)
    assert "ε = 2, δ = 1e−06" in sheet_text("a.csv")
    assert "does not cover this sheet" in sheet_text("a.csv")

    release = synthboard.generate([*QUICK, "generator=seeded"], data="real.csv", output="b.csv")
    assert (release.epsilon, release.rows) == (None, ROWS)
    assert "No epsilon is claimed: the generator has no setting" in sheet_text("b.csv")
    _, seeds, _, secure = zip(*fits(), strict=True)
    assert secure == (False, True, None, None)
    # The checks go by seed=0, and neither release does.
    assert seeds[0] == seeds[2] and len({seeds[0], seeds[1], seeds[3]}) == 3


def test_an_entrant_of_a_study_comes_with_its_tuned_settings(desk):
    grid = [*QUICK, "generator=smooth", "tune.trials=2", "report=false"]
    study = synthboard.run(grid, "study", data="real.csv")
    before = {path: path.read_bytes() for path in Path("study").rglob("*.*") if path.is_file()}
    with pytest.raises(InputError, match="another command's study"):
        synthboard.generate(study=study, output="new.csv", out="study")
    with pytest.raises(InputError, match="Did you mean"):
        synthboard.generate(study=study, entrant="smooth(tune.trials=3)", output="new.csv")
    with pytest.raises(InputError, match="fresh needs real rows"):
        synthboard.generate("generator=fresh", study=study, output="new.csv")
    Path("fits.log").unlink()
    synthboard.generate(QUICK, study=study, entrant="smooth", output="new.parquet")
    assert [(rows, spread) for rows, _, spread, _ in fits()] == [(240, 1), (ROWS, 1)]
    assert "smooth(tune.trials=2) Tuned to spread=1.0" in sheet_text("new.parquet")
    assert pd.read_parquet("new.parquet")["a"].std() == pytest.approx(10, rel=0.2)
    assert before == {path: path.read_bytes() for path in before}


def test_related_tables_keep_their_links(desk):
    secrets = shop(desk / "shop.db")
    generate(
        "--data", "shop.db", *QUICK, "generator=smooth", "generator.spread=1", "--output", "new"
    )
    real = sqlite3.connect("shop.db")
    new = {path.stem: pd.read_csv(path) for path in Path("new").iterdir()}
    assert set(new) == {"customer", "orders", "product", "staff"}
    for child, parent in [("orders", "customer"), ("orders", "product"), ("customer", "staff")]:
        keys = new[parent][f"{parent}_id"]
        assert keys.is_unique and new[child][keys.name].isin(keys).all()
        assert not keys.isin(pd.read_sql(f"SELECT * FROM {parent}", real)[keys.name]).any()
    assert not secrets & words_of(v for table in new.values() for v in table.to_numpy().ravel())


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--output new.csv", "Name the real table"),
        ("--data real.csv generator=cart,copy --output new.csv", "is a sweep"),
        ("--data real.csv seed=range(2) --output new.csv", "is a sweep"),
        ("--data real.csv control.csv --output new.csv", "dataset.tables"),
        ("--data real.csv rows=1,000 --output new.csv", "without commas: rows=1000"),
        ("experiment=quickstart --output new.csv", "an experiment is a sweep"),
        ("--data real.csv --entrant cart --output new.csv", "Add --study"),
        ("--data real.csv generator=fresh split=thirds --output new.csv", "gives real rows"),
        ("--data real.csv --output control.csv", "exists"),
        ("--data real.csv --output conf/../real.csv --force", "is the real table"),
        ("--data real.csv --output link.csv --force", "is the real table"),
        ("--data real.csv --output new.doc", "must end in"),
        ("--data real.csv --output real.csv/new.csv", "Can't write in"),
        ("--data real.csv rows=2000000 --output new.xlsx", "rows at most"),
    ],
)
def test_a_mistake_is_refused_before_any_fit(words, message, desk, capsys):
    Path("link.csv").symlink_to("real.csv")
    generate(*words.split(), status=2)
    said = capsys.readouterr().err
    assert message in said and "cell(s)" not in said
