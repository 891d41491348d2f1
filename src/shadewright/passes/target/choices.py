"""Turns the variable that glslang and DXC make for `?:` into a phi, so that it can be printed as an expression.

if (c) { t = a; } else { t = b; }  x = t;     becomes     if (c) { } else { }  x = phi(a, b)
"""

from __future__ import annotations

from shadewright._shim import EMPTY
from shadewright.passes.cfg import successors
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Op


def choices_to_phis(function: Inst) -> None:
    uses: dict[Inst, int] = {}  # of the variables that have no name
    for inst in function.body[0].body:
        if inst.op == Op.Variable and not inst.args and (not inst.notes or not inst.name):
            uses[inst] = 0
    if not uses or len(function.body) < 4:
        return
    sources: dict[Inst, list[Inst]] = {}
    for label in function.body:
        for inst in label.body:
            for arg in inst.args:
                if arg.op == Op.Variable and arg in uses:
                    uses[arg] += 1
        for target in successors(label) if label.body else EMPTY:
            sources.setdefault(target, []).append(label)
    for label, pair in sources.items():
        load = label.body[0] if label.body else label
        if load.op != Op.Load or len(pair) != 2 or uses.get(load.args[0], 0) != 3:
            continue
        if _ends_in_store(pair[0], load.args[0]) and _ends_in_store(pair[1], load.args[0]):
            load.op = Op.Phi
            load.args = [pair[0].body.pop(-2).args[1], pair[0], pair[1].body.pop(-2).args[1], pair[1]]
            load.words = EMPTY


def _ends_in_store(label: Inst, variable: Inst) -> bool:
    body = label.body
    return len(body) > 1 and body[-1].op == Op.Branch and body[-2].op == Op.Store and body[-2].args[0] is variable
