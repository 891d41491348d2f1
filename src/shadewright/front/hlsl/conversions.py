"""HLSL's implicit conversions, and what each costs when overloads compete."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.front.check.access import root_variable
from shadewright.front.check.checker import IMPOSSIBLE
from shadewright.front.check.conversions import assemble
from shadewright.front.hlsl.context import Context, DataField
from shadewright.front.hlsl.nodes import (
    Steps,
    assignment,
    element_at,
    incoming_value,
    instruction,
    member_of,
    stand_in,
    swizzle_of,
    zero_of,
)
from shadewright.front.hlsl.numerics import (
    ENUMERATION,
    LITERAL_INT,
    RANKS,
    height_of,
    precision_of,
    scalar_of,
    shaped,
    width_of,
    with_scalar,
)
from shadewright.front.syntax import RUNTIME, Conditional, Convert, Expr, Literal
from shadewright.front.types import (
    ARRAY,
    B1,
    BOOL,
    F32,
    HIGH,
    I32,
    IMAGE,
    MATRIX,
    MEDIUM,
    OPAQUE,
    SCALAR,
    STRUCT,
    Type,
    image_of,
    is_float,
    is_signed,
    same_type,
)
from shadewright.spirv.evaluate import convert as convert_number

# Costs. A call's are added up, and each kind outweighs any number of the lesser ones.
_RENAMING: Final = 1
_SPLAT: Final = 1 << 6
_PROMOTION: Final = 1 << 12
_DEMOTION: Final = 1 << 19
_SIGN: Final = 1 << 26
_CLASS: Final = 1 << 33
_TRUNCATION: Final = 1 << 40


def _scalar_cost(source: Type, target: Type) -> int:
    a, b = scalar_of(source), scalar_of(target)
    if a == b:
        return 0
    distance = abs(RANKS[b] - RANKS[F32 if is_float(target.base) else I32])
    if is_float(source.base) != is_float(target.base) or target.base == B1:
        return _CLASS + distance + _SIGN * (target.base == B1)
    if a >= LITERAL_INT:
        return _RENAMING + distance
    if source.base == B1 or is_signed(source.base) != is_signed(target.base):
        return _SIGN + distance
    return (_PROMOTION if RANKS[b] > RANKS[a] else _DEMOTION) + abs(RANKS[b] - RANKS[a])


def shape_cost(source: Type, target: Type) -> int:
    height, width, to_height, to_width = height_of(source), width_of(source), height_of(target), width_of(target)
    if height == to_height and width == to_width:
        return 0
    if source.components == 1:
        return _SPLAT if target.components > 1 else _RENAMING
    if target.components == 1:
        return _TRUNCATION + 4
    if (height == 0) == (to_height == 0):
        fits = to_height <= height and to_width <= width
    elif source.components == target.components:
        return _SPLAT
    else:
        fits = source.kind != MATRIX and target.kind != MATRIX and target.components < source.components
    return _TRUNCATION + source.components - target.components if fits else IMPOSSIBLE


def conversion_cost(context: Context, source: Type, target: Type) -> int:
    if source.kind <= MATRIX and target.kind <= MATRIX:
        cost = shape_cost(source, target)
        if cost == IMPOSSIBLE or (target.variant & ENUMERATION and source is not target):
            return IMPOSSIBLE
        return cost + _scalar_cost(source, target) or _RENAMING
    if source.kind == ARRAY and target.kind == ARRAY:
        return _RENAMING if _is_same_array(source, target) else IMPOSSIBLE
    given, wanted = context.objects.get(source), context.objects.get(target)
    if given is not None and given.family == "heap":
        return (
            _RENAMING
            if wanted is not None and wanted.letter and (wanted.letter == "s") == (given.letter == "s")
            else IMPOSSIBLE
        )
    if given is not None and wanted is not None:
        is_alike = given.name == wanted.name and same_type(given.content, wanted.content)
        if is_alike or given.family == wanted.family == "sampler":
            return _RENAMING
        is_old = given.name == "sampler" or (given.name == "SamplerState" and not context.is_modern)
        gains_shape = is_old and wanted.name.startswith("sampler")
        loses_shape = wanted.name == "sampler" and given.name.startswith("sampler")
        return _PROMOTION if gains_shape or loses_shape else IMPOSSIBLE
    if source.kind != STRUCT or target.kind != STRUCT:
        return IMPOSSIBLE
    scope = context.scopes.get(source)
    if scope is not None and scope.implements and _is_interface(context, target):
        return _PROMOTION
    cost = _RENAMING
    while scope is not None and scope.type is not target:
        scope = scope.base
        cost += _PROMOTION
    if scope is None and not context.is_modern and _has_like_members(source, target):
        return _CLASS
    return IMPOSSIBLE if scope is None else cost


def _is_interface(context: Context, type: Type) -> bool:
    scope = context.scopes.get(type)
    return scope is not None and scope.is_interface


def _has_like_members(a: Type, b: Type) -> bool:
    """Before 2021, such structs convert to each other."""
    if a.has_handle or b.has_handle or len(a.members) != len(b.members):
        return False
    return all(same_type(member.type, b.members[index].type) for index, member in enumerate(a.members))


def _is_same_array(source: Type, target: Type) -> bool:
    """But for the names of its numbers, or for a length that the target leaves open."""
    if source.kind == ARRAY and target.kind == ARRAY:
        if target.length and (source.length_source is not None or target.length_source is not None):
            return same_type(source, target)
        return target.length in (0, source.length) and _is_same_array(source.element, target.element)
    return same_type(source, target) or (source.index == target.index and source.index >= 0)


def convert(context: Context, expr: Expr, type: Type) -> Expr:
    """The conversion must be possible."""
    source = expr.type
    if source is type:
        return expr
    if type.kind > MATRIX:
        return _convert_object(context, expr, type)
    if source.components != 1 and (source.rows != type.rows or source.columns != type.columns):
        expr = _reshaped(expr, with_scalar(type, scalar_of(source)))
    return renumbered(expr, type)


def to_scalar(expr: Expr, scalar: int) -> Expr:
    type = expr.type
    return expr if scalar_of(type) == scalar and not type.name else renumbered(expr, with_scalar(type, scalar))


def renumbered(expr: Expr, type: Type) -> Expr:
    """To a type that is stored in the same shape, or from a scalar."""
    source, value = expr.type, expr.value
    if source is type:
        return expr
    if value is not None:
        if source.base != type.base or source.shape.width != type.shape.width:
            value = [convert_number(number, source.shape, type.shape) for number in value]
        return Literal(expr.token, type, value * type.components if source.kind == SCALAR else value)
    if scalar_of(source) >= LITERAL_INT and isinstance(expr, Conditional) and source.kind == type.kind:
        expr.if_true, expr.if_false, expr.type = renumbered(expr.if_true, type), renumbered(expr.if_false, type), type
        return expr
    node = Convert(expr, type)
    node.traits = expr.traits
    if is_float(source.base) or is_float(type.base) or type.kind == MATRIX:
        node.traits |= RUNTIME  # SPIR-V has no such operation on specialisation constants
    if expr.precision == MEDIUM and precision_of(type) != MEDIUM:
        node.precision = HIGH
    return node


def _reshaped(expr: Expr, type: Type) -> Expr:
    source = expr.type
    if source.kind != MATRIX and type.kind != MATRIX:
        return swizzle_of(expr, list(range(type.rows)))
    if source.kind != MATRIX or type.kind == MATRIX or (height_of(type) == 0 and type.components > 1):
        return assemble(expr.token, type, [expr])
    steps = Steps()
    held = steps.hold(expr)
    parts = [
        element_at(element_at(held, row), column)
        for row in range(max(height_of(type), 1))
        for column in range(max(width_of(type), 1))
    ]
    return steps.then(assemble(expr.token, type, parts) if parts[1:] else parts[0])


def _convert_object(context: Context, expr: Expr, type: Type) -> Expr:
    source = expr.type
    given = context.objects.get(source)
    if given is not None and given.family == "heap":
        from shadewright.front.hlsl.heaps import from_heap

        return from_heap(context, expr, type)
    if type.kind == ARRAY and type.length and not same_type(source, type):
        node = Convert(expr, type)
        node.value, node.traits = expr.value, expr.traits
        return node
    if (source.kind == OPAQUE and type.kind == IMAGE) or (source.kind == IMAGE and type.kind == OPAQUE):
        from shadewright.front.hlsl.legacy import as_sampler

        return as_sampler(context, expr, type)
    if source.kind == IMAGE and image_of(source).role != image_of(type).role:
        context.program.needs_legalizing = True
        return instruction(expr.token, type, "@image", {"image": expr})
    if type.kind != STRUCT or type in context.objects:
        return expr
    if _is_interface(context, type):
        context.refuse_if_reached(expr.token, "an object cannot be used through an interface in SPIR-V")
        return stand_in(expr.token, type)
    if given is not None and given.content is type:
        return contents(expr, type)
    if _has_like_members(source, type):
        return contents(expr, type)
    while expr.type is not type:
        expr = member_of(expr, 0)
    return expr


def field_of(context: Context, struct: Expr, field: DataField) -> Expr:
    """Any member of a struct, as the source sees it."""
    stored = member_of(struct, field.index)
    if not field.bits:
        return stored
    from shadewright.front.hlsl.bit_fields import bits_of

    return bits_of(context, stored, field)


def contents(buffer: Expr, struct: Type) -> Expr:
    """All that a ConstantBuffer, or a struct with the same members, holds."""
    steps = Steps()
    held = steps.hold_place(buffer)
    whole = assemble(buffer.token, struct, [member_of(held, index) for index in range(len(struct.members))])
    whole.traits |= RUNTIME
    return steps.then(whole)


def implicit(context: Context, expr: Expr, type: Type) -> Expr:
    source = expr.type
    if type.kind <= MATRIX and source.components > type.components:
        what = "matrix" if height_of(source) else "vector"
        context.warn(
            expr.token, f"this {what} is truncated from {context.spell(source)} to {context.spell(type)}", "conversion"
        )
    return convert(context, expr, type)


def adapted_output(context: Context, argument: Expr, type: Type) -> Expr:
    """Memory of this type that stands for an argument of another. Lowering converts only between bases."""
    source = argument.type
    variable = root_variable(argument) if source.has_handle else None
    if variable is not None and variable.is_const:  # a global resource: what comes back is dropped
        token = argument.token
        return Steps().as_property(argument, incoming_value(token, source), zero_of(token, BOOL), None)
    if source.kind == STRUCT:
        return convert(context, argument, type)
    if source.kind > MATRIX or type.kind > MATRIX or (source.rows == type.rows and source.columns == type.columns):
        return argument
    steps = Steps()
    place = steps.hold_place(argument)
    incoming = incoming_value(argument.token, type)
    getter = convert(context, place, type) if shape_cost(source, type) != IMPOSSIBLE else zero_of(argument.token, type)
    return steps.as_property(getter, incoming, assignment(place, implicit(context, incoming, source)), place)


def common_shape(a: Type, b: Type, scalar: int) -> Type | None:
    """What both operands of an operator become: a scalar is repeated, and the larger is truncated."""
    if b.components == 1 and (a.components > 1 or width_of(a)):
        return with_scalar(a, scalar)
    if a.components == 1:
        return with_scalar(b, scalar)
    if (height_of(a) == 0) == (height_of(b) == 0):
        type = shaped(scalar, min(height_of(a), height_of(b)), min(width_of(a), width_of(b)))
        return type if type.components in (a.components, b.components) else None
    if shape_cost(b, a) != IMPOSSIBLE:
        return with_scalar(a, scalar)
    return with_scalar(b, scalar) if shape_cost(a, b) != IMPOSSIBLE else None
