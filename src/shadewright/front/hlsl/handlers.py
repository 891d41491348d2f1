"""The `!name` recipes of intrinsics and methods: what a line of table cannot say."""

from __future__ import annotations

from shadewright._shim import EMPTY, TYPE_CHECKING, Final
from shadewright.front.check.conversions import coerce, integer_value, number_literal
from shadewright.front.hlsl import linear
from shadewright.front.hlsl.context import Context, InputRead
from shadewright.front.hlsl.conversions import implicit
from shadewright.front.hlsl.nodes import Steps, call_of, instruction
from shadewright.front.hlsl.numerics import settled_type, spell
from shadewright.front.hlsl.tables.words import CONSTANTS
from shadewright.front.symbols import Function, parameter
from shadewright.front.syntax import RUNTIME, Call, Compound, Expr, Text
from shadewright.front.types import ERROR, MATRIX, U64, VOID, Type, numeric
from shadewright.source.token import Token
from shadewright.spirv.spec import MemorySemantics, Scope

if TYPE_CHECKING:
    from collections.abc import Callable


def run_handler(context: Context, call: Call, function: Function, words: list[str], given: list[Type | Expr]) -> Expr:
    """The arguments are converted to the row's types."""
    name, token = words[0], call.token
    if name in _ON_NUMBERS:
        for argument in call.arguments:
            if argument.type.kind > MATRIX:
                return context.wrong(argument.token, f"'{token.text}' needs numbers, not {spell(argument.type)}")
        return _ON_NUMBERS[name](context, token, *call.arguments, *words[1:])
    if name in _ON_CALLS:
        return _ON_CALLS[name](context, call)
    if name == "mesh":
        from shadewright.front.hlsl import meshes

        return meshes.dispatch_mesh(context, call) if words[1] == "dispatch" else meshes.set_counts(context, call)
    if name == "pointer":
        from shadewright.front.hlsl.pointers import pointer_call

        return pointer_call(context, call, words[1], given)
    from shadewright.front.hlsl.buffers import buffer_call

    return buffer_call(context, call, function, words, given)


def _saturate(context: Context, token: Token, value: Expr) -> Expr:
    bounds = [implicit(context, number_literal(token, value.type.element, bound), value.type) for bound in (0, 1)]
    return linear.apply(context, token, "NClamp", value.type, [value, *bounds])


def _clip(context: Context, token: Token, value: Expr) -> Expr:
    operands = {"dropped": context.expand(token, "any(x < 0)", {"x": value})}
    return instruction(token, VOID, f"@discard(dropped, #{context.discard_op})", operands)


def _clock(context: Context, token: Token, scope: Expr) -> Expr:
    if integer_value(scope) not in (Scope.Device, Scope.Subgroup):
        return context.wrong(scope.token, "a clock's scope is vk::DeviceScope or vk::SubgroupScope")
    return instruction(token, numeric(U64), "ReadClockKHR", {"scope": scope})


def _select(context: Context, call: Call) -> Expr:
    return context.expand(call.token, "c ? a : b", dict(zip("cab", call.arguments, strict=True)))


def _input(context: Context, call: Call) -> Expr:
    first = call.arguments[0]
    if first.type.kind > MATRIX:
        return context.wrong(first.token, f"'{call.token.text}' needs numbers, not {spell(first.type)}")
    result = Compound(EMPTY, first)
    result.traits = RUNTIME
    context.routine.input_reads.append(InputRead(call.token.text, call.arguments, result))
    return result


def _printf(context: Context, call: Call) -> Expr:
    if not isinstance(call.arguments[0], Text):
        return context.wrong(call.token, "'printf' needs a string as its first argument")
    operands: dict[str, Expr] = {"format": call.arguments[0]}
    for index, value in enumerate(call.arguments[1:]):
        if value.type.kind >= MATRIX:
            return context.wrong(value.token, f"'printf' cannot print {spell(value.type)}")
        operands[f"value{index}"] = implicit(context, value, settled_type(value.type))
    return instruction(call.token, VOID, "@printf", operands)


def _barrier(context: Context, call: Call) -> Expr:
    memory, flags = [integer_value(argument) for argument in call.arguments]
    if memory is None or flags is None:
        return context.wrong(call.token, "the arguments of 'Barrier' must be constants")
    semantics = MemorySemantics.UniformMemory | MemorySemantics.ImageMemory if memory & CONSTANTS["UAV_MEMORY"] else 0
    semantics |= MemorySemantics.WorkgroupMemory if memory & CONSTANTS["GROUP_SHARED_MEMORY"] else 0
    semantics |= MemorySemantics.AcquireRelease if semantics else 0
    scope = "@scope" if flags & CONSTANTS["DEVICE_SCOPE"] else f"{Scope.Workgroup}u"
    if flags & CONSTANTS["GROUP_SYNC"] or (semantics and scope != "@scope"):
        context.need("@comp,task,mesh", call.token)
    if flags & CONSTANTS["GROUP_SYNC"]:
        return instruction(call.token, VOID, f"ControlBarrier({Scope.Workgroup}u, {scope}, {semantics}u)", {})
    return (
        instruction(call.token, VOID, f"MemoryBarrier({scope}, {semantics}u)", {})
        if semantics
        else Steps().done(call.token)
    )


def _stream(context: Context, call: Call) -> Expr:
    stream, *vertex = call.arguments
    made = context.objects[stream.type]
    if not made.emitters:
        made.emitters = [
            Function("RestartStrip", None, VOID, [parameter("stream", stream.type)]),
            Function("Append", None, VOID, [parameter("stream", stream.type), parameter("vertex", made.content)]),
        ]
    context.note_call(made.emitters[len(vertex)], call.token)  # it has no body if the entry point has no such stream
    arguments = [stream, *[coerce(context, each, made.content, "to append it") for each in vertex]]
    return arguments[-1] if arguments[-1].type is ERROR else call_of(call.token, made.emitters[len(vertex)], arguments)


_ON_NUMBERS: Final[dict[str, Callable[..., Expr]]] = {
    "dot": linear.dot,
    "mul": linear.multiply,
    "transpose": linear.transpose,
    "determinant": linear.determinant,
    "reduce": linear.reduce,
    "saturate": _saturate,
    "clip": _clip,
    "clock": _clock,
}
_ON_CALLS: Final[dict[str, Callable[[Context, Call], Expr]]] = {
    "select": _select,
    "input": _input,
    "printf": _printf,
    "barrier": _barrier,
    "stream": _stream,
}
