"""A form such as 100 · (1 − x), in which a table prints a number."""

import ast
import math
from dataclasses import dataclass

from synthboard.common.errors import InputError

TYPESET = str.maketrans("·×−", "**-")
LONGEST = 200


@dataclass(frozen=True)
class Form:
    """A straight line. Means, ranks and tests are then the same before and after it."""

    slope: float = 1.0
    offset: float = 0.0

    def __call__(self, value: float) -> float:
        return self.slope * value + self.offset


def parsed_form(text: str) -> Form:
    try:
        if len(text) <= LONGEST:
            form = _line(ast.parse(text.translate(TYPESET).strip(), mode="eval").body)
            if form.slope and math.isfinite(form.slope) and math.isfinite(form.offset):
                return form
    except (SyntaxError, ValueError, ArithmeticError):
        pass
    raise InputError(
        f"Can't use the form '{text}'. It must be a straight line in x, made of numbers, "
        "brackets and + - * /, such as 100 * (1 - x)."
    )


def _line(node: ast.expr) -> Form:
    match node:
        case ast.Name("x"):
            return Form()
        case ast.Constant(int(number) | float(number)):
            return Form(0.0, float(number))
        case ast.UnaryOp(ast.USub(), operand):
            return _times(_line(operand), -1)
        case ast.BinOp(left, operator, right):
            return _combined(_line(left), operator, _line(right))
    raise ValueError("no part of a form")


def _combined(left: Form, operator: ast.operator, right: Form) -> Form:
    match operator:
        case ast.Add():
            return Form(left.slope + right.slope, left.offset + right.offset)
        case ast.Sub():
            return Form(left.slope - right.slope, left.offset - right.offset)
        case ast.Mult() if not left.slope:
            return _times(right, left.offset)
        case ast.Mult() if not right.slope:
            return _times(left, right.offset)
        case ast.Div() if not right.slope:
            return _times(left, 1 / right.offset)
    raise ValueError("no straight line")


def _times(form: Form, factor: float) -> Form:
    return Form(form.slope * factor, form.offset * factor)
