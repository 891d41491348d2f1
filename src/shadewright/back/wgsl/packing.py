"""Finds WGSL types that put every part of a buffer at the offset that its decorations give.

WGSL has one layout rule and two ways to bend it: `@size` on a member, and the choice of types. So an element that is
shorter than its stride goes into a padded struct, a matrix with another stride becomes an array of its columns, a
row-major matrix is kept transposed, and a vector that is less aligned than WGSL wants becomes an array of scalars.
"""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.back.names import member_names
from shadewright.back.program import Program
from shadewright.back.types import in_memory_order
from shadewright.back.wgsl.facts import ATOMIC_TYPE, Facts
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import Layout, is_array, round_up
from shadewright.spirv.spec import Op, StorageClass

ROW: Final = 16  # a uniform buffer aligns arrays, their elements and structs to this
_UNBOUNDED: Final = 1 << 62


@final
class Atomics:
    """The paths into a variable that lead to atomics. All the elements of an array count as element 0."""

    def __init__(self) -> None:
        self.parts: dict[int, Atomics] = {}


@final
class Stored:
    """How a value is kept in memory."""

    def __init__(self, value: Inst, type: Inst, size: int, alignment: int) -> None:
        self.value = value  # its type in the shader
        self.type = type  # and in memory; the same node if nothing had to change
        self.size = size
        self.alignment = alignment
        self.parts: list[Stored] = EMPTY  # the members, or the one element, column or component
        self.members: list[int] = EMPTY  # where each member went
        self.padded = False  # each element is the only member of a struct
        self.transposes: Inst | None = None  # the row-major matrix type whose transpose `value` is


@final
class Packer:
    """For one address space. Its methods return None where no type has that layout."""

    def __init__(self, program: Program, facts: Facts, storage: int) -> None:
        self.program = program
        self.facts = facts
        self.uniform = storage == StorageClass.Uniform
        self.free = storage == StorageClass.Workgroup  # nobody else sees the offsets
        self._structs: dict[tuple[Layout, bool, Atomics | None], Stored | None] = {}

    def pack(self, layout: Layout, tight: bool, atomics: Atomics | None) -> Stored | None:
        """`tight` asks for the alignment of a scalar."""
        type = layout.type
        if self.free and atomics is None:
            return Stored(type, type, 0, 1)
        if type.op == Op.TypeStruct:
            key = (layout, tight, atomics)
            if key not in self._structs:
                self._structs[key] = self.struct(layout, tight, atomics)
            return self._structs[key]
        if not layout.parts:
            if atomics is None:
                return Stored(type, type, layout.size, layout.size)
            scalar = type if type.op == Op.TypeInt else Inst(Op.TypeInt, None, EMPTY, [type.words[0], 0])
            return Stored(type, Inst(ATOMIC_TYPE, None, [scalar], EMPTY), layout.size, layout.size)
        if layout.row_major and type.op == Op.TypeMatrix:
            stored = self.pack(self.transposed(layout), tight, atomics)
            if stored is not None:
                stored.transposes = type
            return stored
        inner = atomics.parts.get(0) if atomics is not None else None
        part = self.fit(layout.parts[0], tight, inner, layout.stride, layout.stride)
        if part is None:
            return None
        natural = self.free or layout.stride == round_up(part.size, part.alignment)
        stored = Stored(type, type, layout.stride * max(layout.count, 1), part.alignment)
        stored.parts = [part]
        if natural and part.type is type.args[0] and not is_array(type):
            if type.op == Op.TypeMatrix:
                return stored
            if not tight:
                stored.alignment = part.size * (2 if layout.count == 2 else 4)
                return stored
        if self.uniform and layout.stride % ROW:
            return None
        element = part.type if natural else self.pad(stored, layout)
        if not is_array(type):
            stored.type = Inst(Op.TypeArray, None, [element, self.program.overlay.uint(layout.count)], EMPTY)
        elif element is not type.args[0] or part.transposes is not None:
            stored.type = Inst(type.op, None, [element] + type.args[1:], EMPTY)
        return stored

    def fit(self, layout: Layout, tight: bool, atomics: Atomics | None, offset: int, room: int) -> Stored | None:
        stored = self.pack(layout, tight, atomics)
        if stored is None or self.free or (offset % stored.alignment == 0 and stored.size <= room):
            return stored
        return None if tight else self.fit(layout, True, atomics, offset, room)

    def transposed(self, matrix: Layout) -> Layout:
        column = matrix.parts[0]
        row = Layout(Inst(Op.TypeVector, None, column.type.args, [matrix.count]))
        row.parts, row.count, row.stride = column.parts, matrix.count, matrix.stride
        rows = Layout(Inst(Op.TypeMatrix, None, [row.type], [column.count]))
        rows.parts, rows.count, rows.stride = [row], column.count, column.stride
        return rows

    def pad(self, array: Stored, layout: Layout) -> Inst:
        """The type of an element that fills the stride. A struct lengthens its last member."""
        part = array.parts[0]
        if part.type.op == Op.TypeStruct and part.parts:
            type = Inst(Op.TypeStruct, None, part.type.args, EMPTY)
            type.notes = part.type.notes
            sizes = self.facts.sizes.get(part.type, [0] * len(type.args))
            self.facts.sizes[type] = sizes[:-1] + [layout.stride - max(layout.parts[0].offsets)]
            longer = array.parts[0] = Stored(part.value, type, layout.stride, part.alignment)
            longer.parts, longer.members = part.parts, part.members
            return type
        array.padded = True
        return self.new_struct("Padded", [part.type], ["value"], [layout.stride])

    def new_struct(self, name: str, types: list[Inst], names: list[str], sizes: list[int]) -> Inst:
        type = Inst(Op.TypeStruct, None, types, EMPTY)
        type.add_name(name)
        for index, member in enumerate(names):
            type.add_name(member, index)
        self.facts.sizes[type] = sizes
        return type

    def struct(self, layout: Layout, tight: bool, atomics: Atomics | None) -> Stored | None:
        type = layout.type
        stored = Stored(type, type, 4, 4)
        if not type.args:
            return stored
        order = in_memory_order(layout)
        given = member_names(type)
        stored.parts = [stored] * len(order)
        stored.members = [0] * len(order)
        start = 0 if self.free else layout.offsets[order[0]]
        stored.alignment = 1 if not start else 2 if start % 4 else 4
        types = [Inst(Op.TypeFloat, None, EMPTY, [8 * stored.alignment])] if start else []
        names = ["padding"] if start else []
        sizes = [start] if start else []
        end = before = start
        moved = False
        for at, index in enumerate(order):
            moved = moved or at != index
            offset = layout.offsets[index]
            room = layout.offsets[order[at + 1]] - offset if at + 1 < len(order) else _UNBOUNDED
            inner = atomics.parts.get(index) if atomics is not None else None
            part = self.fit(layout.parts[index], tight, inner, offset, room)
            if part is None or (self.uniform and not _suits_uniform(part, offset, room)):
                return None
            if not self.free and round_up(end, part.alignment) != offset:
                sizes[-1] = offset - before
            stored.parts[index] = part
            stored.members[index] = len(types)
            stored.alignment = max(stored.alignment, part.alignment)
            types.append(part.type)
            names.append(given[index] or f"m{index}")
            sizes.append(0)
            before, end = offset, offset + part.size
        stored.size = round_up(end, stored.alignment)
        transposed = any(part.transposes is not None for part in stored.parts)
        if types != type.args or transposed or any(sizes) or moved:
            stored.type = self.new_struct(type.name, types, names, sizes)
        return stored


def _suits_uniform(member: Stored, offset: int, room: int) -> bool:
    if member.type.op == Op.TypeStruct:
        return offset % ROW == 0 and room >= round_up(member.size, ROW)
    return offset % ROW == 0 or not is_array(member.type)
