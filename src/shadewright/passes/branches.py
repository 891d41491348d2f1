"""Folds a branch whose condition is a constant, where the constructs around it stay well formed."""

from __future__ import annotations

from shadewright._shim import EMPTY
from shadewright.passes.cfg import branch, new_label
from shadewright.passes.constants import is_constant
from shadewright.spirv.flow import Block, Flow
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Op


def fold_branch(flow: Flow, block: Block) -> bool:
    """Updates the predecessors in `flow`, but no phi: `remove_unreachable` must follow if it returns True."""
    body = block.label.body
    last = body[-1]
    if last.op != Op.BranchConditional and last.op != Op.Switch:
        return False
    condition = last.args[0]
    if last.op == Op.BranchConditional and condition.op == Op.LogicalNot:
        last.args, last.words = [condition.args[0], last.args[2], last.args[1]], last.words[::-1]
        condition = last.args[0]
    if not is_constant(condition) or len(last.args) == 2:
        return False
    if last.op == Op.Switch:
        target = flow.block(_chosen_case(last))
        if not all(case is block.merge or _is_entered_plainly(case, block) for case in block.successors):
            return False
        # The switch itself stays, since nested blocks may break out of it.
        last.args, last.words = [condition, target.label], EMPTY
    else:
        target = flow.block(last.args[1 if condition.op == Op.ConstantTrue else 2])
        if not _release(flow, block, target):
            return False
        last.op, last.args, last.words = Op.Branch, [target.label], EMPTY
    for other in block.successors:
        if other is not target:
            other.predecessors.remove(block)
    block.successors = [target]
    return True


def _chosen_case(switch: Inst) -> Inst:
    size = len(switch.words) // (len(switch.args) - 2)
    selector = switch.args[0].words or [0] * size
    for case in range(len(switch.args) - 2):
        if switch.words[case * size : (case + 1) * size] == selector:
            return switch.args[case + 2]
    return switch.args[1]


def _is_entered_plainly(target: Block, header: Block) -> bool:
    """Whether no conditional branch inside the construct relies on `target` being its merge or one of its cases."""
    for source in target.predecessors:
        if source is not header and source.index < target.index and source.label.body[-1].op != Op.Branch:
            return False
    return True


def _release(flow: Flow, block: Block, target: Block) -> bool:
    """Prepares for the block to branch to `target` alone."""
    if block.merge is not None and block.continue_target is None:
        if not _is_entered_plainly(block.merge, block):
            return False
        block.label.body.pop(-2)
        return True
    for header in block.successors:
        latch = header.continue_target
        if latch is not None and header is not target and header.index <= block.index:
            # A loop needs its back edge. A continue construct that no `continue` leads to can join the body instead.
            if latch is not header and len(latch.predecessors) != 1:
                return False
            stub = new_label([branch(header.label)])
            flow.function.body.append(stub)
            merge = header.label.body[-2]
            merge.args = [merge.args[0], stub]
    return True
