"""Translates a caller's module without cloning it, which is quicker."""

from __future__ import annotations

from _thread import allocate_lock

from shadewright._shim import TYPE_CHECKING, Final
from shadewright.back.bindings import Translation
from shadewright.passes.target.overlay import OnlyBorrowed
from shadewright.spirv.graph import Module

if TYPE_CHECKING:
    from collections.abc import Callable

_MARKS: Final = allocate_lock()


def borrowing(module: Module, translate: Callable[[Module, bool], Translation]) -> Translation:
    """`translate` is told whether its module is only borrowed. It starts again on a clone if it must change that.

    One thread at a time may use the nodes' marks. The others get a clone too.
    """
    module.verify()
    if _MARKS.acquire(False):
        try:
            return translate(module, True)
        except OnlyBorrowed:
            pass
        finally:
            _MARKS.release()
    return translate(module.clone(), False)
