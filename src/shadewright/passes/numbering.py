"""Finds an earlier instruction that computes the same value (value numbering)."""

from __future__ import annotations

from shadewright._shim import TYPE_CHECKING, final
from shadewright.passes.fold import decorations
from shadewright.passes.rewrite import is_commutative
from shadewright.spirv.flow import Block, Flow
from shadewright.spirv.graph import Inst

if TYPE_CHECKING:
    from mypy_extensions import i64


@final
class ValueTable:
    """An open-addressed hash table. Give it blocks in `flow.tree` order; it marks each entry with its block."""

    def __init__(self, flow: Flow) -> None:
        self.blocks = flow.blocks
        count = 0
        for block in flow.tree:
            count += len(block.label.body)
        self.slots: list[Inst | None] = [None] * (2 << count.bit_length())

    def find(self, inst: Inst, bits: int, block: Block, same_block: bool) -> Inst:
        """An equal instruction that dominates `block`, or else `inst`, which is now in the table."""
        slots = self.slots
        last = len(slots) - 1
        at = _hash(inst) & last
        while True:
            other = slots[at]
            if other is None:
                break
            if _equal(inst, other) and (decorations(other) if other.notes else 0) == bits:
                if other.mark == block.index or (not same_block and self.blocks[other.mark].dominates(block)):
                    return other
                break  # no later block lies under the old entry's
            at = (at + 1) & last
        slots[at] = inst
        inst.mark = block.index
        return inst


def _hash(inst: Inst) -> int:
    """The order of the operands plays no part."""
    total: i64 = inst.op
    for arg in inst.args:
        address: i64 = id(arg)
        mixed = (address >> 4 & 0x3FFFFFFF) * 0x61C88647
        total += (mixed ^ mixed >> 23) & 0x3FFFFFFF
    for word in inst.words:
        literal: i64 = word
        total = (total * 0x1003F + literal) & 0x3FFFFFFF
    return int((total & 0x3FFFFFFF) * 0x61C88647 >> 20)


def _equal(a: Inst, b: Inst) -> bool:
    if a.op != b.op or a.type is not b.type or len(a.args) != len(b.args):
        return False
    if a.words is not b.words and a.words != b.words:
        return False
    for index in range(len(a.args)):
        if a.args[index] is not b.args[index]:
            return is_commutative(a.op) and a.args[0] is b.args[1] and a.args[1] is b.args[0]
    return True
