"""`synthboard list`. It reads only the YAML files, so it answers at once."""

import re
from argparse import Namespace
from collections.abc import Iterable

from synthboard.cli.arguments import LISTS
from synthboard.conf import PACKAGED
from synthboard.config.sources import description, options, user_folders

METRIC_LINE = re.compile(r"^(\w+):.*# (.*)$", re.MULTILINE)


def show(arguments: Namespace) -> None:
    folders = user_folders(arguments.config_dir)
    sections = []
    for what in [arguments.what] if arguments.what else LISTS:
        group = what if what == "metrics" else what.removesuffix("s")
        found = {name: description(path) for name, path in options(group, folders).items()}
        title = "metric suites" if what == "metrics" else what
        sections.append(_section(f"{title} ({group}=)", found.items()))
    if arguments.what == "metrics":
        for pillar in ("fidelity", "utility", "privacy"):
            suite = (PACKAGED / "metrics" / f"{pillar}.yaml").read_text("utf-8")
            sections.append(_section(f"{pillar} metrics", METRIC_LINE.findall(suite)))
    print("\n\n".join(sections))


def _section(title: str, entries: Iterable[tuple[str, str]]) -> str:
    entries = list(entries)
    width = max(len(name) for name, _ in entries)
    return "\n".join([title, *(f"  {name:{width}}  {text}".rstrip() for name, text in entries)])
