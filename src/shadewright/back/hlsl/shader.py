"""Puts a whole HLSL shader together."""

from __future__ import annotations

from shadewright.back.bindings import TargetBinding, Translation
from shadewright.back.functions import write_functions
from shadewright.back.hlsl.cbuffers import Packing
from shadewright.back.hlsl.entry import Stage, stage_for
from shadewright.back.hlsl.resources import declare_resources
from shadewright.back.hlsl.writer import HlslWriter
from shadewright.back.prepare import prepare
from shadewright.back.types import is_storage_buffer
from shadewright.passes.target.raw import rewrite_raw
from shadewright.source.diagnostics import UsageError
from shadewright.spirv.graph import Module

_VULKAN_ONLY = """#if defined(__spirv__) || defined(VULKAN)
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
) -> Translation:
    """Uses the module up."""
    model = _model_number(shader_model)
    program = prepare(module, entry, flip_y, clip_space)
    packing = Packing(program)
    raw = [variable for variable in program.variables if variable in packing.raw or is_storage_buffer(variable)]
    if raw:
        rewrite_raw(program.functions, program.pool, raw)
    writer = HlslWriter(program, model, packing)
    stage: Stage = stage_for(writer)
    writer.bindings.append(TargetBinding(program.entry, stage.name))
    declare_resources(writer)
    stage.declare()
    write_functions(writer, stage.inner)
    stage.finish()
    return Translation(writer.file_text([_VULKAN_ONLY] if writer.uses_vk else []), writer.bindings)


def _model_number(text: str) -> int:
    """5.1, 5_1 and 51 all give 51."""
    digits = str(text).replace(".", "").replace("_", "")
    number = int(digits) if len(digits) == 2 and digits.isascii() and digits.isdigit() else 0
    if number != 50 and number != 51 and not 60 <= number <= 69:
        raise UsageError(f"unknown shader model '{text}'; use 5.0, 5.1 or 6.0 to 6.9")
    return number
