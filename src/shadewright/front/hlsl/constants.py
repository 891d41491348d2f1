"""Expressions whose value has to be known now. Older code writes them with const globals that are not static."""

from __future__ import annotations

from shadewright.front.check.expressions import check, with_dimensions
from shadewright.front.hlsl.context import Context
from shadewright.front.symbols import Variable
from shadewright.front.syntax import Expr
from shadewright.front.types import ARRAY, Type
from shadewright.source.token import Token
from shadewright.spirv.spec import StorageClass


def check_constant(context: Context, expr: Expr) -> Expr:
    outer, context.wants_constant = context.wants_constant, True
    expr = check(context, expr)
    context.wants_constant = outer
    return expr


def with_sizes(context: Context, type: Type, dimensions: list[Expr]) -> Type:
    if not dimensions:
        return type
    scope = context.scopes.get(type)
    if scope is not None and not scope.is_complete and scope is not context.scope:
        return context.wrong(
            dimensions[0].token, f"'{type.name}' is not defined yet, so there are no arrays of it"
        ).type
    outer, context.wants_constant = context.wants_constant, True
    type = with_dimensions(context, type, dimensions)
    context.wants_constant = outer
    inner = type
    while inner.kind == ARRAY:
        inner = inner.element
        if is_open(inner):
            return context.wrong(dimensions[0].token, "only an array's first size can be left out").type
    return type


def is_open(type: Type) -> bool:
    return type.kind == ARRAY and not type.length


def make_constant(context: Context, token: Token, uniform: Variable) -> None:
    """It keeps its room in the buffer, but all its uses, the earlier ones too, must agree with this one."""
    initializer = uniform.initializer = context.const_uniforms.pop(uniform)
    uniform.value, uniform.block, uniform.storage = initializer.value, None, StorageClass.Private
    context.frown(token, f"'{uniform.name}' is needed as a constant, so the host cannot set it; make it static")
