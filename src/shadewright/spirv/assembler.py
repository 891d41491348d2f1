"""SPIR-V assembly, in the syntax of spirv-as, to the graph. It makes the binary, and the reader does the rest."""

from __future__ import annotations

from librt.strings import BytesWriter, write_u32_le

from shadewright._shim import EMPTY, Final, final
from shadewright.source.diagnostics import MAX_SHOWN, CompileError, Diagnostics, failure
from shadewright.source.suggest import nearest
from shadewright.source.token import SourceFile, Token
from shadewright.spirv.forms import ANY, MAGIC, form_of
from shadewright.spirv.grammar import CORE, Entry, InstructionSet, Operand, Table
from shadewright.spirv.graph import Module
from shadewright.spirv.literals import FLOAT32, INT32, UINT32, NumberType, number_type, parse_number
from shadewright.spirv.operands import grammar_of, operands_after
from shadewright.spirv.reader import MAX_BOUND, MAX_INSTRUCTIONS, read
from shadewright.spirv.scanner import END, ID, OPCODE, RAW, RESULT, STRING, Places, Scanner, numbered_ids
from shadewright.spirv.spec import Op
from shadewright.spirv.words import string_words, words_string

LATEST: Final = 0x10600

_MOST_FAULTS: Final = 1000  # after these, the rest of the text is not read
_HALF: Final = NumberType(16, False, 0)


def assemble(text: str, path: str = "<input>", version: int | None = None) -> Module:
    """`version` defaults to that of a `; Version: 1.3` comment at the top, else to 1.6. `%7` keeps its number."""
    file = SourceFile(path, text)
    return _Assembler(file).run(version or _stated_version(file.text))


def _stated_version(text: str) -> int:
    for line in text[:1000].lstrip().split("\n"):
        if not line.startswith(";"):
            break
        stated = line[1:].strip().removeprefix("Version: 1.")
        if len(stated) == 1 and "0" <= stated <= "6":
            return 0x10000 | int(stated) << 8
    return LATEST


@final
class _Assembler:
    def __init__(self, file: SourceFile) -> None:
        self.scanner = Scanner(file)
        self.out = BytesWriter()
        self.places = Places()
        self.taken = numbered_ids(file, MAX_BOUND)  # names fill the gaps between these
        self.named = 0  # the latest number that a name was given
        self.bound = 1
        self.number_types: dict[int, NumberType] = {}
        self.value_types: list[int] = []  # by id
        self.sets: dict[int, InstructionSet] = {}
        self.diagnostics = Diagnostics()
        self.faulty: set[int] = set()  # results whose instruction has had its error
        # Of the current instruction:
        self.name = self.scanner.token()
        self.result = 0
        self.first_id = 0
        self.last_id = 0
        self.literals: list[int] = []  # kept only for a number type or an imported set
        self.keeps_literals = False
        self.follows_from_a_fault = False
        self.grammar = CORE

    def run(self, version: int) -> Module:
        scanner = self.scanner
        for word in (MAGIC, version, 0, 0, 0):
            self.write(word)
        scanner.advance()
        faults = 0
        while scanner.kind != END and faults < _MOST_FAULTS:
            try:
                self.instruction()
            except CompileError as error:
                faults += 1
                self.recover(error)
        if self.diagnostics.errors:
            raise CompileError(self.diagnostics.items)
        self.places.add(len(self.out) >> 2, scanner.token())
        self.set_half(6, self.bound & 0xFFFF)
        self.set_half(7, self.bound >> 16)
        return read(self.out.getvalue(), self.places)

    def recover(self, error: CompileError) -> None:
        if not self.follows_from_a_fault:
            self.diagnostics.error(error.diagnostics[0].token, error.diagnostics[0].message)
        self.faulty.add(self.result)
        if self.scanner.start == self.name.offset:
            self.scanner.advance()
        while self.scanner.has_operand():
            self.scanner.advance()

    def write(self, word: int) -> None:
        write_u32_le(self.out, word)

    def write_all(self, words: list[int]) -> None:
        for word in words:
            write_u32_le(self.out, word)
        if self.keeps_literals:
            self.literals += words

    def set_half(self, index: int, value: int) -> None:
        """Changes 16 bits that were written before."""
        self.out[2 * index] = value & 0xFF
        self.out[2 * index + 1] = value >> 8

    def error(self, message: str) -> CompileError:
        return failure(message, self.scanner.token())

    def id(self) -> int:
        """The number of the current token. One that is written as a number keeps it."""
        number: int = self.scanner.decimal(1)
        if not 0 < number < MAX_BOUND:
            name = self.scanner.word()
            number = self.places.ids.get(name, 0)
            if not number:
                number = self.named + 1
                while number < len(self.taken) and self.taken[number]:
                    number += 1
                self.named = self.places.ids[name] = number
        if number >= self.bound:
            self.bound = number + 1
        return number

    def instruction(self) -> None:
        scanner = self.scanner
        start = len(self.out) >> 2
        self.result = self.first_id = 0
        self.follows_from_a_fault = self.keeps_literals = False
        named_at = scanner.start
        named_to = scanner.end
        if scanner.kind == RESULT:
            self.result = self.id()
            scanner.advance()
        name = self.name = scanner.token()
        if len(self.places.tokens) == MAX_INSTRUCTIONS:
            scanner.next = scanner.size
            raise self.error(f"the module has more than {MAX_INSTRUCTIONS} instructions")
        self.places.add(start, name)
        if scanner.kind != OPCODE or name.text == "OpUnknown":
            self.raw_instruction(start)
            return
        entry = self.entry(CORE.instructions, "instruction", name.text)
        op = entry.value
        form = form_of(op)
        if form.numbered and not self.result:
            raise self.error(f"{name.text} has a result: write '%name = {name.text}'")
        if self.result and not form.numbered:
            result = Token(ID, scanner.text[named_at:named_to], scanner.file, named_at, 0, None)
            raise failure(f"{name.text} has no result to name", result)
        if op == Op.TypeInt or op == Op.TypeFloat or op == Op.ExtInstImport:
            self.keeps_literals = True
            self.literals = []
        self.write(op)
        self.grammar = CORE
        scanner.advance()
        if self.operands(entry.operands) and scanner.kind < RAW:  # a `!` word here starts an instruction
            raise self.error(f"'{scanner.word()}' is one operand too many for {name.text}")
        count = (len(self.out) >> 2) - start
        if count > ANY:
            raise failure(f"{name.text} takes {count} words; SPIR-V allows {ANY}", name)
        self.set_half(2 * start + 1, count)
        if form.typed or self.keeps_literals:
            self.remember(op)

    def remember(self, op: int) -> None:
        """What later literals need to know."""
        if not self.keeps_literals:
            if self.result >= len(self.value_types):
                self.value_types += [0] * (self.result + 1)
            self.value_types[self.result] = self.first_id
        elif op == Op.ExtInstImport:
            self.sets[self.result] = grammar_of(words_string(self.literals))
        elif (type := number_type(op == Op.TypeFloat, self.literals)) is not None:
            self.number_types[self.result] = type

    def raw_instruction(self, start: int) -> None:
        scanner = self.scanner
        if self.result or (scanner.kind != RAW and scanner.kind != OPCODE):
            raise self.error(f"expected an instruction, found '{scanner.word() or 'the end'}'")
        if scanner.kind == RAW:
            self.raw_operands()
            return
        tokens: list[Token] = []
        for _ in range(5):
            scanner.advance()
            tokens.append(scanner.token())
        if tokens[0].text + tokens[2].text + tokens[4].text != "(,)":
            raise failure("expected OpUnknown(opcode, word count)", self.name)
        count = _number(tokens[3], tokens[3].text, _HALF)[0]
        self.write(count << 16 | _number(tokens[1], tokens[1].text, _HALF)[0])
        scanner.advance()
        while scanner.has_operand() and (len(self.out) >> 2) - start < count:
            self.raw_operand()
        written = (len(self.out) >> 2) - start
        if written != count:
            raise failure(f"this instruction has {written} words, not the number that it states", self.name)

    def raw_operands(self) -> None:
        while self.scanner.has_operand():
            self.raw_operand()

    def raw_operand(self) -> None:
        """An operand that no grammar describes, as all are after a `!` word."""
        token = self.scanner.token()
        if token.kind == ID:
            self.write(self.id())
        elif token.kind == STRING:
            self.write_all(self.string())
        elif token.kind == RAW:
            self.write_all(_number(token, token.text[1:], UINT32))
        else:
            type = FLOAT32 if "." in token.text else INT32 if token.text.startswith("-") else UINT32
            self.write_all(_number(token, token.text, type))
        self.scanner.advance()

    def operands(self, expected: list[Operand]) -> bool:
        """False if the grammar was left on the way, and so the rest has been taken as it stands."""
        scanner = self.scanner
        for operand in expected:
            if operand.is_result:
                self.write(self.result)
            elif scanner.has_operand():
                if not self.operand(operand):
                    return False
                while operand.repeats and scanner.has_operand():
                    if not self.operand(operand):
                        return False
                if operand.ends_the_row:
                    break
            elif operand.required:
                raise failure(f"{self.name.text} lacks its operand '{operand.name}'", self.name)
        return True

    def operand(self, operand: Operand) -> bool:
        scanner = self.scanner
        if scanner.kind == ID and operand.is_id:
            number = self.last_id = self.id()
            self.first_id = self.first_id or number
            self.follows_from_a_fault = self.follows_from_a_fault or (len(self.faulty) > 0 and number in self.faulty)
            self.write(number)
            scanner.advance()
            return True
        if scanner.kind == RAW:
            self.raw_operand()
            if operand.kind == "IdResultType":
                self.write(self.result)
        elif operand.pair:
            return self.operands(operand.pair)
        elif operand.is_id:
            raise self.error(f"expected an id such as %x for '{operand.name}', found '{scanner.word()}'")
        else:
            following = self.literal(operand.kind)
            scanner.advance()
            if following is not None:
                return self.operands(following)
        self.raw_operands()
        return False

    def literal(self, kind: str) -> list[Operand] | None:
        """Returns the operands that it brings with it, or None if the grammar does not know its value."""
        if kind == "LiteralInteger":
            self.number(UINT32)
        elif kind == "LiteralString":
            self.write_all(self.string())
        elif kind == "LiteralContextDependentNumber":
            first = self.first_id  # a constant's type, or a switch's selector
            type = self.number_types.get(first)
            if type is None and first < len(self.value_types):
                type = self.number_types.get(self.value_types[first])
            if type is None:
                raise self.error("this number needs an integer or floating-point type that is defined before it")
            self.number(type)
        elif kind == "LiteralFloat":
            self.number(FLOAT32)
        else:
            word = self.enumerant(kind)
            self.write_all([word])
            return operands_after(self.grammar, kind, word)
        return EMPTY

    def enumerant(self, kind: str) -> int:
        text = self.scanner.word()
        if kind == "LiteralExtInstInteger":
            self.grammar = self.imported_set()
            if text[0].isdigit():
                return _number(self.scanner.token(), text, UINT32)[0]
            return self.entry(self.grammar.instructions, "extended instruction", text).value
        if kind == "LiteralSpecConstantOpInteger":
            return self.entry(CORE.instructions, "operation", "Op" + text).value
        table = self.grammar.kinds[kind]
        if not table.is_mask or "|" not in text:
            return self.entry(table, kind, text).value
        word = 0
        for name in text.split("|"):
            word |= self.entry(table, kind, name).value
        return word

    def imported_set(self) -> InstructionSet:
        imported = self.sets.get(self.last_id)
        if imported is None:
            name = self.places.spelling(self.last_id)
            start = self.scanner.text.rfind(name, 0, self.scanner.start)
            token = Token(ID, name, self.scanner.file, start, 0, None)
            raise failure(f"{name} is not the result of an earlier OpExtInstImport", token)
        return imported

    def entry(self, table: Table, what: str, name: str) -> Entry:
        entry = table.named(name)
        if entry is None:
            guess = nearest(name, table.values()) if self.diagnostics.errors < MAX_SHOWN else ""
            raise self.error(f"unknown {what} '{name}'" + (f"; did you mean '{guess}'?" if guess else ""))
        return entry

    def number(self, type: NumberType) -> None:
        small: int = self.scanner.decimal(0) if type.width == 32 and not type.exponent_bits else -1
        token = self.scanner.token() if small < 0 else None
        self.write_all([small] if token is None else _number(token, token.text, type))

    def string(self) -> list[int]:
        text = self.scanner.word()
        if self.scanner.kind != STRING:
            raise self.error(f"expected a string in quotes, found '{text}'")
        if "\0" in text:
            raise self.error("a string cannot hold a zero byte")
        if "\\" in text:
            text = "\\".join([part.replace("\\", "") for part in text.split("\\\\")])
        try:
            return string_words(text[1:-1])
        except UnicodeEncodeError:
            raise self.error("this string holds half of a surrogate pair, which UTF-8 cannot") from None


def _number(token: Token, text: str, type: NumberType) -> list[int]:
    try:
        return parse_number(text, type)
    except ValueError as error:
        raise failure(f"cannot read '{token.text}': {error}", token) from None
