"""Products, transposes and reductions of vectors and matrices."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.front import tokens as T
from shadewright.front.check.calls import bind
from shadewright.front.check.conversions import assemble
from shadewright.front.check.operators import check_binary
from shadewright.front.hlsl.context import Context
from shadewright.front.hlsl.conversions import implicit, renumbered, to_scalar
from shadewright.front.hlsl.nodes import Steps, element_at
from shadewright.front.hlsl.numerics import common_scalar, height_of, scalar_of, settled, shaped, spell, width_of
from shadewright.front.recipes import parse_recipe
from shadewright.front.symbols import Function, parameter
from shadewright.front.syntax import Binary, Call, Expr, Name
from shadewright.front.types import B1, BOOL, F32, I32, MATRIX, SCALAR, Type, is_float
from shadewright.source.token import Token

_FUNCTIONS: Final[dict[tuple[str, Type, Type], Function]] = {}


def cell_of(value: Expr, row: int, column: int) -> Expr:
    """A vector counts as one row or as one column."""
    if value.type.kind == MATRIX:
        return element_at(element_at(value, row), column)
    return element_at(value, row + column)


def operate(context: Context, token: Token, operator: int, left: Expr, right: Expr) -> Expr:
    return check_binary(context, Binary(token, operator, left, right))


def apply(context: Context, token: Token, recipe: str, result: Type, arguments: list[Expr]) -> Expr:
    """One instruction on the arguments `a`, `b` and `c`, folded if they are constant."""
    key = (recipe, arguments[0].type, arguments[-1].type)
    function = _FUNCTIONS.get(key)
    if function is None:
        names = ["a", "b", "c"][: len(arguments)]
        function = Function(
            token.text, None, result, [parameter(names[at], each.type) for at, each in enumerate(arguments)]
        )
        function.recipe = parse_recipe(recipe, names)
        _FUNCTIONS[key] = function
    return bind(context, Call(token, Name(token), arguments), function)


def _sum(context: Context, token: Token, operator: int, terms: list[Expr]) -> Expr:
    total = terms[0]
    for term in terms[1:]:
        total = operate(context, token, operator, total, term)
    return total


def dot(context: Context, token: Token, a: Expr, b: Expr) -> Expr:
    """Of two values of one type."""
    if a.type.kind == SCALAR:
        return operate(context, token, T.STAR, a, b)
    if is_float(a.type.base):
        return apply(context, token, "Dot", shaped(scalar_of(a.type), 0, 0), [a, b])
    steps = Steps()
    products = steps.hold(operate(context, token, T.STAR, a, b))
    return steps.then(_sum(context, token, T.PLUS, [element_at(products, at) for at in range(a.type.rows)]))


def multiply(context: Context, token: Token, a: Expr, b: Expr) -> Expr:
    left, right = a.type, b.type
    if not width_of(left) or not width_of(right):
        return operate(context, token, T.STAR, a, b)
    scalar = settled(common_scalar(scalar_of(left), scalar_of(right)))
    scalar = I32 if scalar == B1 else scalar
    height, width = height_of(left), width_of(right) if height_of(right) else 0
    inner = min(width_of(left), height_of(right) or width_of(right))
    a = implicit(context, a, shaped(scalar, height, inner))
    b = implicit(context, b, shaped(scalar, inner, width) if width else shaped(scalar, 0, inner))
    if not height and not width:
        return dot(context, token, a, b)
    result = shaped(scalar, height, width) if height and width else shaped(scalar, 0, height + width)
    if is_float(result.base) and 1 not in (height, inner, width):
        # Each matrix is stored as its transpose, so the operands swap.
        op = "MatrixTimesVector" if not height else "MatrixTimesMatrix" if width else "VectorTimesMatrix"
        return apply(context, token, f"{op}(b, a)", result, [a, b])
    steps = Steps()
    a, b = steps.hold(a), steps.hold(b)
    cells: list[Expr] = []
    for row in range(height or 1):
        for column in range(width or 1):
            terms = [
                operate(context, token, T.STAR, cell_of(a, row, at), cell_of(b, at, column)) for at in range(inner)
            ]
            cells.append(_sum(context, token, T.PLUS, terms))
    return steps.then(assemble(token, result, cells) if cells[1:] else renumbered(cells[0], result))


def transpose(context: Context, token: Token, matrix: Expr) -> Expr:
    type = matrix.type
    if not height_of(type):
        return context.wrong(token, f"'transpose' needs a matrix, not {spell(type)}")
    result = shaped(scalar_of(type), width_of(type), height_of(type))
    if type.kind != MATRIX:
        return renumbered(matrix, result)
    if is_float(type.base):
        return apply(context, token, "Transpose", result, [matrix])
    steps = Steps()
    held = steps.hold(matrix)
    cells = [cell_of(held, row, column) for column in range(width_of(type)) for row in range(height_of(type))]
    return steps.then(assemble(token, result, cells))


def determinant(context: Context, token: Token, matrix: Expr) -> Expr:
    type = matrix.type
    if not height_of(type) or height_of(type) != width_of(type):
        return context.wrong(token, f"'determinant' needs a square matrix, not {spell(type)}")
    scalar = settled(scalar_of(type)) if is_float(type.base) else F32
    if type.kind == SCALAR:
        return renumbered(matrix, shaped(scalar, 0, 0))
    return apply(context, token, "Determinant", shaped(scalar, 0, 0), [to_scalar(matrix, scalar)])


def reduce(context: Context, token: Token, value: Expr, op: str) -> Expr:
    """`op` is Any or All."""
    value = to_scalar(value, B1)
    if value.type.kind == SCALAR:
        return renumbered(value, BOOL)
    if value.type.kind != MATRIX:
        return apply(context, token, op, BOOL, [value])
    steps = Steps()
    held = steps.hold(value)
    rows = [reduce(context, token, element_at(held, row), op) for row in range(value.type.columns)]
    return steps.then(_sum(context, token, T.AND_AND if op == "All" else T.BAR_BAR, rows))
