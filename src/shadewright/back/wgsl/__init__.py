"""WGSL, for WebGPU."""

from __future__ import annotations

from shadewright.back.bindings import Translation
from shadewright.back.borrowing import borrowing
from shadewright.back.wgsl.shader import translate
from shadewright.spirv.graph import Module

__all__ = ["to_wgsl", "translate"]


def to_wgsl(module: Module, *, entry: str | None = None, flip_y: bool = False, clip_space: str | None = None) -> str:
    def write(given: Module, borrowed: bool) -> Translation:
        return translate(given, entry=entry, flip_y=flip_y, clip_space=clip_space, borrowed=borrowed)

    return borrowing(module, write).text
