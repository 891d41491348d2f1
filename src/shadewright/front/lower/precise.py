"""`precise`: forbids fusing and reordering the arithmetic that such a value comes from."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.spirv.graph import Inst, Module
from shadewright.spirv.spec import Decoration, Op, Std450

_ARITHMETIC: Final = [
    Op.FNegate,
    Op.FAdd,
    Op.FSub,
    Op.FMul,
    Op.FDiv,
    Op.FRem,
    Op.FMod,
    *range(Op.VectorTimesScalar, Op.Dot + 1),
]


def _variable(pointer: Inst) -> Inst:
    while pointer.op == Op.AccessChain:
        pointer = pointer.args[0]
    return pointer


def mark_precise(module: Module, values: list[Inst]) -> None:
    """Follows every store to a variable that is read, in whatever order they run: marking too much is harmless."""
    feeds: dict[Inst, list[Inst]] = {}  # what flows into a variable or parameter, or out of a function
    for function in module.functions:
        for label in function.body:
            for inst in label.body:
                if inst.op == Op.Store:
                    feeds.setdefault(_variable(inst.args[0]), []).append(inst.args[1])
                elif inst.op == Op.ReturnValue:
                    feeds.setdefault(function, []).append(inst.args[0])
                elif inst.op == Op.FunctionCall:
                    for parameter, argument in zip(inst.args[0].params, inst.args[1:], strict=True):
                        feeds.setdefault(parameter, []).append(argument)
                        if argument.result_type.op == Op.TypePointer:
                            feeds.setdefault(_variable(argument), []).append(parameter)
    seen: set[Inst] = set()
    while values:
        inst = values.pop()
        if inst not in seen:
            seen.add(inst)
            is_fma = inst.op == Op.ExtInst and inst.words == [Std450.Fma]
            if inst.op in _ARITHMETIC or is_fma:
                inst.decorate(Decoration.NoContraction)
            values += inst.args + feeds.get(inst, [])
