"""SPIR-V types as flat lists of scalars, and where those scalars lie in memory."""

from __future__ import annotations

from collections.abc import Iterator

from shadewright.amdgpu.lower.ir import FLOATS, width_of
from shadewright.spirv.grammar import op_name
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import Layout, Layouts, array_length, is_array
from shadewright.spirv.spec import Op, StorageClass

MAX_VALUE_BYTES = 1 << 18


class Unsupported(Exception):
    """The shader uses something that has no lowering. Whoever catches this knows the source line."""


def scalar_type(type: Inst) -> str:
    if type.op == Op.TypeBool:
        return "i1"
    if type.op == Op.TypeInt:
        return f"i{type.words[0]}"
    if type.op == Op.TypeFloat and len(type.words) == 1:
        return FLOATS[type.words[0]]
    if type.op == Op.TypePointer and type.words[0] == StorageClass.PhysicalStorageBuffer:
        return "i64"
    raise Unsupported(f"a variable or computed value of the type {op_name(type.op)}")


def stored_type(scalar: str) -> str:
    return "i32" if scalar == "i1" else scalar


def byte_size(scalar: str) -> int:
    return width_of(stored_type(scalar)) // 8


def is_sequence(type: Inst) -> bool:
    return type.op in (Op.TypeVector, Op.TypeMatrix, Op.TypeArray, Op.TypeRuntimeArray)


def length(type: Inst) -> int:
    """Of a vector, matrix or array; 0 for an array that is sized at run time."""
    return array_length(type) if is_array(type) else type.words[0]


def is_composite(type: Inst) -> bool:
    return is_sequence(type) or type.op == Op.TypeStruct


def leaves(layout: Layout, offset: int = 0) -> Iterator[tuple[int, str]]:
    """The offset and type of each scalar, in the order of the flat list."""
    if is_composite(layout.type):
        for index in range(layout.count):
            yield from leaves(layout.part(index), offset + layout.offset(index))
    else:
        yield offset, scalar_type(layout.type)


class Types:
    def __init__(self) -> None:
        self._scalars: dict[Inst, list[str]] = {}
        self.layout = Layouts().of
        self.packed_layout = Layouts(packed=True).of

    def scalars(self, type: Inst) -> list[str]:
        if type not in self._scalars:
            layout = self.packed_layout(type)
            if layout.size > MAX_VALUE_BYTES:
                raise Unsupported(f"a value of more than {MAX_VALUE_BYTES} bytes")
            self._scalars[type] = [scalar for _, scalar in leaves(layout)]
        return self._scalars[type]

    def span(self, type: Inst, path: list[int]) -> slice:
        """Where the part that `path` names lies among the scalars of the whole."""
        start = 0
        for index in path:
            if type.op == Op.TypeStruct:
                start += sum(len(self.scalars(member)) for member in type.args[:index])
                type = type.args[index]
            else:
                type = type.args[0]
                start += index * len(self.scalars(type))
        return slice(start, start + len(self.scalars(type)))
