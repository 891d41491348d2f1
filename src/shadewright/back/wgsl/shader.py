"""Puts a whole WGSL shader together."""

from __future__ import annotations

from shadewright.back.bindings import Translation
from shadewright.back.functions import write_functions
from shadewright.back.prepare import prepare
from shadewright.back.wgsl.entry import Stage, check_stage
from shadewright.back.wgsl.lower import lower
from shadewright.back.wgsl.resources import declare_resources, drop_unread
from shadewright.back.wgsl.writer import WgslWriter
from shadewright.spirv.graph import Module
from shadewright.spirv.spec import ExecutionModel


def translate(
    module: Module,
    *,
    entry: str | None = None,
    flip_y: bool = False,
    clip_space: str | None = None,
    borrowed: bool = False,
) -> Translation:
    """Uses the module up. If it is only `borrowed`, nothing but its marks change."""
    program = prepare(module, entry, flip_y, clip_space, False, borrowed)
    check_stage(program)
    writer = WgslWriter(program, lower(program))
    stage = Stage(writer)
    resources = declare_resources(writer)
    stage.declare()
    write_functions(writer, stage.inner)
    stage.finish()
    drop_unread(writer, resources)
    header = [f"enable {extension};\n" for extension in sorted(writer.extensions)]
    if writer.gradients and program.stage == ExecutionModel.Fragment:
        header.append("diagnostic(off, derivative_uniformity);\n")
    if "subgroups" in writer.extensions:
        header.append("diagnostic(off, subgroup_uniformity);\n")
    return Translation(writer.file_text(header), writer.bindings)
