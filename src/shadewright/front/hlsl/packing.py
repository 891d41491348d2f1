"""Where the members of HLSL's buffers lie, under each of DXC's layout flags."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.front.hlsl.numerics import height_of
from shadewright.front.packing import Packing, paired, scalar_size
from shadewright.front.types import ARRAY, MATRIX, STRUCT, VECTOR, Member, Type, is_float
from shadewright.spirv.layout import round_up

_REGISTER: Final = 16  # bytes


@final
class HlslPacking(Packing):
    """`rules` is "gl" (std140 or std430), "relaxed" (the same, with vectors packed closer), "cbuffer" (Direct3D's
    registers), "tight" (as in C) or "sizeof" (the same, outside SPIR-V's types).
    `row_major` is SPIR-V's word, so it is set for HLSL's column_major."""

    def __init__(self, rules: str, aggregate_alignment: int, row_major: bool) -> None:
        super().__init__(aggregate_alignment, rules not in ("tight", "sizeof"), row_major)
        self.rules = rules
        self.least_size = 0 if rules == "sizeof" else 1  # of an array's element, since SPIR-V has no stride of 0

    def stores_as_array(self, type: Type) -> bool:
        if type.kind == VECTOR and self.rules == "cbuffer" and height_of(type):
            return (height_of(type) == 1) == self.row_major  # one register for each of its columns, or of its rows
        return type.kind == MATRIX and not is_float(type.base)

    def alignment(self, type: Type) -> int:
        if type.kind == VECTOR and self.rules == "cbuffer":
            return _REGISTER if self.stores_as_array(type) else scalar_size(type)
        return super().alignment(type)

    def stride(self, type: Type) -> int:
        return super().stride(type) or round_up(self.least_size, self.alignment(type))

    def allows(self, type: Type, offset: int) -> bool:
        """Whether Vulkan does, with the features that these rules need anyway."""
        if self.rules == "cbuffer":
            return offset % TIGHT.alignment(type) == 0
        if self.rules != "relaxed" or type.kind != VECTOR:
            return offset % self.alignment(type) == 0
        return offset % scalar_size(type) == 0 and not self.straddles(type, offset)

    def straddles(self, vector: Type, offset: int) -> bool:
        return offset % _REGISTER != 0 and offset % _REGISTER + self.size(vector) > _REGISTER

    def matrix_line(self, matrix: Type) -> Type:
        return matrix.element if self.stores_as_array(matrix) else super().matrix_line(matrix)

    def size(self, type: Type) -> int:
        if type.kind == STRUCT:
            layout = self.layout(type)
            if self.rules != "cbuffer":
                return round_up(layout.size, layout.alignment)
            if not type.members:
                return 0
            offset, index = max([(offset, index) for index, offset in enumerate(layout.offsets)])
            return offset + self.oriented(type.members[index].row_major).size(type.members[index].type)
        if type.kind != ARRAY and type.kind != MATRIX and not self.stores_as_array(type):
            return super().size(type)
        part = type.element if type.kind == ARRAY else self.matrix_line(type)
        count = max(type.length, 1) if type.kind == ARRAY else type.components // part.components
        # In Direct3D's registers, what follows an array may use the rest of its last register.
        size, alignment = self.size(part), self.alignment(type)
        stride = round_up(size or self.least_size, alignment)
        return (count - 1) * stride + (size if self.rules == "cbuffer" else stride)

    def place(self, member: Member, end: int) -> int:
        type = member.type
        if (
            member.offset >= 0
            or type.kind != VECTOR
            or self.rules not in ("relaxed", "cbuffer")
            or self.stores_as_array(type)
        ):
            return super().place(member, end)
        offset = round_up(end, scalar_size(type) if scalar_size(type) <= 4 else self.alignment(type))
        return round_up(offset, _REGISTER) if self.straddles(type, offset) else offset


def _rules(rules: str, aggregate_alignment: int) -> Packing:
    return paired(HlslPacking(rules, aggregate_alignment, False), HlslPacking(rules, aggregate_alignment, True))


SIZEOF: Final = _rules("sizeof", 1)
TIGHT: Final = _rules("tight", 1)
_CBUFFER: Final = _rules("cbuffer", _REGISTER)
_RELAXED_STORAGE: Final = _rules("relaxed", 1)
_STD430: Final = _rules("gl", 1)
# For cbuffers, for tbuffers, and for all other buffers.
_BY_FLAG: Final = {
    "": [_rules("relaxed", _REGISTER), _RELAXED_STORAGE, _RELAXED_STORAGE],
    "gl": [_rules("gl", _REGISTER), _STD430, _STD430],
    "dx": [_CBUFFER, _CBUFFER, TIGHT],
    "scalar": [TIGHT, TIGHT, TIGHT],
}
CONSTANTS: Final = 0
TEXTURE_CONSTANTS: Final = 1
STORAGE: Final = 2


def packing_for(layout: str, use: int) -> Packing:
    return _BY_FLAG[layout][use]
