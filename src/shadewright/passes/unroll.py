"""Unrolls the loops that ask for it and whose number of turns follows from constants.

The copies stay inside the loop, which now runs once, so that a break keeps its target. A turn with a `continue` in it
goes inside a switch, to break from instead. Later passes dissolve whichever of these is not needed.
"""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.passes.cfg import branch, new_label, substitute
from shadewright.passes.constants import Constants, is_constant, opcode_of, operands_of
from shadewright.passes.copying import Copier
from shadewright.passes.effects import PURE, effect_of
from shadewright.passes.inline import can_split_header
from shadewright.passes.repair import repair_uses
from shadewright.passes.replace import apply_replacements
from shadewright.passes.returns import run_once
from shadewright.spirv.flow import Block, Flow, incoming, phis
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import LoopControl, Op

_MOST_TURNS: Final = 1024
_MOST_INSTRUCTIONS: Final = 100_000  # in a function, after unrolling
_MOST_WORK: Final = 1_000_000  # instructions copied or evaluated, in a whole module


def asks_to_unroll(label: Inst) -> bool:
    body = label.body
    return len(body) > 1 and body[-2].op == Op.LoopMerge and body[-2].words[0] & LoopControl.Unroll != 0


@final
class Unroller:
    def __init__(self, constants: Constants) -> None:
        self.constants = constants
        self.work = 0

    def spend(self, instructions: int) -> bool:
        self.work += instructions
        return self.work <= _MOST_WORK

    def run(self, function: Inst, forced: set[Inst]) -> bool:
        """Unrolls the outermost such loops, and those that hold an instruction in `forced`. Says if there were any."""
        if self.work > _MOST_WORK or not (forced or any(asks_to_unroll(label) for label in function.body)):
            return False
        apply_replacements(function)
        flow = Flow(function)
        room = _MOST_INSTRUCTIONS - _size(flow.blocks)
        loops: list[_Loop] = []
        start = 0
        for header in flow.blocks:
            if header.index < start or header.continue_target is None or header.merge is None:
                continue
            blocks = flow.blocks[header.index : header.merge.index]
            if asks_to_unroll(header.label) or any(not forced.isdisjoint(block.label.body) for block in blocks):
                loop = _Loop(blocks, header.continue_target, header.merge, self, room)
                if loop.plan() and self.spend(len(loop.outcomes) * loop.size):
                    room -= len(loop.outcomes) * loop.size
                    loops.append(loop)
                    start = header.merge.index
        if loops:
            repair_uses(flow, self.constants.pool, [loop.blocks for loop in loops])
        for loop in loops:
            function.body += loop.unroll()
        return bool(loops)


def _size(blocks: list[Block]) -> int:
    return sum([len(block.label.body) for block in blocks])


@final
class _Loop:
    def __init__(
        self, blocks: list[Block], continue_target: Block, merge: Block, unroller: Unroller, room: int
    ) -> None:
        self.blocks = blocks
        self.size = _size(blocks)
        self.most_turns = min(_MOST_TURNS + 1, room // max(self.size, 1))
        self.header = blocks[0]
        self.continue_target = continue_target
        self.merge = merge
        self.unroller = unroller
        self.constants = unroller.constants
        self.entry = self.latch = self.test = self.header.label
        self.outcomes: list[Inst] = []  # the condition of the block `test` in each turn
        self.continues = False

    def plan(self) -> bool:
        header = self.header
        if len(header.predecessors) != 2 or not self.continue_target.reachable or not can_split_header(header):
            return False
        if header.continuing is not None or header.merge_of is not None or self.most_turns < 1:
            return False
        if self.continue_target.merge_of is not None:  # older compilers let an `if` merge there
            return False
        self.entry, self.latch = header.predecessors[0].label, header.predecessors[1].label
        sources = EMPTY if self.continue_target is header else self.continue_target.predecessors
        for source in sources:
            around = source.parent if source.merge is None else source
            self.continues = self.continues or len(sources) > 1 or around is not header
            while around is not None and around is not header:
                if around.is_switch():
                    return False
                around = around.parent
        for block in self.blocks:
            if block.label.body[-1].op == Op.BranchConditional and block.dominates(header.predecessors[1]):
                if (block is header or block.parent is header) and self.count_turns(block.label):
                    return True
        return False

    def leaves(self, label: Inst) -> bool:
        last = label.body[-1]
        return label is self.merge.label or (last.op == Op.Branch and last.args[0] is self.merge.label)

    def count_turns(self, test: Inst) -> bool:
        """Runs the part of the loop that the test's condition depends on."""
        last = test.body[-1]
        condition = last.args[0]
        if not (self.leaves(last.args[1]) or self.leaves(last.args[2])) or not self.unroller.spend(self.size):
            return False
        counters, steps = self.slice(condition)
        self.test = test
        self.outcomes = []
        values = {phi: incoming(phi, self.entry) for phi in counters}
        while len(self.outcomes) < self.most_turns and self.unroller.spend(1 + len(steps) + len(counters)):
            for inst in steps:
                operands = [values.get(operand, operand) for operand in operands_of(inst)]
                values[inst] = self.constants.fold(opcode_of(inst), inst.result_type, operands) or inst
            outcome = values.get(condition, condition)
            if not is_constant(outcome):
                return False
            self.outcomes.append(outcome)
            if self.leaves(last.args[1 if outcome.op == Op.ConstantTrue else 2]):
                return True
            following = [incoming(phi, self.latch) for phi in counters]
            values = {phi: values.get(value, value) for phi, value in zip(counters, following, strict=True)}
        return False

    def slice(self, condition: Inst) -> tuple[list[Inst], list[Inst]]:
        """The header's phis and the loop's pure instructions that the condition depends on."""
        carried = phis(self.header.label)
        pure = [inst for block in self.blocks for inst in block.label.body if effect_of(inst) == PURE]
        inside = set(carried + pure)
        needed: set[Inst] = set()
        work = [condition]
        while work:
            inst = work.pop()
            if inst in inside and inst not in needed:
                needed.add(inst)
                work += inst.args
        return [phi for phi in carried if phi in needed], [inst for inst in pure if inst in needed]

    def unroll(self) -> list[Inst]:
        """Returns the new blocks. The old ones, but for the header, can no longer be reached."""
        header = self.header.label
        carried = phis(header)
        header.body.pop(-2)
        labels = [block.label for block in self.blocks]
        inside = set(labels)
        exits = [(phi, phi.args.copy()) for phi in phis(self.merge.label)]
        copier = Copier(labels, carried)
        values = [incoming(phi, self.entry) for phi in carried]
        first = start = new_label([])
        made = [start]
        for outcome in self.outcomes:
            made += copier.copy(values)
            top = copier.twin(header)
            start.body = [branch(top)]
            if self.continues:
                start.body = run_once(self.constants.pool, top, copier.twin(self.continue_target.label))
            start = new_label([Inst(Op.Unreachable, None, EMPTY, EMPTY)])
            made.append(start)
            substitute(copier.twin(self.latch).body[-1], top, start)
            copier.twin(self.test).body[-1].args[0] = outcome
            values = [copier.twin(incoming(phi, self.latch)) for phi in carried]
            for phi, args in exits:
                for at in range(0, len(args), 2):
                    if args[at + 1] in inside:
                        phi.args += [copier.twin(args[at]), copier.twin(args[at + 1])]
        stub = new_label([branch(header)])
        header.body = [Inst(Op.LoopMerge, None, [self.merge.label, stub], [0]), branch(first)]
        return made + [stub]
