"""What GLSL's constructors and initializer lists accept."""

from __future__ import annotations

from shadewright.front import types
from shadewright.front.check.conversions import assemble, coerce, convert, number_literal, to_base
from shadewright.front.check.expressions import check_initializer, sized_like
from shadewright.front.glsl.context import Context
from shadewright.front.glsl.tables.requirements import PACK_420
from shadewright.front.glsl.type_names import spell
from shadewright.front.packing import reference_stride
from shadewright.front.syntax import RUNTIME, SEQUENCE, SPECIALIZED, Binary, Braces, Construct, Convert, Expr, Missing
from shadewright.front.tokens import MINUS
from shadewright.front.types import (
    ARRAY,
    COOPERATIVE,
    ERROR,
    IMAGE,
    MATRIX,
    REFERENCE,
    SAMPLER,
    SCALAR,
    STRUCT,
    VECTOR,
    Type,
    array_of,
    image_of,
    image_variant,
    numeric,
    parts_of,
    same_type,
)
from shadewright.source.token import Token
from shadewright.spirv.spec import Op


def construct(context: Context, token: Token, type: Type, arguments: list[Expr]) -> Expr:
    if not arguments:
        return context.wrong(token, f"the constructor of {spell(type)} needs arguments")
    first = arguments[0]
    if type.kind <= MATRIX and first.type.kind <= MATRIX:
        return _numeric(context, token, type, arguments)
    if type.kind == ARRAY:
        return _array(context, token, type, arguments)
    if type.kind == STRUCT and not type.is_block and not type.has_handle:
        return _from_parts(context, token, type, arguments)
    if type.kind == IMAGE and image_of(type).role == "sampler":
        return _combined_sampler(context, token, type, arguments)
    if type.kind == COOPERATIVE:
        return _cooperative(context, token, type, arguments)
    if len(arguments) == 1 and _converts_as_address(context, token, first.type, type):
        address = _constant_address(first) if type.kind == SCALAR else None
        return convert(context, first, type) if address is None else number_literal(token, type, address % (1 << 64))
    given = ", ".join([spell(argument.type) for argument in arguments])
    return context.wrong(token, f"{spell(type)} cannot be constructed from {given}")


def _numeric(context: Context, token: Token, type: Type, arguments: list[Expr]) -> Expr:
    given = 0
    for argument in arguments:
        source = argument.type
        if source.kind > MATRIX:
            return context.wrong(argument.token, f"{spell(type)} cannot be constructed from {spell(source)}")
        if given >= type.components:
            return context.wrong(argument.token, f"this is one argument too many for {spell(type)}")
        if source.kind == MATRIX and type.kind == MATRIX:
            if len(arguments) > 1:
                return context.wrong(argument.token, "a matrix that is made from a matrix takes no other argument")
            context.features.require(token, "a matrix made from a matrix", "120 es100")
            given = type.components
        given += source.components
    first = arguments[0].type
    if len(arguments) == 1:
        if (first.kind == SCALAR and type.kind != MATRIX) or (
            first.rows == type.rows and first.columns == type.columns
        ):
            return convert(context, arguments[0], type)
    if given < type.components and given > 1:
        return context.wrong(
            token, f"{spell(type)} needs {type.components} components, but these arguments give {given}"
        )
    for index in range(len(arguments)):
        arguments[index] = to_base(context, arguments[index], type.base)
    return assemble(token, type, arguments)


def _array(context: Context, token: Token, type: Type, arguments: list[Expr]) -> Expr:
    element = sized_like(type.element, arguments[0].type)
    return _from_parts(context, token, array_of(element, type.length or len(arguments), type.length_source), arguments)


def _from_parts(context: Context, token: Token, type: Type, arguments: list[Expr]) -> Expr:
    wanted = len(type.members) if type.kind == STRUCT else type.count
    if len(arguments) != wanted:
        return context.wrong(token, f"{spell(type)} takes {wanted} values, not {len(arguments)}")
    if type.has_handle or type.length_source is not None:
        return context.wrong(token, f"{spell(type)} cannot be constructed")
    purpose = f"to construct {spell(type)}"
    parts = [coerce(context, argument, part, purpose) for argument, part in zip(arguments, parts_of(type), strict=True)]
    if any(part.type is ERROR for part in parts):
        return Missing(token)
    if not any(part.traits & RUNTIME for part in parts):
        context.count_folded(token, type)
    return assemble(token, type, parts)


def _combined_sampler(context: Context, token: Token, type: Type, arguments: list[Expr]) -> Expr:
    texture = image_variant(type, "texture", False, 0)
    if len(arguments) != 2 or not same_type(arguments[0].type, texture) or arguments[1].type is not SAMPLER:
        return context.wrong(token, f"{spell(type)} is constructed from a {spell(texture)} and a sampler")
    node = assemble(token, type, arguments)
    node.precision = arguments[0].precision
    return node


def _cooperative(context: Context, token: Token, type: Type, arguments: list[Expr]) -> Expr:
    first = arguments[0].type
    if len(arguments) == 1 and (first.kind == SCALAR or (first.op == type.op and _same_shape(first, type))):
        return convert(context, arguments[0], type)
    if type.op != Op.TypeVectorIdEXT or any(argument.type.kind > VECTOR for argument in arguments):
        return context.wrong(token, f"{spell(type)} cannot be constructed from these arguments")
    size, given = type.operands[1], sum([argument.type.rows for argument in arguments])
    if (
        isinstance(size, Expr)
        and size.value is not None
        and not given - arguments[-1].type.rows < size.value[0] <= given
    ):
        return context.wrong(token, f"{spell(type)} needs {size.value[0]} components")
    node = Construct(token, type, [to_base(context, argument, type.base) for argument in arguments])
    node.traits = RUNTIME
    for argument in arguments:
        node.traits |= argument.traits
    return node


def _same_shape(a: Type, b: Type) -> bool:
    """Of two cooperative types: their scope and sizes, but not their element or use."""
    return a.name.rstrip(">").split(", ")[:3] == b.name.rstrip(">").split(", ")[:3]


def _converts_as_address(context: Context, token: Token, source: Type, target: Type) -> bool:
    pair, whole = numeric(types.U32, 2), numeric(types.U64)
    if target.op == Op.TypeAccelerationStructureKHR:
        return source is pair or source is whole
    other = source if target.kind == REFERENCE else target if source.kind == REFERENCE else ERROR
    if other is pair:
        context.features.require(token, "converting between a buffer reference and uvec2", "EXT_buffer_reference_uvec2")
    return other is pair or other is whole or other.kind == REFERENCE


def _constant_address(expr: Expr) -> int | None:
    """This makes `uint64_t(Block(0ul) + 1)`, the idiom for a block's size, a constant."""
    offset = 0
    while expr.value is None:
        if isinstance(expr, Binary) and expr.type is expr.left.type and expr.form != SEQUENCE and expr.right.value:
            if expr.type.kind != REFERENCE:
                return None
            offset += int(expr.right.value[0]) * reference_stride(expr.type) * (-1 if expr.operator == MINUS else 1)
            expr = expr.left
        elif isinstance(expr, Convert) and expr.type.kind == REFERENCE:
            expr = expr.operand
        else:
            return None
    return offset + sum([int(word) << 32 * index for index, word in enumerate(expr.value)])


def _null(token: Token, type: Type) -> Expr:
    node = Construct(token, type, [])
    node.traits = SPECIALIZED  # a constant, though not one with a list of numbers
    return node


def initialize(context: Context, type: Type, braces: Braces) -> Expr:
    token = braces.token
    if not braces.items:
        context.features.require(token, "an empty initializer", "EXT_null_initializer")
        is_unsized = type.kind == ARRAY and not type.length
        return (
            context.wrong(token, f"{spell(type)} cannot be set to zero")
            if is_unsized or type.has_handle
            else _null(token, type)
        )
    context.features.require(token, "an initializer list", f"{PACK_420} EXT_null_initializer")
    if type.kind == SCALAR or type.kind > STRUCT or (type.kind == COOPERATIVE and type.op != Op.TypeVectorIdEXT):
        return context.wrong(token, f"{spell(type)} cannot be initialized with braces")
    if type.kind == STRUCT and len(braces.items) != len(type.members):
        return context.wrong(token, f"{spell(type)} takes {len(type.members)} values, not {len(braces.items)}")
    parts = parts_of(type) if type.kind == STRUCT else [type.element] * len(braces.items)
    items = [check_initializer(context, item, part) for item, part in zip(braces.items, parts, strict=True)]
    if any(item.type is ERROR for item in items):
        return Missing(token)
    if type.kind == ARRAY or type.kind == COOPERATIVE:
        return construct(context, token, type, items)
    return _from_parts(context, token, type, items)
