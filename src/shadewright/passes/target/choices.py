"""Turns the variable that glslang and DXC make for `?:` into a phi, so that it can be printed as an expression.

if (c) { t = a; } else { t = b; }  x = t;     becomes     if (c) { } else { }  x = phi(a, b)
"""

from __future__ import annotations

from shadewright._shim import EMPTY
from shadewright.passes.target.overlay import Overlay
from shadewright.spirv.flow import successors
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Op


def choices_to_phis(function: Inst, overlay: Overlay) -> None:
    uses: dict[Inst, int] = {}  # of the variables that have no name
    for inst in function.body[0].body:
        if inst.op == Op.Variable and not inst.args and (not inst.notes or not inst.name):
            uses[inst] = 0
    if not uses or len(function.body) < 4:
        return
    sources: dict[Inst, list[Inst]] = {}
    for label in function.body:
        for inst in overlay.body(label):
            for arg in inst.args:
                if arg.op == Op.Variable and arg in uses:
                    uses[arg] += 1
        for target in successors(label) if label.body else EMPTY:
            sources.setdefault(target, []).append(label)
    for label, pair in sources.items():
        body = overlay.body(label)
        load = body[0] if body else label
        if load.op != Op.Load or len(pair) != 2 or uses.get(load.args[0], 0) != 3:
            continue
        if all(_ends_in_store(overlay.body(source), load.args[0]) for source in pair):
            args: list[Inst] = []
            for source in pair:
                arm = overlay.body(source)
                args += [arm[-2].args[1], source]
                overlay.set_body(source, arm[:-2] + arm[-1:])
            overlay.set_body(label, [overlay.changed(load, Op.Phi, args, EMPTY)] + body[1:])


def _ends_in_store(body: list[Inst], variable: Inst) -> bool:
    return len(body) > 1 and body[-1].op == Op.Branch and body[-2].op == Op.Store and body[-2].args[0] is variable
