"""Deep copies of a module."""

from __future__ import annotations

from shadewright._shim import EMPTY, final
from shadewright.spirv.graph import NEW, Inst, Module, Note


def clone_module(module: Module) -> Module:
    """A copy that shares no node. It is numbered afresh when written, unless unknown instructions pin the ids."""
    cloner = _Cloner(module.opaque)
    copy = Module(module.version)
    copy.generator = module.generator
    copy.schema = module.schema
    copy.opaque = module.opaque
    copy.unverified = module.unverified
    copy.places = module.places
    copy.bound = module.bound if module.opaque else 1
    copy.warnings = module.warnings.copy()
    for source, target in zip(module.sections(), copy.sections(), strict=True):
        target.extend(cloner.definitions(source))
    copy.positions = {cloner.twin(inst): position for inst, position in module.positions.items()}
    copy.preludes = {cloner.twin(inst): cloner.definitions(before) for inst, before in module.preludes.items()}
    copy.epilogues = {cloner.twin(inst): cloner.definitions(after) for inst, after in module.epilogues.items()}
    return copy


def clone_nodes(inst: Inst, inner: list[Inst]) -> Inst:
    """A copy of a node and what it holds, `inner`, for the same module: it refers to the same nodes outside."""
    cloner = _Cloner(False)
    inside = [inst] + inner
    for each in inside:
        for other in each.args + [arg for note in each.notes for arg in note.args]:
            cloner.twins[other] = other
        if each.type is not None:
            cloner.twins[each.type] = each.type
    for each in inside:
        cloner.twins.pop(each, None)
    copy = cloner.definition(inst)
    for each in inside:
        for note in cloner.twin(each).notes:
            note.position = NEW
    return copy


@final
class _Cloner:
    def __init__(self, keep_ids: bool) -> None:
        self.keep_ids = keep_ids
        self.twins: dict[Inst, Inst] = {}

    def twin(self, inst: Inst) -> Inst:
        twin = self.twins.get(inst)
        if twin is None:
            twin = self.twins[inst] = Inst(inst.op, None, EMPTY, inst.words.copy() if inst.words else EMPTY)
            twin.origin = inst.origin
            if self.keep_ids:
                twin.id = inst.id
        return twin

    def references(self, insts: list[Inst]) -> list[Inst]:
        return [self.twin(inst) for inst in insts] if insts else EMPTY

    def definitions(self, insts: list[Inst]) -> list[Inst]:
        return [self.definition(inst) for inst in insts]

    def definition(self, inst: Inst) -> Inst:
        twin = self.twin(inst)
        if inst.type is not None:
            twin.type = self.twin(inst.type)
        twin.args = self.references(inst.args)
        if inst.notes:
            twin.notes = [self.note(note) for note in inst.notes]
        if inst.params:
            twin.params = self.definitions(inst.params)
        if inst.body:
            twin.body = self.definitions(inst.body)
        return twin

    def note(self, note: Note) -> Note:
        copy = Note(note.op, note.member, note.kind, note.words.copy() if note.words else EMPTY, note.text)
        copy.args = self.references(note.args)
        copy.position = note.position
        return copy
