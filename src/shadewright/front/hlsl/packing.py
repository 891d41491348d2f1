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
    registers) or "tight" (as in C). `row_major` is SPIR-V's word, so it is set for HLSL's column_major."""

    def __init__(self, rules: str, aggregate_alignment: int, row_major: bool) -> None:
        super().__init__(aggregate_alignment, rules != "tight", row_major)
        self.rules = rules

    def stores_as_array(self, type: Type) -> bool:
        if type.kind == VECTOR and self.rules == "cbuffer" and height_of(type):
            return (height_of(type) == 1) == self.row_major  # one register for each of its columns, or of its rows
        return type.kind == MATRIX and not is_float(type.base)

    def alignment(self, type: Type) -> int:
        if type.kind == VECTOR and self.rules == "cbuffer":
            return _REGISTER if self.stores_as_array(type) else scalar_size(type)
        return super().alignment(type)

    def matrix_line(self, matrix: Type) -> Type:
        return matrix.element if self.stores_as_array(matrix) else super().matrix_line(matrix)

    def size(self, type: Type) -> int:
        if type.kind == STRUCT:
            layout = self.layout(type)
            if self.rules != "cbuffer":
                return round_up(layout.size, layout.alignment)
            ends = [self.oriented(m.row_major).size(m.type) + layout.offsets[at] for at, m in enumerate(type.members)]
            return max([0, *ends])
        if type.kind != ARRAY and type.kind != MATRIX and not self.stores_as_array(type):
            return super().size(type)
        part = type.element if type.kind == ARRAY else self.matrix_line(type)
        count = max(type.length, 1) if type.kind == ARRAY else type.components // part.components
        # In Direct3D's registers, what follows an array may use the rest of its last register.
        return (count - 1) * self.stride(type) + (self.size(part) if self.rules == "cbuffer" else self.stride(type))

    def place(self, member: Member, end: int) -> int:
        type = member.type
        if member.offset >= 0 or type.kind != VECTOR or self.rules in ("gl", "tight") or self.stores_as_array(type):
            return super().place(member, end)
        offset = round_up(end, scalar_size(type) if scalar_size(type) <= 4 else self.alignment(type))
        straddles = offset % _REGISTER != 0 and offset % _REGISTER + self.size(type) > _REGISTER
        return round_up(offset, _REGISTER) if straddles else offset


def _rules(rules: str, aggregate_alignment: int) -> Packing:
    return paired(HlslPacking(rules, aggregate_alignment, False), HlslPacking(rules, aggregate_alignment, True))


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
