"""Moves through SPIR-V assembly one token at a time, and remembers where instructions stood."""

from __future__ import annotations

from shadewright._shim import TYPE_CHECKING, Final, final
from shadewright.source.diagnostics import failure
from shadewright.source.token import SourceFile, Token

if TYPE_CHECKING:
    from mypy_extensions import i64

# Scanner.kind. The first four can be operands.
WORD: Final = 0
ID: Final = 1
STRING: Final = 2
RAW: Final = 3  # !123
OPCODE: Final = 4
RESULT: Final = 5  # an id, with the = after it
END: Final = 6

_MOST_DIGITS: Final = 7
_SPACE: Final = 32
_BANG: Final = 33
_QUOTE: Final = 34
_PERCENT: Final = 37
_OPEN: Final = 40
_CLOSE: Final = 41
_COMMA: Final = 44
_ZERO: Final = 48
_SEMICOLON: Final = 59
_EQUALS: Final = 61
_BACKSLASH: Final = 92


@final
class Scanner:
    """The current token is `text[start:end]`. No object is made for it unless one is asked for."""

    def __init__(self, file: SourceFile) -> None:
        self.file = file
        self.text = file.text
        self.data = (file.text + "\n").encode("latin-1", "replace")  # a byte for each character is quicker to scan
        self.size: i64 = len(file.text)
        self.kind: i64 = END
        self.start: i64 = 0
        self.end: i64 = 0
        self.next: i64 = 0
        self.next = self._skip(0)

    def has_operand(self) -> bool:
        return self.kind <= RAW

    def word(self) -> str:
        return self.text[self.start : self.end]

    def token(self) -> Token:
        return Token(self.kind, self.word(), self.file, self.start, 0, None)

    def decimal(self, skipped: i64) -> i64:
        """The token as a short decimal number, after `skipped` characters; -1 if it is none."""
        first = self.start + skipped
        return _decimal(self.data, first, self.end) if 0 < self.end - first <= _MOST_DIGITS else -1

    def advance(self) -> None:
        data = self.data
        size = self.size
        at = self.start = self.next
        if at >= size:
            self.kind = END
            self.start = self.end = len(self.text.rstrip())
            return
        first: i64 = data[at]
        at += 1
        if first == _QUOTE:
            self.kind = STRING
            at = self._after_string(at)
        elif _is_punctuation(first):
            self.kind = WORD
        else:
            while True:
                c: i64 = data[at]
                if c <= _EQUALS and (c <= _SPACE or _is_punctuation(c)):
                    break
                at += 1
            self.kind = ID if first == _PERCENT else RAW if first == _BANG else WORD
            if first == ord("O") and at - self.start > 2 and data[self.start + 1] == ord("p"):
                self.kind = OPCODE if ord("A") <= data[self.start + 2] <= ord("Z") else WORD
        self.end = at
        at = self._skip(at)
        if first == _PERCENT and at < size and data[at] == _EQUALS:
            self.kind = RESULT
            at = self._skip(at + 1)
        self.next = at

    def _skip(self, at: i64) -> i64:
        """Past white space and comments."""
        data = self.data
        size = self.size
        while at < size:
            c: i64 = data[at]
            if c == _SEMICOLON:
                at = data.find(b"\n", at) + 1
            elif c <= _SPACE:
                at += 1
            else:
                break
        return at

    def _after_string(self, at: i64) -> i64:
        data = self.data
        while at < self.size and data[at] != _QUOTE:
            at += 2 if data[at] == _BACKSLASH else 1
        if at >= self.size:
            raise failure("this string has no closing quote", Token(STRING, '"', self.file, self.start, 0, None))
        return at + 1


def _is_punctuation(c: i64) -> bool:
    return c == _EQUALS or c == _SEMICOLON or c == _COMMA or c == _OPEN or c == _CLOSE


def _decimal(data: bytes, start: i64, end: i64) -> i64:
    """A leading zero makes a number octal, and an id a name."""
    value: i64 = 0
    for at in range(start, end):
        digit: i64 = data[at] - _ZERO
        if not 0 <= digit <= 9 or (at > start and value == 0):
            return -1
        value = value * 10 + digit
    return value


def numbered_ids(file: SourceFile, bound: int) -> list[bool]:
    """By number, whether the text has an id that is written as that number."""
    taken: list[bool] = []
    scanner = Scanner(file)
    while scanner.next < scanner.size:
        scanner.advance()
        number: int = scanner.decimal(1) if scanner.kind == ID or scanner.kind == RESULT else -1
        if 0 < number < bound:
            if number >= len(taken):
                taken += [False] * (number + 1)
            taken[number] = True
    return taken


@final
class Places:
    """For a module that was assembled: each instruction's token by its word offset, and the ids' names."""

    def __init__(self) -> None:
        self.offsets: list[int] = []
        self.tokens: list[Token] = []
        self.ids: dict[str, int] = {}
        self._cursor = -1

    def add(self, offset: int, token: Token) -> None:
        self.offsets.append(offset)
        self.tokens.append(token)

    def at(self, offset: int) -> Token:
        """Quick when asked for each in turn."""
        index = self._cursor + 1
        if index == len(self.offsets) or self.offsets[index] != offset:
            from bisect import bisect_right

            index = max(bisect_right(self.offsets, offset) - 1, 0)
        self._cursor = index
        return self.tokens[index]

    def spelling(self, number: int) -> str:
        return next((name for name, other in self.ids.items() if other == number), f"%{number}")
