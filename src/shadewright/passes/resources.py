"""Which types hold what Vulkan allows in no variable, phi or composite of a function."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.spirv.graph import Inst, Module
from shadewright.spirv.spec import Op, StorageClass

_HANDLES: Final = (Op.TypeImage, Op.TypeSampler, Op.TypeSampledImage, Op.TypeAccelerationStructureKHR)


def is_handle(type: Inst) -> bool:
    return type.op in _HANDLES


def resource_types(module: Module) -> set[Inst]:
    """Images, samplers, acceleration structures and logical pointers, and the structs and arrays that hold any."""
    found: set[Inst] = set()
    for inst in module.globals:
        op = inst.op
        if op == Op.TypeStruct or op == Op.TypeArray or op == Op.TypeRuntimeArray:
            if not found.isdisjoint(inst.args):
                found.add(inst)
        elif op in _HANDLES or (op == Op.TypePointer and inst.words[0] != StorageClass.PhysicalStorageBuffer):
            found.add(inst)
    return found
