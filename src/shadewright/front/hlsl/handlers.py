"""The `!name` recipes of intrinsics and methods: what a line of table cannot say."""

from __future__ import annotations

from shadewright._shim import EMPTY
from shadewright.front.check.conversions import coerce, integer_value, number_literal
from shadewright.front.hlsl import linear
from shadewright.front.hlsl.context import Context, InputRead
from shadewright.front.hlsl.conversions import implicit
from shadewright.front.hlsl.nodes import Steps, call_of, instruction
from shadewright.front.hlsl.numerics import settled_type, spell
from shadewright.front.hlsl.tables.words import CONSTANTS
from shadewright.front.symbols import Function, parameter
from shadewright.front.syntax import RUNTIME, Call, Compound, Expr, Text
from shadewright.front.types import ERROR, MATRIX, VOID, Type
from shadewright.spirv.spec import MemorySemantics, Scope


def run_handler(context: Context, call: Call, function: Function, words: list[str], given: list[Type | Expr]) -> Expr:
    """The arguments are converted to the row's types."""
    name, token, arguments = words[0], call.token, call.arguments
    if name == "dot":
        return linear.dot(context, token, arguments[0], arguments[1])
    if name == "saturate":
        scalar = function.result.element
        bounds = [implicit(context, number_literal(token, scalar, bound), function.result) for bound in (0, 1)]
        return linear.apply(context, token, "NClamp", function.result, [arguments[0], *bounds])
    if name in ("mul", "transpose", "determinant", "reduce", "clip", "input"):
        for argument in arguments:
            if argument.type.kind > MATRIX:
                return context.wrong(argument.token, f"'{token.text}' needs numbers, not {spell(argument.type)}")
        return _on_numbers(context, call, words)
    if name == "select":
        return context.expand(token, "c ? a : b", dict(zip("cab", arguments, strict=True)))
    if name == "printf":
        return _printf(context, call)
    if name == "clock":
        if integer_value(arguments[0]) not in (Scope.Device, Scope.Subgroup):
            return context.wrong(arguments[0].token, "a clock's scope is vk::DeviceScope or vk::SubgroupScope")
        return instruction(token, function.result, "ReadClockKHR", {"scope": arguments[0]})
    if name == "barrier":
        return _barrier(context, call)
    if name == "dispatch" or name == "counts":
        from shadewright.front.hlsl import meshes

        return meshes.dispatch_mesh(context, call) if name == "dispatch" else meshes.set_counts(context, call)
    if name == "stream":
        return _stream(context, call)
    if name in ("raw", "repoint", "get"):
        from shadewright.front.hlsl.pointers import pointer_call

        return pointer_call(context, call, name, given)
    from shadewright.front.hlsl.buffers import buffer_call

    return buffer_call(context, call, function, words, given)


def _on_numbers(context: Context, call: Call, words: list[str]) -> Expr:
    name, token, first = words[0], call.token, call.arguments[0]
    if name == "mul":
        return linear.multiply(context, token, first, call.arguments[1])
    if name == "transpose":
        return linear.transpose(context, token, first)
    if name == "determinant":
        return linear.determinant(context, token, first)
    if name == "reduce":
        return linear.reduce(context, token, words[1], first)
    if name == "clip":
        operands = {"dropped": context.expand(token, "any(x < 0)", {"x": first})}
        return instruction(token, VOID, f"@discard(dropped, #{context.discard_op})", operands)
    result = Compound(EMPTY, first)
    result.traits = RUNTIME
    context.routine.input_reads.append(InputRead(words[1], call.arguments, result))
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
