import pytest

from synthboard.common.code_keys import trace_code, trace_script
from synthboard.common.errors import InputError
from synthboard.common.plugins import locate
from synthboard.generators.command import Command
from synthboard.planning.generator_config import find_code


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


@pytest.mark.parametrize(
    ("statement", "edited"),
    [
        ("import flat", "flat.py"),
        ("from pack.inner import x", "pack/deep.py"),
        ("import sys; sys.path.insert(0, 'vendor'); import net", "vendor/net.py"),
    ],
)
def test_an_edit_to_imported_code_changes_the_key(project, monkeypatch, statement, edited):
    files = {"pack/__init__.py": "", "pack/inner.py": "from .deep import x", edited: "x = 1"}
    write(project, files | {"mine.py": f"import numpy\ndef fit():\n    {statement}\n"})
    monkeypatch.syspath_prepend(project)
    key, script = trace_code("mine").key, trace_script(project / "mine.py").key
    assert trace_code("mine").libraries == {"numpy"}
    write(project, {edited: "x = 1  # A comment"})
    assert trace_code("mine").key == key
    write(project, {edited: "x = 2"})
    assert trace_code("mine").key != key
    assert trace_script(project / "mine.py").key != script


def test_a_program_run_as_a_module_keys_its_samples(project):
    files = Command(["{python}", "-m", "plugins", "{output}"]).files()
    assert [path.name for path in files] == ["plugins.py"]


def test_a_local_fork_that_the_installed_library_would_hide_is_refused(project):
    write(project, {"yaml/__init__.py": ""})
    with (project / "plugins.py").open("a") as file:
        file.write("import yaml\n")
    with pytest.raises(InputError, match="name of an installed library"):
        find_code("mine", {"_target_": "plugins.Bootstrap"})


def test_an_edited_module_is_imported_anew(project):
    locate("plugins.Bootstrap")
    with (project / "plugins.py").open("a") as file:
        file.write("ADDED = 7\n")
    assert locate("plugins.ADDED") == 7
