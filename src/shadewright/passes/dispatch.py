"""Turns a varying index into a local array of resources into a switch around each use, with a case for each element.

Texture2D all[2] = {a, b};      switch (i) { case 0: x = a.Load(p); break;
x = all[i].Load(p);         ->               default: x = b.Load(p); }
"""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.passes.cfg import branch, new_label, rename_predecessor
from shadewright.passes.constants import index_value, member_count, member_type
from shadewright.passes.copying import copy_instruction
from shadewright.passes.effects import DEBUG, DERIVATIVE, effect_of, is_chain
from shadewright.passes.legal_rules import is_held_locally
from shadewright.spirv.flow import Flow, successors
from shadewright.spirv.graph import Inst
from shadewright.spirv.pool import Pool
from shadewright.spirv.spec import Op

_MOST_ELEMENTS: Final = 256
_MOST_COPIES: Final = 50_000  # in a function
_MOST_INDICES: Final = 4  # that one use depends on


@final
class _Choice:
    def __init__(self, index: Inst, values: list[Inst]) -> None:
        self.index = index
        self.values = values


@final
class Dispatcher:
    """The instructions that the copies replace stay, to be removed once nothing uses them."""

    def __init__(self, pool: Pool, resources: set[Inst]) -> None:
        self.pool = pool
        self.resources = resources
        self.choices: dict[Inst, _Choice] = {}
        self.labels: list[Inst] = []  # instructions go to the end of the last
        self.copies = 0

    def run(self, function: Inst) -> bool:
        """Says whether it changed anything."""
        for block in Flow(function).blocks:
            label = block.label
            self.labels.append(label)
            if block.reachable and block.continue_target is None:
                body = label.body
                label.body = []
                for inst in body:
                    self.place(inst, 0)
                for target in successors(self.labels[-1]):
                    rename_predecessor(target, label, self.labels[-1])
        function.body = self.labels
        return self.copies > 0

    def place(self, inst: Inst, depth: int) -> None:
        stays = inst.op == Op.Phi or Op.LoopMerge <= inst.op <= Op.Unreachable or effect_of(inst) == DEBUG
        if not stays and depth < _MOST_INDICES and self.copies < _MOST_COPIES:
            choice = self.alternatives(inst)
            if choice is not None and inst.type not in self.resources:
                self.switch(inst, choice, depth)
                return
            if choice is not None:
                for value in choice.values:
                    self.place(value, depth + 1)
                self.choices[inst] = choice
        self.labels[-1].body.append(inst)

    def alternatives(self, inst: Inst) -> _Choice | None:
        """A copy of the instruction for each value of the first varying index that it depends on."""
        for at, arg in enumerate(inst.args):
            if arg in self.choices:
                return self.copied(inst, at, self.choices[arg].index, self.choices[arg].values)
        if not is_chain(inst) or not is_held_locally(inst.args[0]):
            return None
        type = inst.args[0].result_type.args[0]
        for at in range(1, len(inst.args)):
            index = inst.args[at]
            if type not in self.resources:
                break
            if index_value(index) < 0:
                count = member_count(type)
                if not 0 < count <= _MOST_ELEMENTS or index.result_type.words[0] != 32:
                    break
                return self.copied(inst, at, index, [self.pool.uint(number) for number in range(count)])
            type = member_type(type, index_value(index))
        return None

    def copied(self, inst: Inst, at: int, index: Inst, operands: list[Inst]) -> _Choice:
        copies = [copy_instruction(inst) for _ in operands]
        for number, copy in enumerate(copies):
            copy.args[at] = operands[number]
        self.copies += len(copies)
        return _Choice(index, copies)

    def switch(self, inst: Inst, choice: _Choice, depth: int) -> None:
        """`inst` becomes the phi. What takes derivatives is done in all invocations, and only its result is chosen."""
        early = effect_of(inst) == DERIVATIVE
        for value in choice.values if early else EMPTY:
            self.place(value, depth + 1)
        cases = [new_label([]) for _ in choice.values]
        merge = new_label([])
        self.labels[-1].body += [
            Inst(Op.SelectionMerge, None, [merge], [0]),
            Inst(Op.Switch, None, [choice.index, cases[-1]] + cases[:-1], list(range(len(cases) - 1))),
        ]
        incoming: list[Inst] = []
        for number, value in enumerate(choice.values):
            self.labels.append(cases[number])
            if not early:
                self.place(value, depth + 1)
            self.labels[-1].body.append(branch(merge))
            incoming += [value, self.labels[-1]]
        self.labels.append(merge)
        if inst.type is not None and inst.type.op != Op.TypeVoid:
            inst.op, inst.args, inst.words, inst.notes = Op.Phi, incoming, EMPTY, EMPTY
            merge.body.append(inst)
