"""Runs the commands and snippets of each page, in order, in an empty folder."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PAPER, TEX = ROOT / "docs" / "paper.md", ("pdflatex", "pdftotext")
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FILE = re.compile(r"[#%] file: (\S+)\n")
LINK = re.compile(r"\]\((?!http)([^)#]+)")


def steps(page):
    blocks = BLOCK.findall(page.read_text())
    return [(kind, text) for kind, text in blocks if kind in ("sh", "python") or FILE.match(text)]


def run_page(page, tmp_path):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    earlier_python = ""
    for kind, text in steps(page):
        if named := FILE.match(text):
            (tmp_path / named[1]).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / named[1]).write_text(text.removeprefix(named[0]))
            continue
        # A snippet may use the names of the ones above it.
        earlier_python += text if kind == "python" else ""
        program = ["bash", "-ec", text] if kind == "sh" else [sys.executable, "-c", earlier_python]
        done = subprocess.run(
            program, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
        )
        assert done.returncode == 0, f"{text}\n{done.stderr}"


@pytest.mark.parametrize(
    "page", [p for p in PAGES if steps(p) and p != PAPER], ids=lambda p: p.name
)
def test_a_page_runs(page, tmp_path):
    run_page(page, tmp_path)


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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = [link for link in LINK.findall(page.read_text()) if not (page.parent / link).exists()]
    assert broken == []
