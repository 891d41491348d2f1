"""Finds the loops that a discarded invocation must be kept out of, where the target's `discard` lets it run on.

The source may count on the discard to end a loop, or to skip one that would never end. Code without such loops is
left alone, so that the invocation still serves its neighbours' derivatives.
"""

from __future__ import annotations

from shadewright._shim import EMPTY, Final
from shadewright.back.loops import Loops
from shadewright.back.program import Program
from shadewright.back.types import is_storage_buffer
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Op, StorageClass

_MOST_STEPS: Final = 32  # in the search for what a value is made of


def loops_after_discard(program: Program) -> set[Inst]:
    """By their merge instructions."""
    discarding: set[Inst] = set()
    for function in program.functions:
        if any(_discards(label, discarding) for label in function.body):
            discarding.add(function)
    found: set[Inst] = set()
    late: set[Inst] = set()  # the functions that may be called after a discard
    for function in reversed(program.functions):
        if function not in late and function not in discarding:
            continue
        loops = Loops(function)
        before = [0]  # how many of the blocks before each one discard
        for label in loops.labels:
            before.append(before[-1] + int(_discards(label, discarding)))
        first = 0 if function in late else before.count(0) - 1
        for loop in loops.all:
            if before[loop.end] > before[loop.start]:
                first = min(first, loop.start)
                found.add(loop.merge)
            elif loop.start >= first and not _are_uniform(loops.count_of(loop), loops):
                found.add(loop.merge)
        is_late = function in late
        for index in range(first, len(loops.labels)):
            is_late = is_late or index > first or any(loop.start == first for loop in loops.all)
            for inst in loops.labels[index].body:
                if inst.op == Op.FunctionCall:
                    if is_late:
                        late.add(inst.args[0])
                    is_late = is_late or inst.args[0] in discarding
    return found


def _discards(label: Inst, discarding: set[Inst]) -> bool:
    for inst in label.body:
        op = inst.op
        if op == Op.Kill or op == Op.TerminateInvocation or (op == Op.FunctionCall and inst.args[0] in discarding):
            return True
    return False


def _are_uniform(values: list[Inst], loops: Loops) -> bool:
    """Whether there are some, and all are computed from constants and uniforms alone."""
    pending = values.copy()
    for _ in range(_MOST_STEPS):
        if not pending:
            return len(values) > 0
        inst = pending.pop()
        op = inst.op
        if op == Op.Variable and inst.words[0] == StorageClass.Function:
            writers = loops.writers.get(inst, EMPTY)
            if len(writers) != 1 or writers[0].op != Op.Store:
                return False
            pending.append(writers[0].args[1])
        elif op == Op.Variable:
            storage = inst.words[0]
            if storage != StorageClass.PushConstant and (storage != StorageClass.Uniform or is_storage_buffer(inst)):
                return False
        elif op == Op.Load or op == Op.AccessChain or Op.VectorExtractDynamic <= op <= Op.BitCount:
            pending += inst.args
        elif op == Op.ExtInst:
            pending += inst.args[1:]
        elif not Op.ConstantTrue <= op <= Op.SpecConstantOp:
            return False
    return False
