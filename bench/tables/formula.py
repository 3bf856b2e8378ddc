"""A formula such as 100 · (1 − x), which a table's `form` applies to a number before printing."""

import ast
import math
import operator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from numpy.polynomial import Polynomial

from synthboard.common.errors import InputError

ASCII_OPERATORS = str.maketrans("·×−", "**-")
OPERATIONS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}
MAX_LENGTH = 200


@dataclass(frozen=True)
class LinearFormula:
    """It must be linear, so that means, ranks and tests are the same before and after it."""

    slope: float
    offset: float

    def __call__(self, value: float) -> float:
        return self.slope * value + self.offset


def parse_formula(text: str) -> LinearFormula:
    with suppress(SyntaxError, ValueError, ArithmeticError):
        if len(text) <= MAX_LENGTH:
            tree = ast.parse(text.translate(ASCII_OPERATORS).strip(), mode="eval")
            # Only a straight line that isn't level has two coefficients.
            offset, slope = _polynomial(tree.body).coef.tolist()
            if math.isfinite(slope) and math.isfinite(offset):
                return LinearFormula(slope, offset)
    raise InputError(
        f"Can't use the form '{text}'. It must be a straight line in x, made of numbers, "
        "brackets and + - * /, such as 100 * (1 - x)."
    )


def _polynomial(node: ast.expr) -> Any:
    """Evaluates an expression in x as a NumPy polynomial."""
    match node:
        case ast.Name("x"):
            return Polynomial([0.0, 1.0])
        case ast.Constant(int(number) | float(number)):
            return Polynomial([float(number)])
        case ast.UnaryOp(ast.USub(), operand):
            return -_polynomial(operand)
        case ast.BinOp(left, ast.Div(), right):
            (divisor,) = _polynomial(right).coef.tolist()
            return _polynomial(left) * (1 / divisor)
        case ast.BinOp(left, sign, right) if type(sign) in OPERATIONS:
            return OPERATIONS[type(sign)](_polynomial(left), _polynomial(right))
    raise ValueError("This is not arithmetic.")
