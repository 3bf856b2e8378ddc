import json
import sys
from pathlib import Path

import pandas as pd
import pytest

from support import ROOT, mixed_table, synthboard
from synthboard.common.errors import InputError
from synthboard.generators.check import check_generator
from synthboard.generators.command import Command
from synthboard.tabular.dataset import plain_frame
from synthboard.tabular.kinds.infer import typed_table

pytestmark = pytest.mark.slow

EXAMPLES = ROOT / "examples"
COPY = "import shutil, sys; shutil.copy(*sys.argv[1:3]); "


def run(code, *arguments, table=None, **settings):
    table = table or mixed_table()
    generator = Command(["{python}", "-c", code, "{train}", "{output}", *arguments], **settings)
    generator.fit(plain_frame(table.frame), table.schema, 0)
    return generator.sample(len(table), 0)


def test_the_example_program_passes_the_public_check():
    places = ["{train}", "{schema}", "{seed}", "{rows}", "{output}"]
    check_generator(Command([sys.executable, str(EXAMPLES / "shuffle_program.py"), *places]))


def test_both_examples_run_from_their_folder(tmp_path):
    grid = ["dataset=penguins", "generator=class_shuffle,program"]
    cheap = ["metrics=fidelity", "weighting=fidelity_only"]
    synthboard("run", *grid, *cheap, "--out", tmp_path, cwd=EXAMPLES)
    cells = pd.read_csv(tmp_path / "cells.csv")
    assert dict(cells[["generator", "status"]].values) == {"class_shuffle": "ok", "program": "ok"}


@pytest.mark.parametrize("file_format", ["csv", "parquet"])
def test_a_table_comes_back_as_it_went(file_format):
    pd.testing.assert_frame_equal(run(COPY, format=file_format), plain_frame(mixed_table().frame))


@pytest.mark.parametrize("width", [1, 2])
def test_rows_that_are_wholly_missing_come_back(width):
    frame = pd.DataFrame({name: [1.5, 2.5, None, None] for name in "ab"[:width]})
    pd.testing.assert_frame_equal(run(COPY, table=typed_table(frame)), frame)


def test_a_short_output_is_not_filled_up():
    code = "import sys; open(sys.argv[2], 'w').write('a\\n1.5\\n\\n\\n')"
    assert len(run(code, table=typed_table(pd.DataFrame({"a": [1.5, 2.5, 3.5]})))) == 1


def test_arguments_stay_text_and_the_scratch_folder_goes(tmp_path):
    seen = tmp_path / "seen.json"
    code = f"{COPY}import json; json.dump(sys.argv[1:], open({str(seen)!r}, 'w'))"
    odd = "$(echo a); * {other} {0}"
    run(code, odd, "--rows={rows}")
    train, _, *rest = json.loads(seen.read_text())
    assert rest == [odd, "--rows=300"]
    assert not Path(train).parent.exists()


def test_a_failure_shows_the_last_lines_of_stderr():
    code = "import sys; [print('line', i, file=sys.stderr) for i in range(50)]; sys.exit(3)"
    with pytest.raises(InputError, match=r"(?s)status 3\.\nline 40\n.*line 49$"):
        run(code)
    with pytest.raises(InputError, match="without writing"):
        run("pass")


def test_a_missing_column_is_an_error():
    code = "import sys; open(sys.argv[2], 'w').write('a,b\\n1.5,2\\n2.5,3\\n')"
    with pytest.raises(InputError, match="Missing"):
        run(code, table=typed_table(pd.DataFrame({"c": [1.5, 2.5]})))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"arguments": ["python fit.py {output}"]}, "No shell splits"),
        ({"arguments": ["{python}", "fit.py"]}, "{output}"),
        ({"arguments": ["no-such-program", "{output}"]}, "no program"),
        ({"arguments": ["{python}", "{output}"], "format": "cvs"}, "Did you mean 'csv'"),
        ({"arguments": ["{python}", "{output}"], "depends_on": ["gone.py"]}, "gone.py"),
    ],
)
def test_bad_settings_are_refused_before_any_run(settings, message):
    with pytest.raises(InputError, match=message):
        Command(**settings).files()


def test_the_files_that_key_the_samples(tmp_path):
    script, config, module = paths = [tmp_path / name for name in ("a.py", "b.toml", "c.py")]
    for path in paths:
        path.touch()
    arguments = ["{python}", str(script), f"--config={config}", "x" * 5000, "{output}"]
    assert Command(arguments, depends_on=[str(module)]).files() == paths
