"""The graph to SPIR-V assembly that spirv-as reads. It prints the binary, so the two forms cannot disagree."""

from __future__ import annotations

import struct

from shadewright._shim import Final, final
from shadewright.spirv.forms import HEADER_WORDS, UNKNOWN, form_of, is_extended
from shadewright.spirv.friendly_names import friendly_names
from shadewright.spirv.grammar import CORE, InstructionSet, op_name
from shadewright.spirv.graph import Inst, Module
from shadewright.spirv.literals import FLOAT32, number_type, spell_number
from shadewright.spirv.operands import Description
from shadewright.spirv.spec import Op
from shadewright.spirv.words import string_words, words_string

_RESULT_COLUMN: Final = 15
# In these, spirv-as takes only one name for the mask of memory operands.
_SINGLE_ACCESS: Final = (Op.CooperativeMatrixLoadTensorNV, Op.CooperativeMatrixStoreTensorNV)


def disassemble(module: Module, *, raw_ids: bool = False) -> str:
    """Ids are named after what they are, unless `raw_ids` is set or an unknown instruction may refer to them."""
    data = module.to_bytes()
    words = list(struct.unpack(f"<{len(data) >> 2}I", data))
    printer = Printer(module, raw_ids or module.opaque)
    lines = [
        "; SPIR-V",
        f"; Version: {module.version >> 16 & 0xFF}.{module.version >> 8 & 0xFF}",
        f"; Generator: {module.generator >> 16}; {module.generator & 0xFFFF}",
        f"; Bound: {module.bound}",
        f"; Schema: {module.schema}",
    ]
    at = HEADER_WORDS
    while at < len(words):
        end = at + (words[at] >> 16)
        op = words[at] & 0xFFFF
        result, text = printer.instruction(op, words[at + 1 : end])
        if op == Op.Function:
            lines.append("")
        lines.append((result + " = " if result else "").rjust(_RESULT_COLUMN) + text)
        at = end
    lines.append("")
    return "\n".join(lines)


@final
class Printer:
    """For a module whose nodes have their ids, as after `to_bytes`."""

    def __init__(self, module: Module, raw_ids: bool) -> None:
        nodes = [inst for inst in module.instructions() if inst.id]
        self.nodes = {inst.id: inst for inst in nodes}
        self.names: dict[int, str] = {} if raw_ids else friendly_names(nodes)

    def name(self, number: int) -> str:
        return "%" + (self.names.get(number) or str(number))

    def instruction(self, op: int, words: list[int]) -> tuple[str, str]:
        """Its result's name, and the rest of its line."""
        form = form_of(op)
        if form is UNKNOWN:
            return "", " ".join([f"OpUnknown({op}, {len(words) + 1})"] + [str(word) for word in words])
        parts = [op_name(op)]
        if form.typed:
            parts.append(self.name(words[0]))
        start = (1 if form.typed else 0) + (1 if form.numbered else 0)
        if len(words) - start <= min(form.ids, form.limit):
            parts.extend([self.name(word) for word in words[start:]])
        else:
            self.operands(op, self.nodes.get(words[0]), words[start:], parts)
        return self.name(words[start - 1]) if form.numbered else "", " ".join(parts)

    def operands(self, op: int, context: Inst | None, words: list[int], parts: list[str]) -> None:
        """`context` is a constant's type or a switch's selector."""
        first = self.nodes.get(words[0]) if op == Op.Switch or is_extended(op) else None
        type = context.type if op == Op.Switch and context is not None else context
        description = Description(op, first, words, len(words), True)
        raw = False  # after one `!` word, spirv-as takes no more names of enumerants
        for slot in description.slots:
            if slot.is_id:
                parts.append(self.name(words[slot.index]))
                continue
            literal = words[slot.index : slot.index + slot.size]
            text = "" if raw or slot.name == "unknown" else spell_literal(description.grammar, slot.kind, literal, type)
            if slot.kind == "LiteralExtInstInteger" and first is not None and _goes_by_number(first.string()):
                text = str(literal[0])
            elif slot.kind == "MemoryAccess" and "|" in text and op in _SINGLE_ACCESS:
                text = ""
            raw = not text
            parts.append(text or " ".join([f"!{word}" for word in literal]))


def _goes_by_number(name: str) -> bool:
    """Of the non-semantic sets, spirv-as knows the instructions' names only in those that have revisions."""
    return name.startswith("NonSemantic.") and not name[-1].isdigit()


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
    text = words_string(words)
    # Text files keep neither bytes that are not UTF-8 nor carriage returns.
    if "\r" in text or string_words(text.encode("utf-8", "replace").decode()) != words:
        return ""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
