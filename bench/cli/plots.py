"""`synthboard plot`."""

import re
from argparse import Namespace
from dataclasses import fields, replace

from synthboard.curation.labels import split_label_list
from synthboard.store.folder import Store
from synthboard.workflows import plotting


def plot(arguments: Namespace) -> None:
    given = {field.name: getattr(arguments, field.name) for field in fields(plotting.PlotRequest)}
    for flag in ("metric", "datasets", "entrants"):
        given[flag] = split_label_list(given[flag], ()) or None
    request = plotting.PlotRequest(**given)
    if request.out is None:
        about = request.column or f"{'_'.join(request.metrics)}_by_{request.against}"
        # A column's name is the user's text, and must not lead out of the folder.
        request = replace(request, out=re.sub(r"\W+", "_", about)[:100] + ".pdf")
    store = Store.open(arguments.study)
    plotting.plot(store, request, arguments.overrides, arguments.config_dir)
    print(*request.paths, sep="\n")
