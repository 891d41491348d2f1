"""How a function uses each of its variables: what splitting and promotion need to know."""

from __future__ import annotations

from shadewright._shim import EMPTY, final
from shadewright.passes.constants import index_value, is_constant, member_count, member_type
from shadewright.passes.effects import DEBUG, effect_of, is_chain, is_plain_access
from shadewright.passes.replace import follow, replace
from shadewright.spirv.flow import Block, Flow
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Op, StorageClass


@final
class Local:
    def __init__(self, variable: Inst) -> None:
        self.variable = variable
        self.type = variable.result_type.args[0]
        self.escapes = False  # something other than a load or store is given a pointer into it
        self.indivisible = False  # such a use takes all of it, or its first index is not a constant
        self.indexed = False  # an index at any depth is not a constant
        self.chained = False  # a part of it is accessed
        self.stores: list[Inst] = []  # but for those of OpUndef
        self.resets: list[Inst] = []  # those
        self.writers: list[Block] = []
        self.defined_in: Block | None = None  # the latest block to store to all of it
        self.exposed = False  # some block reads it before storing to all of it
        self.scope: Block | None = None  # a block that stores to all of it before every other access
        self.touched = False
        self.described_by: list[Inst] = EMPTY  # debug instructions
        self.varying: list[Inst] = []  # the chains that make it `indexed`

    def is_resolved(self) -> bool:
        """Whether an index that kept it in memory has since become a constant."""
        return any(chain.op < 0 or all(is_constant(arg) for arg in chain.args[1:]) for chain in self.varying)


@final
class Locals:
    """Flattens each chain of chains into one. It keeps each variable's index in its mark."""

    def __init__(self, flow: Flow) -> None:
        self.all: list[Local] = []
        for inst in flow.blocks[0].label.body:
            if inst.op == Op.Variable:
                inst.mark = len(self.all)
                self.all.append(Local(inst))
        if not self.all:
            return
        for block in flow.tree:
            for inst in block.label.body:
                if inst.op >= 0:
                    follow(inst)
                    self._visit(inst, block)

    def of(self, pointer: Inst) -> Local | None:
        """The variable that `pointer` is, or points into."""
        if is_chain(pointer):
            pointer = pointer.args[0]
        if pointer.op == Op.Variable and pointer.words[0] == StorageClass.Function:
            return self.all[pointer.mark]
        return None

    def _visit(self, inst: Inst, block: Block) -> None:
        op = inst.op
        args = inst.args
        first = 0
        local = self.of(args[0]) if args else None
        if local is not None:
            first = 1
            if (op == Op.Load or op == Op.Store) and is_plain_access(inst):
                _access(local, inst, block)
            elif op == Op.CopyObject or (is_chain(inst) and len(args) == 1):
                replace(inst, args[0])
            elif is_chain(inst):
                if args[0] is not local.variable:
                    inst.args = args[0].args + args[1:]
                _chain(local, inst)
            else:
                first = 0
        for index in range(first, len(args)):
            local = self.of(args[index])
            if local is None:
                continue
            if effect_of(inst) == DEBUG:
                local.described_by = local.described_by + [inst]
            else:
                local.escapes = True
                local.indivisible = local.indivisible or args[index] is local.variable


def _access(local: Local, inst: Inst, block: Block) -> None:
    defines = inst.op == Op.Store and inst.args[0] is local.variable
    scope = local.scope
    if not local.touched:
        local.touched = True
        local.scope = block if defines else None
    elif scope is not None and not scope.dominates(block):
        local.scope = None
    if defines:
        local.defined_in = block
    elif local.defined_in is not block:
        local.exposed = True
    if inst.op == Op.Store:
        (local.resets if inst.args[1].op == Op.Undef else local.stores).append(inst)
        if not local.writers or local.writers[-1] is not block:
            local.writers.append(block)


def _chain(local: Local, chain: Inst) -> None:
    args = chain.args
    local.chained = True
    type = local.type
    if type.op == Op.TypeVector and index_value(args[1]) < 0:
        return  # a vector has instructions for an index that varies
    for depth in range(1, len(args)):
        index = index_value(args[depth])
        if not 0 <= index < member_count(type):
            if index < 0:
                local.varying.append(chain)
            local.indexed = True
            local.indivisible = local.indivisible or depth == 1
            return
        type = member_type(type, index)
