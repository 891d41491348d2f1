"""Counts the uses of a function's values, which decides what is nested and what gets a local.

A *region* is a run of code that always runs as one: a block, carried on past any selection that has no effects and
only chooses a value. A value that is used once, in its own region, is printed inside its user.

Pointers, handles, components and swizzles are *views*. A view is printed afresh wherever it is used, and each of
its uses counts as a use of its operands.

`Inst.mark` ends up as an index into the values for a value, into the blocks for a label, and below 0 for a view.
"""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final, mypyc_attr
from shadewright.back.calls import IN, Callee
from shadewright.back.expr import Expr
from shadewright.back.program import SILENT
from shadewright.back.statements import Local
from shadewright.back.types import is_aggregate, is_opaque
from shadewright.passes.effects import DEBUG, EFFECT, PURE, effect_of
from shadewright.passes.target.overlay import Overlay
from shadewright.passes.target.raw import RAW_POINTER
from shadewright.source.diagnostics import failure
from shadewright.spirv.flow import merge_instruction
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Op, StorageClass

FAR: Final = -1  # the region of a value that is used outside its own
_SKIPPED: Final = -1  # like a view, it is not written where it stands
UNWRITTEN: Final = Expr("")
_MAX_VIEW_DEPTH: Final = 256
_MAX_CHOICE_DEPTH: Final = 12


@final
@mypyc_attr(acyclic=True)
class Value:
    def __init__(self, region: int) -> None:
        self.region = region
        self.uses = 0
        self.last = 0  # the position of its last use
        self.user = 0  # the opcode of that use
        self.expr = UNWRITTEN
        self.reads = 0  # a bit for each memory that `expr` reads
        self.cheap = True  # `expr` may be repeated
        self.local: Local | None = None
        self.source: Inst | None = None  # what it merely copies: a variable its one value, a composite its twin
        self.parts: list[Expr] = EMPTY  # of a block whose members are variables of their own


@final
@mypyc_attr(acyclic=True)
class Copy:
    """What a phi receives on one edge."""

    def __init__(self, target: Inst, phi: Inst, value: Inst) -> None:
        self.target = target
        self.phi = phi
        self.value = value


@final
@mypyc_attr(acyclic=True)
class Block:
    def __init__(self, region: int, body: list[Inst]) -> None:
        self.region = region
        self.body = body
        self.start = 0  # the position before its first instruction
        self.end = 0
        self.copies: list[Copy] = EMPTY  # on the edges that leave it
        self.chooses = False  # it heads a selection that only chooses a value
        self.reached = False
        self.written = False


def lane_run(args: list[Inst], start: int) -> int:
    """How many of a constructor's operands from `start` on are components of one vector."""
    first = args[start]
    if first.op != Op.CompositeExtract or first.mark >= 0 or first.args[0].result_type.op != Op.TypeVector:
        return 1
    end = start + 1
    while end < len(args) and args[end].op == Op.CompositeExtract and args[end].mark < 0:
        if args[end].args[0] is not first.args[0]:
            break
        end += 1
    return end - start


def is_splat(inst: Inst) -> bool:
    args = inst.args
    if inst.result_type.op != Op.TypeVector or len(args) != inst.result_type.words[0]:
        return False
    return args[0] is args[1] and args[0] is args[-1] and args[0] is args[-2]


@final
class Uses:
    def __init__(
        self, values: list[Value], callees: dict[Inst, Callee], short_circuits: bool, overlay: Overlay
    ) -> None:
        self.overlay = overlay
        self.values = values
        self.callees = callees
        self.short_circuits = short_circuits  # if not, the arms of a choice may hold only arithmetic
        self.blocks: list[Block] = []
        self.region = 0
        self.position = 0
        self.stores: dict[Inst, Inst] = {}  # the first store to each variable, if it is in this region
        self.arguments: list[tuple[Inst, int, Inst, int]] = []  # a call, an operand, its store and the position

    def count(self, function: Inst) -> list[Block]:
        for parameter in function.params:
            self.define(parameter).region = FAR
        for label in function.body:
            if not label.body:
                raise failure("a block has no instructions", function.origin)
            label.mark = len(self.blocks)
            self.blocks.append(Block(label.mark, self.overlay.body(label)))
        phis: list[tuple[Inst, Inst]] = []
        for label in function.body:
            block = self.blocks[label.mark]
            self.region = block.region
            block.start = self.position
            if self.stores:
                self.stores = {}
            for inst in block.body:
                self.position += 1
                if inst.op == Op.Phi:
                    self.define(inst)
                    phis.append((label, inst))
                else:
                    self.instruction(inst)
            block.end = self.position
            merge = merge_instruction(label)
            if merge is not None and self.chooses(label, merge, 0):
                block.chooses = True
                self.blocks[merge.args[0].mark].region = block.region
        for label, phi in phis:
            self.phi(label, phi)
        self.forward_arguments()
        return self.blocks

    def define(self, inst: Inst) -> Value:
        value = Value(self.region)
        inst.mark = len(self.values)
        self.values.append(value)
        if self.overlay.originals and inst in self.overlay.originals:
            self.overlay.originals[inst].mark = inst.mark
        return value

    def use(self, inst: Inst, user: int, times: int = 1) -> None:
        mark = inst.mark
        if mark > 0:
            value = self.values[mark]
            value.uses += times
            value.user = user
            if value.last < self.position:
                value.last = self.position
            if value.region != self.region:
                value.region = FAR
        elif mark < 0:
            if inst.op == Op.VectorShuffle:
                self.use(inst.args[0], inst.op, times)
                return
            if inst.op == Op.Load and times == 1:
                times = 2  # a handle's index is printed for the texture and for the sampler
            for arg in inst.args:
                self.use(arg, inst.op, times)

    def instruction(self, inst: Inst) -> None:
        op = inst.op
        args = inst.args
        inst.mark = 0
        if op == Op.Store:
            self.use(args[0], Op.Nop)
            self.use(args[1], op)
            if args[0].op == Op.Variable and self.values[args[0].mark].uses == 1:
                self.stores[args[0]] = inst
            return
        if Op.LoopMerge <= op <= Op.Switch:
            if op == Op.BranchConditional or op == Op.Switch:
                self.use(args[0], op)
            return
        if _is_view(inst):
            inst.mark = -1
            for arg in args:
                inst.mark = min(inst.mark, arg.mark - 1)
            if inst.mark < -_MAX_VIEW_DEPTH:
                raise failure(f"pointers or swizzles are nested more than {_MAX_VIEW_DEPTH} deep", inst.origin)
            return
        if op == Op.CompositeConstruct and inst.result_type.op == Op.TypeVector:
            index = len(args) - 1 if is_splat(inst) else 0
            while index < len(args):
                self.use(args[index], Op.Nop)
                index += lane_run(args, index)
        elif op == Op.CompositeConstruct and self.is_copy(inst):
            whole = self.original(args[0]).args[0]
            self.use(whole, Op.CopyLogical)
            self.define(inst).source = whole
            return
        elif op == Op.FunctionCall:
            self.call(inst)
        elif op == Op.ExtInst:
            if args[0].mark == SILENT:
                inst.mark = _SKIPPED
                return
            for index in range(1, len(args)):
                self.use(args[index], op)
        else:
            for arg in args:
                self.use(arg, op)
        if inst.type is not None:
            self.define(inst)

    def original(self, part: Inst) -> Inst:
        """What a part is a copy of."""
        return part.args[0] if part.op == Op.CopyLogical else self.values[max(part.mark, 0)].source or part

    def is_copy(self, construct: Inst) -> bool:
        """Whether it rebuilds a struct or array part by part, as compilers do to change its memory layout."""
        type = construct.result_type
        if not is_aggregate(type) or not construct.args or self.original(construct.args[0]).op != Op.CompositeExtract:
            return False
        whole = self.original(construct.args[0]).args[0]
        for index, arg in enumerate(construct.args):
            part = self.original(arg)
            if part.op != Op.CompositeExtract or part.args[0] is not whole or part.words != [index] or part.mark >= 0:
                return False
        source = whole.result_type
        if source.op != type.op:
            return False
        return len(source.args) == len(type.args) and (type.op == Op.TypeStruct or source.args[1] is type.args[1])

    def call(self, inst: Inst) -> None:
        modes = self.callees[inst.args[0]].modes
        for index in range(1, len(inst.args)):
            arg = inst.args[index]
            self.use(arg, inst.op)
            if self.stores and modes[index - 1] == IN and arg in self.stores:
                self.arguments.append((inst, index, self.stores[arg], self.position))

    def forward_arguments(self) -> None:
        """glslang and DXC pass a value by storing it in a variable that nothing else uses."""
        for site, index, store, position in self.arguments:
            variable = site.args[index]
            value = self.values[variable.mark]
            name = variable.name
            if (
                value.uses == 2
                and not variable.args
                and variable.words[0] == StorageClass.Function
                and _is_invented(name)
            ):
                value.source = store.args[1]
                store.mark = _SKIPPED
                self.region = self.region_at(position)
                self.position = position
                self.use(store.args[1], Op.FunctionCall, 0)

    def region_at(self, position: int) -> int:
        low = 0
        high = len(self.blocks) - 1
        while low < high:
            middle = (low + high) >> 1
            if self.blocks[middle].end < position:
                low = middle + 1
            else:
                high = middle
        return self.blocks[low].region

    def phi(self, label: Inst, phi: Inst) -> None:
        for index in range(0, len(phi.args), 2):
            source = phi.args[index + 1]
            block = self.blocks[source.mark]
            branch = source.body[-1]
            value = _known_on_edge(phi.args[index], branch, label)
            self.region = block.region if branch.op == Op.Branch else len(self.blocks)
            self.position = block.end
            self.use(value, Op.Phi)
            if not block.copies:
                block.copies = []
            block.copies.append(Copy(label, phi, value))

    def chooses(self, label: Inst, merge: Inst, depth: int) -> bool:
        """Whether the selection could be written with `&&`, `||` or `?:`."""
        branch = label.body[-1]
        if merge.op != Op.SelectionMerge or branch.op != Op.BranchConditional or depth > _MAX_CHOICE_DEPTH:
            return False
        join = merge.args[0]
        body = self.blocks[join.mark].body
        if len(body) < 2 or body[0].op != Op.Phi or body[1].op == Op.Phi:
            return False
        if branch.args[1] is branch.args[2] or (merge.words and merge.words[0]):
            return False
        return self.only_computes(branch.args[1], join, depth) and self.only_computes(branch.args[2], join, depth)

    def only_computes(self, label: Inst, join: Inst, depth: int) -> bool:
        while label is not join:
            body = self.blocks[label.mark].body
            for index in range(len(body) - 1):
                if not self.is_harmless(body[index]):
                    return False
            merge = merge_instruction(label)
            if merge is None:
                return body[-1].op == Op.Branch and body[-1].args[0] is join
            if merge.args[0].mark <= label.mark or not self.chooses(label, merge, depth + 1):
                return False
            label = merge.args[0]
        return True

    def is_harmless(self, inst: Inst) -> bool:
        if inst.op == Op.FunctionCall:
            return self.short_circuits and self.callees[inst.args[0]].is_pure
        op = inst.op
        if op in (Op.Load, Op.Phi, Op.SelectionMerge, RAW_POINTER):
            return True
        effect = effect_of(inst)
        if self.short_circuits:
            return effect != EFFECT
        if op == Op.AccessChain or op == Op.InBoundsAccessChain:  # the condition may be what keeps an index in bounds
            return all(index.op == Op.Constant for index in inst.args[1:])
        return (effect == PURE or effect == DEBUG) and not Op.SampledImage <= op <= Op.ImageQuerySamples


def _is_invented(name: str) -> bool:
    return not name or name == "param" or name.startswith("param.")


def _is_view(inst: Inst) -> bool:
    op = inst.op
    if op == Op.Load:
        return is_opaque(inst.result_type)
    if op == Op.CompositeExtract:
        return not inst.notes or not inst.name or is_opaque(inst.result_type)
    if op == Op.VectorShuffle:
        size = inst.args[0].result_type.words[0]
        for lane in inst.words:
            if lane >= size:
                return False
        return not inst.notes or not inst.name
    if op == Op.CopyObject:
        return inst.result_type.op == Op.TypePointer or is_opaque(inst.result_type)
    return op in (Op.AccessChain, Op.InBoundsAccessChain, Op.SampledImage, Op.Image, Op.ImageTexelPointer, RAW_POINTER)


def _known_on_edge(value: Inst, branch: Inst, target: Inst) -> Inst:
    """A condition that chose this edge is a constant on it."""
    if branch.op != Op.BranchConditional or branch.args[1] is branch.args[2]:
        return value
    condition = branch.args[0]
    truth = branch.args[1] is target
    if condition.op == Op.LogicalNot and condition.args[0] is value:
        truth = not truth
    elif condition is not value:
        return value
    return Inst(Op.ConstantTrue if truth else Op.ConstantFalse, value.type, EMPTY, EMPTY)
