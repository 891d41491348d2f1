"""What is wrong with a module, and where: the word offset in a binary, or the line of assembly."""

from __future__ import annotations

from shadewright.source.diagnostics import CompileError, failure
from shadewright.spirv.forms import HEADER_WORDS, form_of
from shadewright.spirv.graph import Inst, Module, Note


class Fault(Exception):
    def __init__(self, inst: Inst, problem: str, note: Note | None = None) -> None:
        super().__init__(problem)
        self.inst = inst
        self.problem = problem  # a sentence, but for the instruction's name at its start
        self.note = note  # of `inst`, if that is what is wrong


def located(fault: Fault, module: Module) -> CompileError:
    from shadewright.spirv.grammar import op_name

    inst, note = fault.inst, fault.note
    message = f"{op_name(inst.op if note is None else note.op)} {fault.problem}"
    position = note.position if note is not None else 0
    origin = module.places.at(position) if module.places is not None and position > 0 else inst.origin
    if origin is not None:
        return failure(message, origin)
    return failure(f"word {position if position > 0 else _offset(inst, module)}: {message}")


def _offset(inst: Inst, module: Module) -> int:
    """Counted from the start or from the end, whichever has no names and decorations on the way."""
    if inst in module.positions:
        return module.positions[inst]
    head = [each for section in module.preamble() for each in section]
    if inst in head:
        return HEADER_WORDS + sum([_size(each) for each in head[: head.index(inst)]])
    every = module.instructions(ends=True)
    return (len(module.to_bytes()) >> 2) - sum([_size(each) for each in every[every.index(inst) :]])


def _size(inst: Inst) -> int:
    form = form_of(inst.op)
    return 1 + int(form.typed) + int(form.numbered) + len(inst.args) + len(inst.words)
