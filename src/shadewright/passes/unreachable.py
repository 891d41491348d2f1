"""Removes the blocks that cannot be reached, but for the empty ones that merge instructions must name."""

from __future__ import annotations

from shadewright._shim import EMPTY
from shadewright.passes.cfg import branch
from shadewright.spirv.flow import OUTSIDE, Block, Flow, phis
from shadewright.spirv.graph import Inst
from shadewright.spirv.pool import Pool
from shadewright.spirv.spec import Op


def remove_unreachable(function: Inst, pool: Pool) -> Flow:
    """Also puts the blocks in structured order, and gives each phi one operand for each edge that is left."""
    flow = Flow(function)
    stubs: dict[Inst, list[Inst]] = {}  # by the label that they branch to
    changed = False
    for block in flow.blocks:
        if not block.reachable and _is_needed(block):
            target = _stub_target(block)
            last = Inst(Op.Unreachable, None, EMPTY, EMPTY) if target is None else branch(target.label)
            old = block.label.body
            changed = changed or len(old) > 1 or old[0].op != last.op or old[0].args != last.args
            block.label.body = [last]
            if target is not None:
                stubs.setdefault(target.label, []).append(block.label)
    if changed:
        flow = Flow(function)
    function.body = [block.label for block in flow.blocks]
    sees = [-1] * len(flow.blocks)
    for block in flow.tree:
        found = phis(block.label)
        if found:
            for source in block.predecessors:
                sees[source.index] = block.index
            for phi in found:
                _drop_dead_operands(phi, block.index, sees)
                for stub in stubs.get(block.label, EMPTY):
                    phi.args += [pool.undefined(phi.result_type), stub]
    return flow


def _is_needed(block: Block) -> bool:
    header = block.continue_of or block.merge_of
    return header is not None and header.reachable


def _stub_target(block: Block) -> Block | None:
    """Every loop needs its back edge, and every path through a continue construct must lead there."""
    parent = block.parent
    if parent is None or block.continuing is None:
        return None
    return parent if block.continuing is parent else parent.merge


def _drop_dead_operands(phi: Inst, index: int, sees: list[int]) -> None:
    args = phi.args
    phi.args = []
    for at in range(0, len(args), 2):
        source = args[at + 1]
        if source.mark != OUTSIDE and sees[source.mark] == index:
            phi.args.append(args[at])
            phi.args.append(source)
