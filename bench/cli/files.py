"""`synthboard inspect` and `synthboard split`."""

from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from urllib.parse import quote

from synthboard.cli.arguments import OVERRIDE
from synthboard.common.errors import InputError
from synthboard.common.terminal import tell
from synthboard.config.composer import Composer
from synthboard.config.grid import single_point
from synthboard.store.outputs import Outputs
from synthboard.tabular import splitting
from synthboard.tabular.describe import describe
from synthboard.tabular.exchange import write_table
from synthboard.tabular.input_files import input_files
from synthboard.tabular.loading import load
from synthboard.tabular.reading.metadata import with_metadata
from synthboard.tabular.writing.formulas import escape_notice


def inspect(arguments: Namespace) -> None:
    files, overrides = arguments.data, arguments.overrides
    if arguments.file and files and OVERRIDE.match(arguments.file):
        # Beside --data, the parser takes the first override for the file.
        overrides = [arguments.file, *overrides]
    elif arguments.file:
        files = [arguments.file, *files]
    if len(files) != 1:
        raise InputError("`inspect` takes one file, as in `synthboard inspect --data FILE`.")
    composer = Composer(arguments.config_dir)
    point = single_point(composer, overrides, [Path(files[0])], arguments.target, ("dataset.",))
    print(describe(point.dataset), end="")


def split(arguments: Namespace) -> None:
    composer, files = Composer(arguments.config_dir), [Path(file) for file in arguments.data]
    keys = ("dataset", "split", "seed")
    point = single_point(composer, arguments.overrides, files, arguments.target, keys)
    if len(point.seeds) > 1:
        raise InputError("`split` takes one seed. Run it once per seed, each with its own --out.")
    source = load(point.dataset)
    parts = vars(splitting.split(source, point.settings.split, point.seeds[0]))
    tables = {
        # Tables' names are users' text, and must not lead out of the folder.
        Path(part, quote(name, safe=" ")) if dataset.is_related else Path(part): table
        for part, dataset in parts.items()
        if dataset is not None
        for name, table in dataset.tables.items()
    }
    paths = {arguments.out / f"{name}.{arguments.format}": table for name, table in tables.items()}
    outputs, defused = Outputs(paths, input_files(asdict(with_metadata(point.dataset)))), []
    with outputs.writing(arguments.force) as scratch:
        for path, table in paths.items():
            defused += write_table(table, scratch[path], for_people=True)
    for note in source.notes:
        tell(f"{point.dataset_name}: {note}")
    if defused:
        tell(escape_notice(defused))
    for path, table in paths.items():
        print(f"{path}: {len(table)} rows")
