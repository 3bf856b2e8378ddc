"""The templates' surroundings, for the report and for any page that should look like it."""

import math

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined


def environment(*packages: str) -> Environment:
    """Finds templates in each package's `assets` folder, and then in the report's."""
    found = Environment(
        loader=ChoiceLoader([PackageLoader(p, "assets") for p in (*packages, "synthboard.report")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    found.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    found.filters["number"] = number
    found.filters["ordinal"] = ordinal
    return found


def ordinal(place: int) -> str:
    ending = {1: "st", 2: "nd", 3: "rd"}.get(0 if place % 100 in (11, 12, 13) else place % 10, "th")
    return f"{place:,}{ending}"


def number(value: float | None, style: str = ".3f") -> str:
    if value is None or math.isnan(value):
        return "–"
    return format(value, f"z{style}").replace("-", "−")
