"""Questions about types, and what the writer remembers of each."""

from __future__ import annotations

from shadewright._shim import EMPTY, final, mypyc_attr
from shadewright.passes.resources import is_handle
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import Layout, shape_of, without_arrays
from shadewright.spirv.spec import Decoration, Op, StorageClass


@final
@mypyc_attr(acyclic=True)
class TypeInfo:
    def __init__(self, type: Inst) -> None:
        self.shape = shape_of(type)
        self.name = ""
        self.members: list[str] = EMPTY  # of a struct
        self.decorations: list[int] = EMPTY  # a bit for each of the first kinds that a member has
        self.touched = 0  # a bit for each of its first members that the code has named so far


def is_aggregate(type: Inst) -> bool:
    return type.op == Op.TypeStruct or type.op == Op.TypeArray


def part_type(type: Inst, index: int) -> Inst:
    """Of a member, element, column or component."""
    return type.args[index if type.op == Op.TypeStruct else 0]


def pointee(pointer: Inst) -> Inst:
    """The type of what a variable or other pointer points to."""
    return pointer.result_type.args[0]


def is_address(type: Inst) -> bool:
    """Whether it is a buffer address: a pointer that is a value like any other."""
    return type.op == Op.TypePointer and type.words[0] == StorageClass.PhysicalStorageBuffer


def value_type(inst: Inst) -> Inst:
    """The type that a parameter or operand is declared with: its own, or else what it points to."""
    type = inst.result_type
    return type.args[0] if type.op == Op.TypePointer and not is_address(type) else type


def is_opaque(type: Inst) -> bool:
    """Whether it is an image, a sampler or another handle, or an array of them."""
    return type.op >= Op.TypeImage and is_handle(without_arrays(type))


def is_combined(type: Inst) -> bool:
    return without_arrays(type).op == Op.TypeSampledImage


def is_storage_buffer(variable: Inst) -> bool:
    if variable.words[0] == StorageClass.Uniform:
        return without_arrays(pointee(variable)).has(Decoration.BufferBlock)
    return variable.words[0] == StorageClass.StorageBuffer


def is_decorated(variable: Inst, decoration: int) -> bool:
    """Whether a resource has a decoration such as NonWritable, itself or on every member of its block."""
    block = without_arrays(pointee(variable))
    if variable.has(decoration) or block.op != Op.TypeStruct:
        return variable.has(decoration)
    if block.args and not block.has(decoration, 0):
        return False
    return len({note.member for note in block.notes if note.kind == decoration}) == len(block.args)


def in_memory_order(struct: Layout) -> list[int]:
    """The indices of its members."""
    offsets = struct.offsets
    for index in range(1, len(offsets)):
        if offsets[index] < offsets[index - 1]:
            return [at for _, at in sorted([(offset, at) for at, offset in enumerate(offsets)])]
    return [index for index in range(len(offsets))]


def holds_array(type: Inst) -> bool:
    """Whether it is an array, or a struct with one at any depth."""
    pending = [type]
    seen: set[Inst] = set()
    while pending:
        type = pending.pop()
        if type.op == Op.TypeArray:
            return True
        if type.op == Op.TypeStruct and type not in seen:
            seen.add(type)
            pending += type.args
    return False
