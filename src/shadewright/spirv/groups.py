"""Decoration groups. A target shows its group's decorations as notes of its own, marked IMPLIED."""

from __future__ import annotations

from shadewright.spirv.graph import IMPLIED, NAME, NEW, WHOLE, Inst, Module, Note
from shadewright.spirv.spec import Op


def apply_group(inst: Inst) -> None:
    """Shows a group's decorations on the targets of an OpGroupDecorate or OpGroupMemberDecorate."""
    if inst.op != Op.GroupDecorate and inst.op != Op.GroupMemberDecorate:
        return
    notes = inst.args[0].notes.copy()
    for index, target in enumerate(inst.args[1:]):
        for note in notes:
            if note.kind != NAME and note.position != IMPLIED:
                if inst.op == Op.GroupDecorate:
                    implied = Note(note.op, WHOLE, note.kind, note.words, "")
                else:
                    op = Op.MemberDecorateString if note.op == Op.DecorateString else Op.MemberDecorate
                    implied = Note(op, inst.words[index], note.kind, note.words, "")
                implied.args = note.args
                implied.position = IMPLIED
                target.add_note(implied)


def dissolve_groups(module: Module) -> None:
    """Gives each target of a decoration group the decorations as its own, so that it can be copied or removed."""
    groups = (Op.DecorationGroup, Op.GroupDecorate, Op.GroupMemberDecorate)
    for target in {target for inst in module.annotations if inst.op in groups for target in inst.args[1:]}:
        for note in target.notes:
            if note.position == IMPLIED:
                note.position = NEW
    module.annotations[:] = [inst for inst in module.annotations if inst.op not in groups]
