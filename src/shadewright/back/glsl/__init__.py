"""GLSL 3.30 to 4.60 and ESSL 1.00 to 3.20, for OpenGL or Vulkan."""

from __future__ import annotations

from shadewright.back.bindings import Translation
from shadewright.back.borrowing import borrowing
from shadewright.back.glsl.shader import translate
from shadewright.spirv.graph import Module

__all__ = ["to_glsl", "translate"]


def to_glsl(
    module: Module,
    *,
    version: str = "450",
    vulkan: bool = False,
    entry: str | None = None,
    flip_y: bool = False,
    clip_space: str | None = None,
) -> str:
    def write(given: Module, borrowed: bool) -> Translation:
        return translate(
            given, version=version, vulkan=vulkan, entry=entry, flip_y=flip_y, clip_space=clip_space, borrowed=borrowed
        )

    return borrowing(module, write).text
