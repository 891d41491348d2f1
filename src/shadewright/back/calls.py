"""What a function does with its parameters, and what else its callers must know."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final, mypyc_attr
from shadewright.back.program import SILENT
from shadewright.back.types import is_opaque, value_type
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Op

# How a function takes a parameter.
IN: Final = 0  # a value, a handle, or a pointer that it only reads
OUT: Final = 1
INOUT: Final = 2


@final
@mypyc_attr(acyclic=True)
class Callee:
    """What the callers of a function need to know."""

    def __init__(self, name: str, modes: list[int]) -> None:
        self.name = name
        self.modes = modes
        self.has_effects = False  # besides writing its parameters
        self.gradients = False
        self.grouped = False  # it takes derivatives or works across a subgroup

    @property
    def is_pure(self) -> bool:
        return not self.has_effects and not any(mode != IN for mode in self.modes)


def parameter_modes(function: Inst, callees: dict[Inst, Callee]) -> list[int]:
    """It marks each pointer with the index of the parameter that it points into, or -1."""
    modes = [IN] * len(function.params)
    has_pointers = False
    for index, parameter in enumerate(function.params):
        type = value_type(parameter)
        parameter.mark = index if type is not parameter.type and not is_opaque(type) else -1
        has_pointers = has_pointers or parameter.mark >= 0
    if not has_pointers:
        return modes
    seen = [False] * len(modes)
    for label in function.body:
        for inst in label.body:
            op = inst.op
            if _may_point(op):
                inst.mark = inst.args[0].mark if _may_point(inst.args[0].op) else -1
                continue
            for position, arg in enumerate(inst.args if op != Op.Phi else EMPTY):
                if not _may_point(arg.op) or arg.mark < 0 or (op == Op.ExtInst and inst.args[0].mark == SILENT):
                    continue
                index = arg.mark
                reads = op == Op.Load or (op == Op.FunctionCall and callees[inst.args[0]].modes[position - 1] == IN)
                if not reads and modes[index] == IN:
                    whole = op == Op.Store and arg.op == Op.FunctionParameter and label is function.body[0]
                    modes[index] = OUT if whole and not seen[index] else INOUT
                seen[index] = True
    return modes


def _may_point(op: int) -> bool:
    return op in (Op.FunctionParameter, Op.AccessChain, Op.InBoundsAccessChain, Op.CopyObject)
