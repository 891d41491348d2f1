"""Which global variables a function and its callees refer to."""

from __future__ import annotations

from shadewright._shim import final
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Op, StorageClass


@final
class Usage:
    """Reads each function once, however many entry points reach it."""

    def __init__(self) -> None:
        self._direct: dict[Inst, list[Inst]] = {}

    def variables(self, function: Inst) -> list[Inst]:
        reached = [function]
        seen = {function}
        for inst in reached:  # grows as it goes
            for other in self._references(inst):
                if other not in seen:
                    seen.add(other)
                    reached.append(other)
        return [inst for inst in reached if inst.op != Op.Function]

    def _references(self, owner: Inst) -> list[Inst]:
        """The functions and variables named in a function's body or a variable's initialiser."""
        found = self._direct.get(owner)
        if found is None:
            named: dict[Inst, None] = {}
            _collect(owner, named)
            for label in owner.body:
                for inst in label.body:
                    _collect(inst, named)
            found = self._direct[owner] = list(named)
        return found


def _collect(inst: Inst, found: dict[Inst, None]) -> None:
    for arg in inst.args:
        op = arg.op
        if op == Op.Variable or op == Op.UntypedVariableKHR:
            if arg.words[0] != StorageClass.Function:
                found[arg] = None
        elif op == Op.Function:
            found[arg] = None
