"""Lowers the graph to LLVM IR with amdgcn intrinsics.

Every value becomes a flat list of scalars, as the hardware has no vectors within a lane. Pointers and descriptors
never become values: they are followed while lowering, so each access knows its kind of memory.
"""

from __future__ import annotations

from dataclasses import dataclass

from shadewright.amdgpu.gpus import Gpu
from shadewright.amdgpu.lower.function import FunctionLowering
from shadewright.amdgpu.lower.shader import STAGES, Interface, Shader, Site
from shadewright.amdgpu.lower.signature import function_header
from shadewright.amdgpu.lower.sources import Sources
from shadewright.amdgpu.lower.types import Unsupported
from shadewright.passes.entry import select_entry_point
from shadewright.passes.inline import inline_calls
from shadewright.passes.legalize import legalize
from shadewright.passes.specialize import freeze_specialization
from shadewright.source.diagnostics import failure
from shadewright.spirv.grammar import enumerant_name
from shadewright.spirv.graph import Module
from shadewright.spirv.spec import ExecutionModel


@dataclass(frozen=True)
class Lowered:
    ir: str  # before LLVM has optimised it
    interface: Interface
    sites: list[Site]
    sources: dict[str, dict[int, str]]


def lower(module: Module, gpu: Gpu, wave: int, entry: str | None = None) -> Lowered:
    module.verify()
    module = module.clone()
    model = select_entry_point(module, entry).words[0]
    if model not in STAGES:
        stage = enumerant_name("ExecutionModel", model)
        raise failure(f"AMD code is made for vertex, fragment and compute shaders, and this is a {stage} shader")
    if model == ExecutionModel.Vertex and gpu.generation >= 11:
        raise failure(
            f"{gpu.name} runs vertex shaders only as NGG primitive shaders, which are not supported; use gfx1030"
        )
    freeze_specialization(module)
    legalize(module)
    inline_calls(module, lambda _caller, _call: True, keep_structure=False)
    shader, sources = Shader(module, gpu, wave), Sources(module)
    try:
        FunctionLowering(shader, sources).run()
    except Unsupported as feature:
        raise sources.error(f"{feature} is not supported in {gpu.name} code") from None
    ir = shader.ir
    version = ir.node('!{i32 2, !"Debug Info Version", i32 3}')
    function = [function_header(shader) + " {", "start:", *ir.allocas, *ir.lines, "}"]
    footer = [f"!llvm.dbg.cu = !{{{shader.unit}}}", f"!llvm.module.flags = !{{{version}}}", *ir.metadata, ""]
    return Lowered("\n".join(ir.globals + function + footer), shader.interface, shader.sites, sources.texts)
