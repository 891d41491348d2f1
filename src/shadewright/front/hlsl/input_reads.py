"""GetAttributeAtVertex and the EvaluateAttribute functions work on an input variable, not on a value. This finds the
input that their argument was copied from, through members and through the parameters of other functions."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final
from shadewright.front.check.conversions import integer_value
from shadewright.front.hlsl.context import Context, InputRead, Routine
from shadewright.front.hlsl.nodes import element_of, instruction, member_of, name_of, swizzle_of
from shadewright.front.hlsl.ports import Port
from shadewright.front.limits import MAX_NESTING
from shadewright.front.symbols import Variable, decor_value
from shadewright.front.syntax import Expr, Field, Index, Name
from shadewright.front.types import F32, array_of
from shadewright.spirv.spec import Decoration

# The instruction, and HLSL that gives its second operand.
_INTERPOLATIONS: Final = {
    "EvaluateAttributeCentroid": ("InterpolateAtCentroid", ""),
    "EvaluateAttributeAtSample": ("InterpolateAtSample", "at"),
    "EvaluateAttributeSnapped": ("InterpolateAtOffset", "(float2)(at << 28 >> 28) / 16"),
}


def _source(
    expr: Expr, passed: dict[Variable, list[Expr]], inputs: dict[Variable, Port]
) -> tuple[Port | None, list[Expr]]:
    """The input, and the swizzles and subscripts that lead from it to the expression."""
    path: list[Expr] = []
    seen: set[Variable] = set()
    while True:
        while isinstance(expr, (Field, Index)):
            if seen and isinstance(expr, Index) and expr.index.value is None:
                return None, EMPTY  # it would be evaluated again, somewhere else
            path.append(expr)
            expr = expr.operand
        variable = expr.variable if isinstance(expr, Name) else None
        if variable is None or variable in seen or variable.written or len(seen) > MAX_NESTING:
            return None, EMPTY
        seen.add(variable)
        if variable in inputs:
            break
        sources = [variable.initializer] if variable.initializer is not None else passed.get(variable, EMPTY)
        if len(sources) != 1:
            return None, EMPTY
        expr = sources[0]
    port = inputs[variable]
    while port.children and path:
        step = path.pop()
        position = integer_value(step.index) if isinstance(step, Index) else None
        position = step.member if isinstance(step, Field) else position
        if position is None or not 0 <= position < len(port.children):
            return None, EMPTY
        port = port.children[position]
    return port, path[::-1]


def _resolve(
    context: Context, read: InputRead, passed: dict[Variable, list[Expr]], inputs: dict[Variable, Port]
) -> None:
    argument, token = read.arguments[0], read.arguments[0].token
    port, path = _source(argument, passed, inputs)
    variable = port.variable if port is not None else None
    if port is None or variable is None or variable.name.startswith("gl_"):
        context.error(token, "this must be one of the pixel shader's own inputs, unchanged, and always the same one")
        return
    if read.name == "GetAttributeAtVertex":
        if not port.is_per_vertex:
            if decor_value(variable.decorations, Decoration.Flat) < 0:
                context.error(token, "this input must be declared nointerpolation")
            port.is_per_vertex, variable.type = True, array_of(variable.type, 3)
            variable.decorations = [decor for decor in variable.decorations if decor.kind != Decoration.Flat]
            variable.decorate(Decoration.PerVertexKHR, EMPTY)
        value = element_of(name_of(token, variable), read.arguments[1])
    elif variable.type.base == F32 and variable.type.columns == 1:
        operands = {"&input": name_of(token, variable)}
        op, text = _INTERPOLATIONS[read.name]
        if text:
            operands["at"] = context.expand(token, text, {"at": read.arguments[1]})
        value = instruction(token, variable.type, f"{op}(&input{', at' * (len(operands) - 1)})", operands)
    else:
        context.error(token, "only inputs that are scalars or vectors of 32-bit floats can be evaluated elsewhere")
        return
    for step in path:
        if isinstance(step, Field):
            value = swizzle_of(value, step.swizzle) if step.swizzle else member_of(value, step.member)
        elif isinstance(step, Index):
            value = element_of(value, step.index)
    read.result.result = context.cast(value, argument.type)


def resolve_input_reads(context: Context, readers: list[Routine], inputs: dict[Variable, Port]) -> None:
    passed: dict[Variable, list[Expr]] = {}
    for call in context.user_calls:
        assert call.function is not None
        for parameter, argument in zip(call.function.parameters, call.arguments, strict=False):
            passed.setdefault(parameter, []).append(argument)
    for routine in readers:
        for read in routine.input_reads:
            _resolve(context, read, passed, inputs)
