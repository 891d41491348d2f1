"""Merges blocks that follow one another, skips empty arms, and dissolves the constructs that run exactly once."""

from __future__ import annotations

from shadewright._shim import EMPTY, final
from shadewright.passes.cfg import rename_predecessor, substitute
from shadewright.passes.flatten import flatten
from shadewright.passes.replace import replace
from shadewright.spirv.flow import Block, Flow, incoming, phis, successors
from shadewright.spirv.graph import Inst
from shadewright.spirv.pool import Pool
from shadewright.spirv.spec import Op


@final
class BlockMerger:
    """`flow` must come from `remove_unreachable`, and is spent afterwards."""

    def __init__(self, flow: Flow, pool: Pool, flattens: bool) -> None:
        self.flow = flow
        self.pool = pool
        self.flattens = flattens
        self.dropped = [False] * len(flow.blocks)
        self.stubbed: set[Inst] = set()  # labels with a predecessor that cannot be reached
        self.unfinished = False  # another round of the passes may find more

    def run(self) -> None:
        for block in self.flow.blocks:
            if not block.reachable:
                self.stubbed.update(successors(block.label))
        for block in self.flow.blocks:
            if not block.reachable or self.dropped[block.index]:
                continue
            if block.merge_of is not None and block.label not in self.stubbed:
                self.close_if(block.merge_of, block)
            if block.merge is not None and block.merge.continuing is None:
                self.dissolve(block, block.merge)
            if len(block.predecessors) == 1 and block.merge_of is None and block.continue_of is None:
                self.absorb(block.predecessors[0], block)
        self.flow.function.body = [block.label for block in self.flow.blocks if not self.dropped[block.index]]

    def absorb(self, first: Block, second: Block) -> None:
        body = first.label.body
        if body[-1].op != Op.Branch or second.continue_target is not None:
            return
        if first.continue_target is not None:
            if second.merge is not None or second.label.body[-1].op != Op.BranchConditional:
                return
            body[-2:] = second.label.body[:-1] + [body[-2], second.label.body[-1]]
        else:
            body.pop()
            body += second.label.body
            first.merge = second.merge
            if second.merge is not None:
                second.merge.merge_of = first
        for phi in phis(second.label):
            replace(phi, incoming(phi, first.label))
        self.hand_over(second, first)
        first.successors = second.successors

    def hand_over(self, old: Block, new: Block) -> None:
        self.dropped[old.index] = True
        for target in old.successors:
            target.predecessors[target.predecessors.index(old)] = new
            rename_predecessor(target.label, old.label, new.label)

    def close_if(self, header: Block, merge: Block) -> None:
        last = header.label.body[-1]
        if last.op != Op.BranchConditional or header.continue_target is not None or merge.continue_of is not None:
            return
        arms = [arm for arm in header.successors if _is_plain_arm(arm)]
        only_arms = len(header.successors) == 2 and all(
            target is merge or target in arms for target in header.successors
        )
        if self.flattens and only_arms and flatten(header, merge, self.pool):
            for arm in arms:
                self.dropped[arm.index] = True
            header.merge = merge.merge_of = None
            header.successors = [merge]
            merge.predecessors = [header]
            self.unfinished = True
            return
        for arm in arms:
            only = arm.label.body[0]
            if only.op == Op.Branch and only.args[0] is merge.label and merge not in header.successors:
                substitute(last, arm.label, merge.label)
                self.hand_over(arm, header)
                header.successors[header.successors.index(arm)] = merge

    def dissolve(self, header: Block, merge: Block) -> None:
        """A switch with no cases, or a loop that never goes round, is needed only for nested blocks to break from."""
        body = header.label.body
        last = body[-1]
        latch = header.continue_target
        if latch is None:
            if last.op != Op.Switch or len(last.args) > 2:
                return
        elif latch.reachable or last.op != Op.Branch:
            return
        for source in merge.predecessors:
            direct = source is header or (source.parent is header and source.label.body[-1].op == Op.Branch)
            if not direct or len(merge.predecessors) > 1:
                return
        body.pop(-2)
        last.op, last.args, last.words = Op.Branch, [last.args[-1]], EMPTY
        if latch is not None:
            self.dropped[latch.index] = True
            for phi in phis(header.label):
                at = phi.args.index(latch.label)
                phi.args = phi.args[: at - 1] + phi.args[at + 1 :]
        self.dropped[merge.index] = not merge.reachable
        header.merge = header.continue_target = merge.merge_of = None
        self.unfinished = True


def _is_plain_arm(block: Block) -> bool:
    """An `if` may also branch straight to the merge or continue target of a construct around it."""
    return len(block.predecessors) == 1 and block.merge is None and block.merge_of is None and block.continue_of is None
