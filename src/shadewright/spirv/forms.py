"""How an instruction's ids and literals interleave, for the common case of ids, then literals, then ids."""

from __future__ import annotations

from shadewright._shim import TYPE_CHECKING, Final, final
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Op
from shadewright.spirv.tables.forms import FORMS

if TYPE_CHECKING:
    from mypy_extensions import i64

ANY: Final = 0xFFFF
MAGIC: Final = 0x07230203
HEADER_WORDS: Final = 5

# Indexes into Module.sections(), and the opcodes of each section before the globals.
ANNOTATIONS: Final = 7
GLOBALS: Final = 8
_SECTION_OPS: Final = [
    [Op.Capability, Op.ConditionalCapabilityINTEL],
    [Op.Extension, Op.ConditionalExtensionINTEL],
    [Op.ExtInstImport],
    [Op.MemoryModel, Op.SamplerImageAddressingModeNV],
    [Op.EntryPoint, Op.ConditionalEntryPointINTEL],
    [Op.ExecutionMode, Op.ExecutionModeId],
    [Op.String, Op.Source, Op.SourceContinued, Op.SourceExtension],
    [Op.ModuleProcessed, Op.DecorationGroup, Op.GroupDecorate, Op.GroupMemberDecorate],
]
SECTIONS: Final = {op: section for section, ops in enumerate(_SECTION_OPS) for op in ops}


@final
class Form:
    def __init__(
        self, typed: bool, numbered: bool, ids: int, literals: int, limit: int, least: int, last_kind: str, last: int
    ) -> None:
        self.typed = typed
        self.numbered = numbered  # it has a result id
        self.ids: i64 = ids  # how many ids come first
        self.literals: i64 = literals  # how many literal words follow them; the rest are ids again
        self.limit: i64 = limit  # with more operand words than this, ask `operands.describe`
        self.least: i64 = least  # how many operand words it must have
        self.last_kind = last_kind  # of a last operand that decides the length, such as ImageOperands
        self.last = last  # that operand's place among the operand words


UNKNOWN: Final = Form(False, False, 0, ANY, ANY, 0, "", 0)


_BY_OPCODE: Final[list[Form | None]] = [None] * (max(FORMS) + 1)  # filled as opcodes are met


def form_of(op: i64) -> Form:
    form = _BY_OPCODE[op] if op < len(_BY_OPCODE) else UNKNOWN
    return form if form is not None else _first_use(op)


def _first_use(op: int) -> Form:
    form = _BY_OPCODE[op] = Form(*FORMS[op]) if op in FORMS else UNKNOWN
    return form


def is_note(op: int) -> bool:
    """Whether the graph keeps this instruction as a note on its target."""
    return op in (Op.Name, Op.Decorate, Op.DecorateId, Op.DecorateString) or is_member_note(op)


def is_member_note(op: int) -> bool:
    return op in (Op.MemberName, Op.MemberDecorate, Op.MemberDecorateString, Op.MemberDecorateIdEXT)


def has_narrow_selector(switch: Inst) -> bool:
    """Whether each of an OpSwitch's case values is one word."""
    type = switch.args[0].type
    return type is None or not type.words or type.words[0] <= 32


def is_extended(op: int) -> bool:
    return op == Op.ExtInst or op == Op.ExtInstWithForwardRefsKHR
