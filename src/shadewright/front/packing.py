"""Where a buffer's members lie: the std140, std430 and scalar rules."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.front.types import ARRAY, MATRIX, REFERENCE, STRUCT, WIDTHS, Member, Type, numeric
from shadewright.spirv.layout import round_up


@final
class StructLayout:
    def __init__(self, packing: Packing, offsets: list[int], size: int, alignment: int) -> None:
        self.packing = packing
        self.offsets = offsets
        self.size = size
        self.alignment = alignment


class Packing:
    """A set of rules together with the way that matrices lie."""

    def __init__(self, aggregate_alignment: int, aligns_vectors: bool, row_major: bool) -> None:
        self.aggregate_alignment = aggregate_alignment  # the least, for arrays, matrices and structs
        self.aligns_vectors = aligns_vectors
        self.row_major = row_major
        self.transposed: Packing | None = None

    def oriented(self, row_major: bool | None) -> Packing:
        return self if row_major is None or row_major == self.row_major or self.transposed is None else self.transposed

    def stores_as_array(self, type: Type) -> bool:
        """Whether a vector or matrix lies in memory as an array of its parts."""
        return False

    def alignment(self, type: Type) -> int:
        if type.kind == STRUCT:
            return self.layout(type).alignment
        if type.kind == ARRAY:
            return max(self.alignment(type.element), self.aggregate_alignment)
        if type.kind == MATRIX:
            return max(self.alignment(self.matrix_line(type)), self.aggregate_alignment)
        return scalar_size(type) * (min(type.rows + (type.rows == 3), 4) if self.aligns_vectors else 1)

    def size(self, type: Type) -> int:
        if type.kind == STRUCT:
            return self.layout(type).size
        if type.kind == ARRAY:
            count = type.length or max(type.extent, 1)
            if self.aligns_vectors:
                return count * self.stride(type)
            return (count - 1) * self.stride(type) + self.size(type.element)
        if type.kind == MATRIX:
            return self.stride(type) * (type.rows if self.row_major else type.columns)
        return scalar_size(type) * type.rows

    def stride(self, type: Type) -> int:
        """Of an array or a matrix."""
        part = type.element if type.kind == ARRAY else self.matrix_line(type)
        return round_up(self.size(part), self.alignment(type))

    def matrix_line(self, matrix: Type) -> Type:
        return numeric(matrix.base, matrix.columns if self.row_major else matrix.rows)

    def place(self, member: Member, end: int) -> int:
        """The offset of a member when the one before ends at `end`."""
        if member.offset >= 0:
            return round_up(member.offset, member.alignment or 1)
        return round_up(end, max(self.alignment(member.type), member.alignment))

    def layout(self, struct: Type) -> StructLayout:
        for known in struct.layouts:
            if known.packing is self:
                return known
        offsets: list[int] = []
        end = size = 0
        alignment = self.aggregate_alignment
        for member in struct.members:
            rules = self.oriented(member.row_major)
            offsets.append(rules.place(member, end))
            end = offsets[-1] + rules.size(member.type)
            size = max(size, end)
            alignment = max(alignment, rules.alignment(member.type))
        layout = StructLayout(self, offsets, round_up(size, alignment) if self.aligns_vectors else size, alignment)
        struct.layouts = [*struct.layouts, layout]
        return layout


def scalar_size(type: Type) -> int:
    return 8 if type.kind == REFERENCE else max(WIDTHS[type.base] >> 3, 1)


def reference_stride(reference: Type) -> int:
    """How far `reference + 1` lies from `reference`."""
    return round_up((reference.element.packing or STD430).size(reference.element), reference.alignment)


def paired(column_major: Packing, row_major: Packing) -> Packing:
    column_major.transposed = row_major
    row_major.transposed = column_major
    return column_major


STD140: Final = paired(Packing(16, True, False), Packing(16, True, True))
STD430: Final = paired(Packing(1, True, False), Packing(1, True, True))
SCALAR_PACKING: Final = paired(Packing(1, False, False), Packing(1, False, True))
