"""Sets up Jinja for the report, and for any page that should look like it."""

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from synthboard.tables.formats import number_text


def template_environment(*packages: str) -> Environment:
    """Finds templates in each package's `assets` folder, and then in the report's."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(p, "assets") for p in (*packages, "synthboard.report")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters["number"] = number_text
    environment.filters["ordinal"] = ordinal
    return environment


def ordinal(place: int) -> str:
    is_teen = place % 100 in (11, 12, 13)
    ending = "th" if is_teen else {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")
    return f"{place:,}{ending}"
