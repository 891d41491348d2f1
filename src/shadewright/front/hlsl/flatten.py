"""Initializer lists, constructors and casts: all take values apart and fill another type with the pieces."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.front.check.checker import IMPOSSIBLE
from shadewright.front.check.conversions import assemble, number_literal
from shadewright.front.check.expressions import check
from shadewright.front.hlsl.constants import is_open
from shadewright.front.hlsl.context import Context
from shadewright.front.hlsl.conversions import (
    contents,
    conversion_cost,
    convert,
    field_of,
    renumbered,
    shape_cost,
    to_scalar,
)
from shadewright.front.hlsl.nodes import Steps, element_at, has_zero, member_of, zero_of
from shadewright.front.hlsl.numerics import part_of, scalar_of, spell
from shadewright.front.syntax import EFFECTS, RUNTIME, Braces, Expr, Missing
from shadewright.front.types import (
    ARRAY,
    ERROR,
    MATRIX,
    REFERENCE,
    SCALAR,
    STRUCT,
    VECTOR,
    VOID,
    Type,
    array_of,
    same_type,
)
from shadewright.source.token import Token

_MOST_PIECES: Final = 1 << 18
_SMALL: Final = 32  # parts that one written value may fill and not count as growth
_LARGE: Final = 64  # from this many components on, zero is one constant and not a list


def is_aggregate(context: Context, type: Type) -> bool:
    return type.kind == ARRAY or (type.kind == STRUCT and type not in context.objects)


def count_of(context: Context, type: Type) -> int:
    """How many numbers and objects it holds."""
    if not is_aggregate(context, type):
        return type.components if type.kind <= MATRIX else 1
    if type.kind == ARRAY:
        return type.length * count_of(context, type.element)
    scope = context.scopes.get(type)
    return scope.values if scope is not None else sum([count_of(context, member.type) for member in type.members])


def parts_in(context: Context, type: Type) -> int:
    """How much work it is to take apart. Empty structs count too."""
    if type.kind == ARRAY:
        return 1 + type.length * parts_in(context, type.element)
    scope = context.scopes.get(type) if is_aggregate(context, type) else None
    return scope.parts if scope is not None else max(count_of(context, type), 1)


@final
class Pieces:
    def __init__(self, context: Context, token: Token, values: list[Expr], repeats: bool = False) -> None:
        self.context = context
        self.token = token
        self.steps = Steps()
        self.repeats = repeats  # the one value fills everything
        if repeats or any(value.traits & EFFECTS for value in values):
            values = [self.steps.hold(value) for value in values]
        self.stack = values[::-1]

    def split(self) -> None:
        whole = self.steps.hold(self.stack.pop())
        type = whole.type
        scope = self.context.scopes.get(type)
        self.context.grow(self.token, type.count + len(type.members) if type.kind > MATRIX else 0)
        if type.kind != STRUCT:
            parts = [element_at(whole, index) for index in range(type.count)]
        elif scope is None:
            parts = [member_of(whole, index) for index in range(len(type.members))]
        else:
            parts = [member_of(whole, 0)] if scope.base is not None else []
            parts += [field_of(self.context, whole, field) for field in scope.fields.values() if field.token.text]
        self.stack += parts[::-1]

    def leaf(self, most: int) -> Expr:
        """The next object, scalar, or vector of at most so many components."""
        while True:
            type = self.stack[-1].type
            if not is_aggregate(self.context, type) and type.kind != MATRIX and type.rows <= most:
                return self.stack[-1] if self.repeats else self.stack.pop()
            self.split()

    def take(self, type: Type) -> Expr:
        context, token = self.context, self.token
        if self.stack and not self.repeats and same_type(self.stack[-1].type, type):
            return self.stack.pop()
        if type.kind == ARRAY:
            return assemble(token, type, [self.take(type.element) for _ in range(type.length)])
        if is_aggregate(context, type):
            return self.take_struct(type)
        if type.kind == MATRIX:
            return assemble(token, type, [self.take(part_of(type)) for _ in range(type.columns)])
        parts: list[Expr] = []
        missing = type.rows
        while missing:
            piece = self.leaf(missing)
            if type.kind > MATRIX or piece.type.kind > MATRIX:
                return self.object(piece, type)
            if self.repeats or piece.type.rows == type.rows:
                return renumbered(piece, type)
            parts.append(to_scalar(piece, scalar_of(type)))
            missing -= piece.type.rows
        return assemble(token, type, parts)

    def object(self, piece: Expr, type: Type) -> Expr:
        if same_type(piece.type, type) or conversion_cost(self.context, piece.type, type) != IMPOSSIBLE:
            return convert(self.context, piece, type)
        if type.kind == REFERENCE and self.repeats:
            return cast(self.context, piece, type)
        if not self.repeats or piece.value != [0]:
            self.context.error(piece.token, f"{spell(piece.type)} cannot initialize {spell(type)}")
        unset = zero_of(self.token, type)
        unset.traits = RUNTIME
        return unset

    def take_struct(self, type: Type) -> Expr:
        scope = self.context.scopes.get(type)
        if scope is None:
            return assemble(self.token, type, [self.take(member.type) for member in type.members])
        parts = [self.take(scope.base.type)] if scope.base is not None else []
        for field in scope.fields.values():
            value = self.take(field.type) if field.token.text else number_literal(self.token, field.type, 0)
            if field.bits:
                from shadewright.front.hlsl.bit_fields import packed

                word = parts.pop() if field.first_bit else number_literal(self.token, type.members[field.index].type, 0)
                value = packed(self.context, word, value, field)
            parts.append(value)
        return assemble(self.token, type, parts)

    def fill(self, type: Type) -> Expr:
        parts = parts_in(self.context, type)
        if count_of(self.context, type) > _MOST_PIECES or parts > _MOST_PIECES * 2:
            return self.context.wrong(self.token, f"at most {_MOST_PIECES} values can be listed or converted at once")
        self.context.grow(self.token, max(parts - _SMALL * len(self.stack), 0))
        return self.steps.then(self.take(type))


def initialize(context: Context, type: Type, braces: Braces) -> Expr:
    """Inner braces mean nothing."""
    values: list[Expr] = []
    pending = braces.items[::-1]
    while pending:
        item = pending.pop()
        if isinstance(item, Braces):
            pending += item.items[::-1]
        else:
            values.append(_unwrapped(context, check(context, item)))
    return from_values(context, braces.token, type, values)


def _unwrapped(context: Context, value: Expr) -> Expr:
    made = context.objects.get(value.type) if value.type.kind == STRUCT else None
    return contents(value, made.content) if made is not None and made.family == "constant" else value


def from_values(context: Context, token: Token, type: Type, values: list[Expr]) -> Expr:
    if any(value.type is ERROR for value in values):
        return Missing(token)
    given = sum([count_of(context, value.type) for value in values])
    if is_open(type):
        type = array_of(type.element, max(-(-given // max(count_of(context, type.element), 1)), 1))
    wanted = count_of(context, type)
    if given != wanted:
        needed = f"{wanted} value{'s' * (wanted != 1)}"
        return context.wrong(
            token,
            f"{spell(type)} needs {needed}, but {given} {'is' if given == 1 else 'are'} given",
        )
    return Pieces(context, token, values).fill(type)


def construct(context: Context, token: Token, type: Type, arguments: list[Expr]) -> Expr:
    if len(arguments) == 1 and (type.kind > MATRIX or arguments[0].type.components == 1 or type.kind == SCALAR):
        return cast(context, arguments[0], type)
    if type.kind > MATRIX:
        return context.wrong(token, f"{spell(type)} has no constructor; initialize it with braces")
    total = 0
    for argument in arguments:
        total += argument.type.components if argument.type.kind <= VECTOR else _MOST_PIECES
    if total != type.components or len(arguments) == 1:
        return from_values(context, token, type, arguments)
    scalar = scalar_of(type)
    return assemble(token, type, [to_scalar(argument, scalar) for argument in arguments])


def cast(context: Context, expr: Expr, type: Type) -> Expr:
    source = expr.type
    if source is ERROR or type is ERROR:
        return Missing(expr.token)
    if source.kind <= MATRIX and type.kind <= MATRIX:
        if shape_cost(source, type) != IMPOSSIBLE:
            return convert(context, expr, type)
    elif is_open(type) and source.kind != ARRAY:
        return context.wrong(expr.token, f"a cast to {spell(type)} needs the array's size")
    elif same_type(source, type) or conversion_cost(context, source, type) != IMPOSSIBLE:
        return convert(context, expr, type)
    elif type is VOID:
        steps = Steps()
        steps.add(expr)
        return steps.done(expr.token)
    elif (source.kind == REFERENCE or type.kind == REFERENCE) and not is_aggregate(context, type):
        from shadewright.front.hlsl.pointers import cast_pointer

        return cast_pointer(context, expr, type)
    elif source.kind == SCALAR and is_aggregate(context, type):
        if expr.value == [0] and type.components >= _LARGE and has_zero(type):
            return zero_of(expr.token, type)
        return Pieces(context, expr.token, [expr], True).fill(type)
    else:
        expr = _unwrapped(context, expr)
        while (
            type.kind == SCALAR
            and expr.type.members
            and expr.type.members[0].type.components
            and is_aggregate(context, expr.type)
        ):
            expr = member_of(expr, 0)  # as in DXC, bit-fields give the whole word that holds them
        if type.kind == SCALAR and expr.type.kind <= MATRIX:
            return convert(context, expr, type)
        has_parts = is_aggregate(context, expr.type) or is_aggregate(context, type)
        if has_parts and count_of(context, expr.type) >= count_of(context, type):
            return Pieces(context, expr.token, [expr]).fill(type)
    return context.wrong(expr.token, f"cannot convert {spell(source)} to {spell(type)}")
