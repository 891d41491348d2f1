"""The rewrites that come first for every target."""

from __future__ import annotations

from shadewright.back.program import Program
from shadewright.back.types import is_opaque
from shadewright.passes.resources import resource_types
from shadewright.spirv.graph import Inst, Module
from shadewright.spirv.spec import Op, StorageClass


def prepare(
    module: Module,
    entry: str | None,
    flip_y: bool,
    clip_space: str | None,
    opengl: bool = False,
    borrowed: bool = False,
) -> Program:
    """Takes over the module, or if it is `borrowed` and must change, a clone. `opengl` is the target's clip space."""
    module.settle()
    program = Program(module, entry, borrowed)
    hidden = _hides_resources(program)
    if borrowed and (hidden or flip_y or clip_space is not None):
        return prepare(module.clone(), entry, flip_y, clip_space, opengl)
    if hidden:
        from shadewright.passes.inline import inline_calls
        from shadewright.passes.legalize import legalize

        inline_calls(module, lambda _, call: any([_passes_memory(arg) for arg in call.args[0].params]))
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
    resources = resource_types(program.module)
    for function in program.functions:
        if function.result_type in resources or any([_passes_memory(parameter) for parameter in function.params]):
            return True
        for inst in function.body[0].body:
            if inst.op == Op.Variable and inst.result_type.args[0] in resources:
                return True
    for variable in program.variables:
        type = variable.result_type.args[0]
        if type in resources and (variable.words[0] == StorageClass.Private or not is_opaque(type)):
            return True
    return False
