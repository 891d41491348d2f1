"""Lets WGSL see that the whole workgroup reaches each barrier.

GLSL takes the author's word for it. WGSL wants a proof, and accepts none that rests on a value from workgroup,
private or writable storage memory. So such a value, where it decides whether a barrier is reached, goes through AGREED,
which hands every invocation the first one's.
"""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.back.program import Program
from shadewright.back.types import is_decorated, is_storage_buffer
from shadewright.back.wgsl.facts import AGREED, meets
from shadewright.passes.copying import derived
from shadewright.passes.effects import root_of
from shadewright.spirv.flow import merge_instruction, successors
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
        pending = [label for label in function.body if meets(label, meeting)]
        if pending:
            meeting.add(function)
            _find_deciders(function, deciders)
        while pending:
            fresh = [label for label in deciders[pending.pop()] if label not in guards]
            guards.update(dict.fromkeys(fresh, True))
            pending += fresh
    if not guards:
        return
    for function in program.functions:
        if function not in meeting:
            _find_deciders(function, deciders)
    levels = _Levels(program, deciders, guards)
    if any(levels.of(label.body[-1].args[0]) == _VARYING for label in guards):
        return  # agreeing might change what the shader does
    for label in guards:
        branch = label.body[-1]
        if levels.of(branch.args[0]) == _UNPROVEN:
            program.overlay.own()
            agreed = derived(branch.args[0], AGREED, branch.args[0].type, branch.args[:1], EMPTY)
            label.body.insert(-1 if merge_instruction(label) is None else -2, agreed)
            branch.args = [agreed] + branch.args[1:]


def _find_deciders(function: Inst, deciders: dict[Inst, list[Inst]]) -> None:
    """For each block, the blocks whose branch decides whether it runs: its control dependences."""
    labels = function.body
    for index, label in enumerate(labels):
        label.mark = index
        deciders[label] = []
    after = _post_dominators(labels)
    for index, label in enumerate(labels):
        for target in successors(label) if label.body[-1].op != Op.Branch else EMPTY:
            at = target.mark
            while at != after[index] and at < len(labels):
                deciders[labels[at]].append(label)
                at = after[at]


def _post_dominators(labels: list[Inst]) -> list[int]:
    """For each block, the nearest one that is sure to run after it. `len(labels)` stands for the function's end."""
    end = len(labels)
    targets = [[target.mark for target in successors(label)] or [end] for label in labels]
    sources: list[list[int]] = [[] for _ in range(end + 1)]
    for index, listed in enumerate(targets):
        for target in listed:
            sources[target].append(index)
    order: list[int] = []  # the post-order of a walk backward from the end
    rank = [-1] * (end + 1)  # in that order
    path = [end]
    while path:
        block = path[-1]
        if not sources[block]:
            rank[path.pop()] = len(order)
            order.append(block)
            continue
        source = sources[block].pop()
        if rank[source] == -1:
            rank[source] = -2
            path.append(source)
    after = [-1] * end + [end]
    changed = True
    while changed:
        changed = False
        for position in range(len(order) - 2, -1, -1):
            block = order[position]
            nearest = -1
            for target in targets[block]:
                other = target if after[target] >= 0 else nearest
                while nearest >= 0 and nearest != other:
                    if rank[nearest] < rank[other]:
                        nearest = after[nearest]
                    else:
                        other = after[other]
                nearest = other
            changed = changed or after[block] != nearest
            after[block] = nearest
    return [end if block < 0 else block for block in after]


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
    if is_storage_buffer(variable):
        return _PROVEN if is_decorated(variable, Decoration.NonWritable) else _UNPROVEN
    return _UNPROVEN if storage == StorageClass.Workgroup or storage == StorageClass.Private else _PROVEN
