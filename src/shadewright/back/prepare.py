"""The rewrites that come first for every target."""

from __future__ import annotations

from shadewright.back.program import Program
from shadewright.back.types import is_address, is_opaque, pointee
from shadewright.passes.resources import is_handle, resource_types
from shadewright.spirv.graph import Inst, Module
from shadewright.spirv.layout import without_arrays
from shadewright.spirv.spec import Op, StorageClass


def prepare(
    module: Module,
    entry: str | None,
    flip_y: bool,
    clip_space: str | None,
    opengl: bool = False,
    borrowed: bool = False,
) -> Program:
    """Takes over the module, unless it is only `borrowed`. `opengl` is the target's clip space."""
    module.verify()
    program = Program(module, entry, borrowed)
    hidden = _hides_resources(program)
    if hidden or flip_y or clip_space is not None:
        program.overlay.own()
    if hidden:
        from shadewright.passes.inline import inline_calls
        from shadewright.passes.legalize import legalize

        inline_calls(module, lambda _, call: any(_passes_memory(arg) for arg in call.args[0].params))
        legalize(module)
        program = Program(module, entry)
    if flip_y or clip_space is not None:
        from shadewright.passes.target.coordinates import adjust_position, depth_change

        adjust_position(program.entry, program.functions, program.pool, flip_y, depth_change(clip_space, opengl))
        program.scan()
    return program


def _passes_memory(parameter: Inst) -> bool:
    """Whether it points to memory that a copy in and out cannot stand for."""
    type = parameter.result_type
    if type.op != Op.TypePointer or is_opaque(type.args[0]):
        return False
    return type.words[0] != StorageClass.Function and type.words[0] != StorageClass.PhysicalStorageBuffer


def _hides_resources(program: Program) -> bool:
    """Whether a resource is kept in a variable or a struct, returned, or passed as a pointer to its memory."""
    module = program.module
    nested = resource_types(module) if _has_resource_struct(module) else None
    for function in program.functions:
        if _holds_resource(function.result_type, nested):
            return True
        for parameter in function.params:
            if _passes_memory(parameter):
                return True
        for inst in function.body[0].body:
            if inst.op == Op.Variable and _holds_resource(pointee(inst), nested):
                return True
    for variable in program.variables:
        type = pointee(variable)
        if _holds_resource(type, nested) and (variable.words[0] == StorageClass.Private or not is_opaque(type)):
            return True
    return False


def _has_resource_struct(module: Module) -> bool:
    for inst in module.globals:
        if inst.op == Op.TypeStruct:
            for member in inst.args:
                if _holds_resource(member, None):
                    return True
    return False


def _holds_resource(type: Inst, nested: set[Inst] | None) -> bool:
    if nested is not None:
        return type in nested
    type = without_arrays(type)
    return is_handle(type) or (type.op == Op.TypePointer and not is_address(type))
