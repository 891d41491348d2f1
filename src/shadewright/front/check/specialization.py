"""The value that a specialisation expression has when nothing is specialised. Buffer layouts rest on it."""

from __future__ import annotations

from shadewright.front.check import folding
from shadewright.front.syntax import Binary, Conditional, Construct, Convert, Expr, Field, Index, Length, Name, Unary
from shadewright.front.types import ARRAY, MATRIX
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
        value = (folding.fold_binary(node, value, right) or []) if value and right else []
    return value


def _default_operand(expr: Expr) -> list[Number]:
    if expr.value is not None:
        return expr.value
    if isinstance(expr, Name):
        return (expr.variable.value or []) if expr.variable is not None else []
    if isinstance(expr, Length):
        return [expr.operand.type.length] if expr.operand.type.kind == ARRAY else []
    if isinstance(expr, Conditional):
        condition, if_true, if_false = [default_value(part) for part in (expr.condition, expr.if_true, expr.if_false)]
        return folding.fold_choice(condition, if_true, if_false) if condition and if_true and if_false else []
    if isinstance(expr, Construct):
        if not expr.arguments:
            return [0] * expr.type.components if expr.type.kind <= MATRIX else []
        parts = [default_value(argument) for argument in expr.arguments]
        numbers = [number for part in parts for number in part]
        return folding.fold_construct(expr.type, expr.arguments[0].type, numbers) if all(parts) else []
    if not isinstance(expr, (Unary, Convert, Field, Index)):
        return []
    operand = default_value(expr.operand)
    if not operand:
        return []
    if isinstance(expr, Unary):
        return folding.fold_unary(expr, operand) or []
    if isinstance(expr, Convert):
        return folding.fold_conversion(operand, expr.operand.type, expr.type)
    if isinstance(expr, Index):
        return folding.fold_index(expr, operand, int((expr.index.value or [0])[0]))
    return folding.fold_field(expr, operand)
