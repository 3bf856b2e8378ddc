"""The grammar of `synthboard study` and its actions."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path


def parse_study(words: Sequence[str], summary: str) -> Namespace:
    parser = ArgumentParser("synthboard study", description=summary)
    actions = parser.add_subparsers(required=True, metavar="ACTION")

    def action(name: str, does: str, study: str = "the study's folder") -> ArgumentParser:
        own = actions.add_parser(name, help=does, description=does)
        own.set_defaults(handler=f"curation.{name}")
        own.add_argument("study", help=study)
        return own

    packaged = "a study's folder, or a packaged study's name"
    status = action("status", "show what is done, running, failed, stale and not started", packaged)
    status.add_argument("--format", default="text", choices=["text", "csv", "json"])

    drop = action("drop", "remove the cells that meet all the conditions given")
    _selection(drop)
    add_list(drop, "--states", "STATE", "as `status` shows them, such as failed or never-started")

    rename = action("rename", "give an entrant or a dataset another label")
    rename.add_argument("old", help="its present label")
    rename.add_argument("new", help="its new label")
    rename.add_argument("--only", choices=["entrant", "dataset"], help="if both have the old label")

    prune = action("prune", "delete the files that no cell uses")
    prune.add_argument("--yes", action="store_true", help="don't ask first on a terminal")

    merge = action("merge", "take in the cells of other studies", "a study, or a new folder")
    merge.add_argument("others", nargs="+", metavar="OTHER", help=packaged)
    merge.add_argument("--config-dir", "-cd", metavar="DIR", help="more configs, beside ./conf")

    for each in (drop, rename, prune, merge):
        each.add_argument("--dry-run", action="store_true", help="only say what it would do")

    share = action("share", "write a study with the scores and configs, and no rows", packaged)
    share.add_argument("--out", type=Path, required=True, metavar="DIR")
    share.add_argument("--machine", default="", metavar="TEXT", help="describes where it was run")
    share.add_argument("--force", action="store_true", help="replace another study's share")

    export = action("export", "write the samples as files")
    export.add_argument("--out", type=Path, required=True, metavar="DIR")
    export.add_argument("--format", default="csv", choices=["csv", "parquet"])
    export.add_argument("--force", action="store_true", help="overwrite files")
    _selection(export)
    return parser.parse_args(words or ["--help"])


def _selection(parser: ArgumentParser) -> None:
    add_list(parser, "--entrants", "LABEL", "only these entrants")
    add_list(parser, "--datasets", "LABEL", "only these datasets")
    parser.add_argument(
        "--seeds",
        nargs="+",
        action="extend",
        default=[],
        type=int,
        metavar="N",
        help="only these seeds",
    )


def add_list(parser: ArgumentParser, flag: str, each: str, about: str | None = None) -> None:
    parser.add_argument(flag, nargs="+", action="extend", default=[], metavar=each, help=about)
