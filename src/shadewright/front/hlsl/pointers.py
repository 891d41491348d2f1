"""vk::BufferPointer and the raw loads and stores: device addresses, as shared references to a block of one member."""

from __future__ import annotations

from shadewright.front.check.conversions import coerce, integer_value
from shadewright.front.hlsl.context import Context
from shadewright.front.hlsl.nodes import Steps, assignment
from shadewright.front.hlsl.numerics import settled_type, spell
from shadewright.front.hlsl.objects import block_of, is_data, new_member, register, type_key
from shadewright.front.hlsl.packing import STORAGE
from shadewright.front.syntax import GUARDED, RUNTIME, Call, Convert, Expr, Field
from shadewright.front.types import ERROR, FOREIGN, REFERENCE, SCALAR, U64, UINT, Type, numeric
from shadewright.source.token import Token


def pointer_type(context: Context, token: Token, content: Type, alignment: int) -> Type:
    """An alignment of 0 promises no more than each scalar's own."""
    if (
        not (is_data(content) or (content.kind == FOREIGN and content.op))
        or alignment & alignment - 1
        or alignment >> 32
    ):
        return context.wrong(
            token, "a buffer pointer needs a type of numbers, and a power of two as its alignment"
        ).type
    key = f"<pointer> {type_key(content)} {alignment}"
    pointer = context.builtin_types.get(key)
    if pointer is None:
        pointer = context.builtin_types[key] = Type(REFERENCE, f"vk::BufferPointer<{spell(content)}>")
        members = [new_member(context, "value", content, None, "")]
        pointer.inner = block_of(context, f"type.BufferPointer.{spell(content)}", members, STORAGE)
        pointer.alignment = alignment or (4 if content.kind == FOREIGN else 1)
        register(context, pointer, "vk::BufferPointer", "pointer", "", content)
    return pointer


def _converted(expr: Expr, type: Type) -> Expr:
    node = Convert(expr, type)
    node.traits = expr.traits | RUNTIME
    return node if expr.type is not ERROR and type is not ERROR else Expr(expr.token)


def cast_pointer(context: Context, expr: Expr, type: Type) -> Expr:
    address = numeric(U64)
    if expr.type.kind == REFERENCE and type.kind == SCALAR:
        return context.cast(_converted(expr, address), type)
    if expr.type.kind == SCALAR:
        return _converted(context.cast(expr, address), type)
    return context.wrong(expr.token, f"cannot convert {spell(expr.type)} to {spell(type)}")


def _pointee(pointer: Expr) -> Expr:
    if pointer.type is ERROR:
        return pointer
    node = Field(pointer.token, pointer)
    node.member, node.type, node.traits = 0, pointer.type.element.members[0].type, pointer.traits | RUNTIME | GUARDED
    return node


def pointer_call(context: Context, call: Call, handler: str, given: list[Type | Expr]) -> Expr:
    token, arguments = call.token, call.arguments
    if handler == "get":
        return _pointee(arguments[0])
    stores = token.text == "RawBufferStore"
    content = given[0] if given else settled_type(arguments[1].type) if stores else UINT
    if not isinstance(content, Type) or (handler == "repoint" and arguments[0].type.kind != REFERENCE):
        return context.wrong(token, f"'{token.text}' is given the wrong kind of argument")
    last = given[-1] if handler == "repoint" and given else arguments[-1] if len(arguments) > 1 + stores else content
    alignment = integer_value(last) or 0 if isinstance(last, Expr) else 0
    pointer = _converted(arguments[0], pointer_type(context, token, content, alignment))
    if handler == "repoint":
        return pointer
    if not stores:
        return _pointee(pointer)
    steps = Steps()
    steps.add(assignment(_pointee(pointer), coerce(context, arguments[1], content, "to store it")))
    return steps.done(token)
