"""What atomic operations and barriers ask for."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.spirv.spec import MemorySemantics, Op

# Masks of memory semantics.
_BOTH_WAYS: Final = MemorySemantics.AcquireRelease | MemorySemantics.SequentiallyConsistent
ACQUIRES: Final = _BOTH_WAYS | MemorySemantics.Acquire
RELEASES: Final = _BOTH_WAYS | MemorySemantics.Release
DEVICE_MEMORY: Final = MemorySemantics.UniformMemory | MemorySemantics.ImageMemory


def is_atomic(op: int) -> bool:
    return Op.AtomicLoad <= op <= Op.AtomicXor or op in (Op.AtomicFAddEXT, Op.AtomicFMinEXT, Op.AtomicFMaxEXT)
