"""HLSL for shader models 5.0 to 6.9."""

from __future__ import annotations

from _thread import allocate_lock

from shadewright._shim import Final
from shadewright.back.hlsl.shader import translate
from shadewright.spirv.graph import Module

__all__ = ["to_hlsl", "translate"]

_MARKS: Final = allocate_lock()


def to_hlsl(
    module: Module,
    *,
    shader_model: str = "5.1",
    entry: str | None = None,
    flip_y: bool = False,
    clip_space: str | None = None,
) -> str:
    """Borrows the module, which is quicker than cloning it. Only one thread at a time may use its marks."""
    borrowed = _MARKS.acquire(False)
    try:
        own = module if borrowed else module.clone()
        return translate(
            own, shader_model=shader_model, entry=entry, flip_y=flip_y, clip_space=clip_space, borrowed=borrowed
        ).text
    finally:
        if borrowed:
            _MARKS.release()
