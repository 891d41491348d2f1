"""The value that a specialisation expression has when nothing is specialised. Buffer layouts rest on it."""

from __future__ import annotations

from shadewright.front.check.operators import fold_binary
from shadewright.front.syntax import Binary, Conditional, Construct, Convert, Expr, Field, Index, Name, Unary
from shadewright.front.types import VECTOR
from shadewright.spirv.evaluate import convert, evaluate
from shadewright.spirv.shape import Number


def default_value(expr: Expr) -> list[Number]:
    """Empty if it cannot be worked out."""
    chain: list[Binary] = []
    while isinstance(expr, Binary) and expr.value is None:
        chain.append(expr)
        expr = expr.left
    value = _default_operand(expr)
    for node in reversed(chain):
        right = default_value(node.right)
        value = (fold_binary(node, value, right) or []) if value and right else []
    return value


def _default_operand(expr: Expr) -> list[Number]:
    if expr.value is not None:
        return expr.value
    if isinstance(expr, Name):
        return (expr.variable.value or []) if expr.variable is not None else []
    if isinstance(expr, Conditional):
        return default_value(expr.if_true if default_value(expr.condition) == [1] else expr.if_false)
    if isinstance(expr, Construct):
        return [number for argument in expr.arguments for number in default_value(argument)][: expr.type.components]
    if not isinstance(expr, (Unary, Convert, Field, Index)):
        return []
    operand = default_value(expr.operand)
    source = expr.operand.type
    size = expr.type.components
    if len(operand) != source.components:
        return []
    if isinstance(expr, Unary):
        return (evaluate(expr.op, expr.type.shape, [source.shape], [operand]) or []) if expr.op else operand
    if isinstance(expr, Convert):
        return [convert(number, source.shape, expr.type.shape) for number in operand] * (size // len(operand))
    if isinstance(expr, Index):
        start = int((expr.index.value or [0])[0]) * size
    elif source.kind <= VECTOR:
        return [operand[component] for component in expr.swizzle]
    else:
        start = sum([member.type.components for member in source.members[: expr.member]])
    return operand[start : start + size]
