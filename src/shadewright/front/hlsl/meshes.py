"""Mesh and amplification shaders, in the common form or, before SPIR-V 1.4, in NVIDIA's.

The threads of a group write a mesh's arrays together, so those are never copied: every parameter that is marked
`vertices`, `primitives` or `indices` stands for the outputs themselves, in whichever function it is.
"""

from __future__ import annotations

from shadewright._shim import EMPTY, Final
from shadewright.front.check.conversions import integer_value
from shadewright.front.hlsl.attributes import semantic_of
from shadewright.front.hlsl.context import Context, Parameter, Routine
from shadewright.front.hlsl.flatten import from_values
from shadewright.front.hlsl.nodes import Steps, assignment, element_at, incoming_value, instruction, name_of, zero_of
from shadewright.front.hlsl.numerics import spell
from shadewright.front.hlsl.objects import block_of, new_member, type_key
from shadewright.front.hlsl.packing import STORAGE
from shadewright.front.hlsl.ports import (
    Interface,
    Origin,
    Port,
    built_in_input,
    memory_of,
    ray_slot,
    read,
    scalar_at,
    write,
)
from shadewright.front.hlsl.tables.attributes import MESH_TOPOLOGIES
from shadewright.front.symbols import IN, OUT, Decor, Program, Variable, decor_value
from shadewright.front.syntax import Call, Expr, Field, Index, Missing, Name, Property
from shadewright.front.types import ARRAY, ERROR, MATRIX, U32, UINT, VECTOR, VOID, Type, array_of, numeric, same_type
from shadewright.source.token import Token
from shadewright.spirv.graph import Module
from shadewright.spirv.spec import Decoration, ExecutionMode, MemorySemantics, Op, Scope, StorageClass

_INDICES: Final = ["", "PrimitivePointIndicesEXT", "PrimitiveLineIndicesEXT", "PrimitiveTriangleIndicesEXT"]
_MOST_OUTPUTS: Final = 256
_ARRAYS: Final = ("vertices", "primitives", "indices")


def _kind(parameter: Parameter) -> str:
    return ([word for word in _ARRAYS if word in parameter.qualified.words] + [""])[0]


def _key(parameter: Parameter) -> str:
    return f"{_kind(parameter)} {type_key(parameter.variable.type)}"


def bind_array(context: Context, parameter: Parameter, token: Token) -> None:
    variable, kind = parameter.variable, _kind(parameter)
    type = variable.type
    if not kind or type is ERROR:
        return
    if type.kind != ARRAY or not 1 <= type.length <= _MOST_OUTPUTS or variable.mode < OUT:
        context.error(token, f"'{token.text}' must be an 'out' array of up to {_MOST_OUTPUTS} elements")
        return
    if _key(parameter) not in context.mesh_outputs:
        errors = context.diagnostics.errors
        interface = Interface(context, context.program.for_entry(0, ""))
        origin = Origin("mo" if kind == "vertices" else "mp", type.length)
        if kind == "indices":
            port = _indices(context, interface, type, token)
        else:
            port = interface.port(type.element, token, parameter.qualified, semantic_of(parameter.annotations), origin)
        if context.diagnostics.errors > errors:
            variable.type = ERROR
            return
        interface.settle_distances()
        context.mesh_outputs[_key(parameter)] = interface, port
    context.mesh_arrays[variable] = context.mesh_outputs[_key(parameter)][1]
    variable.storage, variable.mode, variable.is_const, parameter.is_passed = StorageClass.Private, IN, True, False


def _indices(context: Context, interface: Interface, array: Type, token: Token) -> Port:
    port, corners = Port(array.element, token), array.element.rows
    if array.element is not numeric(U32, corners) or corners > 3:
        context.error(token, f"indices must be uint, uint2 or uint3, not {spell(array.element)}")
        port.type, corners = UINT, 1
    if context.has_nvidia_meshes:
        port.start, port.stride = 0, corners
        port.variable = interface.built_in(
            "PrimitiveIndicesNV", token, array_of(UINT, array.length * corners), Origin("mo", 0)
        )
    else:
        port.variable = interface.built_in(_INDICES[corners], token, port.type, Origin("mo", array.length))
    return port


def mesh_place(context: Context, port: Port, index: Expr) -> Expr:
    """An element of an output array, or a member of one."""
    if port.variable is not None and port.start < 0 and not port.adjustment:
        memory = memory_of(port, index)
        if same_type(memory.type, port.type):
            return memory
    steps, writes = Steps(), Steps()
    incoming = incoming_value(port.token, port.type)
    held = steps.hold(index)
    write(context, port, held, incoming, writes)
    node = steps.as_property(read(context, port, held), incoming, writes.done(port.token), None)
    context.mesh_places[node] = port, index
    context.mesh_parts.add(node)
    return node


def mesh_part(context: Context, node: Field | Index) -> Expr:
    """A member, swizzle or element of what `mesh_place` gave, already checked."""
    port, index = context.mesh_places[node.operand]
    if isinstance(node, Field) and node.member >= 0:
        return mesh_place(context, port.children[node.member], index)
    position = integer_value(node.index) if isinstance(node, Index) else 0
    if position is not None and isinstance(node, Index) and port.children:
        return mesh_place(context, port.children[position], index)
    if position is None or port.children or node.type.kind > VECTOR or port.type.kind == MATRIX:
        return context.wrong(node.token, "only a constant can choose a part of this output")
    steps, writes = Steps(), Steps()
    held, incoming = steps.hold(index), incoming_value(node.token, node.type)
    first = position * node.type.rows
    values: list[Expr] = []
    for at, component in enumerate(
        node.swizzle if isinstance(node, Field) else list(range(first, first + node.type.rows))
    ):
        target = (
            scalar_at(context, port, held, component)
            if port.start >= 0
            else element_at(memory_of(port, held), component)
        )
        adjustment = "-x" if port.adjustment and component == 1 else "x"
        value = context.expand(node.token, adjustment, {"x": element_at(incoming, at)})
        writes.add(assignment(target, context.cast(value, target.type)))
        values.append(context.expand(node.token, adjustment, {"x": target}))
    part = steps.as_property(
        from_values(context, node.token, node.type, values), incoming, writes.done(node.token), None
    )
    context.mesh_parts.add(part)
    return part


def passed_out(argument: Expr) -> Expr:
    """An output as the argument for an `out` parameter, which must not read it."""
    unread = zero_of(argument.token, argument.type)
    if isinstance(argument, Property):
        argument.getter = unread
        return argument
    steps, incoming = Steps(), incoming_value(argument.token, argument.type)
    return steps.as_property(unread, incoming, assignment(steps.hold_place(argument), incoming), None)


def check_reads(context: Context, module: Module) -> None:
    """After lowering, which tells a read from a write."""
    outputs = [port.variable for interface, _ in context.mesh_outputs.values() for port in interface.leaves]
    outputs += [port.variable for _, port in context.mesh_outputs.values()]
    lowered = {variable.lowered for variable in outputs if variable is not None}
    for inst in [inst for function in module.functions for label in function.body for inst in label.body]:
        pointer = inst.args[0] if inst.op == Op.Load else inst
        while pointer.op == Op.AccessChain and inst.op == Op.Load:
            pointer = pointer.args[0]
        if pointer in lowered:
            context.error(inst.origin, "a mesh shader cannot read its outputs")
            return


def adopt(context: Context, routine: Routine, interface: Interface, parameter: Parameter) -> None:
    """Makes a parameter's outputs, or its payload, those of this entry point."""
    variable, kind, program = parameter.variable, _kind(parameter), interface.program
    word = kind or "payload"
    if [each for each in routine.parameters if word in each.qualified.words][0] is not parameter:
        context.error(variable.token, f"a mesh shader has one parameter marked '{word}'")
    elif not kind:
        _receive_payload(context, variable)
        program.interface.append(variable.block or variable)
    elif variable in context.mesh_arrays:
        own, port = context.mesh_outputs[_key(parameter)]
        program.interface += own.program.interface
        interface.leaves += own.leaves
        mode = ExecutionMode.OutputVertices if kind == "vertices" else ExecutionMode.OutputPrimitivesEXT
        program.set_mode(mode, [variable.type.length])
        if decor_value(program.modes, mode) != variable.type.length:
            context.error(variable.token, "the arrays of indices and of primitives must have the same size")
        topology = routine.qualified.attributes.get("outputtopology")
        row = MESH_TOPOLOGIES.get(topology.texts[0]) if topology is not None else None
        if kind == "indices" and row is not None and row[1] != port.type.rows:
            context.error(variable.token, f"with this topology, the indices must be {spell(numeric(U32, row[1]))}")


def _receive_payload(context: Context, variable: Variable) -> None:
    variable.is_const = True
    _place_payload(context, variable, StorageClass.Input)


def _place_payload(context: Context, variable: Variable, nvidia_storage: int) -> None:
    variable.storage = StorageClass.TaskPayloadWorkgroupEXT
    if context.has_nvidia_meshes and variable.block is None:
        member = new_member(context, variable.name, variable.type, variable.token, "")
        member.decorations = [Decor(Decoration.PerTaskNV, EMPTY)]
        block = block_of(context, "type.payload", [member], STORAGE)
        variable.block, variable.member = Variable("payload", variable.token, block, nvidia_storage), 0


def _write_count(context: Context, token: Token, name: str, count: Expr) -> Expr:
    variable = built_in_input(context, token, name, UINT)
    variable.storage, variable.access = StorageClass.Output, 0
    return assignment(name_of(token, variable), count)


def set_counts(context: Context, call: Call) -> Expr:
    token, (vertices, primitives) = call.token, call.arguments
    context.routine.mesh_counts += call.arguments
    if not context.has_nvidia_meshes:
        return instruction(token, VOID, "SetMeshOutputsEXT", {"vertices": vertices, "primitives": primitives})
    steps = Steps()
    steps.add(vertices)
    steps.add(_write_count(context, token, "PrimitiveCountNV", primitives))
    return steps.done(token)


def check_counts(context: Context, routines: list[Routine], program: Program) -> None:
    modes = ExecutionMode.OutputVertices, ExecutionMode.OutputPrimitivesEXT
    for routine in routines:
        for index, count in enumerate(routine.mesh_counts):
            most = decor_value(program.modes, modes[index % 2])
            if (integer_value(count) or 0) > most:
                context.error(count.token, f"this shader's outputs have room for {most}, not {integer_value(count)}")


def dispatch_mesh(context: Context, call: Call) -> Expr:
    token, payload = call.token, call.arguments[3]
    steps = Steps()
    operands = {name: steps.hold(call.arguments[index]) for index, name in enumerate("xyz")}
    variable = payload.variable if isinstance(payload, Name) else None
    if variable is None or variable.storage not in (StorageClass.Workgroup, StorageClass.TaskPayloadWorkgroupEXT):
        variable = ray_slot(context, token, "TaskPayloadWorkgroupEXT", payload.type)
        if variable is None:
            return Missing(token)
        steps.add(assignment(name_of(token, variable), context.cast(payload, variable.type)))
    else:
        context.routine.slots.append((variable, token))
    if context.options.stage in ("task", ""):  # in a file's other shaders it stays plain shared memory
        _place_payload(context, variable, StorageClass.Output)
    barrier = MemorySemantics.AcquireRelease | MemorySemantics.WorkgroupMemory
    steps.add(instruction(token, VOID, f"ControlBarrier({Scope.Workgroup}u, {Scope.Workgroup}u, {barrier}u)", {}))
    if context.has_nvidia_meshes:
        steps.add(_write_count(context, token, "TaskCountNV", context.expand(token, "x * y * z", operands)))
    else:
        operands["&payload"] = name_of(token, variable)
        steps.add(instruction(token, VOID, "EmitMeshTasksEXT(x, y, z, &payload)", operands))
    return steps.done(token)
