"""WebGL 1's one kind of loop: `for (int i = constant; i < constant; i += constant)`, whose body leaves `i` alone.

A loop's counter is taken out of the graph, so that the header alone sets it. The loop's own test stays in the body,
and moves to the header if it fits there. A loop with no counter gets one that never moves.
"""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.back.expr import negate
from shadewright.back.statements import CONTINUE, HEADED, LOOP, Statement, ends_in_jump, is_exit
from shadewright.back.types import is_opaque, pointee
from shadewright.spirv.flow import Block, Flow, incoming, merge_instruction, phis
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Op, StorageClass

COUNTER: Final = 0xFFE0  # the opcode of the node that stands for a counter; it is in no block
_STEPS: Final = {Op.IAdd: "+=", Op.FAdd: "+=", Op.ISub: "-=", Op.FSub: "-="}
_TESTS: Final = (" < ", " <= ", " > ", " >= ", " == ", " != ")


@final
class Counter:
    def __init__(self, source: Inst, start: Inst, step: Inst) -> None:
        self.node = Inst(COUNTER, step.type, EMPTY, EMPTY)
        self.node.notes = source.notes
        self.start = start
        self.operator = _STEPS[step.op]
        self.step = step.args[1]
        # As printed:
        self.name = ""
        self.declaration = ""
        self.endless = ""  # a test that holds on every turn
        self.advance = ""


def extract_counters(function: Inst) -> dict[Inst, Counter]:
    """By each loop's merge instruction."""
    flow = Flow(function)
    finder = _Finder(flow)
    counters: dict[Inst, Counter] = {}
    for header in flow.blocks:
        merge = merge_instruction(header.label)
        if header.reachable and merge is not None and merge.op == Op.LoopMerge:
            counter = finder.counter(header)
            if counter is not None:
                counters[merge] = counter
    for label in function.body if counters else []:
        label.body = [inst for inst in label.body if inst not in finder.replaced and inst not in finder.removed]
        for inst in label.body:
            inst.args = [finder.replaced.get(arg, arg) for arg in inst.args]
    return counters


@final
class _Finder:
    def __init__(self, flow: Flow) -> None:
        self.users: dict[Inst, list[Inst]] = {}
        self.blocks: dict[Inst, int] = {}  # where each instruction is
        self.reach: dict[Inst, int] = {}  # the last block that prints it, itself or as part of a pointer or handle
        self.replaced: dict[Inst, Inst] = {}
        self.removed: set[Inst] = set()
        for block in reversed(flow.blocks):
            for inst in reversed(block.label.body):
                self.blocks[inst] = block.index
                type = inst.type
                is_view = type is not None and (type.op == Op.TypePointer or is_opaque(type))
                reach = max(block.index, self.reach.get(inst, 0)) if is_view else block.index
                for arg in inst.args:
                    self.users.setdefault(arg, []).append(inst)
                    self.reach[arg] = max(reach, self.reach.get(arg, 0))

    def counter(self, header: Block) -> Counter | None:
        latches = [block for block in header.predecessors if header.dominates(block)]
        entries = [block for block in header.predecessors if not header.dominates(block)]
        if len(latches) != 1 or len(entries) != 1 or header.merge is None:
            return None
        latch = latches[0].label
        end = header.merge.index
        for phi in phis(header.label):
            step = incoming(phi, latch)
            if _is_step(step) and step.args[0] is phi and self.reach.get(phi, 0) < end:
                start = incoming(phi, entries[0].label)
                if _is_constant(start):
                    return self._replace([phi], Counter(phi, start, step))
        stores = [inst for inst in latch.body if inst.op == Op.Store]
        for store in stores if latch.body[-1].op == Op.Branch else []:
            counter = self._variable(store, latch.body, entries[0].label, header.index, end)
            if counter is not None:
                return counter
        return None

    def _variable(self, store: Inst, latch: list[Inst], entry: Inst, first: int, end: int) -> Counter | None:
        variable, step = store.args
        if variable.op != Op.Variable or variable.words[0] != StorageClass.Function or not _is_step(step):
            return None
        uses = self.users[variable]
        loads = [use for use in uses if use.op == Op.Load]
        others = [use for use in uses if use.op != Op.Load and use is not store]
        if step.args[0] not in loads or len(others) != 1 or others[0].op != Op.Store or others[0] not in entry.body:
            return None
        inside = all(first <= self.blocks[load] and self.reach.get(load, 0) < end for load in loads)
        late = any(inst.op == Op.Load and inst.args[0] is variable for inst in latch[latch.index(store) :])
        if not inside or late or not _is_constant(others[0].args[1]) or pointee(variable) is not step.type:
            return None
        self.removed.update([variable, store, others[0]])
        return self._replace(loads, Counter(variable, others[0].args[1], step))

    def _replace(self, values: list[Inst], counter: Counter) -> Counter:
        for value in values:
            self.replaced[value] = counter.node
        return counter


def _is_constant(inst: Inst) -> bool:
    return inst.op == Op.Constant or inst.op == Op.SpecConstant


def _is_step(inst: Inst) -> bool:
    return inst.op in _STEPS and _is_constant(inst.args[1]) and inst.args[1].type is inst.type


def fix_loops(statements: list[Statement], counters: dict[Inst, Counter], idle: str, constants: set[str]) -> None:
    """Gives each loop its header. What ends a turn is repeated before each `continue`."""
    pending: list[tuple[list[Statement], list[Statement]]] = [(statements, [])]
    while pending:
        block, steps = pending.pop()
        for statement in block:
            if statement.kind != LOOP:
                pending += [(inner, steps) for inner in (statement.body, statement.other) if inner]
                continue
            pending.append((statement.other, []))
            body = statement.body.copy()
            counter = counters.get(statement.source) if statement.source is not None else None
            statement.kind = HEADED
            statement.text = f"for (int {idle} = 0; {idle} < 1; {idle} += 0)"
            if counter is not None:
                test = negate(body[0].expr).text if body and is_exit(body[0]) else ""
                fits = _fits(test, counter.name, constants)
                statement.text = f"for ({counter.declaration}; {test if fits else counter.endless}; {counter.advance})"
                body = body[1:] if fits else body
            if statement.other and not ends_in_jump(body):
                body.append(Statement(CONTINUE, "end"))
            statement.body = body
            pending.append((body, statement.other))
        if steps and block and block[-1].kind == CONTINUE:
            last = block.pop()
            block += steps if last.text else steps + [last]


def _fits(test: str, counter: str, constants: set[str]) -> bool:
    for operator in _TESTS:
        if test.startswith(counter + operator):
            return is_made_of(test[len(counter + operator) :], constants, set())
    return False


def is_made_of(text: str, constants: set[str], counters: set[str]) -> bool:
    """Whether an expression holds nothing but numbers, arithmetic and these names."""
    words = "".join([" " if letter in "()+-*/" else letter for letter in text]).split()
    return all(word[0].isdigit() or word in constants or word in counters or word in ("int", "float") for word in words)
