"""Changes to blocks that are kept beside a module, so that one that is only borrowed need not be cloned."""

from __future__ import annotations

from shadewright._shim import final
from shadewright.spirv.graph import Inst


@final
class Overlay:
    def __init__(self, in_place: bool) -> None:
        self.in_place = in_place  # the module is ours to change, and the overlay stays empty
        self.bodies: dict[Inst, list[Inst]] = {}
        self.originals: dict[Inst, Inst] = {}  # what each changed instruction stands in for, to its users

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
