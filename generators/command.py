"""Runs any program as a generator."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import deque
from itertools import pairwise
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd

from synthboard.common.errors import InputError, ShareableError, unknown_name
from synthboard.common.seeds import stream_seed
from synthboard.common.subprocesses import child_process
from synthboard.common.terminal import plain_text
from synthboard.generators.outside.environment import EnvironmentOwner
from synthboard.generators.outside.remote import describe_exit
from synthboard.tabular.dataset import TypedTable, plain_frame
from synthboard.tabular.exchange import read_like, write_table
from synthboard.tabular.kinds.typed import check_typed
from synthboard.tabular.schema import Schema

FORMATS = ("csv", "parquet")
PLACEHOLDER = re.compile(r"\{(\w+)\}")
RESERVED_NAMES = ("train", "schema", "seed", "rows", "output", "python")
ERROR_LINES = 10
MAX_LINE_LENGTH = 300


class Command(EnvironmentOwner):
    """Runs a program that fits and samples in one go, once for each call of `sample`."""

    version: ClassVar[int] = 1
    fits_in_sample: ClassVar[bool] = True

    def __init__(
        self, arguments: list[str], format: str = "csv", depends_on: Any = (), **settings: Any
    ) -> None:
        """No shell reads `arguments`. `depends_on` lists files that the program reads and that they
        don't name. Each other setting takes the place of its name in braces.
        """
        is_list = isinstance(arguments, list | tuple)
        self.arguments = [str(argument) for argument in arguments] if is_list else []
        self.format, self.depends_on, self.settings = format, depends_on, settings
        if not isinstance(depends_on, list | tuple):
            raise InputError("generator.depends_on must be a list of files.")
        if self.format not in FORMATS:
            raise unknown_name("generator.format", self.format, FORMATS)
        if not any("{output}" in argument for argument in self.arguments[1:]):
            raise InputError(
                "generator.arguments must be a list: the program, then its arguments, with "
                "{output} where the path to write belongs. No shell splits them."
            )
        for name in settings:
            if name in RESERVED_NAMES:
                raise InputError(f"The harness fills in {{{name}}}. Rename generator.{name}.")
            if not any(f"{{{name}}}" in argument for argument in self.arguments):
                raise InputError(
                    f"generator.{name} would never reach the program: generator.arguments has no "
                    f"{{{name}}}."
                )
        for name in self.depends_on:
            if not Path(name).is_file():
                raise InputError(f"generator.depends_on names '{name}', which is not a file.")

    def files(self) -> list[Path]:
        """Lists the program, and each file that an argument names: alone, or after = or -m."""
        program, *rest = self._filled_arguments({})
        names = [*self._program_files(program), *rest, *(a.partition("=")[2] for a in rest)]
        for module in (name.replace(".", "/") for flag, name in pairwise(rest) if flag == "-m"):
            names += [f"{module}.py", f"{module}/__main__.py"]
        # Path.is_file raises for an argument that is too long to be a file's name.
        return [Path(name) for name in filter(os.path.isfile, [*names, *self.depends_on])]

    def fit(self, data: pd.DataFrame, schema: Schema, seed: int) -> None:
        like = TypedTable(data.astype(dict.fromkeys(schema.categorical, "category")), schema)
        self._table, self._seed = check_typed(data, like), seed

    def sample(self, rows: int, seed: int) -> pd.DataFrame:
        with tempfile.TemporaryDirectory(prefix="synthboard-") as scratch:
            train, output = (Path(scratch, f"{name}.{self.format}") for name in ("train", "output"))
            schema = Path(scratch, "schema.json")
            write_table(self._table, train)
            schema.write_text(json.dumps(self._table.schema.to_dict()), encoding="utf-8")
            values = {
                "train": train,
                "schema": schema,
                "seed": stream_seed(self._seed, "command", seed),
                "rows": rows,
                "output": output,
                "python": self.environment.interpreter if self.environment else sys.executable,
            }
            if self.environment:
                self.environment.require_built()
            variables = self.environment.variables() if self.environment else None
            _run(self._filled_arguments(values), variables)
            if not output.is_file():
                message = "The program ended without writing the file given as {output}."
                raise ShareableError(message)
            return _read_output(output, self._table, rows)

    def _filled_arguments(self, values: dict[str, Any]) -> list[str]:
        """Fills in the placeholders. Braces around any other word are left to the program."""
        texts = {name: _as_argument(value) for name, value in (self.settings | values).items()}
        return [
            PLACEHOLDER.sub(lambda found: texts.get(found[1], found[0]), argument)
            for argument in self.arguments
        ]

    def _program_files(self, name: str) -> list[str]:
        """Lists the program's file, unless it is a Python or belongs to the environment."""
        own = self.environment
        if name == "{python}" or (own and not own.is_built):
            return []
        if own and os.sep not in name and shutil.which(name, path=own.interpreter.parent):
            return []
        if found := shutil.which(name):
            return [found]
        raise InputError(
            f"generator.arguments starts with '{name}', which is no program that can be run. "
            "Give its full path, or put its interpreter first."
        )


def _as_argument(value: Any) -> str:
    """Writes anything but a text or a path as JSON: true, null, [1, 2]."""
    return str(value) if isinstance(value, str | Path) else json.dumps(value)


def _read_output(path: Path, like: TypedTable, rows: int) -> pd.DataFrame:
    frame = read_like(path, like).frame
    if path.suffix == ".csv" and len(frame) < rows:
        # The reader skips rows of empty cells. Here they are samples with every value missing.
        with path.open(newline="", encoding="utf-8", errors="replace") as file:
            empty = sum(bool(row) and not any(row) for row in csv.reader(file))
        if empty:
            frame = frame.astype(dict.fromkeys(frame.select_dtypes("int64"), "Int64"))
            frame = frame.reindex(range(len(frame) + empty))
    return plain_frame(frame)


def _run(arguments: list[str], variables: dict[str, str] | None) -> None:
    """Passes the program's messages on as they come, so that a log has them if it hangs."""
    last_lines: deque[str] = deque(maxlen=ERROR_LINES)
    with child_process(arguments, stderr=subprocess.PIPE, env=variables) as process:
        for line in map(plain_text, process.stderr or ()):
            sys.stderr.write(line)
            last_lines.append(line.rstrip()[:MAX_LINE_LENGTH])
    if process.returncode:
        message = f"The program '{Path(arguments[0]).name}' {describe_exit(process.returncode)}."
        raise ShareableError(message, "\n".join(last_lines))
