"""The `@name` steps of recipes: what a line of table cannot say. Each adds operands to those it is given."""

from __future__ import annotations

from shadewright._shim import EMPTY, TYPE_CHECKING, Final
from shadewright.front.lower import images
from shadewright.front.lower.emitter import new_label
from shadewright.front.lower.invocation import Invocation, Operands
from shadewright.front.lower.memory import (
    declare_global,
    enter_buffer,
    enter_element,
    enter_member,
    memory_operands,
    pointer_to,
    store,
)
from shadewright.front.lower.values import convert, shuffle
from shadewright.front.recipes import VALUE, Recipe
from shadewright.front.symbols import decor_value
from shadewright.front.syntax import Text
from shadewright.front.types import ARRAY, BOOL, I32, INT, U32, UINT, VOID, innermost, is_signed, numeric
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Decoration, ExecutionModel, MemorySemantics, Op, Scope, StorageClass
from shadewright.spirv.words import string_words

if TYPE_CHECKING:
    from collections.abc import Callable


def _scope(call: Invocation) -> Inst:
    """The widest scope that the memory model gives without a further device feature."""
    return call.emitter.number(UINT, Scope.QueueFamily if call.emitter.program.vulkan_memory_model else Scope.Device)


def _barrier(call: Invocation) -> Inst:
    emitter = call.emitter
    scope, semantics = Scope.Workgroup, MemorySemantics.AcquireRelease | MemorySemantics.WorkgroupMemory
    if emitter.stage.model == ExecutionModel.TessellationControl:
        scope, semantics = Scope.Invocation, 0
        if emitter.program.vulkan_memory_model:
            scope, semantics = Scope.Workgroup, MemorySemantics.AcquireRelease | MemorySemantics.OutputMemory
    args = [emitter.number(UINT, number) for number in (Scope.Workgroup, scope, semantics)]
    return emitter.emit(Op.ControlBarrier, None, args, EMPTY)


def _nonuniform(call: Invocation) -> Inst:
    value = call.value(0)
    if not call.places[0].type.has_handle:
        value = call.emitter.emit(Op.CopyObject, value.type, [value], EMPTY)
    for marked in [value, *(value.args[:1] if value.op == Op.Load else [])]:
        if marked.op != Op.Variable and marked.op != Op.FunctionParameter and not marked.has(Decoration.NonUniform):
            marked.decorate(Decoration.NonUniform)
    return value


def _printf(call: Invocation) -> Inst:
    emitter = call.emitter
    text = call.argument(0)
    assert isinstance(text, Text)
    emitter.check_operand_count(len(call.places))
    string = Inst(Op.String, None, EMPTY, string_words(text.text.partition("\0")[0]))
    emitter.module.sources.insert(0, string)
    values = [call.value(index) for index in range(1, len(call.places))]
    printer = emitter.pool.imported("NonSemantic.DebugPrintf")
    return emitter.emit(Op.ExtInst, emitter.type(VOID), [printer, string, *values], [1])


def _saturated(call: Invocation) -> Inst:
    value = convert(call.emitter, call.value(1), call.argument(1).type, call.argument(0).type)
    if call.emitter.is_fresh(value):
        value.decorate(Decoration.SaturatedToLargestFloat8NormalConversionEXT)
    store(call.emitter, call.places[0], value)
    return value


def _interpolant(call: Invocation) -> Inst:
    place, name = call.places[0], call.function.name
    if place.type.shape.width != 32:
        raise call.emitter.error(f"SPIR-V has '{name}' for 32-bit floats only; declare the input with those")
    if place.swizzle:
        raise call.emitter.error(f"'{name}' cannot work on a swizzle of several components")
    return pointer_to(call.emitter, place)


# Helpers that take no operands and give one value.
_VALUES: Final[dict[str, Callable[[Invocation], Inst]]] = {
    "sample": lambda call: images.sample(call, False),
    "project": lambda call: images.sample(call, True),
    "gather": images.gather,
    "fetch": images.fetch,
    "read": images.read,
    "write": images.write,
    "size": images.size,
    "texel": images.texel_pointer,
    "image": lambda call: images.bare_image(call, call.value(0)),
    "sampled": images.sampled_image,
    "origin": lambda call: call.emitter.filled(numeric(I32, 2), 0),
    "saturated": _saturated,
    "interpolant": _interpolant,
    "scope": _scope,
    "barrier": _barrier,
    "nonuniform": _nonuniform,
    "printf": _printf,
}


def _as_integer(call: Invocation, recipe: Recipe, out: Operands) -> None:
    out.args.append(call.emitter.number(INT, call.integer(recipe.operands[0].number)))


def _located(call: Invocation, recipe: Recipe, out: Operands) -> None:
    """`@located(location, #class...)`: the variable of one of these storage classes that has this location."""
    location = call.integer(recipe.operands[0].number)
    storages = [operand.number for operand in recipe.operands[1:]]
    for variable in call.emitter.program.interface:
        if variable.storage in storages and decor_value(variable.decorations, Decoration.Location) == location:
            out.args.append(variable.lowered or declare_global(call.emitter, variable))
            return
    raise call.emitter.error(f"'{call.function.name}' finds no variable with layout(location = {location})")


def _task_payload(call: Invocation, _: Recipe, out: Operands) -> None:
    for variable in call.emitter.program.interface:
        if variable.storage == StorageClass.TaskPayloadWorkgroupEXT:
            out.args.append(variable.lowered or declare_global(call.emitter, variable))


def _low_half(call: Invocation, _: Recipe, out: Operands) -> None:
    """Replaces the uvec4 before it by its first two components."""
    out.args[-1] = shuffle(call.emitter, out.args[-1], numeric(U32, 4), [0, 1])


def _element(call: Invocation, recipe: Recipe, out: Operands) -> None:
    """`@element(array, index)`: a pointer into an array."""
    place = call.places[recipe.operands[0].number]
    if place.type.kind != ARRAY:
        raise call.emitter.error(f"'{call.function.name}' needs an array in a buffer or in shared memory")
    out.args.append(
        pointer_to(call.emitter, enter_element(call.emitter, place, call.value(recipe.operands[1].number), -1))
    )


def _access(call: Invocation, recipe: Recipe, out: Operands) -> None:
    """`@access(memory, #writes)`: the memory operands of a load or store."""
    place = call.places[recipe.operands[0].number]
    out.words += memory_operands(call.emitter, place, recipe.operands[1].number != 0, out.args) or [0]


def _signedness(call: Invocation, recipe: Recipe, out: Operands) -> None:
    """`@signedness(a, b, ...)`: a mask with a bit for each signed operand, and the `operands` argument."""
    mask = sum([is_signed(call.places[operand.number].type.base) << bit for bit, operand in enumerate(recipe.operands)])
    extra = call.find("operands")
    mask |= call.integer(extra) if extra >= 0 else 0
    out.words += [mask] if mask else []


def _rest(call: Invocation, recipe: Recipe, out: Operands) -> None:
    """`@rest(x)`: that argument and all after it."""
    out.args += [call.value(index) for index in range(recipe.operands[0].number, len(call.places))]


def _mark(call: Invocation, recipe: Recipe, out: Operands) -> None:
    """`@mark(handle, #decoration...)`: the handle, with what it was loaded from decorated: image, then sampler."""
    handle = call.value(recipe.operands[0].number)
    parts = handle.args if handle.op == Op.SampledImage else [handle, handle]
    for node, decoration in zip(parts, recipe.operands[1:], strict=False):
        while node.op in (Op.Load, Op.AccessChain):
            node = node.args[0]
            if not node.has(decoration.number):
                node.decorate(decoration.number)
    out.args.append(handle)


def _footprint(call: Invocation, recipe: Recipe, out: Operands) -> None:
    """`@footprint(operands...)`: the instruction gives a bool and then the members of the `footprint` argument."""
    emitter = call.emitter
    place = call.places[call.find("footprint")]
    parts = [BOOL] + [member.type for member in place.type.members]
    result = emitter.pool.intern(Op.TypeStruct, None, [emitter.type(part) for part in parts], EMPTY)
    args = [call.value(operand.number) for operand in recipe.operands if operand.kind == VALUE]
    mask = [operand.number for operand in recipe.operands if operand.kind != VALUE]
    whole = emitter.emit(Op.ImageSampleFootprintNV, result, args, mask)
    members = [emitter.extract(part, whole, index) for index, part in enumerate(parts)]
    store(emitter, place, emitter.op(Op.CompositeConstruct, place.type, members[1:]))
    out.args.append(members[0])


def _counter(call: Invocation, recipe: Recipe, out: Operands) -> None:
    """`@counter(buffer)`: a pointer to its counter."""
    emitter, place = call.emitter, call.places[recipe.operands[0].number]
    root = place.root.args[0] if place.root.op == Op.AccessChain else place.root
    block = place.type.counter or innermost(emitter.counters[root].type)
    out.args.append(pointer_to(emitter, enter_member(emitter, enter_buffer(emitter, place, block), 0)))


def _length(call: Invocation, recipe: Recipe, out: Operands) -> None:
    """`@length(buffer)`: of its only member."""
    emitter = call.emitter
    block = pointer_to(emitter, enter_buffer(emitter, call.places[recipe.operands[0].number]))
    out.args.append(emitter.emit(Op.ArrayLength, emitter.type(UINT), [block], [0]))


def _location(call: Invocation, recipe: Recipe, out: Operands) -> None:
    """`@location(variable)`"""
    variable = call.places[recipe.operands[0].number].root
    out.args.append(call.emitter.number(UINT, variable.decoration(Decoration.Location)))


def _discard(call: Invocation, recipe: Recipe, out: Operands) -> None:
    """`@discard(condition, #opcode)`"""
    emitter, op = call.emitter, recipe.operands[1].number
    condition, then, merge = call.value(recipe.operands[0].number), new_label(), new_label()
    emitter.open_construct(Op.SelectionMerge, [merge], EMPTY)
    emitter.branch_if(condition, then, merge)
    emitter.start(then)
    out.args.append(emitter.emit(op, None, EMPTY, EMPTY))
    emitter.live = op == Op.DemoteToHelperInvocation
    emitter.branch(merge)
    emitter.close_construct(merge)


_STEPS: Final[dict[str, Callable[[Invocation, Recipe, Operands], None]]] = {
    "integer": _as_integer,
    "located": _located,
    "task_payload": _task_payload,
    "low_half": _low_half,
    "element": _element,
    "access": _access,
    "signedness": _signedness,
    "rest": _rest,
    "mark": _mark,
    "footprint": _footprint,
    "counter": _counter,
    "length": _length,
    "location": _location,
    "discard": _discard,
}


def run_helper(call: Invocation, recipe: Recipe, out: Operands) -> None:
    make_value = _VALUES.get(recipe.name)
    if make_value is not None:
        out.args.append(make_value(call))
    else:
        _STEPS[recipe.name](call, recipe, out)
