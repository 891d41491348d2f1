"""What is put in order, or refused, before an edited module is written."""

from __future__ import annotations

from shadewright.spirv.edit.encoding import EditError
from shadewright.spirv.graph import Inst, Module
from shadewright.spirv.spec import Op

_TERMINATORS = {
    *range(Op.Branch, Op.Unreachable + 1),
    *(Op.TerminateInvocation, Op.IgnoreIntersectionKHR, Op.TerminateRayKHR, Op.EmitMeshTasksEXT, Op.AbortKHR),
}


def has_ended(label: Inst) -> bool:
    last = next((inst for inst in reversed(label.body) if inst.op not in (Op.Line, Op.NoLine)), None)
    return last is not None and last.op in _TERMINATORS


def check_blocks(module: Module, unplaced: list[Inst]) -> None:
    for label in unplaced:
        raise EditError(f"the block {label!r} was made but never begun")
    for function in module.functions:
        for label in function.body:
            if not has_ended(label) and not module.opaque:
                raise EditError(f"the block {label!r} of {function!r} does not end in a branch or a return")


def order_globals(module: Module) -> None:
    """Moves each global behind what it refers to. A module that is in order stays as it is."""
    waiting = set(module.globals)
    announced = {inst.args[0]: inst for inst in module.globals if inst.op == Op.TypeForwardPointer}
    ordered: list[Inst] = []

    def needs(inst: Inst) -> list[Inst]:
        if inst.op in (Op.TypeForwardPointer, Op.ExtInstWithForwardRefsKHR):
            return [] if inst.type is None else [inst.type]
        found = inst.args + [arg for note in inst.notes for arg in note.args]
        if inst.type is not None:
            return [inst.type, *[arg for arg in found if arg.op != Op.ExtInst]]  # debug information may look ahead
        return [announced.get(arg, arg) for arg in found] + ([announced[inst]] if inst in announced else [])

    for first in module.globals:
        stack = [(first, False)]
        while stack:
            inst, is_ready = stack.pop()
            if is_ready:
                ordered.append(inst)
            elif inst in waiting:
                waiting.remove(inst)
                stack.append((inst, True))
                stack += [(other, False) for other in reversed(needs(inst))]
    module.globals[:] = ordered
