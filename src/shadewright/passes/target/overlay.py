"""Changes to blocks that are kept beside a module, so that one that is only borrowed need not be cloned."""

from __future__ import annotations

from shadewright._shim import EMPTY, final
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Op


class OnlyBorrowed(Exception):
    """A rewrite must change the module itself."""


@final
class Overlay:
    def __init__(self, in_place: bool) -> None:
        self.in_place = in_place  # the module is ours to change, and the overlay stays empty
        self.bodies: dict[Inst, list[Inst]] = {}
        self.originals: dict[Inst, Inst] = {}  # what each changed instruction stands in for, to its users
        self._uint: Inst | None = None
        self._numbers: dict[int, Inst] = {}

    def own(self) -> None:
        """Call this before changing the module in any other way than through the overlay."""
        if not self.in_place:
            raise OnlyBorrowed

    # Types and constants that are no part of the module. The writers know them by their content alone.

    def uint_type(self) -> Inst:
        if self._uint is None:
            self._uint = Inst(Op.TypeInt, None, EMPTY, [32, 0])
        return self._uint

    def uint(self, number: int) -> Inst:
        constant = self._numbers.get(number)
        if constant is None:
            constant = self._numbers[number] = Inst(Op.Constant, self.uint_type(), EMPTY, [number])
        return constant

    def pointer(self, storage: int, type: Inst) -> Inst:
        return Inst(Op.TypePointer, None, [type], [storage])

    # Blocks.

    def body(self, label: Inst) -> list[Inst]:
        return self.bodies.get(label, label.body) if self.bodies else label.body

    def set_body(self, label: Inst, body: list[Inst]) -> None:
        if self.in_place:
            label.body = body
        else:
            self.bodies[label] = body

    def changed(self, inst: Inst, op: int, args: list[Inst], words: list[int]) -> Inst:
        """The instruction to put in the block instead. It gives the same result."""
        if self.in_place:
            inst.op = op
            inst.args = args
            inst.words = words
            return inst
        twin = Inst(op, inst.type, args, words)
        twin.notes = inst.notes
        twin.origin = inst.origin
        self.originals[twin] = self.originals.get(inst, inst)
        return twin
