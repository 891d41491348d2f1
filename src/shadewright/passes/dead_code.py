"""Removes the instructions, stores to variables, selections and loops that no effect depends on."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.passes.cfg import branch
from shadewright.passes.effects import DEBUG, EFFECT, effect_of, is_plain_access, root_of
from shadewright.passes.replace import follow, remove
from shadewright.passes.unreachable import remove_unreachable
from shadewright.spirv.flow import Block, Flow, ending
from shadewright.spirv.graph import Inst
from shadewright.spirv.pool import Pool
from shadewright.spirv.spec import Op, StorageClass

_DEAD: Final = -1000  # less its block's index, the mark of an instruction that is not yet known to be needed


def remove_dead_code(flow: Flow, pool: Pool) -> Flow:
    """Returns the flow as it is afterwards. It leaves no signposts."""
    liveness = _Liveness(flow)
    liveness.propagate()
    cut = False
    for block in flow.tree:
        label = block.label
        end = ending(label)
        tail = label.body[end:]
        if block.merge is not None and not liveness.constructs[block.index]:
            tail = [branch(block.merge.label)]
            cut = True
        label.body = [inst for inst in label.body[:end] if inst.op >= 0 and inst.mark > _DEAD]
        if liveness.described:
            label.body = _without_stale_debug(label.body)
        label.body += tail
    return remove_unreachable(flow.function, pool) if cut else flow


def _without_stale_debug(body: list[Inst]) -> list[Inst]:
    """Drops what describes a removed value, and each line that another follows at once."""
    kept: list[Inst] = []
    for inst in body:
        if inst.op == Op.Line or inst.op == Op.NoLine:
            if kept and (kept[-1].op == Op.Line or kept[-1].op == Op.NoLine):
                kept.pop()
        elif inst.op == Op.ExtInst and any(arg.op < 0 or arg.mark <= _DEAD for arg in inst.args):
            remove(inst)
            continue
        kept.append(inst)
    return kept


@final
class _Liveness:
    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        self.work: list[Inst] = []
        self.headers: list[Block] = []  # of constructs newly found to be needed
        self.blocks = [False] * len(flow.blocks)
        self.constructs = [False] * len(flow.blocks)
        self.waiting: dict[Inst, list[Inst]] = {}  # what a variable or a construct's label brings with it
        self.described = False
        roots: list[Inst] = []
        for block in flow.tree:
            for inst in block.label.body:
                if inst.op >= 0:
                    self.classify(inst, block, roots)
            if block.merge is not None and not block.merge.reachable:
                self.need_construct(block)
        for inst in roots:
            self.need(inst)

    def classify(self, inst: Inst, block: Block, roots: list[Inst]) -> None:
        follow(inst)
        inst.mark = _DEAD - block.index
        op = inst.op
        if Op.LoopMerge <= op <= Op.Switch or op == Op.Unreachable:
            if op == Op.BranchConditional or op == Op.Switch:
                header = block if block.merge is not None else block.parent
                (roots if header is None else self.waiting.setdefault(header.label, [])).append(inst)
            return
        if op == Op.Store and is_plain_access(inst):
            root = root_of(inst.args[0])
            if root.op == Op.Variable and root.words[0] == StorageClass.Function:
                self.waiting.setdefault(root, []).append(inst)
                return
        effect = effect_of(inst)
        if effect == EFFECT:
            roots.append(inst)
        elif effect == DEBUG:
            inst.mark = 0
            self.described = True

    def need(self, inst: Inst) -> None:
        if inst.mark <= _DEAD:
            index = _DEAD - inst.mark
            inst.mark = 0
            self.work.append(inst)
            if not self.blocks[index]:
                self.need_block(self.flow.blocks[index])

    def need_block(self, block: Block) -> None:
        self.blocks[block.index] = True
        header = block if block.continue_target is not None else block.parent
        if header is not None:
            self.need_construct(header)

    def need_construct(self, header: Block) -> None:
        if not self.constructs[header.index]:
            self.constructs[header.index] = True
            self.headers.append(header)

    def need_edge_from(self, block: Block) -> None:
        if block.merge is not None:
            self.need_construct(block)
        elif block.reachable:
            self.need_block(block)

    def propagate(self) -> None:
        while self.work or self.headers:
            if self.headers:
                self.expand(self.headers.pop())
                continue
            inst = self.work.pop()
            for arg in inst.args:
                self.need(arg)
            for note in inst.notes:
                for arg in note.args:
                    self.need(arg)
            if inst.op == Op.Phi:
                for at in range(1, len(inst.args), 2):
                    self.need_edge_from(self.flow.block(inst.args[at]))
            elif inst.op == Op.Variable:
                for store in self.waiting.get(inst, EMPTY):
                    self.need(store)

    def expand(self, header: Block) -> None:
        """A construct needs its conditions, and every break and continue that leaves it."""
        if header.parent is not None:
            self.need_construct(header.parent)
        for inst in self.waiting.get(header.label, EMPTY):
            self.need(inst)
        for target in (header.merge, header.continue_target):
            if target is not None:
                for source in target.predecessors:
                    if source.index < target.index:
                        self.need_edge_from(source)
