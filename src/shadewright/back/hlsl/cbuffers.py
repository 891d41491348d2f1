"""Which uniform blocks HLSL's packing rules can lay out, and the padding that their structs then need.

In a constant buffer no vector crosses a 16-byte row, and structs, arrays, their elements and a matrix's vectors each
start a row. A member that does not fit these rules is declared as rows of words and read by computed indices; if it
shares a row with another, the whole block is.

glslang differs from FXC and DXC on what may follow a struct in its last row, and on the size of a struct in which
something follows an array in its last row. Declarations that depend on either count as not fitting.
"""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.back.program import Program
from shadewright.back.types import in_memory_order, is_storage_buffer, pointee
from shadewright.passes.effects import is_chain
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import Layout, Layouts, is_array, round_up, without_arrays
from shadewright.spirv.spec import Op, StorageClass

ROW: Final = 16
_MISFIT: Final = -1
_LONGEST_GAP: Final = 4096  # that is filled with members
_BLOCK_STORAGE: Final = (StorageClass.Uniform, StorageClass.PushConstant, StorageClass.ShaderRecordBufferKHR)


@final
class Packing:
    def __init__(self, program: Program) -> None:
        self.layouts = Layouts()
        self.raw: set[Inst] = set()  # the variables that do not fit
        self.raw_members: dict[Inst, list[int]] = {}
        self.padding: dict[Inst, list[list[int]]] = {}  # a struct's gaps, before each member and after the last
        self._sizes: dict[Inst, int] = {}  # that a struct must be padded to
        self._ends: dict[Inst, int] = {}
        self._disputed: set[Inst] = set()  # structs whose size the readers disagree on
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
            if not is_dissolved(variable):
                if self._size(layout) == _MISFIT:
                    self.raw.add(variable)
                continue
            misfits = self._misfits(layout)
            if misfits is None or (misfits and _is_used_whole(program, variable)):
                self.raw.add(variable)
            elif misfits:
                self.raw_members[variable] = misfits

    def layout(self, variable: Inst) -> Layout:
        return self.layouts.of(without_arrays(pointee(variable)))

    def _demand(self, struct: Layout, nested: bool) -> None:
        """Notes the structs that must be padded at the end: to their stride, or to keep the next member out."""
        for index, part in enumerate(struct.parts):
            size = 0
            if nested and index + 1 < len(struct.parts):
                end = struct.offsets[index] + part.size
                size = 1 if _start(struct.parts[index + 1], 4) < ROW or struct.offsets[index + 1] >= end + ROW else 0
            while is_array(part.type):
                size = part.stride if part.stride > round_up(part.parts[0].size, ROW) else min(size, 1)
                part = part.parts[0]
            if part.type.op == Op.TypeStruct and part.type not in self._demanded:
                self._demanded.add(part.type)
                self._demand(part, True)
            while size and part.type.op == Op.TypeStruct and part.parts:
                self._sizes[part.type] = max(self._sizes.get(part.type, 0), size)
                part = part.parts[-1]
                size = 1

    def _misfits(self, block: Layout) -> list[int] | None:
        """The members that `packoffset` cannot place as they are. None if some cannot have rows of their own."""
        misfits: list[int] = []
        end = 0
        for index in in_memory_order(block):
            offset = block.offsets[index]
            part = block.parts[index]
            size = self._size(part)
            if size == _MISFIT and offset % ROW == 0 and part.size:
                misfits.append(index)
                size = round_up(part.size, ROW)
            if size == _MISFIT or offset < end or offset & 3 or _start(part, offset) != offset:
                return None
            end = offset + size
        return misfits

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
            size = self._inner_size(layout.parts[0])
            fits = size != _MISFIT and layout.stride == round_up(size, ROW) and layout.count > 0
            return layout.size - layout.stride + size if fits else _MISFIT
        return layout.size

    def _inner_size(self, layout: Layout) -> int:
        size = self._size(layout)
        return _MISFIT if layout.type in self._disputed else size

    def _pad(self, struct: Layout) -> int:
        gaps: list[list[int]] = []
        end = 0
        loose_end = 0  # by std140's rules, which glslang takes a struct's size from
        closed = 0  # the end of the last row of the last struct
        for index, part in enumerate(struct.parts):
            offset = struct.offsets[index]
            size = self._inner_size(part)
            natural = _start(part, end) == offset
            if size == _MISFIT or offset < max(end, closed) or _start(part, offset) != offset:
                return _MISFIT
            if not natural and ((offset | end) & 3 or end < closed):
                return _MISFIT
            if offset - end > _LONGEST_GAP:
                return _MISFIT
            gaps.append([] if natural else _gap(end, offset))
            loose_end = _loose_end(part, size, loose_end + 4 * sum(gaps[-1]))
            end = offset + size
            closed = round_up(end, ROW) if without_arrays(part.type).op == Op.TypeStruct else 0
        wanted = self._sizes.get(struct.type, 0)
        size = max(round_up(end, ROW), wanted) if wanted else end
        if size != end and ((end | size) & 3 or end < closed or size - end > _LONGEST_GAP):
            return _MISFIT
        if round_up(loose_end + size - end, ROW) != round_up(size, ROW):
            self._disputed.add(struct.type)
        self.padding[struct.type] = gaps + [_gap(end, size)]
        return size


def is_dissolved(variable: Inst) -> bool:
    """Whether a block becomes a `cbuffer`, whose members are globals, or else a `ConstantBuffer` of a struct."""
    return not is_array(pointee(variable))


def _is_used_whole(program: Program, variable: Inst) -> bool:
    return any(variable in inst.args and not (is_chain(inst) and len(inst.args) > 1) for inst in program.instructions())


def _loose_end(layout: Layout, size: int, start: int) -> int:
    if layout.type.op == Op.TypeVector:
        return round_up(start, layout.alignment * (2 if layout.count == 2 else 4)) + size
    return round_up(start, ROW) + round_up(size, ROW) if layout.parts else round_up(start, size or 1) + size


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
