import csv
import io
import json
import shutil
import subprocess
import sys
import unicodedata
from dataclasses import replace

import pandas as pd
import pytest
from markdown_it import MarkdownIt
from studies import ODD_NAMES, SMALL_STUDIES, board_of, cell, grid, scores_of

from support import ROOT
from synthboard.common.errors import InputError
from synthboard.metrics.score import Score
from synthboard.store.records import DatasetInfo, Generation
from synthboard.tables.views import FORMATS, render, render_briefly, write_views


def row_of(text, name):
    return next(line for line in text.splitlines() if f" {name}" in line and "0." in line)


def markdown_cells(text):
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text)
    inline = (token for token in tokens if token.type == "inline")
    return ["".join(part.content for part in t.children if part.type == "text") for t in inline]


@pytest.mark.slow
@pytest.mark.parametrize("weighting", ["balanced", "mean_rank", "release", "fidelity_only"])
@pytest.mark.parametrize("study", SMALL_STUDIES)
def test_every_view_of_every_awkward_study(study, weighting, tmp_path):
    cells = SMALL_STUDIES[study]
    board = board_of(cells, weighting, tmp_path)
    write_views(board)
    assert len(pd.read_csv(tmp_path / "cells.csv")) == len(cells)
    assert len(json.loads((tmp_path / "leaderboard.json").read_text())) == len(board.leaderboard())
    for format in FORMATS:
        for metric in (None, "composite", "utility"):
            text = render(board, format, metric)
            assert "nan" not in text.lower()
            assert all(each.generator in text for each in cells)


def test_the_files_hold_the_boards_numbers(tmp_path):
    board = board_of(grid(["a", "b", "copy"], "xy"), folder=tmp_path)
    write_views(board)
    for read, suffix in ((pd.read_csv, "csv"), (pd.read_json, "json")):
        found = read(tmp_path / f"leaderboard.{suffix}").fillna({"zero_reason": ""})
        pd.testing.assert_frame_equal(found.astype(board.leaderboard().dtypes), board.leaderboard())
    assert len(pd.read_csv(tmp_path / "leaderboard.datasets.csv")) == 6
    assert len(pd.read_csv(tmp_path / "scores.csv")) == 18 * len(scores_of())


def test_bold_and_marks():
    values = {"best": (0.90, 0.91, 0.92), "close": (0.93, 0.85, 0.9), "far": (0.5, 0.52, 0.51)}
    cells = [
        cell(name, "d", seed, scores_of(value, value, value, leak=int(name == "close")))
        for name, own in values.items()
        for seed, value in enumerate(own)
    ]
    cells += [cell("broken", seed=seed, status="failed") for seed in range(3)]
    cells += [cell("independent", "d", seed, scores_of(1, 1, 1)) for seed in range(3)]
    text = render(board_of(cells), "md", "composite")
    assert "**0.910** ± 0.010 " in row_of(text, "best")
    assert "0.893 ± 0.040§" in row_of(text, "close")
    assert "0.510 ± 0.010†" in row_of(text, "far")
    assert "0.000 ± 0.000†‡" in row_of(text, "broken")
    assert "**" not in row_of(text, "independent")
    assert text.index("References") < text.index("independent")
    assert all(f"- {mark} " in text for mark in "†‡§")


def test_one_seed_says_that_it_is_too_few():
    text = render(board_of(grid("ab", seeds=1)))
    assert "too few to test" in text
    assert "95%" not in text


def test_each_dataset_has_its_own_direction_and_its_reasons_for_no_number():
    def predicting(name, dataset, value, unit):
        score = Score("utility", "ok", value, 0.5, higher_is_better=unit == "AUC", unit=unit)
        return cell(name, dataset, scores=scores_of(prediction=score))

    cells = [predicting("a", "x", 0.9, "AUC"), predicting("b", "x", 0.8, "AUC")]
    cells += [predicting("a", "y", 5400, "RMSE"), predicting("b", "y", 4321, "RMSE")]
    cells += [cell("a", "z", scores=scores_of(prediction=Score("utility", "not_applicable")))]
    text = render(board_of([*cells, cell("c", "x", status="failed")]), "md", "prediction")
    assert markdown_cells(text)[1:17] == [
        *("Generator", "x (AUC) ↑", "y (RMSE) ↓", "z"),
        *("a", "0.900", "5400", "n/a", "b", "0.800", "4321", "–", "c", "failed‡", "–", "–"),
    ]
    assert text.split("**")[1::2] == ["0.900", "4321"]


def test_a_metric_whose_ideal_is_chance_is_marked_by_its_distance_from_it():
    def scores(area):
        found = Score("fidelity", "ok", area, 1.0, higher_is_better=False, chance=0.5)
        return scores_of(logistic_detection=found)

    areas = {"under": 0.44, "close": 0.47, "over": 0.6}
    board = board_of(
        cell(name, "d", seed, scores(area + (seed - 1) * area / 1000))
        for name, area in areas.items()
        for seed in range(3)
    )
    text = render(board, "md", "logistic_detection")
    assert "d → 0.5" in text and "Chance gives 0.5" in text
    assert "**0.470**" in row_of(text, "close")
    assert "†" in row_of(text, "under") and "†" in row_of(text, "over")
    rows = json.loads(render(board, "json", "logistic_detection"))
    assert [(row["generator"], row["chance"]) for row in rows if row["best"]] == [("close", 0.5)]


def test_the_terminal_table_fits_100_columns():
    names = ["gaussian_copula(default_distribution=truncnorm,enforce_rounding=false)", "b"]
    board = board_of(grid(names, [f"dataset_{n}(split=thirds,max_rows=1000)" for n in range(9)]))
    for metric in (None, "composite"):
        assert max(map(len, render(board, metric=metric).splitlines())) <= 100


def test_a_typo_gets_the_nearest_name():
    with pytest.raises(InputError, match="Did you mean 'detection'"):
        render(board_of([cell()]), metric="detecton")
    with pytest.raises(InputError, match="Did you mean 'tex'"):
        render(board_of([cell()]), "latex")


def test_names_stay_text_in_markdown_and_on_a_terminal():
    board = board_of(grid([*ODD_NAMES, "two\nlines\x1b[2J"], seeds=1))
    assert {*ODD_NAMES, "two lines [2J"} <= set(markdown_cells(render(board, "md")))
    assert "\x1b" not in render(board)


def test_no_text_is_a_formula_in_a_spreadsheet(tmp_path):
    made = Generation(10, warnings=["+1+1"])
    scores = scores_of(dcr=Score("privacy", "ok", -0.5, note=" =2"))
    cells = [cell("=1+1", "@d", scores=scores, generation=made)]
    write_views(
        board_of([*cells, cell("-b", "@d", status="failed", error="=3\r=4")], folder=tmp_path)
    )
    texts = {
        text
        for path in tmp_path.glob("*.csv")
        for row in csv.reader(io.StringIO(path.read_bytes().decode(), newline=""))
        for text in row
    }
    assert {"'=1+1", "'@d", "'-b", "'+1+1", "'=3\n=4", "' =2"} <= texts
    assert {text for text in texts if text.lstrip().startswith(tuple("=+-@"))} == {"-0.5"}


def test_methods_name_what_was_run_and_how_to_repeat_it(tmp_path):
    fields = {
        "data": DatasetInfo("1", 800, 200, credit="A survey", licence="CC0"),
        "generation": Generation(800, versions={"sdv": "2.0.0"}),
        "command": "synthboard run generator=a,copy seed=0,1,2",
    }
    write_views(board_of([replace(c, **fields) for c in grid(["a", "copy"])], "release", tmp_path))
    text = (tmp_path / "methods.md").read_text()
    facts = ["reference copy", "800 training rows", "seeds 0, 1, 2", "leak is above 0", "sdv 2.0.0"]
    assert all(fact in text for fact in facts)
    assert "d: A survey. Licence: CC0" in text
    assert f"```sh\n{fields['command']}\n```" in text


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")
@pytest.mark.parametrize("packages", ["booktabs,graphicx", "booktabs"])
def test_the_latex_compiles_and_fits_the_page(packages, tmp_path):
    names = [*ODD_NAMES, "gaussian_copula(default_distribution=truncnorm,enforce_rounding=false)"]
    cells = grid([*names, "copy"], ["crédit_100%", "R&D #2", "adult(split=thirds)", "b", "c"])
    at_chance = Score("fidelity", "ok", 0.5, 1.0, chance=0.5)
    cells[0] = replace(cells[0], status="failed")
    for place, verdict in ((20, "slight"), (40, "untested")):
        cells[place] = replace(cells[place], scores=scores_of(verdict=verdict, detection=at_chance))
    board = board_of(cells, "release", tmp_path)
    (tmp_path / "chance.tex").write_text(render(board, "tex", "detection"))
    write_views(board)
    (tmp_path / "metric.tex").write_text(render(board, "tex", "composite"))
    inputs = "".join(
        f"\\input{{{path.name}}}\\clearpage" for path in sorted(tmp_path.glob("*.tex"))
    )
    preamble = rf"\documentclass{{article}}\usepackage{{{packages}}}\begin{{document}}"
    (tmp_path / "paper.tex").write_text(preamble + inputs + r"\end{document}")
    compiler = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(compiler, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    assert "Overfull" not in done.stdout or "graphicx" not in packages
    if shutil.which("pdftotext"):
        printed = subprocess.check_output(["pdftotext", "paper.pdf", "-"], cwd=tmp_path, text=True)
        kept = ["50% & #1", "<b>", "Café", "[x]", "--y", "\\input{z}", "[U+8868]"]
        assert "[U+2" not in printed
        assert all(text in unicodedata.normalize("NFC", printed) for text in kept)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")
def test_a_usual_leaderboard_fits_the_page_with_booktabs_alone(tmp_path):
    table = render(board_of(grid(["gaussian_copula", "cart", "copy"])), "tex")
    assert "Bold: best mean." in table
    preamble = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{preamble}\n{table}\\end{{document}}")
    compiler = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    assert b"Overfull" not in subprocess.check_output(compiler, cwd=tmp_path)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")
def test_long_reasons_do_not_push_a_table_off_the_page(tmp_path):
    def serious(n):
        return scores_of(exposure=Score("privacy", "ok", 2, note=f"It picks out {n} people. " * 15))

    table = render(board_of(cell(f"g{n}", scores=serious(n)) for n in range(14)), "tex")
    printed = "\n".join(line for line in table.splitlines() if not line.startswith("%"))
    assert "picks out" not in printed and "Serious exposure in at least one cell" in printed
    assert all(f"% g{n}: Exposure is serious. It picks out {n} people." in table for n in range(14))
    preamble = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{preamble}\n{table}\\end{{document}}")
    compiler = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    assert b"too large" not in subprocess.check_output(compiler, cwd=tmp_path)


@pytest.mark.parametrize("datasets", ["d", "de"])
def test_the_end_of_a_run_gives_no_reasons_for_entrants_from_another_study(datasets):
    board = board_of(
        cell(name, dataset, scores=scores_of(verdict="serious"), source=source)
        for name, source in (("mine", ""), ("theirs", "reference"))
        for dataset in datasets
    )
    brief = render_briefly(board)[0]
    assert "mine: Exposure" in brief and "theirs§" in brief and "leaderboard.md" in brief
    assert "theirs: Exposure" not in brief and "theirs: Exposure" in render(board)


@pytest.mark.slow
def test_plain_tables_import_no_heavy_library(tmp_path):
    script = (
        "import sys, studies; from synthboard.tables.views import write_views;"
        f"write_views(studies.board_of(studies.grid('abc'), folder={str(tmp_path)!r}));"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT / "tests", text=True)
    assert not {"matplotlib", "statsmodels", "sklearn", "scipy.stats", "numba"} & set(
        loaded.split()
    )


def test_the_tables_say_when_utility_is_not_about_the_target():
    stand_in = Score("utility", "ok", 0.9, 0.9, "the target 'y' is not predictable, so this is x")
    board = board_of([cell("a", scores=scores_of(prediction=stand_in))])
    assert "On d, prediction: the target 'y' is not predictable" in render(board)


def test_the_order_and_the_bold_follow_the_means_that_are_shown():
    privacy = {("a", 0): 0.83, ("a", 1): 0.97, ("b", 0): 0.87}
    board = board_of(
        [cell(n, seed=s, scores=scores_of(privacy=p)) for (n, s), p in privacy.items()]
    )
    assert list(board.leaderboard("d")["generator"]) == ["a", "b"]
    table = render(board, "md", "privacy")
    assert table.index("**0.900**") < table.index("0.870")
    assert "different seeds" in table
