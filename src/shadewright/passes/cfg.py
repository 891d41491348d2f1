"""Small edits to a function's control flow."""

from __future__ import annotations

from shadewright._shim import EMPTY
from shadewright.spirv.flow import phis
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Op


def new_label(body: list[Inst]) -> Inst:
    label = Inst(Op.Label, None, EMPTY, EMPTY)
    label.body = body
    return label


def branch(target: Inst) -> Inst:
    return Inst(Op.Branch, None, [target], EMPTY)


def substitute(inst: Inst, old: Inst, new: Inst) -> None:
    inst.args = [new if arg is old else arg for arg in inst.args]


def rename_predecessor(label: Inst, old: Inst, new: Inst) -> None:
    """Tells a block's phis that the edge from `old` now comes from `new`."""
    for phi in phis(label):
        substitute(phi, old, new)
