"""The graph to SPIR-V assembly that spirv-as reads. It prints the binary, so the two forms cannot disagree."""

from __future__ import annotations

from librt.strings import read_u32_le

from shadewright._shim import EMPTY, Final, final
from shadewright.spirv.forms import HEADER_WORDS, form_of, is_extended
from shadewright.spirv.friendly_names import friendly_names
from shadewright.spirv.grammar import CORE, InstructionSet
from shadewright.spirv.graph import Inst, Module
from shadewright.spirv.literals import FLOAT32, number_type, spell_number
from shadewright.spirv.operands import Description
from shadewright.spirv.spec import Op
from shadewright.spirv.words import words_bytes

_RESULT_COLUMN: Final = 15
_MARGINS: Final = ["\n" + " " * width for width in range(_RESULT_COLUMN + 1)]
# In these, spirv-as takes only one name for the mask of memory operands.
_SINGLE_ACCESS: Final = (Op.CooperativeMatrixLoadTensorNV, Op.CooperativeMatrixStoreTensorNV)


def disassemble(module: Module, *, raw_ids: bool = False) -> str:
    """Ids are named after what they are, unless `raw_ids` is set or an unknown instruction may refer to them."""
    data = module.to_bytes()
    printer = _Printer(module, data, raw_ids or module.opaque)
    printer.parts.append(
        f"; SPIR-V\n; Version: {module.version >> 16 & 0xFF}.{module.version >> 8 & 0xFF}\n"
        f"; Generator: {module.generator >> 16}; {module.generator & 0xFFFF}\n"
        f"; Bound: {module.bound}\n; Schema: {module.schema}"
    )
    at = HEADER_WORDS
    while at < len(data) >> 2:
        end = at + (printer.word(at) >> 16)
        printer.instruction(printer.word(at) & 0xFFFF, at + 1, end)
        at = end
    printer.parts.append("\n")
    return "".join(printer.parts)


@final
class _Printer:
    """For a module whose nodes have their ids, as after `to_bytes`. Each part starts with the space before it."""

    def __init__(self, module: Module, data: bytes, raw_ids: bool) -> None:
        self.data = data
        self.parts: list[str] = []
        self.nodes: list[Inst | None] = [None] * module.bound
        self.names = [""] * module.bound
        nodes = [inst for inst in module.instructions() if inst.id]
        for inst in nodes:
            self.nodes[inst.id] = inst
        if not raw_ids:
            for number, name in friendly_names(nodes).items():
                self.names[number] = " %" + name

    def word(self, index: int) -> int:
        return read_u32_le(self.data, index << 2)

    def name(self, number: int) -> str:
        if number >= len(self.names):  # the value of a decoration, given with the opcode for literals
            return f" !{number}"
        name = self.names[number]
        if not name:
            name = self.names[number] = " %" + str(number)
        return name

    def instruction(self, op: int, start: int, end: int) -> None:
        parts = self.parts
        form = form_of(op)
        entry = CORE.instructions.get(op)
        first = start + (1 if form.typed else 0) + (1 if form.numbered else 0)
        description: Description | None = None
        words: list[int] = EMPTY
        if entry is not None and (end - first > form.ids or end - first > form.limit):
            words = [self.word(index) for index in range(first, end)]
            leader = self.nodes[words[0]] if op == Op.Switch or is_extended(op) else None
            description = Description(op, leader, words, len(words), True)
        if entry is None or (description is not None and description.problem):
            self.unknown(op, start, first, end, description)
            return
        if op == Op.Function:
            parts.append("\n")
        if form.numbered:
            result = self.name(self.word(first - 1))
            room = _RESULT_COLUMN - len(" = ") - len(result)
            parts.append(_MARGINS[max(room, 0)])
            parts.append(result if room >= 0 else result[1:])
            parts.append(" = ")
        else:
            parts.append(_MARGINS[_RESULT_COLUMN])
        parts.append(entry.name)
        if form.typed:
            parts.append(self.name(self.word(start)))
        if description is not None:
            self.operands(op, self.word(start), words, description)
            return
        for index in range(first, end):
            parts.append(self.name(self.word(index)))

    def unknown(self, op: int, start: int, first: int, end: int, description: Description | None) -> None:
        """Also for a known instruction that has words to spare."""
        ids = {first + slot.index for slot in description.slots if slot.is_id} if description is not None else set()
        self.parts.append(f"{_MARGINS[_RESULT_COLUMN]}OpUnknown({op}, {end - start + 1})")
        for index in range(start, end):
            self.parts.append(self.name(self.word(index)) if index < first or index in ids else f" {self.word(index)}")

    def operands(self, op: int, leading: int, words: list[int], description: Description) -> None:
        """`leading` is the first word of all: a constant's type, or a switch's selector."""
        first = self.nodes[words[0]] if is_extended(op) else None
        type = self.nodes[leading] if leading < len(self.nodes) else None
        if op == Op.Switch and type is not None:
            type = type.type
        raw = False  # after one `!` word, spirv-as takes no more names of enumerants
        for slot in description.slots:
            if slot.is_id:
                self.parts.append(self.name(words[slot.index]))
                continue
            literal = words[slot.index : slot.index + slot.size]
            text = "" if raw or slot.name == "unknown" else spell_literal(description.grammar, slot.kind, literal, type)
            if description.grammar.non_semantic and slot.kind == "LiteralExtInstInteger":
                # Of these sets, spirv-as knows the instructions' names only in those that have revisions.
                text = text if first is not None and first.string()[-1].isdigit() else str(literal[0])
            elif slot.kind == "MemoryAccess" and "|" in text and op in _SINGLE_ACCESS:
                text = ""
            raw = not text
            self.parts.append(" ")
            self.parts.append(text or " ".join([f"!{word}" for word in literal]))


def spell_literal(grammar: InstructionSet, kind: str, words: list[int], type: Inst | None) -> str:
    """Empty if only `!` words can spell it."""
    if kind == "LiteralInteger":
        return str(words[0])
    if kind == "LiteralString":
        return _quoted(words)
    if kind == "LiteralFloat":
        return spell_number(words, FLOAT32)
    if kind == "LiteralContextDependentNumber":
        if type is None or (type.op != Op.TypeInt and type.op != Op.TypeFloat):
            return ""
        number = number_type(type.op == Op.TypeFloat, type.words)
        return spell_number(words, number) if number is not None and number.width <= 64 else ""
    if kind == "LiteralExtInstInteger":
        return grammar.instructions.spell(words[0]) or (str(words[0]) if grammar.non_semantic else "")
    if kind == "LiteralSpecConstantOpInteger":
        return CORE.instructions.spell(words[0])[2:]
    return grammar.kinds[kind].spell(words[0])


def _quoted(words: list[int]) -> str:
    data = words_bytes(words).rstrip(b"\0")
    try:
        text = data.decode()
    except UnicodeDecodeError:  # text files keep neither such bytes nor carriage returns
        return ""
    if "\r" in text or "\0" in text or len(data) >> 2 != len(words) - 1:
        return ""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
