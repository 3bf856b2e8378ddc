"""The weighting that overrides give a stored study, whose own may differ from any file."""

from collections.abc import Sequence

from synthboard.common.errors import InputError
from synthboard.common.labels import Label
from synthboard.config.composer import Composer
from synthboard.config.labels import differences, labelled_weighting
from synthboard.tabular.config import escape_interpolation
from synthboard.weighting.scheme import Weighting


def from_current_file(composer: Composer, stored: Weighting) -> Weighting:
    """The same scheme and overrides, from today's file. The stored one, if that can't be had."""
    lines = [f"weighting.{key}={text}" for key, text in stored.name.overrides.items()]
    try:
        return chosen_weighting(composer, [f"weighting={stored.name.name}", *lines], None)
    except InputError:
        return stored


def chosen_weighting(
    composer: Composer, overrides: Sequence[str], stored: Weighting | None
) -> Weighting:
    """`weighting=NAME` starts from that file. Without it, single weights change the stored ones."""
    parsed = composer.parse(overrides)
    if stored is None or any(override.key_or_group == "weighting" for override in parsed):
        return labelled_weighting(composer, composer.compose(overrides))
    if not overrides:
        return stored
    config = composer.applied(overrides, {"weighting": escape_interpolation(stored.config)})[
        "weighting"
    ]
    name = stored.name.name
    try:
        label = Label.of(name, differences(config, composer.plain("weighting", name)))
    except InputError:
        # The study has moved away from its scheme's file.
        changed = Label.of(name, differences(config, stored.config))
        label = Label(name, stored.name.overrides | changed.overrides)
    return Weighting.from_config(label, config)
