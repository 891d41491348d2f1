"""Translates a caller's module without cloning it, which is quicker."""

from __future__ import annotations

from _thread import allocate_lock

from shadewright._shim import Any, Final
from shadewright.spirv.graph import Module

_MARKS: Final = allocate_lock()


def borrowed_text(translate: Any, module: Module, **options: Any) -> str:
    """Only one thread at a time may use the nodes' marks. The others get a clone."""
    borrowed = _MARKS.acquire(False)
    try:
        text: str = translate(module if borrowed else module.clone(), borrowed=borrowed, **options).text
        return text
    finally:
        if borrowed:
            _MARKS.release()
