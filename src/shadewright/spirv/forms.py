"""How an instruction's ids and literals interleave, for the common case of ids, then literals, then ids."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Op
from shadewright.spirv.tables.forms import FORMS

ANY: Final = 0xFFFF


@final
class Form:
    def __init__(self, typed: bool, numbered: bool, ids: int, literals: int, limit: int) -> None:
        self.typed = typed
        self.numbered = numbered  # it has a result id
        self.ids = ids  # how many ids come first
        self.literals = literals  # how many literal words follow them; the rest are ids again
        self.limit = limit  # with more operand words than this, ask `operands.describe`


UNKNOWN: Final = Form(False, False, 0, ANY, ANY)


def _forms_by_opcode() -> list[Form]:
    forms = [UNKNOWN] * (max(FORMS) + 1)
    for op, row in FORMS.items():
        forms[op] = Form(row[0], row[1], row[2], row[3], row[4])
    return forms


_BY_OPCODE: Final = _forms_by_opcode()


def form_of(op: int) -> Form:
    return _BY_OPCODE[op] if op < len(_BY_OPCODE) else UNKNOWN


def is_extended(op: int) -> bool:
    return op == Op.ExtInst or op == Op.ExtInstWithForwardRefsKHR


def takes_only_ids(imported: Inst) -> bool:
    """Whether no instruction of an imported set has literal operands."""
    return imported.string().startswith(("GLSL.std.450", "NonSemantic."))
