"""The command line's grammar."""

import re
import shlex
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable, Sequence
from importlib import metadata
from pathlib import Path

from synthboard.cli.curation_arguments import add_list, parse_study
from synthboard.common.errors import unknown_name

LISTS = ("datasets", "generators", "metrics", "weightings", "tables", "splits", "experiments")
OVERRIDE = re.compile(r"~[\w./]+$|[+~]{0,2}[\w./@]+=")
RUN_HELP = """overrides, in Hydra's grammar; a comma, range() or glob(*) sweeps:
  dataset=, generator=, metrics=, weighting=, split=, experiment=    see `synthboard list`
  generator.NAME=, dataset.NAME=    any of their settings, such as dataset.max_rows
  seed=, rows=, jobs=, threads=, report=, debug=, tune.trials=, limits.seconds=, limits.memory_gb=
  protection.outliers=, protection.similarity=, protection.early_stopping=

examples:
  synthboard run experiment=quickstart
  synthboard run dataset=adult,german generator=gaussian_copula,ctgan seed=0,1,2
  synthboard run --data customers.csv --target churn generator=tvae,cart"""
AUDIT_HELP = """overrides are those of `synthboard run`, without split=, and:
  audit.fits=32    fits of each generator, each on a random half of the rows
  seed=0           the first fit's seed

example:
  synthboard audit dataset=adult dataset.max_rows=2000 generator=cart,dp_vae"""
LEADERBOARD_HELP = """examples:
  synthboard leaderboard STUDY table=tabsyn --format tex    see `synthboard list tables`
  synthboard leaderboard STUDY table=ablation table.names.cart=Ours
  synthboard leaderboard STUDY --metric detection --metric prediction"""
PLOT_HELP = """examples:
  synthboard plot STUDY --metric prediction --against split.train_rows
  synthboard plot STUDY --metric utility --against epsilon --out epsilon.pdf
  synthboard plot STUDY --metric utility --against privacy --along generator.min_leaf
  synthboard plot STUDY --column age --datasets adult"""
GENERATE_HELP = """overrides are those of `synthboard run`, with one value each:
  generator=boosted    the default here
  rows=N               default: as many as the real table has

examples:
  synthboard generate --data patients.csv --output release.csv
  synthboard generate --data patients.csv generator=dp_vae generator.epsilon=1 --output release.csv
  synthboard generate --study results/default --entrant tvae --output release.parquet"""
USUAL_STUDY = "results/EXPERIMENT, or results/default"


def _run(parser: ArgumentParser) -> None:
    _sweep(parser, USUAL_STUDY)
    parser.epilog = RUN_HELP
    parser.add_argument(
        "--with",
        dest="with_studies",
        action="append",
        default=[],
        metavar="STUDY",
        help="rank beside the cells of a packaged study, such as `reference`, or of any other",
    )


def _sweep(parser: ArgumentParser, study: str) -> None:
    _overrides(parser, "see below")
    _data(parser)
    _out(parser, study)
    parser.add_argument("--dry-run", action="store_true", help="list what would run and be reused")
    parser.add_argument("--force", action="store_true", help="redo cells that are finished")
    parser.add_argument("-m", "--multirun", action="store_true", help="optional: a comma sweeps")
    parser.add_argument("-c", "--cfg", choices=["job", "hydra", "all"], help="print the config")
    parser.add_argument("--resolve", action="store_true", help="with --cfg, fill in ${…}")


def _audit(parser: ArgumentParser) -> None:
    _sweep(parser, "results/audit")
    parser.epilog = AUDIT_HELP


def _generate(parser: ArgumentParser) -> None:
    parser.epilog = GENERATE_HELP
    _overrides(parser, "see below")
    _data(parser)
    add = parser.add_argument
    formats = ".csv, .tsv, .parquet, .xlsx or .sqlite; for related tables, also a folder"
    add("--output", type=Path, required=True, metavar="FILE", help=formats)
    add("--study", metavar="DIR", help="take the dataset and entrant, as tuned, from this study")
    add("--entrant", metavar="LABEL", help="with --study, where it has several")
    add("--dataset", metavar="LABEL", help="with --study, where it has several")
    keep = "a column that only looks like names or ids; repeat it for more"
    add("--keep", action="append", default=[], metavar="COLUMN", help=keep)
    add("--accept-exposure", action="store_true", help="write even a serious or untested sample")
    add("--force", action="store_true", help="overwrite the output")
    add("--out", metavar="DIR", help="keep the check's study, which holds real rows")


def _score(parser: ArgumentParser) -> None:
    _overrides(
        parser, "dataset= for its kinds and roles; metrics=, weighting=, seed=, jobs=, report="
    )
    parser.add_argument("--train", type=Path, required=True, help="the rows the tool was given")
    parser.add_argument("--holdout", type=Path, help="real rows that it never saw")
    parser.add_argument("--synthetic", nargs="+", action="extend", required=True, metavar="FILE")
    _target(parser)
    _out(parser)


def _leaderboard(parser: ArgumentParser) -> None:
    _report(parser)
    parser.epilog = LEADERBOARD_HELP
    parser.add_argument(
        "--metric",
        action="append",
        default=[],
        help="a metric, pillar or `composite`; may be repeated",
    )
    add_list(
        parser, "--datasets", "LABEL", "rank on these; default: those that most generators ran"
    )
    add_list(parser, "--entrants", "LABEL", "show only these")
    parser.add_argument("--format", default="text", choices=["text", "md", "tex", "csv", "json"])


def _report(parser: ArgumentParser) -> None:
    parser.add_argument("study", type=Path, help="the study's folder")
    _overrides(parser, "weighting=, table=, and metrics= to score more from the stored samples")


def _plot(parser: ArgumentParser) -> None:
    parser.epilog = PLOT_HELP
    _report(parser)
    add = parser.add_argument
    add_list(parser, "--datasets", "LABEL", "show only these")
    add_list(parser, "--entrants", "LABEL", "show only these")
    add("--width", type=float, metavar="INCHES", help="default: 3.25, or 6.75 for many panels")
    add("--out", action="append", metavar="FILE", help="a .pdf, .png or .svg; .csv for the numbers")
    add("--force", action="store_true", help="overwrite a file that this study did not draw")
    add = parser.add_argument_group("a curve").add_argument
    add("--metric", action="append", default=[], help="a metric, pillar, cost or `composite`")
    add("--against", metavar="NAME", help="a setting, `epsilon`, or whatever --metric takes")
    add("--along", metavar="SETTING", help="what joins the points, where --against is no setting")
    add("--score", action="store_true", help="metrics' scores from 0 to 1, in place of values")
    add("--average", action="store_true", help="one panel, with the mean over datasets")
    add("--band", choices=["sd", "ci"], help="standard deviation (default), or 95%% interval")
    add("--xscale", choices=["linear", "log"], help="the scale of the horizontal axis")
    add("--xlabel", metavar="TEXT", help="the title of the horizontal axis")
    add("--ylabel", action="append", metavar="TEXT", help="once for each --metric")
    add = parser.add_argument_group("a distribution").add_argument
    add("--column", help="the column to show for each entrant")
    add("--seed", type=int, help="default: the first that most entrants have")


def _inspect(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", help="the table; or name it with --data")
    _overrides(parser, "dataset.NAME=, such as dataset.day_first=true")
    _data(parser)


def _split(parser: ArgumentParser) -> None:
    _overrides(parser, "dataset=, split=, seed=, dataset.NAME=")
    _data(parser)
    parser.add_argument("--out", type=Path, default=Path(), help="the folder (default: this one)")
    parser.add_argument("--format", default="csv", choices=["csv", "parquet"])
    parser.add_argument("--force", action="store_true", help="overwrite files")


def _build(parser: ArgumentParser) -> None:
    _overrides(parser, "generator= or experiment=, as for `run`")


def _list(parser: ArgumentParser) -> None:
    parser.add_argument("what", nargs="?", choices=LISTS)
    _config_dir(parser)


def _overrides(parser: ArgumentParser, which: str) -> None:
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help=which)
    _config_dir(parser)


def _config_dir(parser: ArgumentParser) -> None:
    parser.add_argument("--config-dir", "-cd", metavar="DIR", help="more configs, beside ./conf")


def _data(parser: ArgumentParser) -> None:
    add_list(parser, "--data", "FILE", "your own tables")
    _target(parser)


def _target(parser: ArgumentParser) -> None:
    parser.add_argument("--target", metavar="COLUMN", help="the column to predict")


def _out(parser: ArgumentParser, where: str = USUAL_STUDY) -> None:
    parser.add_argument("--out", metavar="DIR", help=f"the study (default: {where})")


COMMANDS: dict[str, tuple[str, str, Callable[[ArgumentParser], None]]] = {
    "run": ("sweeps.run", "train generators, score them and print the leaderboard", _run),
    "score": ("sweeps.score", "rank synthetic files that other tools made", _score),
    "audit": ("audit.audit", "refit generators on random halves, and attack them", _audit),
    "generate": ("generate.generate", "check a generator, and write a file to share", _generate),
    "leaderboard": ("studies.leaderboard", "print a study's tables; never refits", _leaderboard),
    "plot": ("plots.plot", "draw a metric against a setting, or a column's distribution", _plot),
    "report": ("studies.report", "rewrite a study's tables, HTML report and figures", _report),
    "rescore": (
        "studies.rescore",
        "renew a study's scores after an upgrade; never refits",
        _report,
    ),
    "study": ("", "show, edit, merge, share or export a study", lambda parser: None),
    "inspect": ("files.inspect", "show how a file is read, as a dataset YAML", _inspect),
    "split": ("files.split", "write train and holdout files for other tools", _split),
    "build": ("environments.build", "build generators' environments ahead of a run", _build),
    "list": ("listing.show", "list datasets, generators, metrics and more", _list),
}


def parse(words: Sequence[str]) -> Namespace:
    # Sub-parsers can't take flags between their positional arguments, so each has its own parser.
    top = ArgumentParser(
        "synthboard",
        usage="synthboard COMMAND [--help] …",
        description="Fidelity, utility and privacy leaderboards for synthetic tabular data.",
        epilog="commands:\n" + "\n".join(f"  {n:12} {c[1]}" for n, c in COMMANDS.items()),
        formatter_class=RawDescriptionHelpFormatter,
    )
    top.add_argument("--version", action="version", version=metadata.version("synthboard"))
    if not words or words[0].startswith("-"):
        top.parse_args(words[:1] or ["--help"])
    if words[0] not in COMMANDS:
        top.error(str(unknown_name("command", words[0], COMMANDS)))
    handler, summary, add_arguments = COMMANDS[words[0]]
    if words[0] == "study":
        return parse_study(words[1:], summary)
    parser = ArgumentParser(
        f"synthboard {words[0]}", description=summary, formatter_class=RawDescriptionHelpFormatter
    )
    add_arguments(parser)
    arguments, unknown = parser.parse_known_intermixed_args(words[1:])
    if unknown:
        hint = (
            " Settings are written without dashes, as in seed=0."
            if "overrides" in arguments
            else ""
        )
        parser.error(f"unrecognized arguments: {' '.join(unknown)}.{hint}")
    arguments.handler, arguments.command = handler, shlex.join(["synthboard", *words])
    for flag in vars(arguments).keys() & {"data", "synthetic", "datasets", "entrants"}:
        _reclaim_overrides(arguments, flag)
    return arguments


def _reclaim_overrides(arguments: Namespace, flag: str) -> None:
    """Takes back the overrides that a flag with several values has swallowed."""
    values = getattr(arguments, flag)
    swallowed = [value for value in values if OVERRIDE.match(value) and not Path(value).exists()]
    arguments.overrides = [*arguments.overrides, *swallowed]
    setattr(arguments, flag, [value for value in values if value not in swallowed])
