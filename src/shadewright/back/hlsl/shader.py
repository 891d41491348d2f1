"""Puts a whole HLSL shader together."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.back.bindings import TargetBinding, Translation
from shadewright.back.functions import write_functions
from shadewright.back.hlsl.cbuffers import Packing
from shadewright.back.hlsl.entry import Stage
from shadewright.back.hlsl.resources import declare_resources
from shadewright.back.hlsl.writer import HlslWriter
from shadewright.back.names import enumerant
from shadewright.back.prepare import prepare
from shadewright.back.program import Program
from shadewright.back.types import is_storage_buffer
from shadewright.back.versions import model_number
from shadewright.passes.target.raw import rewrite_raw
from shadewright.spirv.graph import Inst, Module
from shadewright.spirv.spec import ExecutionModel, Op

_STAGES_THAT_RETURN: Final = (ExecutionModel.TessellationControl, ExecutionModel.TaskEXT, ExecutionModel.AnyHitKHR)
_RETURNING: Final = (Op.ControlBarrier, Op.EmitMeshTasksEXT, Op.IgnoreIntersectionKHR, Op.TerminateRayKHR)
_VULKAN_ONLY: Final = """#if defined(__spirv__) || defined(VULKAN)
#define VK(attribute) [[vk::attribute]]
#else
#define VK(attribute)
#endif
"""


def translate(
    module: Module,
    *,
    shader_model: str = "5.1",
    entry: str | None = None,
    flip_y: bool = False,
    clip_space: str | None = None,
    borrowed: bool = False,
) -> Translation:
    """Uses the module up. If it is only `borrowed`, nothing but its marks change."""
    model = model_number(shader_model)
    program = prepare(module, entry, flip_y, clip_space, False, borrowed)
    if program.stage in _STAGES_THAT_RETURN:
        _inline_stage_instructions(program)
    packing = Packing(program)
    raw = [variable for variable in program.variables if variable in packing.raw or is_storage_buffer(variable)]
    if raw or packing.raw_members:
        rewrite_raw(program.functions, program.overlay, packing.layouts, raw, packing.raw_members)
    writer = HlslWriter(program, model, packing)
    writer.flip_y = flip_y
    writer.halve_depth = clip_space == "opengl"
    stage = _stage_for(writer)
    writer.stage_instruction = stage.instruction
    writer.bindings.append(TargetBinding(program.entry, stage.name))
    declare_resources(writer)
    stage.declare()
    write_functions(writer, stage.inner)
    stage.finish()
    writer.stage_instruction = None  # leaves no cycle for the garbage collector
    return Translation(writer.file_text(writer.refusals + ([_VULKAN_ONLY] if writer.uses_vk else [])), writer.bindings)


def _stage_for(writer: HlslWriter) -> Stage:
    stage = writer.program.stage
    if stage == ExecutionModel.Vertex or stage == ExecutionModel.Fragment or stage == ExecutionModel.GLCompute:
        return Stage(writer)
    from shadewright.back.hlsl import primitives, rays, tessellation

    if stage in rays.SHADERS:
        return rays.RayStage(writer)
    kind = {
        ExecutionModel.Geometry: primitives.GeometryStage,
        ExecutionModel.TaskEXT: primitives.TaskStage,
        ExecutionModel.MeshEXT: primitives.MeshStage,
        ExecutionModel.TessellationControl: tessellation.HullStage,
        ExecutionModel.TessellationEvaluation: tessellation.DomainStage,
    }.get(stage)
    if kind is None:
        raise writer.lacks(f"the {enumerant('ExecutionModel', stage)} stage")
    return kind(writer)


def _inline_stage_instructions(program: Program) -> None:
    """These become a `return` from the shader's own function, so they must stand in it."""
    holders: set[Inst] = set()
    for function in program.functions[:-1]:
        for inst in [inst for label in function.body for inst in label.body]:
            if inst.op in _RETURNING or (inst.op == Op.FunctionCall and inst.args[0] in holders):
                holders.add(function)
    if holders:
        from shadewright.passes.inline import inline_calls

        program.overlay.own()
        inline_calls(program.module, lambda _, call: call.args[0] in holders)
        program.scan()
