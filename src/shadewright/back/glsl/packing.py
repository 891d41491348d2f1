"""Finds the declaration that puts each member of a block at its offset: a layout, then `offset` or padding."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.back.glsl.dialect import Dialect
from shadewright.back.types import in_memory_order
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import Layout, Layouts, is_array, round_up
from shadewright.spirv.spec import Op

STD140: Final = "std140"
STD430: Final = "std430"
SCALAR: Final = "scalar"
BY_COLUMN: Final = 1
BY_ROW: Final = 2
_WORD: Final = 4
_ROW: Final = 16

# For each member, and then for the end: the padding before it. Each number is a `float`, or an array of that many.
Gaps = list[list[int]]


@final
class Extent:
    def __init__(self, size: int, alignment: int, orders: int = 0) -> None:
        self.size = size
        self.alignment = alignment
        self.orders = orders  # how the matrices in it lie


@final
class Plan:
    """How to declare a block. The lists follow `members`, which is in order of offset."""

    def __init__(self, rules: str, layout: Layout) -> None:
        self.rules = rules
        self.layout = layout
        self.members = in_memory_order(layout)
        self.gaps: Gaps = []
        self.offsets: list[int] = []  # -1 where the rules put it there anyway
        self.orders: list[int] = []
        self.split: set[int] = set()  # the vectors that are not aligned, which are declared as scalars


@final
class Packing:
    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.layouts = Layouts()
        self.padding: dict[Inst, Gaps] = {}  # of the structs inside blocks
        self.plans: dict[tuple[Inst, bool], Plan | None] = {}
        self.arrayed: set[Inst] = set()  # the blocks that are in an array
        self._rules = STD140
        self._may_pad = False
        self._may_split = False
        self._extents: dict[Inst, Extent | None] = {}

    def plan_all(self, blocks: list[tuple[Inst, bool]]) -> None:
        """Each is a struct, and whether it takes std430 as a matter of course. A misfit gets the plan None."""
        while True:  # padding a struct for one block may move its members in another
            before = self.padding
            self.plans = {block: self._plan(block[0], block[1]) for block in blocks}
            if self.padding is before or self.padding == before:
                return

    def _plan(self, block: Inst, is_buffer: bool) -> Plan | None:
        choices = [STD430, STD140] if is_buffer else [STD140]
        if self.dialect.vulkan:
            choices += [SCALAR] if is_buffer else [STD430, SCALAR]
        before = self.padding
        for may_pad in (False, True):
            for rules in choices:
                self.padding = before.copy() if may_pad else before
                self._rules = rules
                self._may_pad = may_pad
                self._may_split = may_pad and not is_buffer and block not in self.arrayed
                self._extents = {}
                plan = self._place(Plan(rules, self.layouts.of(block)))
                if plan is not None:
                    return plan
        self.padding = before
        return None

    def _place(self, plan: Plan) -> Plan | None:
        end = 0
        has_offsets = self.dialect.has("member offsets")
        for index in plan.members:
            offset = plan.layout.offsets[index]
            extent = self._extent(plan.layout.parts[index])
            type = plan.layout.type
            if extent is not None and offset % extent.alignment and self._may_split:
                if type.args[index].op == Op.TypeVector:
                    plan.split.add(index)
                    extent.alignment = plan.layout.parts[index].alignment
            if extent is None or offset < end or offset % extent.alignment or extent.orders == BY_COLUMN | BY_ROW:
                return None
            natural = round_up(end, extent.alignment) == offset
            if not (natural or has_offsets or (self._may_pad and offset % _WORD == 0)):
                return None
            plan.gaps.append([] if natural or has_offsets else self._gap(end, offset))
            plan.offsets.append(offset if has_offsets and not natural else -1)
            plan.orders.append(extent.orders)
            end = offset + extent.size
        return plan

    def _aggregate(self, alignment: int) -> int:
        return max(alignment, _ROW) if self._rules == STD140 else alignment

    def _vector(self, scalar: int, count: int) -> int:
        return scalar if self._rules == SCALAR else scalar * (4 if count == 3 else count)

    def _extent(self, layout: Layout) -> Extent | None:
        type = layout.type
        if type.op == Op.TypeStruct:
            if type not in self._extents:
                self._extents[type] = self._struct(layout)
            return self._extents[type]
        if type.op == Op.TypeMatrix:
            count = layout.count if layout.row_major else layout.parts[0].count
            alignment = self._aggregate(self._vector(layout.alignment, count))
            fits = layout.matrix_stride == round_up(count * layout.alignment, alignment)
            return Extent(layout.size, alignment, BY_ROW if layout.row_major else BY_COLUMN) if fits else None
        if not is_array(type):
            return Extent(layout.size, self._vector(layout.alignment, max(layout.count, 1)))
        part = layout.parts[0]
        element = self._extent(part)
        if element is None:
            return None
        alignment = self._aggregate(element.alignment)
        if round_up(element.size, alignment) < layout.stride and part.type.op == Op.TypeStruct:
            element = self._extents[part.type] = self._struct(part, layout.stride)
        if element is None or round_up(element.size, alignment) != layout.stride:
            return None
        size = layout.size - layout.stride + element.size if self._rules == SCALAR else layout.size
        return Extent(size, alignment, element.orders)

    def _struct(self, layout: Layout, stride: int = 0) -> Extent | None:
        """`stride` asks for padding at the end. A struct's padding, once chosen, only ever gains that."""
        known = self.padding.get(layout.type)
        gaps: Gaps = []
        whole = Extent(0, self._aggregate(1))
        for index, part in enumerate(layout.parts):
            extent = self._extent(part)
            if extent is None:
                return None
            offset = layout.offsets[index]
            if known is not None:
                gaps.append(known[index])
            else:
                gaps.append([] if round_up(whole.size, extent.alignment) == offset else self._gap(whole.size, offset))
            self._skip(whole, gaps[-1])
            if round_up(whole.size, extent.alignment) != offset:
                return None
            whole.size = offset + extent.size
            whole.alignment = max(whole.alignment, extent.alignment)
            whole.orders |= extent.orders
        gaps.append(known[-1] if known is not None and known[-1] else self._gap(whole.size, stride))
        if not layout.parts and not gaps[-1]:
            gaps[-1] = [1]  # GLSL has no empty struct
        self._skip(whole, gaps[-1])
        if any(gaps) and gaps != known:
            if not self._may_pad:
                return None
            self.padding[layout.type] = gaps
        if self._rules != SCALAR:
            whole.size = round_up(whole.size, whole.alignment)
        return whole

    def _skip(self, whole: Extent, gap: list[int]) -> None:
        for count in gap:
            step = _WORD if count == 1 else self._aggregate(_WORD)
            whole.size = round_up(whole.size, step) + count * step
            whole.alignment = max(whole.alignment, step)

    def _gap(self, start: int, end: int) -> list[int]:
        start = round_up(start, _WORD)
        step = self._aggregate(_WORD)
        words = max(end - start, 0) // _WORD
        lead = (round_up(start, step) - start) // _WORD
        count = (words - lead) * _WORD // step
        if words < 4 or count < 2:
            return [1] * words
        return [1] * lead + [count] + [1] * (words - lead - count * step // _WORD)
