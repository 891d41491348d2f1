"""Expressions whose value has to be known now. Older code writes them with const globals that are not static."""

from __future__ import annotations

from shadewright.front.check.expressions import check, with_dimensions
from shadewright.front.hlsl.context import Context
from shadewright.front.symbols import Variable
from shadewright.front.syntax import Expr
from shadewright.front.types import Type
from shadewright.source.token import Token
from shadewright.spirv.spec import StorageClass


def check_constant(context: Context, expr: Expr) -> Expr:
    outer, context.wants_constant = context.wants_constant, True
    expr = check(context, expr)
    context.wants_constant = outer
    return expr


def with_sizes(context: Context, type: Type, dimensions: list[Expr]) -> Type:
    outer, context.wants_constant = context.wants_constant, True
    type = with_dimensions(context, type, dimensions)
    context.wants_constant = outer
    return type


def note_global(context: Context, token: Token, variable: Variable) -> None:
    """At each mention of a member of a constant buffer."""
    if context.is_direct3d9:
        context.routine.globals_read.append(variable)
    if context.wants_constant and variable in context.const_uniforms:
        # It keeps its room in the buffer, but all its uses, the earlier ones too, must agree with this one.
        initializer = variable.initializer = context.const_uniforms.pop(variable)
        variable.value, variable.block, variable.storage = initializer.value, None, StorageClass.Private
        context.frown(token, f"'{variable.name}' is needed as a constant, so the host cannot set it; make it static")
