"""WGSL orders memory only where a workgroup meets at a barrier. Elsewhere it has nothing but relaxed atomics.

So a loop that waits for coherent memory to change reads it atomically, and a shader that hands data over through a
fence and a flag is refused.
"""

from __future__ import annotations

from shadewright._shim import EMPTY, final
from shadewright.back.atomics import ACQUIRES, DEVICE_MEMORY, RELEASES, is_atomic
from shadewright.back.images import handle_roots
from shadewright.back.loops import Loops
from shadewright.back.program import Program
from shadewright.back.types import is_storage_buffer, pointee
from shadewright.back.wgsl.facts import Facts, lacks, meets
from shadewright.passes.constants import index_value
from shadewright.passes.effects import is_chain, is_plain_access
from shadewright.spirv.graph import WHOLE, Inst
from shadewright.spirv.layout import integer_value
from shadewright.spirv.spec import Decoration, Op, Scope, StorageClass


@final
class _Access:
    def __init__(self, inst: Inst, in_wait: bool) -> None:
        self.inst = inst
        self.in_wait = in_wait  # it is in a loop that neither counts nor meets the workgroup
        self.member = WHOLE
        pointer = handle_roots(inst.args[0])[0] if inst.op in (Op.ImageRead, Op.ImageWrite) else inst.args[0]
        while is_chain(pointer) or pointer.op == Op.CopyObject:
            if len(pointer.args) > 1:
                self.member = index_value(pointer.args[1]) if pointee(pointer.args[0]).op == Op.TypeStruct else WHOLE
            pointer = pointer.args[0]
        self.variable = pointer


@final
class _Memory:
    """A global variable. WHOLE stands for all its members."""

    def __init__(self, variable: Inst) -> None:
        self.is_buffer = is_storage_buffer(variable)
        notes = variable.notes + pointee(variable).notes
        self.coherent = {note.member for note in notes if note.kind in (Decoration.Coherent, Decoration.Volatile)}
        self.writers: dict[int, list[Inst]] = {}  # by member

    def is_coherent(self, read: _Access) -> bool:
        if read.inst.op == Op.Load and not is_plain_access(read.inst):
            return True
        return WHOLE in self.coherent or read.member in self.coherent or (read.member == WHOLE and bool(self.coherent))

    def is_written(self, member: int, besides: Inst | None) -> bool:
        for each in list(self.writers) if member == WHOLE else [member, WHOLE]:
            if any(inst is not besides for inst in self.writers.get(each, EMPTY)):
                return True
        return False


@final
class _Ordering:
    def __init__(self, program: Program) -> None:
        self.reads: list[_Access] = []  # of buffers and images, and atomic ones of shared variables
        self.memories = {variable: _Memory(variable) for variable in program.variables}
        self.wide_fence: Inst | None = None  # one that reaches other workgroups
        self.lone_fence: Inst | None = None  # one with no barrier in its block
        self.used = {arg for inst in program.instructions() for arg in inst.args if is_atomic(arg.op)}
        meeting: set[Inst] = set()
        for function in program.functions:
            if any(meets(label, meeting) for label in function.body):
                meeting.add(function)
        waiting: set[Inst] = set()  # the functions that are called in a waiting loop
        for function in reversed(program.functions):
            loops = Loops(function)
            waits: set[Inst] = set(loops.labels) if function in waiting else set()
            for loop in loops.all:
                labels = loops.labels[loop.start : loop.end]
                if loop.header not in waits and not loops.count_of(loop):
                    if not any(meets(label, meeting) for label in labels):
                        waits.update(labels)
            for label in loops.labels:
                self.block(label, label in waits, meets(label, meeting))
                if label in waits:
                    waiting.update([inst.args[0] for inst in label.body if inst.op == Op.FunctionCall])

    def block(self, label: Inst, in_wait: bool, has_barrier: bool) -> None:
        for inst in label.body:
            op = inst.op
            if op == Op.ControlBarrier or op == Op.MemoryBarrier:
                self.fence(inst, inst.args[-2], integer_value(inst.args[-1]), has_barrier)
            elif is_atomic(op) and integer_value(inst.args[2]) & (ACQUIRES | RELEASES):
                self.fence(inst, inst.args[1], integer_value(inst.args[2]), False)
            reads = op == Op.Load or op == Op.ImageRead or (is_atomic(op) and inst in self.used)
            writes = op == Op.Store or op == Op.ImageWrite or (is_atomic(op) and op != Op.AtomicLoad)
            if not reads and not writes:
                continue
            access = _Access(inst, in_wait)
            memory = self.memories.get(access.variable)
            if memory is None or not (memory.is_buffer or op == Op.ImageRead or op == Op.ImageWrite or is_atomic(op)):
                continue
            if reads and (is_atomic(op) or memory.is_coherent(access)):
                self.reads.append(access)
            if writes:
                memory.writers.setdefault(access.member, []).append(inst)

    def fence(self, inst: Inst, scope: Inst, semantics: int, has_barrier: bool) -> None:
        reach = integer_value(scope)
        if semantics & DEVICE_MEMORY and (reach < Scope.Workgroup or reach == Scope.QueueFamily):
            self.wide_fence = self.wide_fence or inst
        if not has_barrier and reach != Scope.Invocation:
            self.lone_fence = self.lone_fence or inst


def keep_ordering(program: Program, facts: Facts) -> None:
    ordering = _Ordering(program)
    memories = ordering.memories
    reads = [read for read in ordering.reads if memories[read.variable].is_written(read.member, None)]
    if ordering.lone_fence is not None and any(read.in_wait for read in reads):
        raise lacks("a lock, or any other memory order between invocations that do not meet", ordering.lone_fence)
    if ordering.wide_fence is not None:
        reads = [read for read in reads if read.variable.words[0] != StorageClass.Workgroup]
        flags = [read for read in reads if read.in_wait or is_atomic(read.inst.op)]
        for data in reads if flags else []:
            if (len(flags) > 1 or data is not flags[0]) and memories[data.variable].is_written(data.member, data.inst):
                remedy = "if only this workgroup reads the data, use groupMemoryBarrier()"
                raise lacks(f"an order of memory between workgroups; {remedy}", ordering.wide_fence)
    for read in reads:
        if read.in_wait and not is_atomic(read.inst.op):
            _make_atomic(read, facts)


def _make_atomic(read: _Access, facts: Facts) -> None:
    if read.inst.op == Op.ImageRead:
        if not facts.barriers:  # else `coherent` is taken to be for the workgroup
            raise lacks("a loop that may wait for a coherent image to change", read.inst)
        return
    pointer = read.inst.args[0]
    type = pointee(pointer)
    if type.op == Op.TypeVector:
        type = type.args[0]
        pointer = Inst(Op.AccessChain, None, [pointer, Inst(Op.ConstantNull, None, [], [])], [])
    if (type.op == Op.TypeInt or type.op == Op.TypeFloat) and type.words[0] == 32:
        facts.atomics.setdefault(read.variable, []).append(pointer)
