"""Reading and writing bit-fields, as shifts and masks on the member that stores them."""

from __future__ import annotations

from shadewright.front.hlsl.context import Context, DataField
from shadewright.front.hlsl.conversions import renumbered
from shadewright.front.hlsl.nodes import Steps, assignment, incoming_value, unsigned
from shadewright.front.syntax import Expr, Literal
from shadewright.front.types import WIDTHS, integer_base, numeric


def bits_of(context: Context, word: Expr, field: DataField) -> Expr:
    token = word.token
    steps = Steps()
    word = steps.hold_place(word)
    width = WIDTHS[word.type.base]
    operands = {
        "word": word,
        "above": unsigned(token, width - field.first_bit - field.bits),
        "rest": unsigned(token, width - field.bits),
    }
    bits = context.expand(token, "(T)word << above >> rest", operands, numeric(field.type.base))
    getter = renumbered(bits, field.type)
    if getter.value is not None:
        return getter
    incoming = incoming_value(token, field.type)
    return steps.as_property(getter, incoming, assignment(word, packed(context, word, incoming, field)), word)


def packed(context: Context, word: Expr, value: Expr, field: DataField) -> Expr:
    """The word with the field replaced."""
    token = word.token
    type = numeric(integer_base(WIDTHS[word.type.base], False))
    operands = {
        "word": word,
        "value": value,
        "first": unsigned(token, field.first_bit),
        "mask": Literal(token, type, [(1 << field.bits) - 1 << field.first_bit]),
    }
    return renumbered(context.expand(token, "(T)word & ~mask | (T)value << first & mask", operands, type), word.type)
