"""Copies of instructions and of whole regions of blocks."""

from __future__ import annotations

from shadewright._shim import EMPTY, final
from shadewright.passes.replace import follow
from shadewright.spirv.graph import Inst, Note


def copy_note(note: Note) -> Note:
    copy = Note(note.op, note.member, note.kind, note.words, note.text)
    copy.args = note.args
    return copy


def copy_instruction(inst: Inst) -> Inst:
    """A new instruction with the same operands, notes and origin. The two share their list of literals."""
    copy = _without_operands(inst)
    copy.args = inst.args.copy()
    return copy


def derived(source: Inst, op: int, type: Inst | None, args: list[Inst], words: list[int]) -> Inst:
    """A new instruction that does part of the work of `source`, and so has its origin."""
    inst = Inst(op, type, args, words)
    inst.origin = source.origin
    return inst


def _without_operands(inst: Inst) -> Inst:
    copy = derived(inst, inst.op, inst.type, EMPTY, inst.words)
    if inst.notes:
        copy.notes = [copy_note(note) for note in inst.notes]
    return copy


@final
class Copier:
    """Copies blocks, with other values standing for `inputs`. It owns their instructions' marks while in use."""

    def __init__(self, labels: list[Inst], inputs: list[Inst]) -> None:
        self.labels = labels
        self.originals: list[Inst] = []
        self.twins: list[Inst] = []
        for inst in inputs:
            self._add(inst)
        self.input_count = len(inputs)
        for label in labels:
            self._add(label)
            for inst in label.body:
                if inst.op >= 0 and not self._holds(inst):
                    follow(inst)
                    self._add(inst)

    def _add(self, inst: Inst) -> None:
        inst.mark = len(self.originals)
        self.originals.append(inst)

    def _holds(self, inst: Inst) -> bool:
        return 0 <= inst.mark < len(self.originals) and self.originals[inst.mark] is inst

    def twin(self, inst: Inst) -> Inst:
        """What stands for `inst` in the latest copy."""
        return self.twins[inst.mark] if self._holds(inst) else inst

    def copy(self, inputs: list[Inst]) -> list[Inst]:
        originals = self.originals
        twins = self.twins = inputs.copy()
        for index in range(self.input_count, len(originals)):
            twins.append(_without_operands(originals[index]))
        labels: list[Inst] = []
        body: list[Inst] = []
        for index in range(self.input_count, len(originals)):
            twin = twins[index]
            if len(labels) < len(self.labels) and originals[index] is self.labels[len(labels)]:
                body = twin.body = []
                labels.append(twin)
            else:
                twin.args = [self.twin(arg) for arg in originals[index].args]
                body.append(twin)
        return labels
