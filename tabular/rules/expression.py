"""Parses and evaluates arithmetic on columns. Nothing that a user writes is ever executed."""

import ast
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from synthboard.common.errors import InputError
from synthboard.tabular.encoding import Floats

NAME = r"[^\W\d]\w*"
# Numbers come first, so that the e of 1e-3 is not taken for a name.
TOKEN = re.compile(
    rf"[\d.]+(?:[eE][-+]?\d+)?|`(?P<quoted>(?:[^`]|``)+)`|(?P<bare>{NAME})(?P<call>\s*\()?"
)
OPERATORS: dict[type[ast.AST], np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
}
FUNCTIONS: dict[str, np.ufunc] = {
    "abs": np.absolute,
    "sqrt": np.sqrt,
    "log": np.log,
    "floor": np.floor,
    "min": np.minimum,
    "max": np.maximum,
}
GRAMMAR = (
    f"A formula may hold columns, numbers, + - * / **, brackets, and {', '.join(FUNCTIONS)}. "
    "Put a name with spaces or signs between `backticks`."
)
Evaluator = Callable[[Mapping[str, Floats]], Any]


def quoted(name: str) -> str:
    """Returns a column's name as a formula writes it."""
    return name if re.fullmatch(NAME, name) else "`{}`".format(name.replace("`", "``"))


def names_in(text: str) -> list[str]:
    """Returns the words and quoted names in the text, other than those of functions."""
    return list(dict.fromkeys(filter(None, map(_column_name, TOKEN.finditer(text)))))


def without_names(text: str) -> str:
    return TOKEN.sub(lambda token: "" if _column_name(token) else token[0], text)


def split_formula(text: str) -> tuple[str, str]:
    """Returns the column and the expression of a formula such as "total = net + tax"."""
    first = TOKEN.match(text.strip())
    column = _column_name(first) if first else ""
    rest = text.strip()[first.end() if first else 0 :].strip()
    if not column or not rest.startswith("=") or not names_in(rest):
        raise InputError(f"Write '{text}' as a formula, such as 'total = net + tax'. {GRAMMAR}")
    parse(rest[1:])
    return column, rest[1:].strip()


def evaluate(text: str, values: Mapping[str, Floats]) -> Floats:
    """Returns the expression's value in each row, and NaN where it has no finite value."""
    with np.errstate(all="ignore"):
        result = parse(text)(values)
    return np.where(np.isfinite(result), result, np.nan)


@lru_cache(maxsize=1024)
def parse(text: str) -> Evaluator:
    # Python's parser is given placeholders, since a column's name can be any text.
    placeholders = {name: f"column{number}" for number, name in enumerate(names_in(text))}
    code = TOKEN.sub(lambda token: placeholders.get(_column_name(token), token[0]), text)
    names = {placeholder: name for name, placeholder in placeholders.items()}
    try:
        return _evaluator(ast.parse(code.strip(), mode="eval").body, names)
    except (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError):
        raise InputError(f"Can't read the formula '{text.strip()}'. {GRAMMAR}") from None


def _column_name(token: re.Match[str]) -> str:
    if token["quoted"]:
        return token["quoted"].replace("``", "`")
    return token["bare"] if token["bare"] and not token["call"] else ""


def _evaluator(node: ast.expr, names: Mapping[str, str]) -> Evaluator:
    match node:
        case ast.Constant(value=int(number) | float(number)):
            constant = np.float64(number)
            return lambda values: constant
        case ast.Name(id=placeholder) if placeholder in names:
            return lambda values: values[names[placeholder]]
        case ast.BinOp(op=operator, left=left, right=right):
            function, arguments = OPERATORS.get(type(operator)), [left, right]
        case ast.UnaryOp(op=operator, operand=operand):
            function, arguments = OPERATORS.get(type(operator)), [operand]
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
            function = FUNCTIONS.get(name)
        case _:
            raise SyntaxError
    if function is None or function.nin != len(arguments):
        raise SyntaxError
    parts = [_evaluator(argument, names) for argument in arguments]
    return lambda values: function(*(part(values) for part in parts))
