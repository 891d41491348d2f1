"""Which parameters stand for their arguments' memory."""

from __future__ import annotations

from shadewright._shim import EMPTY
from shadewright.front.check.access import access_of, keep_in_memory, root_variable
from shadewright.front.hlsl.context import Context
from shadewright.front.hlsl.nodes import Steps
from shadewright.front.hlsl.numerics import spell
from shadewright.front.symbols import IN, IN_PLACE, INOUT, OUT, Function, Variable
from shadewright.front.syntax import (
    Call,
    Expr,
    Field,
    Property,
)
from shadewright.front.types import READ_ONLY, same_type


def settle_references(context: Context) -> None:
    """`this` is passed by value unless the method writes to it, and a parameter that an atomic works on is passed in
    place. Both spread to callers, and are known only once every body is checked."""
    calls: dict[Function, list[Call]] = {}
    for call in context.user_calls:
        assert call.function is not None
        calls.setdefault(call.function, []).append(call)
    owners = {p: function for function in context.routines for p in function.parameters}
    pending = list(calls)
    while pending:
        function = pending.pop()
        this = context.routines[function].this
        if this is not None and this.written and this.mode == IN:
            this.mode = INOUT
        for index, parameter in enumerate(function.parameters):
            if parameter.mode == IN_PLACE or (parameter is this and parameter.written):
                for call in calls.get(function, EMPTY):
                    changed = _refer(context, call, index, parameter)
                    if changed in owners and changed is not None:
                        pending.append(owners[changed])
    for function, routine in context.routines.items():
        if routine.stage or "export" in routine.qualified.words:
            for parameter in function.parameters:
                if parameter.mode == IN_PLACE:
                    context.error(parameter.token, f"'{parameter.name}' is used in place, so the host cannot pass it")
    # DXC passes outputs by reference, and shaders rely on one that is not written keeping its value.
    for function in calls:
        for parameter in function.parameters:
            if parameter.mode == OUT and not context.routines[function].stage and not parameter.type.has_handle:
                parameter.mode = INOUT


def _check_shared(context: Context, argument: Expr, parameter: Variable) -> None:
    from shadewright.front.hlsl.buffers import is_shared_memory

    is_whole = not isinstance(argument, Property) and not (isinstance(argument, Field) and argument.swizzle[1:])
    is_alike = same_type(argument.type, parameter.type) or 0 <= argument.type.index == parameter.type.index
    if not is_whole or not is_alike or access_of(argument) & READ_ONLY or not is_shared_memory(argument):
        wanted = f"a {spell(parameter.type)} in groupshared memory or a writable buffer"
        context.error(argument.token, f"'{parameter.name}' is used in place, so this must be {wanted}")


def _refer(context: Context, call: Call, index: int, parameter: Variable) -> Variable | None:
    """Returns the variable behind the argument, if this changes how it has to be passed."""
    argument, mode = call.arguments[index], parameter.mode
    variable = root_variable(argument)
    before = (variable.written, variable.mode) if variable is not None else None
    if mode == IN_PLACE and not parameter.type.has_handle:
        _check_shared(context, argument, parameter)
    if access_of(argument) & READ_ONLY or keep_in_memory(argument) is not None:
        if mode != IN_PLACE:  # the method works on a copy
            steps = Steps()
            call.arguments[index] = steps.then(steps.hold(argument))
        return None
    if variable is not None and mode == IN_PLACE and (variable.mode >= OUT or variable.name == "this"):
        variable.mode = IN_PLACE
    return variable if variable is not None and before != (variable.written, variable.mode) else None
