"""The weighting that overrides give a stored study, whose own may differ from any file."""

from collections.abc import Sequence
from typing import Any

from synthboard.common.errors import InputError
from synthboard.common.labels import split_label
from synthboard.config.composer import Composer
from synthboard.config.labels import differences, labelled, labelled_weighting
from synthboard.tabular.config import escape_interpolation
from synthboard.weighting.scheme import Weighting

# A weighting's label and its config.
Labelled = tuple[str, dict[str, Any]]


def as_it_is_today(composer: Composer, stored: Labelled | None) -> Labelled | None:
    """The same scheme and overrides, from today's file. The stored one, if that can't be had."""
    if stored is None:
        return None
    name, changes = split_label(stored[0])
    lines = [f"weighting.{key}={text}" for key, text in changes.items()]
    try:
        today = chosen_weighting(composer, [f"weighting={name}", *lines], None)
        Weighting.from_config(*today)
    except InputError:
        return stored
    return today


def chosen_weighting(
    composer: Composer, overrides: Sequence[str], stored: Labelled | None
) -> Labelled:
    """`weighting=NAME` starts from that file. Without it, single weights change the stored ones."""
    parsed = composer.parse(overrides)
    if stored is None or any(override.key_or_group == "weighting" for override in parsed):
        composed = composer.compose(overrides)
        return labelled_weighting(composer, composed).name, composed.settings.weighting
    if not overrides:
        return stored
    label, before = stored
    now = composer.applied(overrides, {"weighting": escape_interpolation(before)})["weighting"]
    try:
        name = split_label(label)[0]
        return labelled(name, differences(now, composer.plain("weighting", name))), now
    except InputError:
        # The study has moved away from its scheme's file.
        return labelled(label, differences(now, before)), now
