"""SPIR-V assembly, in the syntax of spirv-as, to the graph. It makes the binary, and the reader does the rest."""

from __future__ import annotations

import struct

from shadewright._shim import Final, final
from shadewright.source.diagnostics import CompileError, Diagnostics, failure
from shadewright.source.suggest import nearest
from shadewright.source.token import SourceFile, Token
from shadewright.spirv.forms import ANY, HEADER_WORDS, MAGIC, form_of
from shadewright.spirv.grammar import CORE, Entry, InstructionSet, Operand, Table
from shadewright.spirv.graph import Module
from shadewright.spirv.literals import FLOAT32, INT32, UINT32, NumberType, number_type, parse_number
from shadewright.spirv.operands import PAIRS, grammar_of, operands_after
from shadewright.spirv.reader import MAX_BOUND, read
from shadewright.spirv.spec import Op
from shadewright.spirv.words import string_words, words_string

LATEST: Final = 0x10600

# Token.kind
_WORD: Final = 0
_ID: Final = 1
_STRING: Final = 2
_RAW: Final = 3  # !123
_OPCODE: Final = 4
_EQUALS: Final = 5
_END: Final = 6


def assemble(text: str, path: str = "<input>", version: int | None = None) -> Module:
    """`version` defaults to that of a `; Version: 1.3` comment at the top, else to 1.6. `%7` keeps its number."""
    file = SourceFile(path, text)
    return _Assembler(_tokens(file)).run(version or _stated_version(file.text))


def _stated_version(text: str) -> int:
    for line in text[:1000].lstrip().split("\n"):
        if not line.startswith(";"):
            break
        stated = line[1:].strip().removeprefix("Version: 1.")
        if len(stated) == 1 and "0" <= stated <= "6":
            return 0x10000 | int(stated) << 8
    return LATEST


def _tokens(file: SourceFile) -> list[Token]:
    text = file.text
    tokens: list[Token] = []
    size = len(text)
    at = 0
    while at < size:
        first = ord(text[at])
        start = at
        at += 1
        if first <= 32:
            continue
        if first == 59:  # ;
            at = text.find("\n", at) + 1 or size
            continue
        if first == 34:  # "
            while at < size and ord(text[at]) != 34:
                at += 2 if ord(text[at]) == 92 else 1
            if at >= size:
                raise failure("this string has no closing quote", Token(_STRING, '"', file, start, 0, None))
            at += 1
            kind = _STRING
        elif first == 61:
            kind = _EQUALS
        else:
            while at < size and ord(text[at]) > 32 and ord(text[at]) not in (59, 61, 44, 40, 41):  # ; = , ( )
                if first in (44, 40, 41):
                    break
                at += 1
            kind = _ID if first == 37 else _RAW if first == 33 else _WORD
            if first == 79 and at - start > 2 and ord(text[start + 1]) == 112 and 65 <= ord(text[start + 2]) <= 90:
                kind = _OPCODE
        tokens.append(Token(kind, text[start:at], file, start, 0, None))
    tokens.append(Token(_END, "", file, len(text.rstrip()), 0, None))
    return tokens


@final
class _Assembler:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.at = 0
        self.words = [0] * HEADER_WORDS
        self.places: dict[int, Token] = {}  # as `read` wants them
        self.ids: dict[str, int] = {}
        self.number_types: dict[int, NumberType | None] = {}  # of types, and of values
        self.sets: dict[int, InstructionSet] = {}
        self.diagnostics = Diagnostics()
        self.faulty: set[int] = set()  # results whose instruction has had its error

    def run(self, version: int) -> Module:
        bound = self.number_ids()
        while self.tokens[self.at].kind != _END:
            start = self.at
            try:
                self.instruction()
            except CompileError as error:
                if not self.follows_from_a_fault(start):
                    self.diagnostics.error(error.diagnostics[0].token, error.diagnostics[0].message)
                self.faulty.add(self.ids.get(self.tokens[start].text, 0))
                self.at = max(self.at, start + 1)
                while self.has_operand():
                    self.at += 1
        if self.diagnostics.errors:
            raise CompileError(self.diagnostics.items)
        self.words[:HEADER_WORDS] = [MAGIC, version, 0, bound, 0]
        self.places[len(self.words)] = self.tokens[self.at]
        return read(struct.pack(f"<{len(self.words)}I", *self.words), self.places)

    def follows_from_a_fault(self, start: int) -> bool:
        return any([self.ids.get(token.text, -1) in self.faulty for token in self.tokens[start + 1 : self.at]])

    def number_ids(self) -> int:
        """Names fill the gaps between the ids that are written as numbers. Returns the bound."""
        first: dict[str, Token] = {}
        for token in self.tokens:
            if token.kind == _ID:
                first.setdefault(token.text, token)
        for name in first:
            digits = name[1:]
            if len(digits) < 8 and digits.isascii() and digits.isdigit() and digits[0] != "0":
                if int(digits) < MAX_BOUND:
                    self.ids[name] = int(digits)
        taken = set(self.ids.values())
        free = 0
        for name, token in first.items():
            if name not in self.ids:
                free += 1
                while free in taken:
                    free += 1
                self.ids[name] = free
            self.places[-self.ids[name]] = token
        return max(self.ids.values(), default=0) + 1

    def has_operand(self) -> bool:
        kind = self.tokens[self.at].kind
        return kind != _END and kind != _OPCODE and not (kind == _ID and self.tokens[self.at + 1].kind == _EQUALS)

    def take(self) -> Token:
        token = self.tokens[self.at]
        if token.kind != _END:
            self.at += 1
        return token

    def instruction(self) -> None:
        words = self.words
        start = len(words)
        name = self.take()
        result = None
        if name.kind == _ID and self.tokens[self.at].kind == _EQUALS:
            self.at += 1
            result = name
            name = self.take()
        self.places[start] = name
        if result is None and (name.kind == _RAW or name.text == "OpUnknown"):
            self.raw_instruction(name)
            return
        if name.kind != _OPCODE:
            raise failure(f"expected an instruction, found '{name.text or 'the end'}'", name)
        entry = _entry(CORE.instructions, "instruction", name, name.text)
        form = form_of(entry.value)
        if form.numbered and result is None:
            raise failure(f"{name.text} has a result: write '%name = {name.text}'", name)
        if result is not None and not form.numbered:
            raise failure(f"{name.text} has no result to name", result)
        words.append(0)
        self.operands(name, entry, self.ids[result.text] if result is not None else 0, start)
        if len(words) - start > ANY:
            raise failure(f"{name.text} takes {len(words) - start} words; SPIR-V allows {ANY}", name)
        words[start] = len(words) - start << 16 | entry.value
        if result is not None:
            self.remember(entry.value, self.ids[result.text], form.typed, start)

    def remember(self, op: int, result: int, typed: bool, start: int) -> None:
        """What later literals need to know."""
        if typed:
            self.number_types[result] = self.number_types.get(self.words[start + 1])
        elif op == Op.TypeInt or op == Op.TypeFloat:
            self.number_types[result] = number_type(op == Op.TypeFloat, self.words[start + 2 :])
        elif op == Op.ExtInstImport:
            self.sets[result] = grammar_of(words_string(self.words, start + 2))

    def raw_instruction(self, name: Token) -> None:
        start = len(self.words)
        if name.kind == _RAW:
            self.raw_operand(name)
        else:
            opening, opcode, comma, count, closing = [self.take() for _ in range(5)]
            if opening.text + comma.text + closing.text != "(,)":
                raise failure("expected OpUnknown(opcode, word count)", name)
            half = NumberType(16, False, 0)
            self.words.append(_number(count, count.text, half)[0] << 16 | _number(opcode, opcode.text, half)[0])
        while self.has_operand() and (name.kind == _RAW or len(self.words) - start < self.words[start] >> 16):
            self.raw_operand(self.take())
        if name.kind != _RAW and len(self.words) - start != self.words[start] >> 16:
            raise failure(f"this instruction has {len(self.words) - start} words, not the number that it states", name)

    def raw_operand(self, token: Token) -> None:
        """An operand that no grammar describes, as all are after a `!` word."""
        if token.kind == _ID:
            self.words.append(self.ids[token.text])
        elif token.kind == _STRING:
            self.words.extend(_string(token))
        elif token.kind == _RAW:
            self.words.extend(_number(token, token.text[1:], UINT32))
        else:
            type = FLOAT32 if "." in token.text else INT32 if token.text.startswith("-") else UINT32
            self.words.extend(_number(token, token.text, type))

    def operands(self, name: Token, entry: Entry, result: int, start: int) -> None:
        expected = entry.operands[::-1]  # a stack
        grammar = CORE
        while expected:
            operand = expected.pop()
            kind = operand.kind
            if kind == "IdResult":
                self.words.append(result)
                continue
            if not self.has_operand():
                if operand.quantifier:
                    continue
                raise failure(f"{name.text} lacks its operand '{operand.name}'", name)
            if operand.quantifier == "*":
                expected.append(operand)
            if kind in PAIRS:
                expected.append(Operand(PAIRS[kind][1], "", operand.name))
                kind = PAIRS[kind][0]
            token = self.take()
            if token.kind == _RAW:
                self.raw_operand(token)
                if kind == "IdResultType":
                    self.words.append(result)
                while self.has_operand():
                    self.raw_operand(self.take())
            elif kind.startswith("Id"):
                if token.kind != _ID:
                    raise failure(f"expected an id such as %x for '{operand.name}', found '{token.text}'", token)
                self.words.append(self.ids[token.text])
                continue
            else:
                if kind == "LiteralExtInstInteger":
                    grammar = self.imported_set(self.tokens[self.at - 2])
                    expected.clear()
                self.literal(grammar, kind, token, start)
                following = operands_after(grammar, kind, self.words[-1])
                if following is not None:
                    expected.extend(following[::-1])
                    continue
                while self.has_operand():
                    self.raw_operand(self.take())
            return
        if self.has_operand() and self.tokens[self.at].kind != _RAW:  # a `!` word here starts an instruction
            raise failure(f"'{self.tokens[self.at].text}' is one operand too many for {name.text}", self.take())

    def imported_set(self, token: Token) -> InstructionSet:
        imported = self.sets.get(self.ids[token.text])
        if imported is None:
            raise failure(f"{token.text} is not the result of an earlier OpExtInstImport", token)
        return imported

    def literal(self, grammar: InstructionSet, kind: str, token: Token, start: int) -> None:
        words = self.words
        text = token.text
        if kind == "LiteralInteger" or (kind == "LiteralExtInstInteger" and text[0].isdigit()):
            words.extend(_number(token, text, UINT32))
        elif kind == "LiteralString":
            if token.kind != _STRING:
                raise failure(f"expected a string in quotes, found '{text}'", token)
            words.extend(_string(token))
        elif kind == "LiteralContextDependentNumber":
            type = self.number_types.get(words[start + 1])
            if type is None:
                raise failure("this number needs an integer or floating-point type that is defined before it", token)
            words.extend(_number(token, text, type))
        elif kind == "LiteralFloat":
            words.extend(_number(token, text, FLOAT32))
        elif kind == "LiteralExtInstInteger":
            words.append(_entry(grammar.instructions, "extended instruction", token, text).value)
        elif kind == "LiteralSpecConstantOpInteger":
            words.append(_entry(CORE.instructions, "operation", token, "Op" + text).value)
        else:
            table = grammar.kinds[kind]
            word = 0
            for name in text.split("|") if table.is_mask else [text]:
                word |= _entry(table, kind, token, name).value
            words.append(word)


def _entry(table: Table, what: str, token: Token, name: str) -> Entry:
    entry = table.named(name)
    if entry is None:
        guess = nearest(name, table.values())
        raise failure(f"unknown {what} '{name}'" + (f"; did you mean '{guess}'?" if guess else ""), token)
    return entry


def _number(token: Token, text: str, type: NumberType) -> list[int]:
    try:
        return parse_number(text, type)
    except ValueError as error:
        raise failure(f"cannot read '{token.text}': {error}", token) from None


def _string(token: Token) -> list[int]:
    text = token.text[1:-1]
    if "\0" in text:
        raise failure("a string cannot hold a zero byte", token)
    return string_words("\\".join([part.replace("\\", "") for part in text.split("\\\\")]))
