"""Conversions and constructors, once the dialect has allowed them. Constants are folded as nodes are made."""

from __future__ import annotations

from shadewright.front.check.checker import IMPOSSIBLE, Checker
from shadewright.front.check.folding import fold_construct, fold_conversion
from shadewright.front.syntax import RUNTIME, SPECIALIZED, Construct, Convert, Expr, Literal, Missing
from shadewright.front.types import (
    B1,
    ERROR,
    MATRIX,
    NO_BASE,
    SCALAR,
    Type,
    is_float,
    is_integer,
    same_type,
    with_base,
)
from shadewright.source.token import Token
from shadewright.spirv.shape import Number


def coerce(checker: Checker, expr: Expr, type: Type, purpose: str) -> Expr:
    """An implicit conversion. `purpose` completes "cannot convert A to B ..."."""
    if same_type(expr.type, type) or expr.type is ERROR:
        return expr
    if type is ERROR:
        return Missing(expr.token)
    if checker.conversion_cost(expr.type, type) != IMPOSSIBLE:
        return checker.special_conversion(expr, type) or convert(checker, expr, type)
    message = f"cannot convert {checker.spell(expr.type)} to {checker.spell(type)} {purpose}"
    if expr.type.kind <= MATRIX and type.kind <= MATRIX and expr.type.components >= type.components:
        message += f"; write {checker.spell(type)}(...) to convert it"
    return checker.wrong(expr.token, message)


def to_base(checker: Checker, expr: Expr, base: int) -> Expr:
    return expr if expr.type.base == base else convert(checker, expr, with_base(expr.type, base))


def convert(checker: Checker, expr: Expr, type: Type) -> Expr:
    node = Convert(expr, type)
    node.traits = expr.traits
    source = expr.type
    value = expr.value
    if type.base != B1:
        node.precision = expr.precision
    if value is not None and type.base != NO_BASE and checker.folds_to(type.base):
        node.value = fold_conversion(value, source, type)
    elif value is not None:
        node.traits |= RUNTIME | SPECIALIZED  # a constant to the language, though only an instruction can make it
    elif type.kind > MATRIX or is_float(source.base) != is_float(type.base):
        node.traits |= RUNTIME  # SPIR-V has no such operation on specialisation constants
    return node


def assemble(token: Token, type: Type, arguments: list[Expr]) -> Expr:
    """A composite from arguments that already have the right base or member types."""
    node = Construct(token, type, arguments)
    constant = True
    for argument in arguments:
        node.traits |= argument.traits
        constant = constant and argument.value is not None
        if type.kind <= MATRIX and type.base != B1 and argument.precision > node.precision:
            node.precision = argument.precision
    if constant:
        value: list[Number] = []
        for argument in arguments:
            value += argument.value or []
        node.value = fold_construct(type, arguments[0].type, value) if arguments else value
    return node


def number_literal(token: Token, type: Type, number: int) -> Literal:
    return Literal(token, type, [float(number) if is_float(type.base) else number])


def integer_value(expr: Expr) -> int | None:
    """The value of a constant scalar integer."""
    if expr.value is None or expr.type.kind != SCALAR or not is_integer(expr.type.base):
        return None
    return int(expr.value[0])
