import shutil
import subprocess
import sys

import pytest

from support import ROOT

pytestmark = pytest.mark.slow


def test_a_skip_fails_where_skips_are_forbidden(tmp_path):
    shutil.copy(ROOT / "tests/conftest.py", tmp_path)
    (tmp_path / "support.py").write_text("DATA = ''")
    (tmp_path / "test_it.py").write_text("import pytest\ndef test_it(): pytest.skip('no TeX')")
    command = [sys.executable, "-m", "pytest", "--no-skips"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert "--no-skips: Skipped: no TeX" in done.stdout
