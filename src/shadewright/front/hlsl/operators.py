"""The types that HLSL's operators take and give. They all work component by component."""

from __future__ import annotations

from shadewright.front import tokens as T
from shadewright.front.check.checker import IMPOSSIBLE
from shadewright.front.check.conversions import coerce, number_literal
from shadewright.front.check.operators import check_binary
from shadewright.front.hlsl.context import Context
from shadewright.front.hlsl.conversions import common_shape, conversion_cost, convert, implicit, to_scalar
from shadewright.front.hlsl.numerics import LITERAL_INT, common_scalar, scalar_of, settled, spell, with_scalar
from shadewright.front.opcodes import binary_opcode, unary_opcode
from shadewright.front.syntax import RUNTIME, SEQUENCE, SHORT_CIRCUIT, Binary, Conditional, Expr, Unary
from shadewright.front.types import (
    B1,
    BOOL,
    ERROR,
    I32,
    MATRIX,
    SCALAR,
    TEXT,
    U32,
    Type,
    is_float,
    is_signed,
    numeric,
    same_type,
)
from shadewright.spirv.spec import Op


def condition(context: Context, expr: Expr) -> Expr:
    if expr.type.kind == SCALAR:
        return convert(context, expr, BOOL)
    hint = "; use any() or all()" if expr.type.kind <= MATRIX else ""
    return context.wrong(expr.token, f"a condition must be one value, not {spell(expr.type)}{hint}")


def type_unary(context: Context, node: Unary) -> None:
    type, operator = node.operand.type, node.token.kind
    if type.kind > MATRIX or (operator == T.TILDE and is_float(type.base)):
        context.error(node.token, f"'{node.token.text}' cannot be applied to {spell(type)}")
        return
    node.operand = to_scalar(node.operand, B1 if operator == T.BANG else I32 if type.base == B1 else scalar_of(type))
    node.type = node.operand.type
    node.op = 0 if operator == T.PLUS else unary_opcode(operator, node.type.base)


def type_binary(context: Context, node: Binary) -> None:
    """Leaves the type ERROR, with nothing reported, if the operands are not numbers."""
    left, right, operator = node.left.type, node.right.type, node.operator
    if left is right and left.kind <= MATRIX and T.PLUS <= operator <= T.SLASH and left.base != B1 and not left.name:
        node.type = left
        node.op = binary_opcode(operator, left.base)
        return
    if node.form == SEQUENCE:
        node.type = right
        return
    if left.kind > MATRIX or right.kind > MATRIX or operator == T.CARET_CARET:
        return
    scalar = _operand_scalar(context, node)
    is_compound = node.token.kind > T.ASSIGN
    type = with_scalar(left, scalar) if is_compound else common_shape(left, right, scalar)
    if type is None or (is_compound and conversion_cost(context, right, type) == IMPOSSIBLE):
        return
    if T.SHIFT_LEFT <= operator <= T.CARET and (is_float(left.base) or is_float(right.base)):
        return
    node.op = _opcode(operator, type.base)
    node.left, node.right = _operand(context, node.left, type), _operand(context, node.right, type)
    node.type = with_scalar(type, B1) if operator >= T.LESS else type
    if operator == T.SHIFT_LEFT or operator == T.SHIFT_RIGHT:
        # HLSL uses the low bits of the count, where SPIR-V leaves a large count undefined.
        mask = number_literal(node.token, with_scalar(BOOL, scalar), type.shape.width - 1)
        node.right = check_binary(context, Binary(node.right.token, T.AMPERSAND, node.right, mask))
    elif operator >= T.AND_AND and context.is_modern and context.operands is None:
        node.form = SHORT_CIRCUIT
        if type.kind != SCALAR:
            name = "and" if operator == T.AND_AND else "or"
            context.error(node.token, f"in HLSL 2021 '{node.token.text}' takes only scalars; use {name}(a, b)")
    if type.kind == MATRIX and (node.left.value is None or node.right.value is None):
        node.traits = RUNTIME


def _operand_scalar(context: Context, node: Binary) -> int:
    operator = node.operator
    if operator >= T.AND_AND:
        return B1
    left = scalar_of(node.left.type)
    is_shift = operator == T.SHIFT_LEFT or operator == T.SHIFT_RIGHT
    if is_shift and left == LITERAL_INT and scalar_of(node.right.type) != LITERAL_INT:
        return _shifted_literal(context, node)
    scalar = left if is_shift else common_scalar(left, scalar_of(node.right.type))
    if scalar == B1 and operator != T.EQUAL_EQUAL and operator != T.BANG_EQUAL:
        return I32
    return (
        settled(scalar) if scalar >= LITERAL_INT and (node.left.value is None or node.right.value is None) else scalar
    )


def _shifted_literal(context: Context, node: Binary) -> int:
    """`0xFFFFFFFF >> n` shifts zeros in, and up to HLSL 2021 `1 << n` is unsigned if n is."""
    numbers = node.left.value or [-1]
    follows_count = node.right.type.base == U32 and context.settings.version <= 2021
    return U32 if min(numbers) >= 0 and (max(numbers) >= 1 << 31 or follows_count) else I32


def _opcode(operator: int, base: int) -> int:
    if operator == T.PERCENT:
        return Op.FRem if is_float(base) else Op.SRem if is_signed(base) else Op.UMod
    return binary_opcode(operator, base)


def _operand(context: Context, expr: Expr, type: Type) -> Expr:
    """A scalar stays one: lowering repeats it where it must."""
    return to_scalar(expr, scalar_of(type)) if expr.type.kind == SCALAR else implicit(context, expr, type)


def type_conditional(context: Context, node: Conditional) -> None:
    chooser, a, b = node.condition.type, node.if_true.type, node.if_false.type
    node.eager = not context.is_modern or chooser.kind != SCALAR or context.operands is not None
    if a.kind > MATRIX or b.kind > MATRIX or a is b and a.name:
        _choose_objects(context, node)
        return
    type = common_shape(a, b, common_scalar(scalar_of(a), scalar_of(b)))
    if type is not None and SCALAR < chooser.kind <= MATRIX:
        if context.is_modern and context.operands is None:
            context.error(node.token, "in HLSL 2021 '?:' takes only a scalar condition; use select(c, a, b)")
        type = common_shape(chooser, type, settled(scalar_of(type)))
        if type is not None:
            node.condition = implicit(context, node.condition, with_scalar(type, B1))
    else:
        node.condition = condition(context, node.condition)
    if type is None:
        context.error(node.token, f"'?:' cannot choose between {spell(a)} and {spell(b)} by {spell(chooser)}")
    elif node.condition.type is not ERROR:
        node.if_true, node.if_false = implicit(context, node.if_true, type), implicit(context, node.if_false, type)
        node.type = type


def _choose_objects(context: Context, node: Conditional) -> None:
    a, b = node.if_true.type, node.if_false.type
    if a is TEXT:
        context.error(node.token, "'?:' cannot choose between strings")
        return
    node.eager = node.eager and a.kind <= MATRIX
    node.condition = condition(context, node.condition)
    type = a if same_type(a, b) or conversion_cost(context, b, a) != IMPOSSIBLE else b
    node.if_true = coerce(context, node.if_true, type, "to match the other side of '?:'")
    node.if_false = coerce(context, node.if_false, type, "to match the other side of '?:'")
    if node.condition.type is not ERROR and node.if_true.type is not ERROR and node.if_false.type is not ERROR:
        node.type = type
        context.program.needs_legalizing |= type.has_handle


def as_index(context: Context, index: Expr) -> Expr:
    """Any number can be an index."""
    type = index.type
    if type.kind > MATRIX or (type.kind == SCALAR and not is_float(type.base) and type.base != B1):
        return index
    return implicit(context, index, numeric(I32 if is_float(type.base) or type.base == B1 else type.base))
