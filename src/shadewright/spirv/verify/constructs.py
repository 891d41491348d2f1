"""Structured control flow: constructs nest, and a branch leaves one only by a break, a continue or a back edge."""

from __future__ import annotations

from shadewright._shim import EMPTY
from shadewright.spirv.flow import MAX_DEPTH, Block, Flow, successors
from shadewright.spirv.spec import Op
from shadewright.spirv.verify.faults import Fault


def check_constructs(flow: Flow) -> None:
    for block in flow.blocks:
        if block.merge is not None:
            _check_header(block, block.merge)
    # For each header, counting its own construct: the innermost loop, and the innermost loop or switch.
    loops: list[Block | None] = [None] * len(flow.blocks)
    breakable: list[Block | None] = [None] * len(flow.blocks)
    back_edges = [0] * len(flow.blocks)
    for block in flow.blocks:
        last = block.label.body[-1]
        inner = block.parent
        loop = loops[inner.index] if inner is not None else None
        nearest = breakable[inner.index] if inner is not None else None
        if block.merge is not None:
            inner = block
            loop = loops[block.index] = block if block.continue_target is not None else loop
            nearest = breakable[block.index] = block if loop is block or last.op == Op.Switch else nearest
        elif last.op == Op.Switch or (len(block.successors) == 2 and not _may_leave(block)):
            raise Fault(last, "has no OpSelectionMerge before it")
        previous: Block | None = None
        for label in successors(block.label):
            target = flow.block(label)
            if target.index <= block.index:
                back_edges[target.index] += int(target is not previous)
                repeats = target is inner and target is loop and back_edges[target.index] == 1
                allowed = repeats and (block.continuing is target or target.continue_target is target)
            elif target.continue_of is not None and target.continue_of is loop:
                allowed = True
            elif target.merge_of is not None:
                allowed = target.merge_of is inner or target.merge_of is loop or target.merge_of is nearest
            else:
                allowed = (
                    target.continue_of is None and target.parent is inner and target.continuing is block.continuing
                )
            if not allowed:
                raise Fault(last, "enters or leaves a construct in a way that structured control flow forbids")
            previous = target
    for block in flow.tree:
        if block.continue_target is not None and not back_edges[block.index]:
            raise Fault(block.label.body[-2], "starts a loop that no block branches back to")


def _may_leave(block: Block) -> bool:
    """Whether one side of its branch goes to a block that a construct or another choice has already named."""
    for target in block.successors if block.parent is not None else EMPTY:
        if target.merge_of is not None or target.continue_of is not None or target.index <= block.index:
            return True
        if len(target.successors) == 1 and target.successors[0].merge_of is not None:  # as older optimisers left loops
            return True
        if any(source is not block and len(source.successors) > 1 for source in target.predecessors):
            return True
    return False


def _check_header(header: Block, merge: Block) -> None:
    inst = header.label.body[-2]
    if header.depth >= MAX_DEPTH:
        raise Fault(inst, f"nests control flow more than {MAX_DEPTH} deep")
    latch = header.continue_target
    # Older compilers let an `if` merge at the continue target of the loop that it stands in.
    shared = merge.continue_of is not None and (latch is not None or merge.continue_of is not header.parent)
    if merge.merge_of is not header or merge.index <= header.index or shared:
        raise Fault(inst, "needs a merge block of its own that comes after it")
    if latch is not None and latch is not header and (latch.continue_of is not header or latch.index < header.index):
        raise Fault(inst, "needs a continue target of its own that comes after it")
