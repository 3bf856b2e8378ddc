"""No sequence of commands loses a cell that was not dropped by name.

Each history is seeded. For more and longer ones, set SYNTHBOARD_HISTORIES to their number.
"""

import os
import random
import shutil
import tempfile
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
import pytest

from synthboard.cli.main import main
from synthboard.store.folder import FORMAT_FILE, Store
from synthboard.store.snapshot import take_snapshot

ASKED = int(os.environ.get("SYNTHBOARD_HISTORIES", 0))
HISTORIES, STEPS = (ASKED, 60) if ASKED else (1, 30)
STUDIES, SHARES = ["study", "second", "third"], ["shared", "inbox"]
# Two tables that both get the label `clinic`.
TABLES = [[], ["--data", "clinic.csv"]]
ENTRANTS = ["teller", "smote"]
WORK = ("splits", "samples", "scores")
NEVER, REFUSED = 10**6, 2


class Killed(BaseException):
    pass


@contextmanager
def killed_after(changes):
    """As after SIGKILL, no later change reaches the disk, not even that of a `finally`."""
    left = iter(range(changes))

    def counted(real):
        def change(path, *others, **options):
            # The system releases a dead process's locks.
            if "locks" not in Path(path).parts and next(left, None) is None:
                raise Killed
            return real(path, *others, **options)

        return change

    with pytest.MonkeyPatch.context() as patch, suppress(Killed):
        for name in ("replace", "unlink", "rmdir"):
            patch.setattr(os, name, counted(getattr(os, name)))
        yield


def work(cell):
    """What a cell is, whatever its labels."""
    return cell.data.version, cell.generator_version, cell.seed, cell.sample_key


def shown(folder):
    return take_snapshot(Store(Path(folder))).cells


def holdings(folder):
    """Each score that the study shows, and each cell whose rows it has whole."""
    store, found = Store(Path(folder)), set()
    for cell in shown(folder):
        found.add((work(cell), cell.status))
        found |= {(work(cell), name, score.value) for name, score in cell.scores.items()}
        if cell.has_rows and cell.generation:
            assert store.has_intact_split(cell), cell.title
            assert store.generation(cell.sample_key), cell.title
            found.add((work(cell), "rows"))
    return found


@dataclass
class Author:
    table: list[str]
    dropped: set = field(default_factory=set)


@dataclass
class Step:
    words: list[str]
    folder: str
    may_lose: set = field(default_factory=set)


class History:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.authors = {f: Author(TABLES[f == "second"]) for f in [*STUDIES, *SHARES]}
        self.held = {folder: holdings(folder) for folder in self.authors}
        self.statuses = set()

    def go_on(self):
        if self.random.random() < 0.15:
            self.reuse_a_path()
        commands = [self.run, self.share, self.merge, self.drop, self.rename, self.prune]
        (command,) = self.random.choices(commands, [4, 3, 5, 2, 2, 2])
        step = command()
        is_cut = self.random.random() < 0.4
        status = self.carry_out(step, int(self.random.expovariate(0.1)) if is_cut else NEVER)
        self.statuses.add(status)
        if status == "killed" and self.random.random() < 0.5:
            # Whatever could be refused was refused before the first change.
            assert self.carry_out(step, NEVER) != REFUSED

    def carry_out(self, step, changes):
        status = "killed"
        with killed_after(changes):
            status = main(step.words)
        print("$", *step.words, "->", status, f"after {changes}" if status == "killed" else "")
        before, self.held = self.held, {folder: holdings(folder) for folder in self.held}
        lost = {each[0] for each in before.pop(step.folder) - self.held[step.folder]}
        assert lost <= step.may_lose
        assert before.items() <= self.held.items()
        return status

    def reuse_a_path(self):
        """A folder is deleted, or swapped with another, or makes way for a copy of another."""
        one, other = self.random.sample(self.random.choice([STUDIES, SHARES]), 2)
        how = self.random.choice(["delete", "swap", "copy"])
        if not is_study(other):
            return
        print("$", how, one, other)
        if how == "swap" and is_study(one):
            for old, new in ((one, "aside"), (other, one), ("aside", other)):
                Path(old).rename(new)
            self.authors[one], self.authors[other] = self.authors[other], self.authors[one]
        else:
            shutil.rmtree(one, ignore_errors=True)
            self.authors[one] = Author(self.random.choice(TABLES))
            if how == "copy":
                shutil.copytree(other, one)
                self.authors[one] = Author(
                    self.authors[other].table, {*self.authors[other].dropped}
                )
        self.held = {folder: holdings(folder) for folder in self.held}

    def with_cells(self, but=None):
        folders = [folder for folder, held in self.held.items() if held and folder != but]
        return self.random.choice(folders or STUDIES)

    def run(self):
        folder = self.random.choice(STUDIES)
        # With the samples and scores at hand, a run takes no process of its own.
        Store.at(folder).create()
        for kind in WORK:
            shutil.copytree(f"stock/{kind}", f"{folder}/private/{kind}", dirs_exist_ok=True)
        entrants = self.random.choice([*ENTRANTS, ",".join(ENTRANTS)])
        grid = [f"generator={entrants}", f"seed={self.random.choice(['0', '1', '0,1'])}"]
        words = ["run", "experiment=ours", *self.authors[folder].table, *grid, "--out", folder]
        if self.random.random() < 0.3:
            # What the other study has dropped and replaced gives way in this one too.
            other = self.with_cells(but=folder)
            return Step([*words, "--with", other], folder, self.authors[other].dropped)
        return Step(words, folder)

    def share(self):
        out = self.random.choice(SHARES)
        folder = self.with_cells(but=out)
        dropped = self.authors[folder].dropped
        self.authors[out].dropped |= dropped
        return Step(["study", "share", folder, "--out", out], out, dropped)

    def merge(self):
        folder = self.random.choice(list(self.held))
        return Step(["study", "merge", folder, self.with_cells(but=folder)], folder)

    def drop(self):
        cells = shown(folder := self.with_cells())
        cell = self.random.choice(cells)
        seeds = self.random.choice([{cell.seed}, {each.seed for each in cells}])
        named = {work(c) for c in cells if c.generator == cell.generator and c.seed in seeds}
        self.authors[folder].dropped |= named
        words = ["--entrants", cell.generator, "--seeds", *map(str, sorted(seeds))]
        return Step(["study", "drop", folder, *words], folder, named)

    def rename(self):
        cell = self.random.choice(shown(folder := self.with_cells()))
        if self.random.random() < 0.3:
            labels = [cell.dataset, self.random.choice(["clinic", "ward", "wing"])]
        else:
            labels = [cell.generator, self.random.choice([*ENTRANTS, "first", "best"])]
        return Step(["study", "rename", folder, *labels], folder)

    def prune(self):
        folder = self.with_cells()
        return Step(["study", "prune", folder, "--yes"], folder)


def is_study(folder):
    return Path(folder, FORMAT_FILE).exists()


@pytest.fixture(scope="module")
def second_study(tmp_path_factory):
    """Kept between histories, since its cells take longer to fit than a history does."""
    return tmp_path_factory.mktemp("histories") / "second"


@pytest.mark.parametrize("seed", range(HISTORIES))
def test_no_cell_is_lost_that_was_not_dropped_by_name(lab, second_study, monkeypatch, seed):
    monkeypatch.setattr(tempfile, "tempdir", str(lab))
    pd.read_csv("Plantedfolder/clinic.csv").head(90).to_csv("clinic.csv", index=False)
    if not second_study.exists():
        grid = [*TABLES[1], f"generator={','.join(ENTRANTS)}", "seed=0,1"]
        assert main(["run", "experiment=ours", *grid, "--out", str(second_study)]) == 0
    shutil.copytree(second_study, "second")
    for folder, kind in ((folder, kind) for folder in STUDIES[:2] for kind in WORK):
        shutil.copytree(f"{folder}/private/{kind}", f"stock/{kind}", dirs_exist_ok=True)

    history = History(seed)
    for _ in range(STEPS):
        history.go_on()
    assert {"killed", 0} <= history.statuses


@pytest.mark.parametrize("changes", range(5))
def test_a_study_that_was_killed_while_it_was_created_can_be_used(tmp_path, changes):
    with killed_after(changes):
        Store.at(tmp_path).create()
    Store.at(tmp_path).create()
    assert Store.open(tmp_path).identity()
