"""Which uniform blocks HLSL's packing rules can lay out, and the padding that their structs then need.

In a constant buffer no vector crosses a 16-byte row, and structs, arrays, their elements and a matrix's vectors each
start a row. A block that does not fit these rules is read word by word instead.
"""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.back.program import Program
from shadewright.back.types import is_storage_buffer, pointee
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import Layout, Layouts, is_array, round_up, without_arrays
from shadewright.spirv.spec import Op, StorageClass

ROW: Final = 16
_MISFIT: Final = -1
_BLOCK_STORAGE: Final = (StorageClass.Uniform, StorageClass.PushConstant, StorageClass.ShaderRecordBufferKHR)


@final
class Packing:
    def __init__(self, program: Program) -> None:
        self.layouts = Layouts()
        self.raw: set[Inst] = set()  # the variables that do not fit
        self.padding: dict[Inst, list[list[int]]] = {}  # a struct's gaps, before each member and after the last
        self._sizes: dict[Inst, int] = {}  # that a struct must be padded to
        self._ends: dict[Inst, int] = {}
        self._demanded: set[Inst] = set()
        blocks = [
            variable
            for variable in program.variables
            if variable.words[0] in _BLOCK_STORAGE and variable in program.used and not is_storage_buffer(variable)
        ]
        for variable in blocks:
            self._demand(self.layout(variable), not is_dissolved(variable))
        for variable in blocks:
            layout = self.layout(variable)
            if not (self._fits_offsets(layout) if is_dissolved(variable) else self._size(layout) != _MISFIT):
                self.raw.add(variable)

    def layout(self, variable: Inst) -> Layout:
        return self.layouts.of(without_arrays(pointee(variable)))

    def _demand(self, struct: Layout, nested: bool) -> None:
        """Readers disagree on whether a member may follow a struct in its last row, so inside a struct none is left."""
        for part in struct.parts:
            size = 0
            while is_array(part.type):
                size = part.stride if part.stride > round_up(part.parts[0].size, ROW) else 0
                part = part.parts[0]
            if part.type.op != Op.TypeStruct:
                continue
            if nested or size:
                self._sizes[part.type] = max(self._sizes.get(part.type, 0), size, 1)
            if part.type not in self._demanded:
                self._demanded.add(part.type)
                self._demand(part, True)

    def _fits_offsets(self, block: Layout) -> bool:
        """With `packoffset` on each member."""
        end = 0
        for offset, index in sorted([(offset, index) for index, offset in enumerate(block.offsets)]):
            size = self._size(block.parts[index])
            if size == _MISFIT or offset < end or offset & 3 or _start(block.parts[index], offset) != offset:
                return False
            end = offset + size
        return True

    def _size(self, layout: Layout) -> int:
        """As HLSL counts it, to the end of the last part."""
        type = layout.type
        if type.op == Op.TypeStruct:
            if type not in self._ends:
                self._ends[type] = self._pad(layout)
            return self._ends[type]
        if type.op == Op.TypeMatrix:
            rows = layout.parts[0].count
            vector = (layout.count if layout.row_major else rows) * layout.alignment
            fits = layout.matrix_stride == round_up(vector, ROW)
            return layout.size - layout.matrix_stride + vector if fits else _MISFIT
        if is_array(type):
            size = self._size(layout.parts[0])
            fits = size != _MISFIT and layout.stride == round_up(size, ROW) and layout.count > 0
            return layout.size - layout.stride + size if fits else _MISFIT
        return layout.size

    def _pad(self, struct: Layout) -> int:
        gaps: list[list[int]] = []
        end = 0
        for index, part in enumerate(struct.parts):
            offset = struct.offsets[index]
            size = self._size(part)
            if size == _MISFIT or offset < end or _start(part, offset) != offset:
                return _MISFIT
            natural = _start(part, end) == offset
            if not natural and (offset | end) & 3:
                return _MISFIT
            gaps.append([] if natural else _gap(end, offset))
            end = offset + size
        wanted = self._sizes.get(struct.type, 0)
        size = max(round_up(end, ROW), wanted) if wanted else end
        if size != end and (end | size) & 3:
            return _MISFIT
        self.padding[struct.type] = gaps + [_gap(end, size)]
        return size


def is_dissolved(variable: Inst) -> bool:
    """Whether a block becomes a `cbuffer`, whose members are globals, or else a `ConstantBuffer` of a struct."""
    return not is_array(pointee(variable))


def _start(layout: Layout, end: int) -> int:
    """Where HLSL puts a member when the one before it ends at `end`."""
    op = layout.type.op
    start = round_up(end, layout.alignment)
    if op == Op.TypeStruct or op == Op.TypeMatrix or is_array(layout.type) or start % ROW + layout.size > ROW:
        return round_up(end, ROW)
    return start


def _gap(start: int, end: int) -> list[int]:
    """The sizes, in words, of the scalars and whole rows that fill it."""
    sizes: list[int] = []
    while start < end:
        size = ROW if start % ROW == 0 and end - start >= ROW else 4
        sizes.append(size >> 2)
        start += size
    return sizes
