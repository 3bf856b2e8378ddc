"""The docs' examples run, their links work, and their generated pages are current."""

import doctest
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import pandas as pd
import pytest
from markdown_it import MarkdownIt

import synthboard
from support import ROOT
from synthboard.cli.arguments import parse
from synthboard.metrics.registry import packaged_metrics

DOCS = ROOT / "docs"
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(DOCS.rglob("*.md"))]
MANUAL = [ROOT / "README.md", *(set(DOCS.glob("*.md")) - {DOCS / "architecture.md"})]
PAPER, TEX = DOCS / "paper.md", ("pdflatex", "pdftotext")
CONTRIBUTING = ROOT / "CONTRIBUTING.md"
FILE = re.compile(r"[#%] file: (\S+)\n")

generate = SimpleNamespace(**runpy.run_path(str(DOCS / "generate.py")))


def name_of(page):
    return str(page.relative_to(ROOT))


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def blocks(page):
    return [(token.info, token.content) for token in tokens(page) if token.type == "fence"]


def steps(page):
    """The blocks that are run, or that are written to the file which their first line names."""
    return [
        (kind, text) for kind, text in blocks(page) if kind in ("sh", "python") or FILE.match(text)
    ]


def run_page(page, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for kind, text in steps(page):
        if named := FILE.match(text):
            (folder / named[1]).parent.mkdir(parents=True, exist_ok=True)
            (folder / named[1]).write_text(text.removeprefix(named[0]))
            continue
        program = ["bash", "-ec", text] if kind == "sh" else [sys.executable, "-c", text]
        done = subprocess.run(
            program, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
        )
        assert done.returncode == 0, f"{text}\n{done.stderr}"


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [p for p in PAGES if steps(p) and p not in (PAPER, CONTRIBUTING)], ids=name_of
)
def test_a_page_runs(page, tmp_path):
    run_page(page, tmp_path)


@pytest.mark.slow
@pytest.mark.skipif(not all(map(shutil.which, TEX)), reason="pdflatex or pdftotext is not on PATH")
def test_a_new_method_becomes_a_paper(tmp_path):
    assert not any("pandas" in text for _, text in steps(PAPER))
    run_page(PAPER, tmp_path)
    read = subprocess.check_output(["pdftotext", "paper.pdf", "-"], cwd=tmp_path, text=True)
    text = " ".join(read.split())
    wanted = ["Table 1:", "Shape error", "Blend (ours)", "Table 2:", "neighbours"]
    wanted += ["Figure 1:", "Training rows", "Figure 2:", "Privacy budget", "DP-VAE"]
    assert [each for each in wanted if each not in text] == []
    assert not re.search("Overfull|undefined", (tmp_path / "paper.log").read_text("latin-1"))


def test_the_contributors_example_metric_passes_its_own_test(monkeypatch):
    names = {}
    for _, text in steps(CONTRIBUTING):
        exec(text, names)
    monkeypatch.setitem(packaged_metrics(), "tail_similarity", names["tail_similarity"])
    names["test_a_short_tail_costs_its_share_of_the_real_range"]()


def test_commands_that_are_too_costly_to_run_have_valid_flags():
    texts = [text for page in PAGES for kind, text in blocks(page) if kind == "text"]
    commands = re.findall(r"^synthboard (.*)", "\n".join(texts), re.MULTILINE)
    assert commands
    for command in commands:
        parse(shlex.split(command, comments=True))


@pytest.mark.slow
def test_the_examples_in_public_docstrings_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    members = generate.public_members()
    names = {"synthboard": synthboard, "pd": pd, **members}
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for name, member in members.items():
        runner.run(doctest.DocTestParser().get_doctest(member.__doc__ or "", names, name, None, 0))
    assert runner.tries > 0
    assert runner.failures == 0


@pytest.mark.parametrize("page", generate.PAGES)
def test_a_generated_page_is_current(page):
    written = (generate.REFERENCE / page).read_text("utf-8")
    assert written == generate.text_of(page), f"docs/reference/{page} is stale. Run `make docs`."


def test_the_manual_is_short():
    words = sum(len(page.read_text("utf-8").split()) for page in MANUAL)
    assert words <= 8000, "Move details from the manual to docs/reference/."


def links(page):
    inline = [child for token in tokens(page) for child in token.children or ()]
    targets = [urlsplit(token.attrGet("href") or token.attrGet("src") or "") for token in inline]
    return [target for target in targets if not target.scheme and target.geturl()]


def anchors(page):
    parsed = tokens(page)
    headings = [parsed[i + 1] for i, token in enumerate(parsed) if token.type == "heading_open"]
    return {generate.anchor(heading.content) for heading in headings}


def test_links_lead_to_pages_and_sections_that_exist():
    pages = [*PAGES, *(ROOT / "results").glob("*.md")]
    sections = {page: anchors(page) for page in pages}
    broken = []
    for page in pages:
        for link in links(page):
            target = (page.parent / link.path).resolve() if link.path else page
            if not target.exists() or (link.fragment and link.fragment not in sections[target]):
                broken.append(f"{name_of(page)}: {link.geturl()}")
    assert broken == []


def test_every_page_is_in_a_table_of_contents():
    contents = (ROOT / "README.md", generate.REFERENCE / "README.md")
    listed = {(page.parent / link.path).resolve() for page in contents for link in links(page)}
    assert set(DOCS.rglob("*.md")) - listed == set()


def test_the_architecture_names_only_files_that_exist():
    text = (DOCS / "architecture.md").read_text("utf-8")
    paths = re.findall(r"`((?:bench|conf|generators|metrics|tabular|tests)/[\w/.]*)`", text)
    assert paths
    assert [path for path in paths if not (ROOT / path).exists()] == []
