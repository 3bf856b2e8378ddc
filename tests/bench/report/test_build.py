import json
import re
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import yaml
from browsing import words_in
from studies import (
    SMALL_STUDIES,
    board_of,
    grid,
    shuffled_columns,
    split_of,
    stored_cells,
    with_key_pairs,
)

from support import CASES, ROOT, mixed_table
from synthboard.leaderboard.board import Board
from synthboard.leaderboard.names import NamingChoices
from synthboard.report.build import write_report
from synthboard.report.sections.entrants import SUITE
from synthboard.tabular.dataset import Dataset, Relationship, Split
from synthboard.tabular.kinds.infer import typed_table
from synthboard.tabular.related.entities import take_entities

pytestmark = pytest.mark.slow

SECTIONS = ["sqs", "protection_level", "copy_risk", "column_shapes", "association_similarity"]
PLAIN = ["column_shapes", "association_similarity"]


def report_of(folder, split, samples, metric_ids=PLAIN):
    """One entrant alone, which spares the figures."""
    cells = stored_cells(folder, "d", split, samples, metric_ids)
    return write_report(board_of(cells, folder=folder)).read_text()


def charts_in(page):
    return [json.loads(text) for text in re.findall("data-chart='(.*?)'", page)]


@pytest.mark.parametrize("study", SMALL_STUDIES)
def test_awkward_studies(study, tmp_path):
    page = write_report(board_of(SMALL_STUDIES[study], folder=tmp_path)).read_text()
    assert all(f"<h4>{each.generator}</h4>" in page for each in SMALL_STUDIES[study])
    assert " nan " not in words_in(tmp_path / "report.html")


@pytest.mark.parametrize("path", sorted(CASES.glob("*.csv")), ids=lambda path: path.stem)
def test_awkward_tables(path, tmp_path):
    table = typed_table(pd.read_csv(path).replace([np.inf, -np.inf], np.nan))
    split = split_of(table)
    page = report_of(tmp_path, split, {"a": shuffled_columns(split.train)})
    drawn = [chart for chart in charts_in(page) if chart["type"] in ("bars", "histogram")]
    assert len(drawn) == min(len(table.schema.modelled().columns), 48)
    least = 5 / len(split.train) - 1e-4
    assert all(share >= least or share in (0, 1) for chart in drawn for share in chart["real"])


@pytest.mark.parametrize("repeats", [1, 10])
def test_nothing_of_one_person_shows_even_through_a_copy(repeats, tmp_path):
    frame = mixed_table().frame.astype({"colour": object})
    frame.loc[:3, "colour"] = "Rarecolour"
    frame.loc[0, ["x", "day"]] = [987654.25, pd.Timestamp("1931-03-07")]
    frame.loc[1, "x"] = -43210.75
    kinds = mixed_table().schema.columns | {"name": "id", "notes": "text"}
    frame = frame.assign(name=[f"Person{n}" for n in frame.index], notes="Secret remark")
    pairs = (("x", "colour"), ("x", "day"), ("colour", "label"))
    train = Dataset.of(with_key_pairs(typed_table(frame, kinds), pairs))
    copy = take_entities(train, np.tile(np.arange(len(frame)), repeats))
    page = report_of(tmp_path, Split(train), {"copy": copy})
    assert {"boxes", "grid", "bars", "histogram"} <= {chart["type"] for chart in charts_in(page)}
    assert not re.search("Rarecolour|98765|4321|193\\d-|Person\\d|Secret", page)
    [x] = charts_in(re.search(r'data-field=.\["","x"\].*', page)[0])
    assert 0 < float(x["edges"][0]) < float(x["edges"][-1]) < 100


def test_related_tables_count_people_and_show_children_per_parent(tmp_path):
    shops = pd.DataFrame({"id": range(40), "size": np.arange(40) % 7})
    orders = pd.DataFrame({"shop": np.repeat(range(40), [0, 1, 8, 8] * 10)})
    orders["town"] = np.where(
        orders["shop"] == 2, "Onlyshopville", np.where(orders["shop"] % 2, "A", "B")
    )
    tables = {
        "shops": replace(typed_table(shops, {"id": "id", "size": "numerical"}), primary_key="id"),
        "orders": typed_table(orders, {"shop": "id", "town": "categorical"}),
    }
    train = Dataset(tables, (Relationship("shops", "orders", "shop"),), "shops")
    childless = take_entities(train, np.arange(0, 40, 4))
    page = report_of(tmp_path, Split(train), {"a": childless})
    children = charts_in(page)[0]
    assert (sum(children["real"][:-1]), children["real"][-1]) == (0.5, 0.5)
    assert children["synthetic"][0] == 1
    assert "Table shops" in page and "Table orders" in page
    assert "Onlyshopville" not in page


def test_a_wide_table_makes_a_small_report(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 500))).add_prefix("c")
    train = Dataset.of(typed_table(frame))
    page = report_of(tmp_path, Split(train), {"a": Dataset.of(typed_table(frame.assign(c444=9.5)))})
    assert len(page) < 120_000
    assert "48 of 500 columns" in page
    assert ">c444</a>" in page


def test_sections_follow_the_scores(tmp_path):
    split = split_of(mixed_table())
    every = [*SECTIONS, "duplicated_lines", "leak", "exposure", "membership_attack"]
    report_of(tmp_path / "copy", split, {"a": split.train}, every)
    copied = words_in(tmp_path / "copy" / "report.html")
    assert "Quality score seed 0 100 of 100 Don't share." in copied
    assert "Protection level Poor" in copied
    assert "in both tables: 240" in copied
    assert "exact copies 1.000" in copied
    assert "membership by many signals" in copied
    assert "Not scored" not in copied
    report_of(tmp_path / "noise", split, {"a": shuffled_columns(split.train)})
    noise = words_in(tmp_path / "noise" / "report.html")
    assert "Not scored. To add it: synthboard report noise metrics=standard" in noise


def test_the_suite_that_is_named_gives_every_section():
    suite = yaml.safe_load((ROOT / "conf" / "metrics" / f"{SUITE}.yaml").read_text())
    assert {*SECTIONS, "duplicated_lines"} <= suite.keys()


def test_the_worst_pair_is_ranked_first_even_where_it_is_a_key_pair(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 4)), columns=list("abcd"))
    frame["b"] = frame["a"] + 0.1 * frame["b"]
    train = Dataset.of(with_key_pairs(typed_table(frame), (("c", "d"), ("b", "a"))))
    report_of(tmp_path, Split(train), {"a": Dataset.of(typed_table(frame.assign(b=-frame["b"])))})
    page = words_in(tmp_path / "report.html")
    assert "b × a Worst of 6, score 0.00" in page and "2nd worst of 6" in page
    assert "0.99 real, −0.99 synthetic. Key pair." in page.replace("1.00", "0.99")
    assert page.index("b × a") < page.index("c × d")


def test_display_names_and_entrants_outside_the_ranking(tmp_path, no_figures):
    plain = board_of([*grid("ab", "xy"), *grid("c", "x")], folder=tmp_path)
    named = Board(
        plain.snapshot, plain.weighting, NamingChoices({"a": "Ours", "c": "Late", "x": "Census"})
    )
    page = words_in(write_report(named))
    assert "Charts and attacks: Ours on Census" in page
    assert "Late Yes, as far as tested" in page
    assert re.search("Not ranked, for not having run all of the datasets.*? Late 1/2", page)


def test_scores_without_rows_say_where_they_came_from(tmp_path):
    split = split_of(mixed_table())
    [scored] = stored_cells(tmp_path / "theirs", "d", split, {"a": split.train}, SECTIONS[2:])
    joined = replace(scored, has_rows=False, source="theirs")
    page = words_in(write_report(board_of([joined], folder=tmp_path)))
    assert "no charts. Its scores came from theirs without the rows." in page
    assert "Where the points go" in page
    assert "damaged" not in page and "To add it" not in page


def test_a_second_report_is_the_same_and_lost_samples_cost_only_the_charts(tmp_path):
    split = split_of(mixed_table())
    cells = stored_cells(tmp_path, "d", split, {"a": split.train}, PLAIN)
    board = board_of(cells, folder=tmp_path)
    assert write_report(board).read_text() == write_report(board).read_text()
    shutil.rmtree(tmp_path / "private" / "samples")
    page = write_report(board).read_text()
    assert "missing or damaged" in page
    assert str(tmp_path) not in page


def test_figures_are_written_and_stale_ones_removed(tmp_path):
    write_report(board_of(grid(["_a$b", "$x^$ 表", "c", "copy"], "xyz"), folder=tmp_path))
    for name in ("ranking", "privacy_utility", "quality_time", "critical_difference"):
        assert (tmp_path / "figures" / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        pdf = (tmp_path / "figures" / f"{name}.pdf").read_bytes()
        assert pdf.startswith(b"%PDF") and b"/Type3" not in pdf
    write_report(board_of(grid("a"), folder=tmp_path))
    assert list((tmp_path / "figures").iterdir()) == []
