"""Replaces uses without lists of users.

`replace(old, new)` turns `old` into a signpost to `new`. A pass that walks on calls `follow` on each instruction that
it meets; otherwise `apply_replacements` does so for a whole function. A module with signposts cannot be written.
"""

from __future__ import annotations

from shadewright._shim import EMPTY, Final
from shadewright.spirv.graph import Inst

REPLACED: Final = -2  # the opcode of a signpost, whose one operand is the replacement
REMOVED: Final = -3  # the opcode of an instruction that waits to be swept out of its block


def replace(old: Inst, new: Inst) -> None:
    old.op = REPLACED
    old.args = [new]


def remove(inst: Inst) -> None:
    inst.op = REMOVED
    inst.args = EMPTY


def resolve(inst: Inst) -> Inst:
    """What an instruction now stands for."""
    end = inst
    while end.op == REPLACED:
        end = end.args[0]
    while inst is not end:  # shorten the way for the next caller
        signpost = inst
        inst = signpost.args[0]
        signpost.args[0] = end
    return end


def follow(inst: Inst) -> None:
    """Points an instruction's operands past any signposts."""
    args = inst.args
    for index in range(len(args)):
        if args[index].op == REPLACED:
            args[index] = resolve(args[index])


def apply_replacements(function: Inst) -> None:
    for label in function.body:
        kept: list[Inst] = []
        for inst in label.body:
            if inst.op >= 0:
                follow(inst)
                kept.append(inst)
        label.body = kept
