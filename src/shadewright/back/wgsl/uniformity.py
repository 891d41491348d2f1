"""Lets WGSL see that the whole workgroup reaches each barrier.

GLSL takes the author's word for it. WGSL wants a proof, and accepts none that rests on a value from workgroup,
private or writable storage memory. So such a value, where it decides whether a barrier is reached, goes through AGREED,
which hands every invocation the first one's.
"""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.back.program import Program
from shadewright.back.wgsl.facts import AGREED, meets
from shadewright.passes.cfg import merge_instruction, successors
from shadewright.passes.copying import derived
from shadewright.passes.effects import root_of
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import BuiltIn, Decoration, Op, StorageClass

# How much a value may differ between invocations.
_PROVEN: Final = 0
_UNPROVEN: Final = 1
_VARYING: Final = 2


def prove_uniformity(program: Program) -> None:
    deciders: dict[Inst, list[Inst]] = {}
    meeting: set[Inst] = set()  # the functions that reach a barrier
    guards: dict[Inst, bool] = {}  # the blocks whose branch decides on one, as an ordered set
    for function in program.functions:
        _find_deciders(function, deciders)
        pending = [label for label in function.body if meets(label, meeting)]
        if pending:
            meeting.add(function)
        while pending:
            fresh = [label for label in deciders[pending.pop()] if label not in guards]
            guards.update(dict.fromkeys(fresh, True))
            pending += fresh
    if not guards:
        return
    levels = _Levels(program, deciders, guards)
    if any([levels.of(label.body[-1].args[0]) == _VARYING for label in guards]):
        return  # agreeing might change what the shader does
    for label in guards:
        branch = label.body[-1]
        if levels.of(branch.args[0]) == _UNPROVEN:
            agreed = derived(branch.args[0], AGREED, branch.args[0].type, branch.args[:1], EMPTY)
            label.body.insert(-1 if merge_instruction(label) is None else -2, agreed)
            branch.args = [agreed] + branch.args[1:]


def _find_deciders(function: Inst, deciders: dict[Inst, list[Inst]]) -> None:
    """For each block, the blocks whose branch decides whether it runs: its control dependences."""
    labels = function.body
    later = dict.fromkeys(labels, (1 << len(labels)) - 1)  # a bit for each block that is sure to run from here on
    changed = True
    while changed:
        changed = False
        for index in range(len(labels) - 1, -1, -1):
            targets = successors(labels[index])
            bits = -1 if targets else 0
            for target in targets:
                bits &= later[target]
            bits |= 1 << index
            changed = changed or bits != later[labels[index]]
            later[labels[index]] = bits
    for label in labels:
        deciders[label] = []
    for index, label in enumerate(labels):
        bits = 0
        for target in successors(label) if label.body[-1].op != Op.Branch else []:
            bits |= later[target] & ~(later[label] ^ 1 << index)
        while bits:
            last = bits.bit_length() - 1
            deciders[labels[last]].append(label)
            bits ^= 1 << last


@final
class _Levels:
    """A variable has one level for its whole life, and a function one for all its calls."""

    def __init__(self, program: Program, deciders: dict[Inst, list[Inst]], guards: dict[Inst, bool]) -> None:
        self.flows: dict[Inst, list[Inst]] = {}  # into what each node's level flows
        self.levels: dict[Inst, int] = {variable: _own_level(variable) for variable in program.variables}
        for function in program.functions:
            for label in function.body:
                for decider in deciders[label]:
                    if decider not in guards:
                        self.connect([decider, decider.body[-1].args[0]], label)
                for inst in label.body:
                    self.instruction(function, label, inst)
        pending = list(self.levels)
        while pending:
            source = pending.pop()
            for target in self.flows.get(source, EMPTY):
                if self.of(target) < self.levels[source]:
                    self.levels[target] = self.levels[source]
                    pending.append(target)

    def of(self, inst: Inst) -> int:
        return self.levels.get(inst, _PROVEN)

    def connect(self, sources: list[Inst], target: Inst) -> None:
        for source in sources:
            self.flows.setdefault(source, []).append(target)

    def instruction(self, function: Inst, label: Inst, inst: Inst) -> None:
        op = inst.op
        if op == Op.Store:
            root = root_of(inst.args[0])
            storage = root.result_type.words[0]
            if storage == StorageClass.Function or storage == StorageClass.Private:
                self.connect(inst.args + [label], root)
        elif op == Op.ReturnValue:
            self.connect(inst.args + [label], function)
        elif op == Op.FunctionCall:
            self.connect(inst.args[:1], inst)
            for parameter, arg in zip(inst.args[0].params, inst.args[1:], strict=True):
                self.connect([arg], parameter)
                if arg.result_type.op == Op.TypePointer:
                    self.connect([parameter, label], root_of(arg))
        elif inst.type is not None:
            self.connect(inst.args, inst)
            if op == Op.ImageRead:
                self.levels[inst] = _UNPROVEN
            elif Op.AtomicExchange <= op <= Op.GroupNonUniformQuadSwap and op != Op.Phi:
                self.levels[inst] = _VARYING


def _own_level(variable: Inst) -> int:
    storage = variable.words[0]
    if storage == StorageClass.Input:
        same = variable.decoration(Decoration.BuiltIn) in (BuiltIn.WorkgroupId, BuiltIn.NumWorkgroups)
        return _PROVEN if same else _VARYING
    if storage == StorageClass.StorageBuffer:
        return _PROVEN if variable.has(Decoration.NonWritable) else _UNPROVEN
    return _UNPROVEN if storage == StorageClass.Workgroup or storage == StorageClass.Private else _PROVEN
