"""Display names that match nothing in a study: slips, or names meant for another study."""

from collections.abc import Collection, Sequence
from difflib import get_close_matches

from synthboard.common.errors import InputError
from synthboard.common.labels import Label
from synthboard.leaderboard.cell_settings import settings_of
from synthboard.store.records import REPORTED, Cell


def check_names(
    keys: Collection[str], cells: Sequence[Cell], configs: Collection[str]
) -> list[str]:
    """Refuses a near miss, and returns a warning for each other key that names nothing.

    One table may serve several studies, so a key may be any of `configs`, the generators and
    datasets that could be run.
    """
    whole = {label for cell in cells for label in (cell.generator, cell.dataset)}
    labels = {*whole, *(label.name for label in whole)}
    settings = {*REPORTED, *(name for cell in cells for name in settings_of(cell))}
    known = labels | settings | {name.removeprefix("generator.") for name in settings}
    # What has a name of its own was not meant.
    unnamed = {name.casefold(): name for name in sorted(known.difference(keys))}
    warnings = []
    for key in (key for key in keys if key not in known):
        name = Label.parse(key).name
        if name in configs and name not in labels:
            continue
        nearest = get_close_matches(key.casefold(), unnamed, n=1, cutoff=0.75)
        hint = f" Did you mean '{unnamed[nearest[0]]}'?" if nearest else ""
        text = f"The table's names have '{key}', which is no entrant, dataset or setting here."
        # Another study may well have another variant of the same generator.
        if nearest and name not in labels:
            raise InputError(f"{text}{hint} If it is for another study, give a name to both.")
        warnings.append(text + hint)
    return warnings
