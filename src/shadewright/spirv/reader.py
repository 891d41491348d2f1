"""SPIR-V binary, in either byte order, to the graph."""

from __future__ import annotations

from librt.strings import read_u32_le

from shadewright._shim import EMPTY, TYPE_CHECKING, Final, final
from shadewright.source.diagnostics import CompileError, failure
from shadewright.spirv.flow import is_aside
from shadewright.spirv.forms import (
    ANNOTATIONS,
    GLOBALS,
    HEADER_WORDS,
    MAGIC,
    SECTIONS,
    UNKNOWN,
    Form,
    form_of,
    has_narrow_selector,
    is_extended,
    is_member_note,
    is_note,
)
from shadewright.spirv.graph import IMPLIED, NAME, WHOLE, Inst, Module, Note
from shadewright.spirv.groups import apply_group
from shadewright.spirv.spec import ExecutionMode, Op
from shadewright.spirv.tables.forms import PARAMETER_COUNTS
from shadewright.spirv.words import bytes_string, ends_a_string, string_end, string_words

if TYPE_CHECKING:
    from mypy_extensions import i64

    from shadewright.spirv.scanner import Places

MAX_INSTRUCTIONS: Final = 2_000_000  # with the decorations that groups give
MAX_BOUND: Final = 0x400000  # the specification's own limit
_UNDEFINED: Final = -1  # the opcode of a node that so far is only referred to
_STD450_OPERANDS: Final = PARAMETER_COUNTS["GLSL.std.450"]
_DECORATION_WORDS: Final = PARAMETER_COUNTS["Decoration"]


def read(data: bytes, places: Places | None = None) -> Module:
    """`places` locates errors in the text of a module that was assembled."""
    count = len(data) >> 2
    if count < HEADER_WORDS or len(data) & 3:
        raise failure(f"word {count}: not a SPIR-V module: {len(data)} bytes are no header and whole words")
    if data[0] == MAGIC >> 24:
        from array import array

        words = array("I", data)
        words.byteswap()
        data = words.tobytes()
    return _Reader(data, places).read()


@final
class _Reader:
    def __init__(self, data: bytes, places: Places | None) -> None:
        self.data = data
        self.places = places
        self.count: i64 = len(data) >> 2
        self.at: i64 = 0  # the first word of the current instruction
        self.module = Module(self.word(1))
        self.nodes: list[Inst | None] = []
        self.awaited: list[Inst] = []  # nodes used before their definition
        self.awaited_at: list[int] = []
        self.std450: Inst | None = None
        self.room: i64 = MAX_INSTRUCTIONS

    def word(self, index: i64) -> i64:
        return int(read_u32_le(self.data, index << 2))

    def words(self, start: i64, end: i64) -> list[int]:
        if end - start == 1:
            return [self.word(start)]
        if end - start == 2:
            return [self.word(start), self.word(start + 1)]
        return [self.word(index) for index in range(start, end)] if start < end else EMPTY

    def error(self, message: str) -> CompileError:
        if self.places is None:
            return failure(f"word {self.at}: {message}")
        return failure(message, self.places.at(self.at))

    def damaged(self, problem: str) -> CompileError:
        from shadewright.spirv.grammar import op_name

        return self.error(f"{op_name(self.word(self.at) & 0xFFFF)} is damaged: {problem}")

    def read(self) -> Module:
        module = self.module
        module.unverified = True
        module.places = self.places
        magic, _, module.generator, module.bound, module.schema = self.words(0, HEADER_WORDS)
        if magic != MAGIC:
            raise self.error(f"not a SPIR-V module: it starts with {magic:#010x}")
        if not 0 < module.bound <= MAX_BOUND:
            self.at = 3
            raise self.error(f"the id bound is {module.bound}; it must be from 1 to {MAX_BOUND}")
        self.nodes = [None] * min(module.bound, self.count)  # a huge bound costs nothing until an id needs it
        self.at = HEADER_WORDS
        self.read_declarations()
        self.read_functions()
        for index, node in enumerate(self.awaited):
            self.at = self.awaited_at[index]
            self.check_awaited(node)
        for node in self.awaited:
            if node.op == _UNDEFINED:
                self.keep_notes_of(node)
        for inst in module.annotations:
            if inst.op == Op.GroupDecorate or inst.op == Op.GroupMemberDecorate:
                self.at = module.positions[inst]
                self.spend(len(inst.args[0].notes) * len(inst.args))
                apply_group(inst)
        return module

    def check_awaited(self, node: Inst) -> None:
        """An id needs a definition, unless an unknown instruction may be that or it is only a note's target."""
        user = self.word(self.at) & 0xFFFF
        if node.op == _UNDEFINED:
            if not self.module.opaque and not (is_note(user) and self.word(self.at + 1) == node.id):
                raise self.error(f"{self.spelling(node.id)} is used but never defined")
        elif Op.TypeVector <= user <= Op.TypeStruct and Op.TypeVector <= node.op <= Op.TypeStruct:
            raise self.error(f"the type {self.spelling(node.id)} is used before its definition")

    def spelling(self, number: int) -> str:
        return f"%{number}" if self.places is None else self.places.spelling(number)

    def keep_notes_of(self, node: Inst) -> None:
        """A node that is in no section would take its notes with it."""
        node.op = Op.Nop
        for note in node.notes:
            if note.position != IMPLIED:
                inst = _note_instruction(node, note)
                self.module.annotations.append(inst)
                self.module.positions[inst] = note.position

    def read_declarations(self) -> None:
        """Reads up to the first function. An instruction that comes too late for its section stays where it is."""
        sections = self.module.sections()
        section = 0
        while self.at < self.count:
            position = self.at
            op = self.word(position) & 0xFFFF
            if op == Op.Function:
                return
            if is_note(op):
                if section <= ANNOTATIONS:
                    section = ANNOTATIONS
                    self.read_note(op, position)
                    continue
                self.read_note(op, IMPLIED)
                self.at = position
            elif section < GLOBALS and form_of(op) is not UNKNOWN:
                section = max(section, SECTIONS.get(op, GLOBALS))
            inst = self.instruction()
            sections[section].append(inst)
            if section == ANNOTATIONS:
                self.module.positions[inst] = position

    def read_note(self, op: int, position: int) -> None:
        start = self.at + (3 if is_member_note(op) else 2)
        end = self.end_of_instruction(start + 1)
        target = self.reference(self.word(self.at + 1))
        member = self.word(self.at + 2) if is_member_note(op) else WHOLE
        if op == Op.Name or op == Op.MemberName:
            stop = string_end(self.data, start << 2, end << 2)
            if stop >> 2 != end - 1:
                raise self.damaged("its string does not end where the instruction does")
            note = Note(op, member, NAME, EMPTY, bytes_string(self.data[start << 2 : stop]))
        else:
            note = Note(op, member, self.word(start), self.words(start + 1, end), "")
            if end - start <= _DECORATION_WORDS.get(note.kind, 0):
                raise self.damaged("the decoration's value is missing")
            if op == Op.DecorateId or op == Op.MemberDecorateIdEXT:
                whole = Inst(op, None, EMPTY, EMPTY)
                self.operands_by_grammar(op, whole, self.words(self.at + 1, end))
                note.args = whole.args[1:]
                note.words = whole.words[start - self.at - 1 :]
        note.position = position
        target.add_note(note)
        self.at = end

    def read_functions(self) -> None:
        function: Inst | None = None
        block: list[Inst] | None = None
        strays: list[Inst] = []
        while self.at < self.count:
            start = self.at
            inst = self.instruction()
            op = inst.op
            if op != Op.Label and not Op.Function <= op <= Op.FunctionEnd:
                (strays if block is None else block).append(inst)
                continue
            if op == Op.Function and function is None:
                function = inst
                self.module.functions.append(inst)
                inst.params = []
                inst.body = []
            elif op == Op.FunctionEnd and function is not None and not strays:
                if block and is_aside(block[-1]):
                    self.module.epilogues[function] = _cut_asides(block)
                function = block = None
            elif op == Op.FunctionParameter and function is not None and block is None:
                function.params.append(inst)
            elif op == Op.Label and function is not None:
                if block and is_aside(block[-1]):
                    strays = _cut_asides(block)
                function.body.append(inst)
                block = inst.body = []
            else:
                self.at = start
                raise self.error(f"{inst!r} is out of place")
            if strays:
                self.module.preludes[inst] = strays
                strays = []
        if function is not None:
            raise self.error("the module ends inside a function")
        self.module.trailer = strays

    def node(self, number: i64) -> Inst:
        if not 0 < number < len(self.nodes):
            self.make_room(number)
        node = self.nodes[number]
        if node is None:
            node = self.nodes[number] = Inst(_UNDEFINED, None, EMPTY, EMPTY)
            node.id = number
        return node

    def make_room(self, number: int) -> None:
        if not 0 < number < self.module.bound:
            raise self.error(f"%{number} lies outside the id bound, {self.module.bound}")
        self.nodes += [None] * (min(2 * number, self.module.bound) - len(self.nodes))

    def reference(self, number: i64) -> Inst:
        node = self.node(number)
        if node.op == _UNDEFINED:
            self.awaited.append(node)
            self.awaited_at.append(self.at)
        return node

    def references(self, start: i64, end: i64) -> list[Inst]:
        """A list that is written out is allocated once, and no larger than it must be."""
        if end - start == 1:
            return [self.reference(self.word(start))]
        if end - start == 2:
            return [self.reference(self.word(start)), self.reference(self.word(start + 1))]
        return [self.reference(self.word(index)) for index in range(start, end)]

    def spend(self, instructions: i64) -> None:
        self.room -= instructions
        if self.room < 0:
            raise self.error(f"the module has more than {MAX_INSTRUCTIONS} instructions")

    def end_of_instruction(self, least: i64) -> i64:
        self.spend(1)
        end = self.at + (self.word(self.at) >> 16)
        if end > self.count:
            raise self.damaged(f"its {end - self.at} words run past the end of the module")
        if end < least:
            raise self.damaged(f"it has {end - self.at} words and needs at least {least - self.at}")
        return end

    def instruction(self) -> Inst:
        op = self.word(self.at) & 0xFFFF
        form = form_of(op)
        start = self.at + 1 + (1 if form.typed else 0) + (1 if form.numbered else 0)
        end = self.end_of_instruction(start + form.least)
        if form.numbered:
            inst = self.node(self.word(start - 1))
            if inst.op != _UNDEFINED:
                raise self.error(f"{self.spelling(inst.id)} is defined twice")
            if form.typed:
                inst.type = self.reference(self.word(start - 2))
        else:
            inst = Inst(_UNDEFINED, None, EMPTY, EMPTY)
            if form is UNKNOWN:
                self.module.opaque = True
        if end - start > form.limit or (is_extended(op) and not self.takes_only_ids(start, end)):
            self.irregular_operands(op, inst, start, end)
        elif start < end:
            first_literal = start + form.ids if form.ids < end - start else end
            args = inst.args = self.references(start, first_literal)
            if first_literal < end:
                after_literals = first_literal + form.literals if form.literals < end - first_literal else end
                inst.words = self.words(first_literal, after_literals)
                for index in range(after_literals, end):
                    args.append(self.reference(self.word(index)))
                if form.last_kind:
                    self.check_last_operand(form, start + form.last, end)
        inst.op = op  # only now, so that a node that refers to itself counts as awaited
        if self.places is not None:
            inst.origin = self.places.at(self.at)
        self.at = end
        return inst

    def check_last_operand(self, form: Form, at: int, end: int) -> None:
        kind = form.last_kind
        if at >= end:
            return
        if kind == "LiteralString":
            if not ends_a_string(self.word(end - 1)):
                raise self.damaged("its string has no end")
            return
        word = self.word(at)
        counts = PARAMETER_COUNTS[kind]
        needed = 0
        if kind == "ExecutionMode" or kind == "Decoration":
            needed = counts.get(word, 0)
        else:
            while word:
                needed += counts.get(word & -word, 0)
                word &= word - 1
        if at + needed >= end:
            raise self.damaged(f"its {kind} operand needs {needed} more and has {end - at - 1}")

    def takes_only_ids(self, start: int, end: int) -> bool:
        """For an extended instruction. One that has the wrong number of them is left to the grammar to explain."""
        imported = self.node(self.word(start))
        if imported is not self.std450:
            name = imported.string()
            if name != "GLSL.std.450":
                return name.startswith("NonSemantic.")
            self.std450 = imported
        return _STD450_OPERANDS.get(self.word(start + 1), -1) == end - start - 2

    def irregular_operands(self, op: int, inst: Inst, start: int, end: int) -> None:
        """Those that most shaders have are read without loading the grammar."""
        if op == Op.ExecutionMode and end - start == 5 and self.word(start + 1) == ExecutionMode.LocalSize:
            inst.args = [self.reference(self.word(start))]
            inst.words = self.words(start + 1, end)
            return
        if op == Op.ExecutionModeId and end - start == 5 and self.word(start + 1) == ExecutionMode.LocalSizeId:
            inst.args = [self.reference(word) for word in [self.word(start)] + self.words(start + 2, end)]
            inst.words = [ExecutionMode.LocalSizeId]
            return
        if op == Op.EntryPoint:
            after_name = (string_end(self.data, start + 2 << 2, end << 2) >> 2) + 1
            if after_name <= end:
                inst.words = [self.word(start)] + self.words(start + 2, after_name)
                inst.args = [self.reference(word) for word in [self.word(start + 1)] + self.words(after_name, end)]
                return
        elif op == Op.Switch and not (end - start) & 1:
            inst.args = [self.reference(self.word(start))]
            if has_narrow_selector(inst):
                inst.args += [self.reference(self.word(index)) for index in range(start + 1, end, 2)]
                inst.words = [self.word(index) for index in range(start + 2, end, 2)]
                return
        self.operands_by_grammar(op, inst, self.words(start, end))

    def operands_by_grammar(self, op: int, inst: Inst, words: list[int]) -> None:
        from shadewright.spirv.operands import Description

        first = self.node(words[0]) if op == Op.Switch or is_extended(op) else None
        description = Description(op, first, words, len(words), True)
        if description.problem:
            raise self.damaged(description.problem)
        inst.args = []
        inst.words = []
        for slot in description.slots:
            if slot.is_id:
                inst.args.append(self.reference(words[slot.index]))
            else:
                inst.words += words[slot.index : slot.index + slot.size]
                self.module.opaque = self.module.opaque or slot.name == "unknown"


def _cut_asides(block: list[Inst]) -> list[Inst]:
    """Takes off what follows the terminator."""
    end = len(block)
    while end > 0 and is_aside(block[end - 1]):
        end -= 1
    asides = block[end:]
    del block[end:]
    return asides


def _note_instruction(target: Inst, note: Note) -> Inst:
    words = [] if note.member == WHOLE else [note.member]
    words += string_words(note.text) if note.kind == NAME else [note.kind] + note.words
    return Inst(note.op, None, [target] + note.args, words)
