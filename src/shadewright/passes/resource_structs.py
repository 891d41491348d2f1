"""Gives each resource in a uniform struct a variable of its own, since Vulkan has no structs of descriptors.

The struct becomes a Private variable that each entry point fills first, which `legalize` then resolves like any other.
As in DXC, the resources are named `a.b[0].c`, and take the struct's binding and those after it; an array of resources
stays whole, and takes one binding for each element.
"""

from __future__ import annotations

from shadewright._shim import EMPTY, Final
from shadewright.passes.constants import member_type
from shadewright.passes.copying import copy_note, derived
from shadewright.passes.repair import store
from shadewright.passes.resources import is_handle
from shadewright.source.diagnostics import failure
from shadewright.spirv.graph import NAME, Inst, Module
from shadewright.spirv.layout import array_length, is_array, without_arrays
from shadewright.spirv.pool import Pool
from shadewright.spirv.spec import Decoration, Op, StorageClass

_MOST_PARTS: Final = 65536


def split_resource_struct(module: Module, pool: Pool, variable: Inst) -> list[Inst]:
    """Returns the new variables."""
    resources: list[Inst] = []
    for entry in {entry.args[0]: True for entry in module.entry_points}:
        code = _gather(variable, pool, resources)
        body = entry.body[0].body
        start = len([inst for inst in body if inst.op == Op.Variable])
        body[start:start] = code
    variable.words = [StorageClass.Private]
    variable.type = pool.pointer(StorageClass.Private, variable.result_type.args[0])
    variable.notes = [note for note in variable.notes if note.kind == NAME]
    return resources


def _gather(variable: Inst, pool: Pool, resources: list[Inst]) -> list[Inst]:
    """The code that fills the struct. The first call adds to `resources`."""
    code: list[Inst] = []
    filling = store(variable, variable)
    filling.args = [variable]
    pending = [(filling, variable.result_type.args[0], variable.name)]
    taken = count = 0
    while pending:
        owner, type, name = pending.pop()
        element = without_arrays(type)
        if element.op == Op.TypeStruct:
            parts = len(type.args) if type is element else array_length(type)
            if type.op == Op.TypeRuntimeArray or len(code) + parts > _MOST_PARTS:
                raise failure(f"'{name}' has too many resources to give each a binding", variable.origin)
            value = derived(variable, Op.CompositeConstruct, type, [], EMPTY)
            for index in range(parts - 1, -1, -1):
                step = f".{type.member_name(index) or index}" if type is element else f"[{index}]"
                pending.append((value, member_type(type, index), name + step))
        elif is_handle(element) or type.op == Op.TypePointer:
            if count == len(resources):
                resources.append(_resource(variable, type, name, taken, pool))
            value = resources[count]
            count += 1
            taken += _descriptors(value.result_type.args[0])
            if type.op != Op.TypePointer:
                value = derived(variable, Op.Load, type, [value], EMPTY)
        else:
            raise failure(f"'{name}' is not a resource, so it cannot share a uniform struct with one", variable.origin)
        owner.args.append(value)
        if value.op != Op.Variable:
            code.append(value)
    return code[::-1] + [filling]


def _resource(whole: Inst, type: Inst, name: str, offset: int, pool: Pool) -> Inst:
    pointer = type if type.op == Op.TypePointer else pool.pointer(StorageClass.UniformConstant, type)
    resource = pool.add(Op.Variable, pointer, EMPTY, [pointer.words[0]])
    resource.origin = whole.origin
    resource.add_name(name)
    for note in whole.notes:
        if note.kind == Decoration.Binding:
            resource.decorate(Decoration.Binding, note.words[0] + offset)
        elif note.kind != NAME:
            resource.add_note(copy_note(note))
    return resource


def _descriptors(type: Inst) -> int:
    count = 1
    while is_array(type):
        count *= max(array_length(type), 1)
        type = type.args[0]
    return count
