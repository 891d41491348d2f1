"""SPIR-V binary, in either byte order, to the graph."""

from __future__ import annotations

import struct

from shadewright._shim import EMPTY, Final, final
from shadewright.source.diagnostics import CompileError, failure
from shadewright.spirv.forms import UNKNOWN, form_of, is_extended, takes_only_ids
from shadewright.spirv.graph import IMPLIED, NAME, WHOLE, Inst, Module, Note
from shadewright.spirv.spec import Op
from shadewright.spirv.writer import MAGIC

MAX_BOUND: Final = 0x400000  # the specification's own limit
_HEADER_WORDS: Final = 5
_UNDEFINED: Final = -1  # the opcode of a node that so far is only referred to

_ANNOTATIONS: Final = 7
_GLOBALS: Final = 8
_NOTES: Final = [Op.Name, Op.Decorate, Op.DecorateId, Op.DecorateString]
_MEMBER_NOTES: Final = [Op.MemberName, Op.MemberDecorate, Op.MemberDecorateString, Op.MemberDecorateIdEXT]
# The opcodes of each of Module.sections(), up to the globals.
_SECTION_OPS: Final = [
    [Op.Capability, Op.ConditionalCapabilityINTEL],
    [Op.Extension, Op.ConditionalExtensionINTEL],
    [Op.ExtInstImport],
    [Op.MemoryModel, Op.SamplerImageAddressingModeNV],
    [Op.EntryPoint, Op.ConditionalEntryPointINTEL],
    [Op.ExecutionMode, Op.ExecutionModeId],
    [Op.String, Op.Source, Op.SourceContinued, Op.SourceExtension],
    _NOTES + _MEMBER_NOTES + [Op.ModuleProcessed, Op.DecorationGroup, Op.GroupDecorate, Op.GroupMemberDecorate],
]
_SECTIONS: Final = {op: section for section, ops in enumerate(_SECTION_OPS) for op in ops}


def read(data: bytes) -> Module:
    if len(data) < 4 * _HEADER_WORDS or len(data) & 3:
        raise failure(f"word {len(data) >> 2}: not a SPIR-V module: {len(data)} bytes are no header and whole words")
    order = ">" if data[0] == MAGIC >> 24 else "<"
    return _Reader(list(struct.unpack(f"{order}{len(data) >> 2}I", data))).read()


@final
class _Reader:
    def __init__(self, words: list[int]) -> None:
        self.words = words
        self.at = 0  # the first word of the current instruction
        self.module = Module(words[1])
        self.nodes: list[Inst | None] = []
        self.awaited: list[tuple[Inst, int]] = []  # nodes used before their definition, and where
        self.plain_set: Inst | None = None  # the last imported set seen to take only ids

    def error(self, message: str) -> CompileError:
        return failure(f"word {self.at}: {message}")

    def read(self) -> Module:
        module = self.module
        magic, _, module.generator, module.bound, module.schema = self.words[:_HEADER_WORDS]
        if magic != MAGIC:
            raise self.error(f"not a SPIR-V module: it starts with {magic:#010x}")
        if module.bound > MAX_BOUND:
            self.at = 3
            raise self.error(f"the id bound is {module.bound}; the limit is {MAX_BOUND}")
        self.nodes = [None] * module.bound
        self.at = _HEADER_WORDS
        self.read_declarations()
        self.read_functions()
        for node, at in self.awaited:
            if node.op == _UNDEFINED:
                self.define_unknown(node, at)
        for inst in module.annotations:
            _apply_group(inst)
        return module

    def define_unknown(self, node: Inst, used_at: int) -> None:
        """An id with no definition is a fault, unless an unknown instruction may be its definition."""
        if not self.module.opaque:
            self.at = used_at
            raise self.error(f"%{node.id} is used but never defined")
        node.op = Op.Nop
        for note in node.notes:
            inst = _note_instruction(node, note)
            self.module.annotations.append(inst)
            self.module.positions[inst] = note.position

    def read_declarations(self) -> None:
        """Reads up to the first function. An instruction that comes too late for its section stays where it is."""
        sections = self.module.sections()
        section = 0
        while self.at < len(self.words) and self.words[self.at] & 0xFFFF != Op.Function:
            position = self.at
            inst = self.instruction()
            home = _SECTIONS.get(inst.op, _GLOBALS)
            if home > section and form_of(inst.op) is not UNKNOWN:
                section = home
            if home == _ANNOTATIONS and (inst.op in _NOTES or inst.op in _MEMBER_NOTES):
                self.attach(inst, position if section == _ANNOTATIONS else IMPLIED, position)
                if section == _ANNOTATIONS:
                    continue
            sections[section].append(inst)
            if section == _ANNOTATIONS:
                self.module.positions[inst] = position

    def attach(self, inst: Inst, position: int, at: int) -> None:
        start = 1 if inst.op in _MEMBER_NOTES else 0
        if not inst.args or len(inst.words) <= start:
            self.at = at
            raise self.error("a name or decoration is cut short")
        member = inst.words[0] if start else WHOLE
        if inst.op == Op.Name or inst.op == Op.MemberName:
            note = Note(inst.op, member, NAME, EMPTY, inst.string(start))
        else:
            note = Note(inst.op, member, inst.words[start], inst.words[start + 1 :], "")
            note.args = inst.args[1:]
        note.position = position
        inst.args[0].add_note(note)

    def read_functions(self) -> None:
        function: Inst | None = None
        block: list[Inst] | None = None
        strays: list[Inst] = []
        while self.at < len(self.words):
            start = self.at
            inst = self.instruction()
            op = inst.op
            if op == Op.Function and function is None:
                function = inst
                self.module.functions.append(inst)
                inst.params = []
                inst.body = []
            elif op == Op.FunctionEnd and function is not None and not strays:
                function = block = None
                continue
            elif op == Op.FunctionParameter and function is not None and block is None:
                function.params.append(inst)
            elif op == Op.Label and function is not None:
                while block and len(block) > 1 and block[-1].op in (Op.Line, Op.NoLine):
                    strays.insert(0, block.pop())
                function.body.append(inst)
                block = inst.body = []
            elif op in (Op.Function, Op.FunctionEnd, Op.FunctionParameter, Op.Label):
                self.at = start
                raise self.error(f"{inst!r} is out of place")
            else:
                (strays if block is None else block).append(inst)
                continue
            if strays:
                self.module.preludes[inst] = strays
                strays = []
        if function is not None:
            raise self.error("the module ends inside a function")
        self.module.trailer = strays

    def node(self, number: int) -> Inst:
        if not 0 < number < len(self.nodes):
            raise self.error(f"%{number} lies outside the id bound, {len(self.nodes)}")
        node = self.nodes[number]
        if node is None:
            node = self.nodes[number] = Inst(_UNDEFINED, None, EMPTY, EMPTY)
            node.id = number
        return node

    def reference(self, number: int) -> Inst:
        node = self.node(number)
        if node.op == _UNDEFINED:
            self.awaited.append((node, self.at))
        return node

    def instruction(self) -> Inst:
        words = self.words
        op = words[self.at] & 0xFFFF
        form = form_of(op)
        end = self.at + (words[self.at] >> 16)
        start = self.at + 1 + (1 if form.typed else 0) + (1 if form.numbered else 0)
        if end < start or end > len(words):
            raise self.error(f"an instruction of {end - self.at} words does not fit its opcode or the module")
        if form.numbered:
            inst = self.node(words[start - 1])
            if inst.op != _UNDEFINED:
                raise self.error(f"%{inst.id} is defined twice")
            inst.op = op
            if form.typed:
                inst.type = self.reference(words[start - 2])
        else:
            inst = Inst(op, None, EMPTY, EMPTY)
            if form is UNKNOWN:
                self.module.opaque = True
        if end - start > form.limit or (is_extended(op) and not self.is_plain(start, end)):
            self.operands_by_grammar(inst, words[start:end])
        elif start < end:
            first_literal = min(start + form.ids, end)
            after_literals = min(first_literal + form.literals, end)
            args = inst.args = [self.reference(words[index]) for index in range(start, first_literal)]
            if first_literal < end:
                inst.words = words[first_literal:after_literals]
                for index in range(after_literals, end):
                    args.append(self.reference(words[index]))
        self.at = end
        return inst

    def is_plain(self, start: int, end: int) -> bool:
        if end - start < 2:
            return False
        imported = self.node(self.words[start])
        if imported is not self.plain_set and takes_only_ids(imported):
            self.plain_set = imported
        return imported is self.plain_set

    def operands_by_grammar(self, inst: Inst, words: list[int]) -> None:
        from shadewright.spirv.operands import Description

        first = self.node(words[0]) if words and (inst.op == Op.Switch or is_extended(inst.op)) else None
        description = Description(inst.op, first, words, len(words), True)
        if description.problem:
            raise self.error(f"{inst!r} is damaged: {description.problem}")
        inst.args = []
        inst.words = []
        for slot in description.slots:
            if slot.is_id:
                inst.args.append(self.reference(words[slot.index]))
            else:
                inst.words += words[slot.index : slot.index + slot.size]
                self.module.opaque = self.module.opaque or slot.name == "unknown"


def _apply_group(inst: Inst) -> None:
    """Shows a group's decorations on its targets."""
    if inst.op != Op.GroupDecorate and inst.op != Op.GroupMemberDecorate:
        return
    for index, target in enumerate(inst.args[1:]):
        for note in inst.args[0].notes.copy():
            if note.kind != NAME and note.position != IMPLIED:
                if inst.op == Op.GroupDecorate:
                    implied = Note(note.op, WHOLE, note.kind, note.words, "")
                else:
                    implied = Note(Op.MemberDecorate, inst.words[index], note.kind, note.words, "")
                implied.args = note.args
                implied.position = IMPLIED
                target.add_note(implied)


def _note_instruction(target: Inst, note: Note) -> Inst:
    from shadewright.spirv.words import string_words

    words = [] if note.member == WHOLE else [note.member]
    words += string_words(note.text) if note.kind == NAME else [note.kind] + note.words
    return Inst(note.op, None, [target] + note.args, words)
