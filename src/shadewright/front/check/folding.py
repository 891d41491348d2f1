"""The value of each kind of node, given the values of its operands. A value lists every component, flat."""

from __future__ import annotations

from shadewright.front import tokens as T
from shadewright.front.syntax import WHOLE, Binary, Field, Index, Unary
from shadewright.front.types import BF16, COOPERATIVE, MATRIX, SCALAR, Type
from shadewright.spirv.evaluate import convert, evaluate
from shadewright.spirv.shape import Number


def fold_unary(node: Unary, operand: list[Number]) -> list[Number] | None:
    return evaluate(node.op, node.type.shape, [node.operand.type.shape], [operand]) if node.op else operand


def fold_binary(node: Binary, left: list[Number], right: list[Number]) -> list[Number] | None:
    if node.form == WHOLE:
        equal = all(a == b for a, b in zip(left, right, strict=True))
        return [int(equal == (node.operator == T.EQUAL_EQUAL))]
    return evaluate(node.op, node.type.shape, [node.left.type.shape, node.right.type.shape], [left, right])


def fold_choice(condition: list[Number], if_true: list[Number], if_false: list[Number]) -> list[Number]:
    if len(condition) == 1:
        return if_true if condition[0] else if_false
    return [a if pick else b for pick, a, b in zip(condition, if_true, if_false, strict=True)]


def fold_field(node: Field, operand: list[Number]) -> list[Number]:
    if node.member < 0:
        return [operand[component] for component in node.swizzle]
    members = node.operand.type.members
    start = 0
    for index in range(node.member):
        start += members[index].type.components
    return operand[start : start + node.type.components]


def fold_index(node: Index, operand: list[Number], position: int) -> list[Number]:
    size = node.type.components
    return operand if node.operand.type.kind == COOPERATIVE else operand[position * size : (position + 1) * size]


def fold_conversion(value: list[Number], source: Type, target: Type) -> list[Number]:
    if source.base != target.base:
        value = [_converted(number, source, target) for number in value]
    return value * target.components if source.kind == SCALAR else value


def _converted(number: Number, source: Type, target: Type) -> Number:
    number = convert(number, source.shape, target.shape)
    if target.base < BF16:
        return number
    from shadewright.front.minifloats import round_minifloat

    return round_minifloat(float(number), target.base)


def fold_construct(type: Type, first: Type, numbers: list[Number]) -> list[Number]:
    """`numbers` are those of all the arguments, and `first` is the first one's type."""
    if type.kind == MATRIX and len(numbers) == first.components and (first.kind == SCALAR or first.kind == MATRIX):
        return _matrix_value(type, first, numbers)
    return numbers if len(numbers) <= type.components else numbers[: type.components]


def _matrix_value(type: Type, source: Type, value: list[Number]) -> list[Number]:
    """One scalar fills the diagonal; another matrix fills the corner of an identity matrix."""
    result: list[Number] = []
    for column in range(type.columns):
        for row in range(type.rows):
            if source.kind == MATRIX and column < source.columns and row < source.rows:
                result.append(value[column * source.rows + row])
            elif source.kind == SCALAR and row == column:
                result.append(value[0])
            else:
                result.append(1.0 if row == column else 0.0)
    return result
