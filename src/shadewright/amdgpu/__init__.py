"""AMD machine code and what it costs, with no GPU: the graph becomes LLVM IR, which llvmlite compiles."""

from __future__ import annotations

from shadewright.amdgpu.gpus import choose_target
from shadewright.amdgpu.lower import lower
from shadewright.amdgpu.report import Report, build_report
from shadewright.spirv.graph import Module


def to_amdgpu(module: Module, *, gpu: str = "gfx1030", wave: int | None = None, entry: str | None = None) -> Report:
    """`wave` is 32 by default where the chip has that, and otherwise 64."""
    chip, wave = choose_target(gpu, wave)
    return build_report(lower(module, chip, wave, entry), chip, wave)
