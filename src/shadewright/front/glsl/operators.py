"""GLSL's implicit conversions, and the types that its operators take and give."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.front import tokens as T
from shadewright.front import types
from shadewright.front.check.checker import IMPOSSIBLE
from shadewright.front.check.conversions import convert, to_base
from shadewright.front.glsl.context import Context
from shadewright.front.glsl.tables.requirements import IMPLICIT_CONVERSIONS, MODERN
from shadewright.front.glsl.type_names import spell
from shadewright.front.opcodes import binary_opcode, product_opcode, unary_opcode
from shadewright.front.syntax import LINEAR, RUNTIME, SEQUENCE, SHORT_CIRCUIT, WHOLE, Binary, Conditional, Expr, Unary
from shadewright.front.types import (
    ARRAY,
    B1,
    BF16,
    BOOL,
    COOPERATIVE,
    ERROR,
    F32,
    F64,
    I32,
    MATRIX,
    REFERENCE,
    SCALAR,
    STRUCT,
    VECTOR,
    WIDTHS,
    Type,
    is_float,
    is_integer,
    is_signed,
    numeric,
    same_type,
)
from shadewright.source.token import Token
from shadewright.spirv.spec import Op

_TO_UNSIGNED: Final = "400 ARB_gpu_shader5 EXT_shader_implicit_conversions explicit_types"
_PROMOTION: Final = 1
_COOPERATIVE_MATRICES: Final = (Op.TypeCooperativeMatrixKHR, Op.TypeCooperativeMatrixNV)
_NEXT_FLOAT: Final = {types.F16: F32, F32: F64, BF16: F32, types.E4M3: types.F16, types.E5M2: types.F16}


def base_cost(context: Context, source: int, target: int) -> int:
    """Conversions only widen, or go from signed to unsigned, or from integer to a float that is as wide."""
    if source == B1 or target == B1 or target >= BF16 or WIDTHS[target] < WIDTHS[source]:
        return IMPOSSIBLE
    if not context.features.allows(IMPLICIT_CONVERSIONS):
        return IMPOSSIBLE
    same_width = WIDTHS[target] == WIDTHS[source]
    if is_float(source):
        return IMPOSSIBLE if same_width or not is_float(target) else _PROMOTION if _NEXT_FLOAT[source] == target else 2
    if is_float(target):
        return 4 if target == F64 else 3
    if same_width and (is_signed(target) or (source == I32 and not context.features.allows(_TO_UNSIGNED))):
        return IMPOSSIBLE
    return _PROMOTION if target == I32 else 2


def conversion_cost(context: Context, source: Type, target: Type) -> int:
    if source.kind > MATRIX or source.kind != target.kind or source.rows != target.rows:
        return IMPOSSIBLE
    return (
        base_cost(context, source.base, target.base)
        if source.columns == target.columns and source is not target
        else IMPOSSIBLE
    )


def _common_base(context: Context, a: int, b: int) -> int:
    """-1 if there is none."""
    if a == b or base_cost(context, b, a) != IMPOSSIBLE:
        return a
    if base_cost(context, a, b) != IMPOSSIBLE:
        return b
    for wider in (F32, F64) if is_float(a) != is_float(b) else ():
        if base_cost(context, a, wider) != IMPOSSIBLE and base_cost(context, b, wider) != IMPOSSIBLE:
            return wider
    return -1


def type_unary(context: Context, node: Unary) -> None:
    type, operator = node.operand.type, node.token.kind
    op = unary_opcode(T.MINUS if operator == T.PLUS else operator, type.base) if type.kind <= COOPERATIVE else 0
    if operator == T.TILDE and type.op in _COOPERATIVE_MATRICES:
        op = 0
    if not op or (operator == T.BANG and type is not BOOL) or type.base >= BF16:
        hint = "; use not()" if type.base == B1 and operator == T.BANG else ""
        context.error(node.token, f"'{node.token.text}' cannot be applied to {spell(type)}{hint}")
        return
    if operator == T.TILDE:
        context.features.require(node.token, "'~'", MODERN)
    node.op = 0 if operator == T.PLUS else op
    node.type = type


def type_binary(context: Context, node: Binary) -> None:
    left, right, operator = node.left.type, node.right.type, node.operator
    if left is right and left.kind <= VECTOR and T.PLUS <= operator <= T.SLASH and B1 < left.base < BF16:
        node.type = left
        node.op = binary_opcode(operator, left.base)
        return
    if node.form == SEQUENCE:
        node.type = right
        if context.version >= (300 if context.es else 130):
            node.traits = RUNTIME
        return
    if T.PERCENT <= operator <= T.CARET:
        context.features.require(node.token, f"'{node.token.text}'", MODERN)
    if operator == T.EQUAL_EQUAL or operator == T.BANG_EQUAL:
        if _unify(context, node) and _is_comparable(context, node.token, node.left.type):
            node.type, node.form = BOOL, WHOLE
    elif left.kind <= COOPERATIVE and right.kind <= COOPERATIVE:
        node.type = _numeric_result(context, node)
    elif left.kind == REFERENCE or right.kind == REFERENCE:
        node.type = _address_result(context, node)
    if node.type is ERROR:
        hint = ""
        if left.kind == VECTOR and T.LESS <= operator <= T.GREATER_EQUAL:
            hint = "; compare vectors with lessThan() and its kin"
        elif left.kind <= MATRIX and right.kind <= MATRIX and _common_base(context, left.base, right.base) < 0:
            hint = "; convert one of them first"
        context.error(node.token, f"'{node.token.text}' cannot be applied to {spell(left)} and {spell(right)}{hint}")


def _unify(context: Context, node: Binary) -> bool:
    pair = unified(context, node.left, node.right)
    if pair is not None:
        node.left, node.right = pair
    return pair is not None


def unified(context: Context, a: Expr, b: Expr) -> tuple[Expr, Expr] | None:
    if same_type(a.type, b.type):
        return a, b
    if conversion_cost(context, a.type, b.type) != IMPOSSIBLE:
        return convert(context, a, b.type), b
    return (a, convert(context, b, a.type)) if conversion_cost(context, b.type, a.type) != IMPOSSIBLE else None


def _is_comparable(context: Context, token: Token, type: Type) -> bool:
    if type.kind == ARRAY or type.kind == STRUCT:
        check_whole_use(context, token, type)
        parts = types.types_within(type)
        return type.has_handle or all(_is_comparable(context, token, p) for p in parts if p.kind not in (ARRAY, STRUCT))
    return (type.kind <= MATRIX and type.base < BF16) or type.kind == REFERENCE


def check_whole_use(context: Context, token: Token, type: Type) -> None:
    """For assigning, comparing or choosing a whole array, struct or handle."""
    if type.has_handle:
        context.error(token, f"'{token.text}' cannot be applied to {spell(type)}: it is or holds an opaque type")
    elif type.is_block:
        context.error(token, f"'{token.text}' cannot be applied to a whole block")
    elif type.kind == ARRAY and not type.length:
        context.error(token, f"'{token.text}' cannot be applied to an array of unknown size")
    elif context.version < 120 and any(part.kind == ARRAY for part in types.types_within(type)):
        context.features.require(token, f"'{token.text}' on arrays", "120 es300")


def _numeric_result(context: Context, node: Binary) -> Type:
    left, right, operator = node.left.type, node.right.type, node.operator
    if operator > T.SLASH and (left.op in _COOPERATIVE_MATRICES or right.op in _COOPERATIVE_MATRICES):
        return ERROR
    if operator == T.SHIFT_LEFT or operator == T.SHIFT_RIGHT:
        node.op = binary_opcode(operator, left.base)
        fits = right.kind == SCALAR or (right.kind == left.kind and right.rows == left.rows)
        return left if node.op and is_integer(right.base) and fits else ERROR
    is_cooperative = left.kind == COOPERATIVE or right.kind == COOPERATIVE
    base = _common_base(context, left.base, right.base)
    if is_cooperative and base != (left.base if left.kind == COOPERATIVE else right.base):
        return ERROR
    node.op = binary_opcode(operator, base) if 0 <= base < BF16 else 0
    if not node.op or (is_cooperative and left.kind == right.kind and not same_type(left, right)):
        return ERROR
    node.left, node.right = to_base(context, node.left, base), to_base(context, node.right, base)
    left, right = node.left.type, node.right.type
    if operator >= T.LESS:
        if operator == T.AND_AND or operator == T.BAR_BAR:
            node.form = SHORT_CIRCUIT
        return BOOL if left.kind == SCALAR and right.kind == SCALAR else ERROR
    if left.kind == SCALAR or right.kind == SCALAR:
        return right if left.kind == SCALAR else left
    if operator == T.STAR and not is_cooperative and (left.kind == MATRIX or right.kind == MATRIX):
        node.form, node.op = LINEAR, product_opcode(left, right)
        if left.kind == VECTOR:
            return numeric(base, right.columns) if left.rows == right.rows else ERROR
        return numeric(base, left.rows, right.columns) if left.columns == right.rows else ERROR
    return left if same_type(left, right) else ERROR


def _address_result(context: Context, node: Binary) -> Type:
    left, right = node.left.type, node.right.type
    reference, other = (left, right) if left.kind == REFERENCE else (right, left)
    if node.operator != T.PLUS and (node.operator != T.MINUS or reference is not left):
        return ERROR
    context.features.require(node.token, "arithmetic on a buffer reference", "EXT_buffer_reference2")
    members = reference.element.members
    if not members or (members[-1].type.kind == ARRAY and not members[-1].type.length):
        return ERROR
    node.op = binary_opcode(node.operator, I32)
    node.traits = RUNTIME
    if other is reference:
        return numeric(types.I64) if node.operator == T.MINUS else ERROR
    return reference if other.kind == SCALAR and is_integer(other.base) else ERROR


def type_conditional(context: Context, node: Conditional) -> None:
    node.condition = context.condition(node.condition)
    pair = unified(context, node.if_true, node.if_false)
    if pair is None:
        found = f"{spell(node.if_true.type)} and {spell(node.if_false.type)}"
        context.error(node.token, f"both sides of '?:' must have the same type, not {found}")
    elif node.condition.type is not ERROR:
        node.if_true, node.if_false = pair
        node.type = node.if_true.type
        if node.type.kind > MATRIX:
            check_whole_use(context, node.token, node.type)
