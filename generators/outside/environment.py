"""A Python environment that uv builds once, in a cache that all studies share."""

import hashlib
import json
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any, Self

from filelock import FileLock
from platformdirs import user_cache_path

from synthboard.common.errors import InputError, ShareableError, check_names
from synthboard.common.keys import key_of
from synthboard.common.subprocesses import child_process
from synthboard.common.terminal import plain_text

KEYS = ("requirements", "python", "setup")
HARNESS_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
ERROR_LINES = 15
NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_UPDATE_DOWNLOAD_COUNTS": "0",
    "WANDB_MODE": "disabled",
}


def cache_folder() -> Path:
    chosen = os.environ.get("SYNTHBOARD_ENVIRONMENTS")
    default = user_cache_path("synthboard") / "environments"
    return Path(chosen).expanduser().absolute() if chosen else default


@dataclass(frozen=True)
class Environment:
    requirements: tuple[str, ...]
    python: str = HARNESS_PYTHON
    # Python code that is run once after installing, as to fetch a pretrained model.
    setup: str = ""

    @classmethod
    def from_config(cls, config: Any, extra: tuple[str, ...] = ()) -> Self:
        if not isinstance(config, Mapping):
            raise InputError("Write _environment_ as {requirements: [NAME==VERSION, …]}.")
        check_names("key of _environment_:", config, KEYS)
        listed = config.get("requirements")
        if not (isinstance(listed, list | tuple) and all(isinstance(r, str) for r in listed)):
            raise InputError("_environment_.requirements must be a list, such as [numpy==1.26.4].")
        if not isinstance(python := config.get("python") or HARNESS_PYTHON, str):
            raise InputError('Quote _environment_.python, as in "3.10": YAML reads 3.10 as 3.1.')
        requirements = sorted({*map(_checked_requirement, listed), *extra})
        return cls(tuple(requirements), python, str(config.get("setup") or ""))

    @property
    def local_packages(self) -> list[Path]:
        return [Path(each) for each in self.requirements if each.startswith("/")]

    @cached_property
    def folder(self) -> Path:
        digests = [hashlib.sha256(file.read_bytes()).hexdigest() for file in self.local_packages]
        machine = sys.platform, platform.machine()
        return cache_folder() / key_of(self.requirements, digests, self.python, self.setup, machine)

    @property
    def interpreter(self) -> Path:
        return self.folder / "bin" / "python"

    @property
    def is_built(self) -> bool:
        # The interpreter is a link, which an upgrade of the system's Python may break.
        return self._versions_file.is_file() and self.interpreter.exists()

    def versions(self) -> dict[str, str]:
        """Returns the resolved versions of Python and every package, or none if it is unbuilt."""
        return dict(json.loads(self._versions_file.read_bytes())) if self.is_built else {}

    def variables(self) -> dict[str, str]:
        """Returns the variables for a process in it, which must see no package of the harness."""
        kept = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "PYTHONHOME")}
        own = {
            "PATH": os.pathsep.join([str(self.interpreter.parent), *os.get_exec_path()]),
            "VIRTUAL_ENV": str(self.folder),
            "PYTHONHASHSEED": "0",
            "PYTHONUNBUFFERED": "1",
        }
        return kept | own | NO_TELEMETRY

    def require_built(self) -> None:
        if self.is_built:
            return
        if self._failure_file.is_file():
            # The installer's words may name a private index.
            cause = self._failure_file.read_text("utf-8")
            raise ShareableError("The generator's environment could not be built.", cause)
        raise ShareableError(
            "The generator's environment isn't built on this machine. Run `synthboard build`, "
            "with SYNTHBOARD_ENVIRONMENTS in a folder that every node can read."
        )

    def build(self, show: Callable[[str], None] = lambda line: None) -> None:
        """Does nothing if it is built. `show` gets each line that the installer writes."""
        if self.is_built:
            return
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder.with_suffix(".lock")):
            try:
                if not self.is_built:
                    self._install(show)
            except _StepFailed as failure:
                shutil.rmtree(self.folder, ignore_errors=True)
                self._failure_file.write_text(str(failure), "utf-8")
        self.require_built()

    @property
    def _versions_file(self) -> Path:
        return self.folder / "versions.json"

    @property
    def _failure_file(self) -> Path:
        return self.folder.with_suffix(".failed")

    def _install(self, show: Callable[[str], None]) -> None:
        from uv import find_uv_bin

        self._failure_file.unlink(missing_ok=True)
        shutil.rmtree(self.folder, ignore_errors=True)
        uv, interpreter = find_uv_bin(), str(self.interpreter)
        python = sys.executable if self.python == HARNESS_PYTHON else self.python
        steps = [[uv, "venv", "--no-project", f"--python={python}", str(self.folder)]]
        if self.requirements:
            steps.append([uv, "pip", "install", "--python", interpreter, *self.requirements])
        if self.setup:
            steps.append([interpreter, "-I", "-c", self.setup])
        # Compiled now, since a node may not be able to write here, and would compile in every cell.
        variables = {"UV_COMPILE_BYTECODE": "1"} | self.variables()
        for step in steps:
            _run_step(step, variables, show)
        query = [interpreter, "-I", "-c", "import platform; print(platform.python_version())"]
        found = {"python": subprocess.check_output(query, text=True).strip()}
        sites = [str(site) for site in self.folder.glob("lib/*/site-packages")]
        found |= sorted(
            (d.name.lower(), _version_of(d)) for d in metadata.distributions(path=sites)
        )
        # Last, and in one move, since it is what says that the build is whole.
        draft = self._versions_file.with_suffix(".draft")
        draft.write_text(json.dumps(found, indent=1), "utf-8")
        draft.replace(self._versions_file)


class _StepFailed(Exception):
    """Holds the step's last lines."""


def _checked_requirement(line: str) -> str:
    line = line.strip()
    if not line or line.startswith("-"):
        raise InputError(
            f"_environment_.requirements lists packages, and '{line}' is none. "
            "Give uv its options through its own variables, such as UV_INDEX."
        )
    if not (line.startswith((".", "/", "~")) or line.endswith(".whl")) or "://" in line:
        return line
    if not (path := Path(line).expanduser()).is_file():
        # An edit in a folder would reach neither the built environment nor the samples' key.
        raise InputError(
            f"_environment_.requirements names '{line}', which is no wheel or archive. Your own "
            "code needs no installing: it is imported from the working directory."
        )
    return str(path.resolve())


def _version_of(package: metadata.Distribution) -> str:
    """Returns the version, with the commit if the package came from a repository."""
    origin = json.loads(package.read_text("direct_url.json") or "{}")
    commit = origin.get("vcs_info", {}).get("commit_id")
    return f"{package.version} ({commit})" if commit else package.version


def _run_step(arguments: list[str], variables: dict[str, str], show: Callable[[str], None]) -> None:
    lines = []
    with child_process(
        arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=variables
    ) as process:
        for line in process.stdout or ():
            lines.append(plain_text(line).rstrip())
            show(lines[-1])
    if process.returncode:
        raise _StepFailed("\n".join(lines[-ERROR_LINES:]) or f"Status {process.returncode}.")


class EnvironmentOwner:
    """A class that stays in the harness, and runs something else in its config's environment."""

    environment: Environment | None = None
