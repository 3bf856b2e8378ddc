"""Keeps users' text as text in Markdown, LaTeX, spreadsheets and terminals."""

import re
import unicodedata

LATEX_LETTERS = "ß ss, ø o, Ø O, æ ae, Æ AE, œ oe, Œ OE, ł l, Ł L, ı i"
# † and § are set as maths, since in some installations their text forms are bitmap fonts.
LATEX_MATH = (
    "† dagger, ‡ ddagger, § mathsection, ¶ mathparagraph, "
    "± pm, × times, ↑ uparrow, ↓ downarrow, ≤ le, ≥ ge, … ldots, α alpha, β beta, γ gamma, "
    "δ delta, ε varepsilon, λ lambda, μ mu, σ sigma, χ chi, → rightarrow, ◊ diamond, "
    "· cdot, ‖ Vert, ≈ approx, ∞ infty, ϵ epsilon, η eta, θ theta, ρ rho, τ tau, Δ Delta"
)
LATEX_SIGNS = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    # Braced, so that they form no ligature and are no argument to the line break before them.
    **{sign: f"{{{sign}}}" for sign in "[]*`-"},
    **{sign: f"\\{name}{{}}" for sign, name in map(str.split, LATEX_LETTERS.split(","))},
    **{sign: f"$\\{name}$" for sign, name in map(str.split, LATEX_MATH.split(","))},
    **{"‘": "{`}", "’": "'", "“": "``", "”": "''", "–": "--", "—": "---", "−": "$-$"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
}
COMBINING = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327"
LATEX_ACCENTS = dict(zip(COMBINING, "`'^~=u.\"rHvdc", strict=True))


def one_line(text: str) -> str:
    """Replaces line breaks, and the control characters that a terminal would obey, by a space."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]+", " ", text)


def markdown(text: str) -> str:
    # An underscore between letters or digits is no emphasis, and is common in names.
    special = r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])|^[#+-]"
    return re.sub(special, r"\\\g<0>", one_line(text))


def latex(text: str) -> str:
    """Escapes text so that it compiles with no package. A foreign letter becomes its code point."""
    composed = unicodedata.normalize("NFC", one_line(text))
    return re.sub(r"[^A-Za-z0-9 -]|-(?=-)", lambda match: _latex_character(match[0]), composed)


def _latex_character(character: str) -> str:
    if character in LATEX_SIGNS or character.isascii():
        return LATEX_SIGNS.get(character, character)
    letter, *accents = list(unicodedata.normalize("NFD", character))
    if not (letter.isascii() and letter.isalpha() and set(accents) <= set(LATEX_ACCENTS)):
        return f"{{[}}U+{ord(character):04X}{{]}}"
    for accent in accents:
        letter = f"\\{LATEX_ACCENTS[accent]}{{{letter}}}"
    return letter


def spreadsheet(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from reading the text as a formula."""
    # The CSV writer leaves a lone carriage return unquoted, and it would start a new row.
    text = re.sub(r"\r\n?", "\n", text)
    return f"'{text}" if re.match(r"\t|\s*[=+@-]", text) else text
