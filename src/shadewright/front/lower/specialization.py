"""Expressions of specialisation constants. One may rest on another to any depth, hence the work list."""

from __future__ import annotations

from shadewright.front.lower.emitter import Emitter
from shadewright.front.lower.expressions import value_of
from shadewright.front.syntax import Binary, Conditional, Construct, Convert, Expr, Field, Index, Length, Name, Unary
from shadewright.front.types import MATRIX, Type, types_within
from shadewright.spirv.graph import Inst


def lower_specialization(emitter: Emitter, expr: Expr) -> Inst:
    done = emitter.specializations
    outer = emitter.specializing
    emitter.specializing = True
    pending = [(expr, False)]
    while pending:
        next, is_ready = pending.pop()
        if next in done:
            continue
        if is_ready:
            done[next] = value_of(emitter, next)
        else:
            pending.append((next, True))
            pending += [(source, False) for source in _sources(next)]
    emitter.specializing = outer
    return done[expr]


def _sources(expr: Expr) -> list[Expr]:
    """What defines the constants and types that it mentions, last first."""
    sources: list[Expr] = []
    nodes = [expr]
    while nodes:
        node = nodes.pop()
        if node.type.kind > MATRIX:
            sources += _sizes(node.type)
        if node.value is not None:
            continue
        if isinstance(node, Name):
            if node.variable is not None and node.variable.specialized and node.variable.initializer is not None:
                sources.append(node.variable.initializer)
        elif isinstance(node, Length):
            length = node.operand.type.length_source
            sources += _sizes(node.operand.type) if length is None else [length]
        elif isinstance(node, Binary):
            nodes += [node.left, node.right]
        elif isinstance(node, Conditional):
            nodes += [node.condition, node.if_true, node.if_false]
        elif isinstance(node, Construct):
            nodes += node.arguments
        elif isinstance(node, (Unary, Convert, Field, Index)):
            nodes.append(node.operand)
    return [source for source in sources if source.value is None]


def _sizes(type: Type) -> list[Expr]:
    return [
        size for part in types_within(type) for size in [part.length_source, *part.operands] if isinstance(size, Expr)
    ]
