"""What `synthboard inspect` spends on a file that holds 6 GB, or has a cell in a far corner."""

import resource
import subprocess
import sys

import pytest
from oversized import OVERSIZED, ods, ods_cell, ods_row, xlsb, xlsx
from speed.timing import report

from support import command

SIZE = 6 * 10**9
MAX_SECONDS, MAX_GB = 3, 1
# Should a check fail, the command runs out of this, and not the machine out of memory.
ADDRESS_SPACE = 4 * 10**9
# A process inherits its parent's peak memory, so a small one stands in between.
MEASURING = """
import resource, subprocess, sys
status = subprocess.run(sys.argv[1:], stdout=sys.stderr).returncode
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(status, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9)
"""
TABLE = [["dose", "ward"], *([n + 0.5, "north"] for n in range(20))]
UNREADABLE = {
    "deep.json": (lambda: '[{"a": ' + "[" * 5000 + "]" * 5000 + "}]", "100 deep"),
    "digits.json": (lambda: '[{"a": ' + "7" * 5000 + "}]", "digits"),
    "cell.csv": (lambda: "n,note\n1.5," + "x" * 40_000_000 + "\n2.5,y\n", "16 MiB"),
    "late_cell.csv": (lambda: "n,note\n" + "2.5,y\n" * 500 + "1.5," + "x" * 40_000_000, "16 MiB"),
    "heading.csv": (lambda: "n," + "x" * 40_000_000 + "\n1.5,x\n2.5,y\n", "16 MiB"),
    "cell.jsonl": (lambda: '{"n": 1.5, "note": "' + "x" * 40_000_000 + '"}', "16 MiB"),
    "wide.csv": (lambda: "a" + "," * 1_000_000 + "\n" + "1," * 1_000_000 + "1\n", "2,000"),
}
STRAYS = {
    "Z1048576.xlsx": lambda: xlsx(TABLE, Z1048576="x"),
    "XFD1048576.xlsx": lambda: xlsx(TABLE, XFD1048576="x"),
    "XFD1048576.xlsb": lambda: xlsb(
        {number: dict(enumerate(row)) for number, row in enumerate(TABLE)} | {1048575: {16383: "x"}}
    ),
    "XFD1048576.ods": lambda: ods(
        Data="".join(ods_row(*map(ods_cell, row)) for row in TABLE)
        + ods_row(ods_cell(), times=1048554)
        + ods_row(ods_cell(columns_repeated=16383), ods_cell("x"))
    ),
}


def check_inspect(path, status, printed):
    view = ["dataset.sheet=v"] if path.suffix == ".sqlite" else []
    done = subprocess.run(
        [sys.executable, "-c", MEASURING, *command("inspect", path, *view)],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE)),
    )
    exited, seconds, gigabytes = map(float, done.stdout.split())
    report(path.name, file_kb=path.stat().st_size / 1000, cpu_seconds=seconds, peak_gb=gigabytes)
    assert (exited, printed in done.stderr) == (status, True), done.stderr[:2000]
    assert seconds <= MAX_SECONDS
    assert gigabytes <= MAX_GB


@pytest.mark.parametrize("name", OVERSIZED)
def test_a_file_that_holds_six_gigabytes_is_refused_quickly(name, tmp_path):
    OVERSIZED[name](tmp_path / name, SIZE)
    check_inspect(tmp_path / name, 2, "the limit of 2 GiB")


@pytest.mark.parametrize("name", UNREADABLE)
def test_a_value_past_its_limit_is_refused_quickly(name, tmp_path):
    contents, message = UNREADABLE[name]
    (tmp_path / name).write_text(contents())
    check_inspect(tmp_path / name, 2, message)


@pytest.mark.parametrize("name", STRAYS)
def test_a_sheet_with_a_stray_cell_is_read_quickly(name, tmp_path):
    (tmp_path / name).write_bytes(STRAYS[name]())
    check_inspect(tmp_path / name, 0, "20 rows, 2 columns")
