"""Turns the variable that glslang and DXC make for `?:` into a phi, so that it can be printed as an expression.

if (c) { t = a; } else { t = b; }  x = t;     becomes     if (c) { } else { }  x = phi(a, b)
"""

from __future__ import annotations

from shadewright._shim import EMPTY
from shadewright.passes.target.overlay import Overlay
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Op, StorageClass


def choices_to_phis(function: Inst, overlay: Overlay) -> None:
    """It marks the function's variables with their numbers of uses."""
    joins = [label for label in function.body if _starts_with_load(overlay.body(label))]
    if not joins or len(function.body) < 4:
        return
    for inst in function.body[0].body:
        inst.mark = 0
    for label in function.body:
        label.mark = -1
    for index, label in enumerate(joins):
        label.mark = index
    sources: list[list[Inst]] = [[] for _ in joins]
    for label in function.body:
        for inst in overlay.body(label):
            for arg in inst.args:
                if arg.op == Op.Variable and arg.words[0] == StorageClass.Function:
                    arg.mark += 1
                elif arg.op == Op.Label and arg.mark >= 0 and Op.Branch <= inst.op <= Op.Switch:
                    sources[arg.mark].append(label)
    for label in joins:
        body = overlay.body(label)
        variable = body[0].args[0]
        pair = sources[label.mark]
        if len(pair) == 2 and variable.mark == 3 and all(_ends_in_store(overlay.body(end), variable) for end in pair):
            args: list[Inst] = []
            for source in pair:
                arm = overlay.body(source)
                args += [arm[-2].args[1], source]
                overlay.set_body(source, arm[:-2] + arm[-1:])
            overlay.set_body(label, [overlay.changed(body[0], Op.Phi, args, EMPTY)] + body[1:])


def _starts_with_load(body: list[Inst]) -> bool:
    """Of a local variable that has no name."""
    if not body or body[0].op != Op.Load:
        return False
    variable = body[0].args[0]
    if variable.op != Op.Variable or variable.words[0] != StorageClass.Function:
        return False
    return not variable.args and not variable.name


def _ends_in_store(body: list[Inst], variable: Inst) -> bool:
    return len(body) > 1 and body[-1].op == Op.Branch and body[-2].op == Op.Store and body[-2].args[0] is variable
