"""HLSL for shader models 5.0 to 6.9."""

from __future__ import annotations

from shadewright.back.bindings import Translation
from shadewright.back.borrowing import borrowing
from shadewright.back.hlsl.shader import translate
from shadewright.spirv.graph import Module

__all__ = ["to_hlsl", "translate"]


def to_hlsl(
    module: Module,
    *,
    shader_model: str = "5.1",
    entry: str | None = None,
    flip_y: bool = False,
    clip_space: str | None = None,
) -> str:
    def write(given: Module, borrowed: bool) -> Translation:
        return translate(
            given, shader_model=shader_model, entry=entry, flip_y=flip_y, clip_space=clip_space, borrowed=borrowed
        )

    return borrowing(module, write).text
