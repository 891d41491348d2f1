"""The graph to SPIR-V binary, little-endian."""

from __future__ import annotations

from _thread import allocate_lock

from librt.strings import BytesWriter, write_u32_le

from shadewright._shim import TYPE_CHECKING, Final, final
from shadewright.source.diagnostics import CompileError, failure
from shadewright.spirv.forms import ANY, MAGIC, form_of, has_narrow_selector, is_extended
from shadewright.spirv.graph import IMPLIED, NAME, NEW, WHOLE, Inst, Module, Note
from shadewright.spirv.spec import Op
from shadewright.spirv.words import string_bytes

if TYPE_CHECKING:
    from mypy_extensions import i64

_NUMBERING: Final = allocate_lock()  # threads may write one module whose nodes have no ids yet


def write(module: Module) -> bytes:
    with _NUMBERING:
        return _Writer(module).write()


@final
class _Writer:
    """One walk writes the instructions, numbers new nodes and sets their notes aside."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self.names = BytesWriter()
        self.decorations = BytesWriter()
        self.placed: list[tuple[int, bytes]] = []  # notes that were read, by their position
        self.last_name = 0  # the position of the last name among them

    def write(self) -> bytes:
        module = self.module
        preamble = BytesWriter()
        for section in module.preamble():
            self.instructions(preamble, section)
        code = BytesWriter()
        self.instructions(code, module.globals)
        for function in module.functions:
            self.function(code, function)
        self.instructions(code, module.trailer)
        groups = BytesWriter()  # a group comes after its own decorations
        for inst in module.annotations:
            if inst in module.positions or inst.op == Op.ModuleProcessed:
                alone = BytesWriter()
                self.instruction(alone, inst)
                self.placed.append((module.positions.get(inst, self.last_name + 1), alone.getvalue()))
            else:
                self.instruction(groups, inst)
        header = BytesWriter()
        for word in (MAGIC, module.version, module.generator, module.bound, module.schema):
            write_u32_le(header, word)
        self.placed.sort(key=_position)
        parts = [header.getvalue(), preamble.getvalue(), self.names.getvalue()]
        parts += [data for _, data in self.placed]
        return b"".join(parts + [self.decorations.getvalue(), groups.getvalue(), code.getvalue()])

    def function(self, out: BytesWriter, function: Inst) -> None:
        preludes = self.module.preludes
        for inst in [function] + function.params + function.body:
            if preludes and inst in preludes:
                self.instructions(out, preludes[inst])
            self.instruction(out, inst)
            if inst is not function:
                self.instructions(out, inst.body)
        if function in self.module.epilogues:
            self.instructions(out, self.module.epilogues[function])
        write_u32_le(out, 1 << 16 | Op.FunctionEnd)

    def instructions(self, out: BytesWriter, insts: list[Inst]) -> None:
        for inst in insts:
            self.instruction(out, inst)

    def number(self, inst: Inst) -> int:
        if inst.id == 0:
            inst.id = self.module.bound
            self.module.bound += 1
        return inst.id

    def instruction(self, out: BytesWriter, inst: Inst) -> None:
        form = form_of(inst.op)
        args = inst.args
        words = inst.words
        count: i64 = len(args) + len(words)
        _start(out, inst.op, count + (1 if form.typed else 0) + (1 if form.numbered else 0))
        if form.typed:
            write_u32_le(out, self.number(inst.result_type))
        if form.numbered:
            write_u32_le(out, self.number(inst))
        if not words:
            for arg in args:
                write_u32_le(out, self.number(arg))
        elif count > form.limit or (len(words) > 1 and is_extended(inst.op)):
            self.irregular_operands(out, inst)
        else:
            self.operands(out, inst, form.ids)
        if inst.notes:
            self.notes(inst)

    def operands(self, out: BytesWriter, inst: Inst, leading: int) -> None:
        """Some ids, the literals, and the other ids."""
        args = inst.args
        leading = min(leading, len(args))
        for index in range(leading):
            write_u32_le(out, self.number(args[index]))
        for word in inst.words:
            write_u32_le(out, word)
        for index in range(leading, len(args)):
            write_u32_le(out, self.number(args[index]))

    def notes(self, inst: Inst) -> None:
        for note in inst.notes:
            if note.position == NEW:
                self.note(self.names if note.kind == NAME else self.decorations, inst, note)
            elif note.position != IMPLIED:
                alone = BytesWriter()
                self.note(alone, inst, note)
                self.placed.append((note.position, alone.getvalue()))
                if note.kind == NAME:
                    self.last_name = max(self.last_name, note.position)

    def irregular_operands(self, out: BytesWriter, inst: Inst) -> None:
        """Those that most shaders have are written without loading the grammar."""
        args = inst.args
        form = form_of(inst.op)
        if form.last_kind and (len(args) == form.ids or len(inst.words) == form.literals):  # parameters of one sort
            self.operands(out, inst, form.ids)
        elif inst.op == Op.EntryPoint:
            write_u32_le(out, inst.words[0])
            write_u32_le(out, self.number(args[0]))
            for word in inst.words[1:]:
                write_u32_le(out, word)
            for arg in args[1:]:
                write_u32_le(out, self.number(arg))
        elif inst.op == Op.Switch and len(args) == len(inst.words) + 2 and has_narrow_selector(inst):
            for index in range(len(args)):
                if index >= 2:
                    write_u32_le(out, inst.words[index - 2])
                write_u32_le(out, self.number(args[index]))
        else:
            self.operands_by_grammar(out, inst)

    def operands_by_grammar(self, out: BytesWriter, inst: Inst) -> None:
        from shadewright.spirv.operands import describe

        description = describe(inst)
        if description.problem:
            raise failure(f"cannot write {inst!r}: {description.problem}", inst.origin)
        for slot in description.slots:
            if slot.is_id:
                write_u32_le(out, self.number(inst.args[slot.index]))
            else:
                for index in range(slot.index, slot.index + slot.size):
                    write_u32_le(out, inst.words[index])

    def note(self, out: BytesWriter, target: Inst, note: Note) -> None:
        text = string_bytes(note.text) if note.kind == NAME else b""
        payload = len(text) >> 2 if text else 1 + len(note.words) + len(note.args)
        _start(out, note.op, payload + (1 if note.member == WHOLE else 2))
        write_u32_le(out, self.number(target))
        if note.member != WHOLE:
            write_u32_le(out, note.member)
        if text:
            out.write(text)
            return
        write_u32_le(out, note.kind)
        for word in note.words:
            write_u32_le(out, word)
        for arg in note.args:
            write_u32_le(out, self.number(arg))


def _position(placed: tuple[int, bytes]) -> int:
    return placed[0]


def _start(out: BytesWriter, op: i64, operand_words: i64) -> None:
    if operand_words >= ANY:
        raise _too_long(op, operand_words + 1)
    write_u32_le(out, int((operand_words + 1) << 16 | op))


def _too_long(op: int, words: int) -> CompileError:
    from shadewright.spirv.grammar import op_name

    return failure(f"{op_name(op)} would take {words} words; SPIR-V allows {ANY}")
