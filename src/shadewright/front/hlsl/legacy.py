"""What Direct3D 9's code and effect files do that needs more than a spelling."""

from __future__ import annotations

from shadewright.front.hlsl.context import Context
from shadewright.front.hlsl.modes import reached_from
from shadewright.front.hlsl.nodes import element_of, name_of, stand_in
from shadewright.front.hlsl.registers import stand_in_for
from shadewright.front.symbols import IN, Variable
from shadewright.front.syntax import Expr, Index, Name
from shadewright.front.types import ARRAY, IMAGE, OPAQUE, Type, innermost, with_innermost


def as_sampler(context: Context, sampler: Expr, type: Type) -> Expr:
    """A plain `sampler` is whatever kind it is used as."""
    shaped = _shaped(context, sampler, type) if type.kind == IMAGE else None
    if shaped is None:
        context.refuse_if_reached(sampler.token, _message(type))
    return shaped or stand_in(sampler.token, type)


def _shaped(context: Context, sampler: Expr, type: Type) -> Expr | None:
    if isinstance(sampler, Index) and sampler.operand.type.kind == ARRAY:
        array = _shaped(context, sampler.operand, type)
        return element_of(array, sampler.index) if array is not None else None
    variable = sampler.variable if isinstance(sampler, Name) else None
    if variable is None:
        return None
    if variable in context.resources:
        return name_of(
            sampler.token, stand_in_for(context.resources[variable], type, with_innermost(variable.type, type))
        )
    # The other mentions so far are of a plain sampler. Each is a fault until it too is used as this kind.
    refusals, fault = context.routine.refusals, (_message(type), variable.token or sampler.token)
    if innermost(variable.type) is type and fault in refusals:
        refusals.remove(fault)
    elif innermost(variable.type).kind == OPAQUE and not variable.written and _can_change(context, variable, type):
        variable.type = with_innermost(variable.type, type)
        refusals += [fault] * (variable.mentions - 1)
    else:
        return None
    return name_of(sampler.token, variable)


def _message(kind: Type) -> str:
    return f"for SPIR-V, a sampler that is used as a {kind.name} here must be declared as one"


def _can_change(context: Context, variable: Variable, type: Type) -> bool:
    """A parameter or a local takes the kind of its first use, unless something relies on it being plain."""
    function = context.routine.function
    if variable in function.parameters:
        return variable.mode == IN and not context.routine.is_called
    source = variable.initializer
    if source is None or source.type.kind == ARRAY or not _is_global(context, source):
        return False
    variable.initializer = _shaped(context, source, type)
    return True


def _is_global(context: Context, expr: Expr) -> bool:
    while isinstance(expr, Index) and expr.operand.type.kind == ARRAY:
        expr = expr.operand
    return isinstance(expr, Name) and expr.variable in context.resources


def yield_registers(context: Context, block: Variable) -> None:
    """Each shader of an effect has its own registers, so a global that this one never reads makes room."""
    roots = [routine.function for routine in context.entries]
    routines = [context.startup, *reached_from(context, *roots)]
    read = {each.member for routine in routines for each in routine.globals_read if each.block is block}
    packing = block.type.packing
    assert packing is not None
    placed = [(member.offset, index) for index, member in enumerate(block.type.members) if member.offset >= 0]
    holder, end = -1, 0
    for offset, index in sorted(placed):
        member = block.type.members[index]
        if offset < end and index not in read:
            member.offset = -1
            continue
        if offset < end and holder not in read:
            block.type.members[holder].offset = -1
        holder, end = index, offset + packing.oriented(member.row_major).size(member.type)
