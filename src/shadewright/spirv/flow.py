"""A function's control flow: edges, structured order, dominators and the nesting of constructs."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Op

OUTSIDE: Final = -1  # the mark of a label that neither a branch nor a merge instruction leads to
MAX_DEPTH: Final = 1023  # of constructs: the specification's limit
_ENTERED: Final = -2


def successors(label: Inst) -> list[Inst]:
    """The labels that a block may branch to; a switch may name one twice. Do not change the list."""
    last = label.body[-1]
    if last.op == Op.Branch:
        return last.args
    return last.args[1:] if last.op == Op.BranchConditional or last.op == Op.Switch else EMPTY


def merge_instruction(label: Inst) -> Inst | None:
    """The block's OpLoopMerge or OpSelectionMerge."""
    body = label.body
    if len(body) > 1:
        inst = body[-2]
        if inst.op == Op.SelectionMerge or inst.op == Op.LoopMerge:
            return inst
    return None


def ending(label: Inst) -> int:
    """Where the block's merge instruction, or else its terminator, stands."""
    return len(label.body) - (1 if merge_instruction(label) is None else 2)


def is_aside(inst: Inst) -> bool:
    """Whether it may be debug information, which can stand among phis and between blocks."""
    if inst.op == Op.ExtInst:
        return inst.result_type.op == Op.TypeVoid
    return inst.op == Op.Line or inst.op == Op.NoLine


def phis(label: Inst) -> list[Inst]:
    found: list[Inst] = EMPTY
    for inst in label.body:
        if inst.op == Op.Phi:
            if found:
                found.append(inst)
            else:
                found = [inst]
        elif inst.op >= 0 and not is_aside(inst):
            break
    return found


def incoming(phi: Inst, source: Inst) -> Inst:
    """The value that a phi takes from the block `source`."""
    return phi.args[phi.args.index(source) - 1]


@final
class Block:
    def __init__(self, label: Inst, index: int) -> None:
        self.label = label
        self.index = index  # in Flow.blocks
        self.reachable = False
        self.successors: list[Block] = []  # each once; like `predecessors`, only edges that can be taken
        self.predecessors: list[Block] = []
        self.dominator: Block | None = None  # the nearest
        self.rank = -1  # in Flow.tree
        self.span = 1  # how many blocks it dominates
        self.merge: Block | None = None  # of a header
        self.continue_target: Block | None = None  # of a loop header
        self.merge_of: Block | None = None
        self.continue_of: Block | None = None
        self.parent: Block | None = None  # the header of the innermost construct around it, its own aside
        self.depth = 0  # how many constructs are around it, its own aside
        self.continuing: Block | None = None  # the innermost loop whose continue construct it lies in

    def dominates(self, other: Block) -> bool:
        return self.rank <= other.rank < self.rank + self.span

    def is_switch(self) -> bool:
        return self.label.body[-1].op == Op.Switch

    def enclosing_loop(self) -> Block | None:
        header = self.parent
        while header is not None and header.continue_target is None:
            header = header.parent
        return header


@final
class Flow:
    """A snapshot: make a new one after changing a branch. It keeps each block's index in its label's `mark`.

    `blocks` is in reverse post-order, with a construct's blocks before its continue target and its merge. It includes
    the unreachable blocks that merge instructions lead to. `tree` holds the reachable blocks in pre-order of the
    dominator tree, which is a reverse post-order too when the graph is reducible.
    """

    def __init__(self, function: Inst) -> None:
        self.function = function
        self.blocks: list[Block] = []
        for label in reverse_post_order(function):
            label.mark = len(self.blocks)
            self.blocks.append(Block(label, label.mark))
        self.blocks[0].reachable = True
        for block in self.blocks:
            self._connect(block)
        self.tree = _dominator_tree([block for block in self.blocks if block.reachable])

    def block(self, label: Inst) -> Block:
        return self.blocks[label.mark]

    def release(self) -> None:
        """Breaks the cycles among the blocks, which spares the garbage collector."""
        for block in self.blocks:
            block.successors = block.predecessors = EMPTY
            block.merge = block.continue_target = block.merge_of = block.continue_of = None
            block.parent = block.continuing = None

    def _connect(self, block: Block) -> None:
        block.depth = block.parent.depth + 1 if block.parent is not None else 0
        merge = merge_instruction(block.label)
        if merge is not None:
            after = block.merge = self.block(merge.args[0])
            after.merge_of = block
            after.parent = block.parent
            if after.continue_of is None:
                after.continuing = block.continuing
            if merge.op == Op.LoopMerge:
                target = block.continue_target = self.block(merge.args[1])
                if target is not block:
                    target.continue_of = target.parent = target.continuing = block
        for label in successors(block.label):
            target = self.block(label)
            if target.index > block.index and target.merge_of is None and target.continue_of is None:
                target.parent = block if merge is not None else block.parent
                target.continuing = block.continuing
            taken = block.reachable and (target.reachable or target.index > block.index)
            if taken and not (target.predecessors and target.predecessors[-1] is block):
                target.reachable = True
                target.predecessors.append(block)
                block.successors.append(target)


def reverse_post_order(function: Inst) -> list[Inst]:
    """The labels in the order of `Flow.blocks`. Those left out are marked OUTSIDE."""
    for label in function.body:
        label.mark = OUTSIDE
    order: list[Inst] = []
    stack = [function.body[0]]
    while stack:
        label = stack[-1]
        if label.mark != OUTSIDE:
            stack.pop()
            if label.mark == _ENTERED:
                label.mark = 0
                order.append(label)
            continue
        label.mark = _ENTERED
        # What is pushed last is walked first, and so comes last in the order.
        for target in label.body[-1].args:
            if target.op == Op.Label and target.mark == OUTSIDE:
                stack.append(target)
        merge = merge_instruction(label)
        if merge is not None:
            if merge.op == Op.LoopMerge and merge.args[1].mark == OUTSIDE:
                stack.append(merge.args[1])
            if merge.args[0].mark == OUTSIDE:
                stack.append(merge.args[0])
    order.reverse()
    return order


def _dominator_tree(blocks: list[Block]) -> list[Block]:
    changed = True
    while changed:
        changed = False
        for index in range(1, len(blocks)):
            block = blocks[index]
            nearest: Block | None = None
            for source in reversed(block.predecessors):  # latest first, so that `nearest` climbs each chain once
                if source.dominator is not None or source.index == 0:
                    nearest = source if nearest is None else _common_dominator(nearest, source)
            if nearest is not block.dominator:
                block.dominator = nearest
                changed = True
    for block in reversed(blocks):
        above = block.dominator
        if above is not None:
            block.rank = above.span  # for now, counted back from the end of its dominator's span
            above.span += block.span
    tree = blocks.copy()
    for block in blocks:
        above = block.dominator
        block.rank = 0 if above is None else above.rank + above.span - block.rank - block.span + 1
        tree[block.rank] = block
    return tree


def _common_dominator(a: Block, b: Block) -> Block:
    while a is not b:
        if a.index < b.index:
            a, b = b, a
        above = a.dominator
        assert above is not None
        a = above
    return a
