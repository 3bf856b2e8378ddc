"""The whole command, with real fits in real processes."""

import html
import json
import re
import shutil
import sqlite3
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from browsing import chromium, opened
from planted import patients, shop, words_of
from studies import cell

import synthboard
from synthboard import InputError, NotReleased
from synthboard.cli.main import main
from synthboard.metrics.score import Score
from synthboard.release import pooled_exposure
from synthboard.store.folder import Store
from synthboard.store.frames import load_samples

# Enough for one split to decide.
ROWS, TRAINED, HIGHEST = 5000, 4000, 987.65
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
    frame.loc[0, "d"] = HIGHEST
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
    real = patients(2500)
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
        "row": r"\d{4,5}",
        "patient_id": r"PT-\d{5}",
        "account_no": r"\d{9}",
        "name": r"[A-Z][a-z]+ [A-Z][a-z]+",
        "email": r"[a-z]+@example\.com|NA",
        "born": r"\d\d/\d\d/19\d\d|NA",
        "seen by": "seen by [A-H]",
        "ward": r"North|South|'=1\+1|\(withheld 1\)",
        "weight": r"\d+\.\d|NA",
        "fee": r"\$(\d+,)?\d{1,3}\.\d\d",
        "smoker": "TRUE|FALSE",
        "notes": "",
    }
    assert list(new) == list(real) == list(shapes)
    assert [name for name in new if not new[name].str.fullmatch(shapes[name]).all()] == []
    assert 0.04 < (new["born"] == "NA").mean() < 0.2
    for name in ("row", "patient_id", "account_no"):
        assert new[name].is_unique and not new[name].isin(real[name]).any()
    people = words_of([*real["name"], *real["seen by"], "Ingrid Halvorsen"])
    # These are wards, and some patients' surnames too.
    people -= {"north", "south"}
    assert not (people | set(real["email"]) - {"NA"}) & words_of(new.to_numpy().ravel())

    text = sheet_text("share/release.csv")
    assert "Generator boosted Protection" in text
    assert "No row in the release equals a real row" in text
    values = real.drop(columns="row").to_numpy().ravel()
    assert [value for value in set(values) - {"NA"} if value in text] == []
    with chromium() as browser, opened(browser, desk / "share/release.csv.sheet.html") as page:
        # As long as the sheet lets each part be.
        page.evaluate(LENGTHEN)
        assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(prefer_css_page_size=True))) == 1


def test_rows_that_break_a_rule_of_the_real_ones_are_counted_in_a_warning(desk, capsys):
    real = pd.read_csv("real.csv")
    real.assign(b=(real["a"] + real["b"] / 10).round(2)).to_csv("real.csv", index=False)
    generate(*MINE, "generator=smooth", "generator.keep_rules=false", "--output", "out.csv")
    new = pd.read_csv("out.csv")
    told = f'{(new["a"] > new["b"]).mean():.1%} of the synthetic rows break the rule "a ≤ b".'
    assert told in capsys.readouterr().err and told in sheet_text("out.csv")


LENGTHEN = """() => {
    const text = length => "Some words ".repeat(99).slice(0, length);
    const add = (selector, markup) => document.querySelector(selector).innerHTML += markup;
    add("dl", "<dt>More</dt><dd></dd>".repeat(3));
    document.querySelectorAll("dd").forEach(dd => dd.textContent = text(160));
    if (!document.querySelector(".notes")) add("body", "<h2>Warnings</h2><ul class=notes></ul>");
    document.querySelector(".notes").innerHTML = `<li>${text(160)}</li>`.repeat(4);
    add(".callout", `<p>${text(480)}</p><h2>Privacy</h2><p>${text(600)}</p>`);
}"""


def test_samples_that_teach_nothing_come_with_a_warning(desk, capsys):
    pd.read_csv("real.csv").eval("d = a + b").round(2).to_csv("real.csv", index=False)
    unrepaired = ["generator=smooth", "generator.keep_rules=false"]
    generate("--data", "real.csv", "--target", "d", *unrepaired, "--output", "new.csv")
    assert "A model learnt nothing" in capsys.readouterr().err
    assert "A model learnt nothing" in sheet_text("new.csv")


def test_a_serious_exposure_writes_nothing_unless_it_is_accepted(desk, capsys):
    words = [*MINE, "generator=copy", "rows=5", "--output", "new.tsv", "--out", "check"]
    generate(*words, status=1)
    said = capsys.readouterr().err
    assert "The exposure is serious" in said and "generator=boosted" in said
    assert "early_stopping" not in said
    assert not list(desk.glob("*new*"))

    generate(*words, "--accept-exposure")
    assert "1 reused" in capsys.readouterr().err
    assert len(pd.read_csv("new.tsv", sep="\t").merge(pd.read_csv("real.csv"), on=list("ab"))) == 5
    assert "Don't share Exposure is serious" in sheet_text("new.tsv")
    assert "5 of its rows equal a real row" in sheet_text("new.tsv")
    assert len(Store.open("check").cells()) == 1


def test_the_rows_that_are_written_are_those_that_were_attacked(desk):
    """This generator would copy, a cent off, if it were fitted again on all the rows."""
    sly = ["+generator.copies=1600", f"+generator.copies_from={ROWS}", "+generator.off=0.01"]
    settings = [*QUICK, "generator=smooth", *sly]
    release = synthboard.generate(settings, data="real.csv", output="new.csv", out="check")
    store = Store.open("check")
    attacked = load_samples(store, store.cells()[0]).main.frame.round(2)
    assert release.rows == len(pd.read_csv("new.csv").merge(attacked, on=list("abcd"))) == ROWS
    ((rows, *_, highest),) = fits()
    assert rows == TRAINED and highest < 100


def test_near_copies_stop_the_release(desk):
    settings = [*QUICK, "generator=smooth", "+generator.copies=1600", "+generator.off=0.01"]
    with pytest.raises(NotReleased, match="The exposure is serious"):
        synthboard.generate(settings, data="real.csv", output="new.csv")
    assert not list(desk.glob("*new*"))


def test_a_few_copies_are_left_out_even_if_only_rounding_makes_them(desk):
    settings = [*QUICK, "generator=smooth", "+generator.copies=1", "+generator.off=1e-7"]
    release = synthboard.generate([*settings, "rows=6000"], data="real.csv", output="new.csv")
    assert (release.rows, release.epsilon, copies("new.csv")) == (6000, None, 0)


def test_a_small_table_is_checked_over_several_splits(desk, capsys):
    pd.read_csv("real.csv")[:700].to_csv("real.csv", index=False)
    words = [*MINE, "generator=smooth", "--output", "new.csv"]
    generate(*words, "+generator.fails_at=2", status=1)
    assert "The check failed: RuntimeError: planted fault" in capsys.readouterr().err
    Path("fits.log").unlink()
    generate(*words)
    assert len({seed for _, seed, *_ in fits()}) == len(fits()) > 1
    assert f"Exposure is none. Over {len(fits())} splits" in capsys.readouterr().out


def test_an_untested_table_is_refused_and_shows_no_privacy_score(desk, capsys, monkeypatch):
    monkeypatch.setattr(pooled_exposure, "MAX_SPLITS", 2)
    pd.read_csv("real.csv")[:60].to_csv("real.csv", index=False)
    words = ["--data", "real.csv", "generator=smooth", "--output", "new.csv"]
    generate(*words, status=1)
    assert "The exposure is untested. Too few people" in capsys.readouterr().err
    assert not list(desk.glob("*new*"))
    generate(*words, "--accept-exposure")
    text = sheet_text("new.csv")
    assert "Don't share: untested" in text and "only because the exposure was accepted" in text
    assert re.search(r"composite fidelity utility privacy – \d\.\d\d \S+ – From 0", text)


def test_a_failed_check_writes_nothing_even_if_exposure_is_accepted(desk, capsys):
    Path("new.csv").write_text("earlier")
    words = ["generator=smooth", "+generator.fails_at=1", "--accept-exposure", "--force"]
    generate(*MINE, *words, "--output", "new.csv", status=1)
    assert "The check failed: RuntimeError: planted fault" in capsys.readouterr().err
    assert [path.read_text() for path in desk.glob("*new*")] == ["earlier"]


def test_a_failed_attack_writes_nothing(desk, capsys):
    broken = "+metrics.membership_inference._target_=release_plugins.broken"
    generate(*MINE, "generator=smooth", broken, "--output", "new.csv", status=1)
    assert "The check failed in `membership_inference`" in capsys.readouterr().err
    assert not list(desk.glob("*new*"))


def test_a_file_that_appears_during_the_fit_is_not_replaced(desk, capsys):
    generate(
        *MINE, "generator=smooth", "+generator.writes=new.csv", "--output", "new.csv", status=2
    )
    assert "exists" in capsys.readouterr().err
    assert Path("new.csv").read_text() == "earlier"


def test_an_epsilon_needs_secure_noise_and_a_noisy_count(desk):
    release = synthboard.generate([*QUICK, "generator=secure"], data="real.csv", output="a.csv")
    ((trained, _, _, secure, _),) = fits()
    assert secure and abs(trained - TRAINED) < 200
    assert (release.epsilon, release.delta) == (2, 1e-6)
    assert release.rows == round((trained + 6.7) / 0.8)
    # Rare values are left to the generator's own budget.
    assert "Extremes were pulled in" not in sheet_text("a.csv")
    assert "ε = 2, δ = 1e−06" in sheet_text("a.csv")
    assert "does not cover this sheet" in sheet_text("a.csv")


@pytest.mark.parametrize(
    ("words", "why_not"),
    [
        (["generator=seeded"], "the generator has no setting"),
        (["generator=secure", "+generator.hides=[epsilon]"], "the generator reports none"),
        (["generator=secure", "+generator.hides=[noisy_rows]"], "the file has exactly as many"),
    ],
)
def test_a_fit_that_earns_no_epsilon_is_made_again_without_rare_values(words, why_not, desk):
    release = synthboard.generate([*QUICK, *words], data="real.csv", output="b.csv")
    assert (release.epsilon, release.rows) == (None, ROWS)
    assert f"No epsilon is claimed: {why_not}" in sheet_text("b.csv")
    first, (trained, seed, _, _, highest) = fits()
    assert trained == TRAINED and seed != first[1] and highest < 100


def test_an_entrant_of_a_study_comes_with_its_tuned_settings_and_its_findings(desk):
    grid = [*QUICK, "generator=smooth", "tune.trials=2", "report=false"]
    study = synthboard.run(grid, "study", data="real.csv")
    store = Store.open("study")
    (cell,) = store.cells()

    def find(level):
        exposure = Score("privacy", "ok", level, note="A planted finding")
        origins = cell.origins | {"exposure": cell.origins["dcr"]}
        store.save_cell(replace(cell, scores=cell.scores | {"exposure": exposure}, origins=origins))

    find(2)
    with pytest.raises(NotReleased, match=r"serious\. In one of the study's fits: A planted"):
        synthboard.generate(QUICK, study=study, output="new.csv")
    find(1)
    before = {path: path.read_bytes() for path in Path("study").rglob("*.*") if path.is_file()}
    for settings, message in [
        ({"out": "study"}, "another command's study"),
        ({"entrant": "smooth(tune.trials=3)"}, "Did you mean"),
        ({"overrides": "generator=fresh"}, "gives real rows"),
        ({"overrides": "tune.trials=3"}, "the study settles that"),
        ({"overrides": "generator=cart", "entrant": "smooth"}, "Leave out --entrant"),
        ({"data": "absent.csv"}, "is not there"),
    ]:
        with pytest.raises(InputError, match=message):
            synthboard.generate(study=study, output="new.csv", **settings)
    Path("fits.log").unlink()
    release = synthboard.generate(QUICK, study=study, entrant="smooth", output="new.parquet")
    assert release.exposure == "slight" and "A planted finding" in release.exposure_reason
    assert [(rows, spread) for rows, _, spread, *_ in fits()] == [(TRAINED, 1)]
    assert "smooth(tune.trials=2) Tuned to spread=1.0" in sheet_text("new.parquet")
    assert pd.read_parquet("new.parquet")["a"].std() == pytest.approx(10, rel=0.2)
    assert before == {path: path.read_bytes() for path in before}


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([], "no cells yet"),
        ([cell("a"), cell("b")], "Choose one with --entrant"),
        ([replace(cell("a"), generator_version="")], "a file that was scored"),
        ([cell("a", status="failed", config={"tune": {"trials": 2}})], "no tuned settings"),
    ],
)
def test_a_study_that_names_no_one_fit_is_refused(cells, message, desk):
    store = Store.at("study")
    store.create()
    for each in cells:
        store.save_cell(each)
    with pytest.raises(InputError, match=message):
        synthboard.generate(study="study", output="new.csv")


def test_related_tables_keep_their_links(desk):
    secrets = shop(desk / "shop.db", 1500)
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


def test_related_tables_do_not_fit_in_one_csv(desk):
    shop(desk / "shop.db")
    with pytest.raises(InputError, match="Give --output a folder"):
        synthboard.generate(data="shop.db", output="new.csv")


def test_data_must_be_a_file():
    with pytest.raises(InputError, match="the path of a file"):
        synthboard.generate(data=pd.DataFrame(), output="new.csv")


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
