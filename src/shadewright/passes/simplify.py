"""One walk down the dominator tree that folds instructions and branches and reuses values already computed."""

from __future__ import annotations

from shadewright._shim import final
from shadewright.passes.branches import fold_branch
from shadewright.passes.effects import DEBUG, DERIVATIVE, PURE, READS, effect_of, is_plain_access, load_effect
from shadewright.passes.fold import NON_UNIFORM, OTHER, Folder, decorations
from shadewright.passes.memory import Memory
from shadewright.passes.numbering import ValueTable
from shadewright.passes.promote import pass_name
from shadewright.passes.replace import follow, replace
from shadewright.passes.unreachable import remove_unreachable
from shadewright.spirv.flow import Block, Flow, phis
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Op


@final
class Simplifier:
    def __init__(self, flow: Flow, folder: Folder) -> None:
        self.flow = flow
        self.folder = folder
        self.table = ValueTable(flow)
        self.memory = Memory()
        self.entered = [-1] * len(flow.blocks)  # for each block, the latest one that it was found to lead to
        self.unfinished = False  # something was learnt too late to be used

    def run(self) -> Flow:
        """Returns the flow as it is afterwards."""
        flow = self.flow
        folded = False
        previous = flow.tree[0]
        for block in flow.tree:
            if folded and not any(source.reachable and source.index < block.index for source in block.predecessors):
                block.reachable = False
                continue
            if len(block.predecessors) != 1 or block.predecessors[0] is not previous:
                self.memory.forget()
            self.memory.unread.clear()
            self.block(block)
            folded = fold_branch(flow, block) or folded
            previous = block
        for block in flow.tree:
            if block.continue_target is not None and block.reachable:
                self.note_edges(block)
                for phi in phis(block.label):
                    follow(phi)
                    value = self.phi(phi, block)
                    if value is not phi:
                        replace(phi, value)
                        self.unfinished = True
        return remove_unreachable(flow.function, self.folder.constants.pool) if folded else flow

    def note_edges(self, block: Block) -> None:
        for source in block.predecessors:
            if source.reachable:
                self.entered[source.index] = block.index

    def block(self, block: Block) -> None:
        self.note_edges(block)
        body: list[Inst] = []
        for inst in block.label.body:
            if inst.op < 0:
                continue
            follow(inst)
            value = self.instruction(inst, block)
            if value is inst:
                body.append(inst)
            elif value is not None:
                if inst.notes and value.op > Op.Variable:
                    pass_name(inst, value)
                replace(inst, value)
        block.label.body = body

    def instruction(self, inst: Inst, block: Block) -> Inst | None:
        """The value to use for `inst`; None to drop it."""
        op = inst.op
        if Op.LoopMerge <= op <= Op.Switch or op == Op.Variable:
            return inst
        bits = decorations(inst) if inst.notes else 0
        if op == Op.Phi:
            value = self.phi(inst, block)
            if value is not inst or block.continue_target is not None or bits >= OTHER:
                return value
            return self.table.find(inst, bits, block, True)
        if op == Op.Store and is_plain_access(inst) and load_effect(inst.args[0]) == READS:
            if inst.args[1].op == Op.Undef:
                return None
            self.memory.store(inst)
            return inst
        effect = effect_of(inst)
        if effect > DERIVATIVE:
            if op == Op.Load and effect == READS and bits < NON_UNIFORM:
                return self.memory.load(inst)
            if effect != DEBUG:
                self.memory.forget()
            return inst
        if op == Op.Nop:
            return None
        if effect == PURE:
            value = self.folder.fold(inst, bits)
            if value is not inst:
                return value
        if bits >= OTHER:
            return inst
        return self.table.find(inst, bits, block, effect == DERIVATIVE or op == Op.SampledImage)

    def phi(self, phi: Inst, block: Block) -> Inst:
        """The one value that reaches it, or else the phi."""
        only = phi
        args = phi.args
        for at in range(0, len(args), 2):
            value = args[at]
            if value is not phi and value is not only and self.entered[args[at + 1].mark] == block.index:
                if only is not phi:
                    return phi
                only = value
        return phi if phi.notes and decorations(phi) & NON_UNIFORM else only
