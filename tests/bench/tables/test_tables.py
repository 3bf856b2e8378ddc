"""The tables that a config of the `table` group describes."""

import io
import json
import re
import shutil
import subprocess
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from studies import ODD_NAMES, SMALL_STUDIES, board_of, cell, config_of, grid, scores_of

from synthboard.common.errors import InputError
from synthboard.config.composer import Composer
from synthboard.leaderboard.board import Board
from synthboard.leaderboard.names import NamingChoices
from synthboard.metrics.score import Score
from synthboard.store.records import Generation
from synthboard.tables.formula import parse_formula
from synthboard.tables.spec import LAYOUTS, TableSpec
from synthboard.tables.views import FORMATS, render
from synthboard.workflows.table_overrides import chosen_table

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")


@cache
def packaged(name):
    return chosen_table(Composer(), [f"table={name}"]).spec


def shown(cells, format="md", spec=None, /, **config):
    spec, board = spec or TableSpec.from_config("mine", config), board_of(cells)
    naming = spec.naming.over(NamingChoices(spec.default_names))
    return render(Board(board.snapshot, board.weighting, naming), format, table=spec)


def rows_of(markdown):
    lines = [line for line in markdown.splitlines() if line.startswith("| ")]
    return [[text.strip() for text in line.split("|")[1:-1]] for line in lines]


def measured(values, **fields):
    """From entrant → dataset → the values of `shape`, seed by seed. None is a failed cell."""
    return [
        cell(name, dataset, seed, status="failed")
        if value is None
        else cell(
            name,
            dataset,
            seed,
            scores_of(shape=Score("fidelity", "ok", value, 1 - value, **fields)),
        )
        for name, own in values.items()
        for dataset, seeds in own.items()
        for seed, value in enumerate(seeds)
    ]


SHAPES = {
    "a": {"x": (0.99, 0.98, 0.97), "y": (0.90, 0.91, 0.92)},
    "b": {"x": (0.95, 0.99, 0.94), "y": (0.95, 0.94, 0.96)},
    "c": {"x": (0.70, 0.70, 0.67), "y": (0.60, 0.61, 0.65)},
    "copy": {"x": (1, 1, 1), "y": (1, 1, 1)},
}
ERROR = {"shape": {"name": "Error", "form": "100 · (1 − x)", "precision": 1}}


def test_a_papers_table_worked_by_hand():
    """On y, a trails b by 5, 3 and 4. So t = 4 / √(1/3 + 1/4) and p = 0.017, under 5% / 2."""
    text = shown(measured(SHAPES), metrics=ERROR, caption="Shapes", names={"a": "Ours", "x": "X"})
    assert text.startswith("## Shapes. Mean ± standard deviation over 3 seeds.\n")
    assert rows_of(text) == [
        ["Error ↓", "X", "y", "Average"],
        ["Ours", "**2.0** ± 1.0", "*9.0* ± 1.0†", "*5.5* ± 0.7"],
        ["b", "*4.0* ± 2.6", "**5.0** ± 1.0", "**4.5** ± 1.4"],
        ["c", "31.0 ± 1.7†", "38.0 ± 2.6†", "34.5 ± 1.6†"],
        ["*References*", "", "", ""],
        ["copy", "0.0 ± 0.0", "0.0 ± 0.0", "0.0 ± 0.0"],
    ]


def test_csv_has_the_same_numbers_in_full():
    frame = pd.read_csv(io.StringIO(shown(measured(SHAPES), "csv", metrics=ERROR)))
    row = frame.set_index(["generator", "dataset"]).loc["b", "x"]
    errors = 100 * (1 - np.array(SHAPES["b"]["x"]))
    assert (row["mean"], row["spread"]) == pytest.approx((errors.mean(), errors.std(ddof=1)))
    assert row["low"] < row["mean"] < row["high"]
    assert row["second"] and not row["best"] and not row["higher_is_better"]
    assert list(frame.query("dataset == '(average)' and best")["generator"]) == ["b"]


def test_a_score_is_best_when_high_whatever_the_value_is():
    cells = measured({"a": {"x": [0.2]}, "b": {"x": [0.5]}}, chance=0.5, unit="AUC")
    both = {"shape": None, "kept": {"metric": "shape", "show": "score"}}
    assert rows_of(shown(cells, metrics=both, second=False)) == [
        ["Generator", "shape (AUC) → 0.5", "kept ↑"],
        ["a", "0.200", "**0.800**"],
        ["b", "**0.500**", "0.500"],
    ]


def test_numbers_that_print_alike_share_their_mark():
    values = {"a": 0.911, "b": 0.909, "c": 0.801, "d": 0.799, "e": 0.5}
    cells = measured({name: {"x": [value]} for name, value in values.items()})
    column = [row[1] for row in rows_of(shown(cells, metrics="shape", precision=2))[1:]]
    assert column == ["**0.91**", "**0.91**", "*0.80*", "*0.80*", "0.50"]


def test_failing_on_a_hard_dataset_wins_no_average():
    cells = measured({"a": {"x": [0.9], "y": [0.3]}, "b": {"x": [0.8], "y": [None]}})
    assert rows_of(shown(cells, metrics="shape"))[2] == ["b", "*0.800*", "failed‡", "failed‡"]


def test_values_in_different_units_have_no_average():
    cells = measured({"a": {"x": [0.9]}, "b": {"x": [0.8]}}, unit="AUC")
    cells += measured({"a": {"y": [0.4]}, "b": {"y": [0.1]}}, unit="RMSE", higher_is_better=False)
    assert rows_of(shown(cells, metrics="shape"))[0] == ["Generator", "x (AUC) ↑", "y (RMSE) ↓"]
    assert "Average" in shown(cells, metrics="shape", show="score")
    with pytest.raises(InputError, match="show: score"):
        shown(cells, metrics="shape", layout="averages")


def test_every_number_is_over_the_entrants_own_seeds_and_a_part_of_the_grid_wins_nothing():
    values = {"a": {"x": [0.5, 1], "y": [0.5, 1]}, "b": {"x": [0.6], "y": [0.7]}}
    cells = measured(values | {"a(k=1)": {"x": [0.9]}})
    cells[1] = replace(cells[1], scores=cells[1].scores | scores_of(leak=1))
    text = shown(cells, metrics="shape", precision=2, second=False)
    assert "own seeds" in text.splitlines()[0]
    assert rows_of(text)[1:] == [
        ["a§", "**0.75** ± 0.35", "**0.75** ± 0.35", "**0.75** ± 0.25"],
        ["b", "0.60", "0.70", "0.65"],
        ["*Not ranked*", "", "", ""],
        ["a(k=1)", "0.90", "–", "–"],
    ]
    # With every cell shown, the variant competes on the one dataset that it ran.
    every_cell = rows_of(shown(cells, metrics="shape", precision=2, cells="all"))
    assert [row[1] for row in every_cell[1:]] == ["*0.75* ± 0.35§", "0.60", "**0.90**"]


def variant(label, datasets="xy", **settings):
    config = {"generator": {"_target_": f"the.{label[0]}", "depth": 8, "skip": True} | settings}
    return [replace(each, config=config_of(config)) for each in grid([label], datasets)]


ABLATION = [
    *(*variant("a", "xyz"), *variant("b", "xyz")),
    *(*variant("a(depth=16)", depth=16), *variant("a(depth=2)", depth=2)),
    *variant("a_plain", skip=False),
]


def test_an_ablation_has_its_settings_as_columns_on_the_datasets_that_all_variants_ran():
    text = shown(ABLATION, "md", packaged("ablation"))
    assert "averaged over x and y" in text
    assert [row[:3] for row in rows_of(text)] == [
        ["Generator", "depth", "skip"],
        *(["a", "2", "yes"], ["a", "8", "yes"], ["a", "16", "yes"], ["a_plain", "8", "no"]),
    ]
    with pytest.raises(InputError, match="b has one variant"):
        shown(ABLATION, "md", replace(packaged("ablation"), variants="b"))


def test_shared_overrides_go_in_the_caption_and_no_two_names_are_alike():
    datasets = ["x(max_rows=9, split=thirds)", "y (1)(max_rows=5, split=thirds)"]
    cells = grid(["a", "a(k=1)", "b", "c"], datasets)
    names = {"a": "A", "b": "Ours", "c": "Ours", "x": "X"}
    text = shown(cells, metrics="utility", names=names, entrants=["c", "a(k=1)", "a"])
    assert text.count("split=thirds") == 1 and "split=thirds" in text.splitlines()[0]
    assert rows_of(text)[0][1:3] == ["X (max_rows=9) ↑", "y (1)(max_rows=5) ↑"]
    assert [row[0] for row in rows_of(text)[1:]] == [r"Ours \[c\]", "A (k=1)", "A", r"Ours \[b\]"]


def test_numbers_line_up_at_the_decimal_point():
    cells = measured({"a": {"x": [-0.05]}, "b": {"x": [1.5]}, "c": {"x": [0.02]}})
    config = {"metrics": "shape", "form": "100 * x", "precision": 1}
    lines = [
        line for line in shown(cells, "text", **config).splitlines() if re.match("[abc] ", line)
    ]
    assert len(lines) == 3 and len({line.index(".") for line in lines}) == 1
    assert r"\phantom{15}\underline{2.0}" in shown(cells, "tex", **config)


def test_a_partial_sweep_is_told_in_every_title():
    whole = board_of(grid("abc", "xy") + grid("d", "x"))
    board = Board(replace(whole.snapshot, unfinished=grid("d", "y")), whole.weighting)
    for spec in (None, TableSpec.from_config("", {"metrics": "utility", "notes": False})):
        text = render(board, "tex", table=spec)
        assert text.count(r"\caption{") == text.count(r"\caption{{[}Partial{]}") > 0
        assert "yet to finish 3 cells" in text
    assert "Partial" not in render(whole)


def test_a_time_from_another_machine_is_marked_and_never_best():
    brought = Generation(800, 0.5, machine="a bigger one", imported=True)
    cells = [cell("a"), cell("bb"), cell("far", generation=brought)]
    assert [row[1] for row in rows_of(shown(cells, metrics="fit_seconds", precision=1))[1:]] == [
        *("**2.0**", "*3.0*", "0.5‖")
    ]
    text = shown(cells)
    assert [row[-1] for row in rows_of(text)[1:]] == ["2.00", "3.00", "0.50‖"]
    assert "‖ Timed on another" in text


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("study", SMALL_STUDIES)
def test_every_layout_of_every_awkward_study(study, layout):
    metrics, cells = ["composite", "privacy", "fit_seconds"], SMALL_STUDIES[study]
    if (study, layout) == ("nothing in common", "averages"):
        with pytest.raises(InputError, match="nothing to average"):
            shown(cells, metrics=metrics, layout=layout)
        return
    for format in FORMATS:
        text = shown(cells, format, metrics=metrics, layout=layout)
        assert "nan" not in text.lower() and all(each.generator in text for each in cells)


@pytest.mark.parametrize(
    ("text", "at_two"), [("x", 2), ("100 * (1 - x)", -100), ("-x/4 + 1", 0.5), ("2×x − x·3", -2)]
)
def test_forms(text, at_two):
    assert parse_formula(text)(2) == at_two


@pytest.mark.parametrize("text", ["x * x", "1 / x", "log(x)", "x / 0", "x - x", "100(1 - x)", ""])
def test_a_form_that_would_change_the_order_of_means_is_refused(text):
    with pytest.raises(InputError, match="straight line"):
        parse_formula(text)


@pytest.mark.parametrize(
    ("config", "told"),
    [
        ({"captoin": "x"}, "Did you mean 'caption'"),
        ({"metrics": {"utility": {"precision": -1}}}, "for utility: precision is -1"),
        ({"metrics": "utility", "show": "scores"}, "Did you mean 'score'"),
        ({"metrics": "detecton"}, "Did you mean 'detection'"),
        ({"metrics": "exposure", "settings": ["depht"]}, "Did you mean 'depth'"),
        ({"entrants": {"a": "A"}}, "go under `names`"),
        ({"names": {"a": True}}, "Put it in quotes"),
        ({"caption": "???"}, "`caption` is ???"),
        ({"label": "}\\input{x"}, "Use letters"),
    ],
)
def test_a_mistake_is_named(config, told):
    with pytest.raises(InputError, match=re.escape(told)):
        shown(ABLATION, **config)


def test_display_names_are_no_formulas_in_csv_and_stay_as_they_are_in_json():
    config = {"metrics": {"utility": "@u"}, "names": {"a": "=1+1", "d": "-2"}}
    assert ",'-2,'=1+1,'@u," in shown(grid("ab"), "csv", **config)
    assert "=1+1" in {
        row["generator_name"] for row in json.loads(shown(grid("ab"), "json", **config))
    }


@pytest.mark.slow
@needs_latex
def test_the_packaged_tables_and_odd_text_compile_and_fit_the_page(tmp_path):
    ids = {m.metric for name in ("tabsyn", "privacy") for m in packaged(name).measures}
    ids -= {"privacy", "utility", "exposure"}
    cells = grid([*"abcdefghijklmno", "copy"], "uvwxyz", seeds=2) + grid("p", "u", seeds=2)
    cells = [replace(c, scores=c.scores | dict.fromkeys(ids, c.scores["detection"])) for c in cells]
    odd = " ".join(ODD_NAMES)
    own = {"metrics": {"utility": odd, "privacy": "[b]"}, "caption": odd, "layout": "side_by_side"}
    own |= {"names": dict(zip("xyabcdef", ODD_NAMES, strict=True)), "label": "tab:odd_1"}
    tables = [
        *(shown(cells, "tex", packaged(name)) for name in ("tabsyn", "privacy")),
        shown(ABLATION, "tex", packaged("ablation")),
        shown(grid("abcdef", "xy"), "tex", notes=False, wide=True, **own),
    ]
    body = "\\clearpage".join(tables) + r"\ref{tab:main} \ref{tab:main-7} \ref{tab:odd_1}"
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{preamble}\n{body}\\end{{document}}")
    compiler = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    for _ in range(2):
        log = subprocess.check_output(compiler, cwd=tmp_path, text=True, errors="replace")
    assert not re.search("Overfull|too large|undefined|multiply", log)
    assert r"\textbackslash{}input\{z\}" in tables[-1]


def test_each_float_of_a_divided_table_names_its_own_metrics():
    cells = grid([f"g{n}" for n in range(20)], "xy", seeds=1)
    text = shown(cells, "tex", caption="Results", metrics={"fidelity": "One", "utility": "Two"})
    first, second = re.findall(r"\\caption\{(.*)\}", text)
    assert first.startswith("Results. One: ") and second.startswith("Results. Two: ")
