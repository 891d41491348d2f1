"""Text to tokens, one stretch between directives at a time, so that what #if leaves out is never cut up.

This is the hottest loop of the compiler, which is why it compares character codes by hand.
"""

from __future__ import annotations

import sys

from shadewright._shim import TYPE_CHECKING, Final, final
from shadewright.front.tokens import CHARACTER, HASH, KIND_COUNT, NAME, NUMBER, SPELLING, STRAY, STRING
from shadewright.source.diagnostics import Diagnostics
from shadewright.source.token import LINE_START, SPACED, SourceFile, Token

if TYPE_CHECKING:
    from mypy_extensions import i64

MAX_TOKEN: Final = 65_000
TOO_LONG: Final = f"this name, number or string is longer than the limit of {MAX_TOKEN:,} characters"

_TAB: Final = 9
_NEWLINE: Final = 10
_RETURN: Final = 13
_SPACE: Final = 32
_QUOTE: Final = 34
_HASH: Final = 35
_APOSTROPHE: Final = 39
_STAR: Final = 42
_PLUS: Final = 43
_MINUS: Final = 45
_DOT: Final = 46
_SLASH: Final = 47
_QUESTION: Final = 63  # also what stands for each character that is not ASCII
_BACKSLASH: Final = 92
_LOWER: Final = 32  # or-ed into a letter's code, it gives the small letter's
_E: Final = 101
_I: Final = 105
_P: Final = 112
_X: Final = 120
# The kinds of scan.
_TEXT: Final = 0
_LINE: Final = 1
_SKIP: Final = 2


def _punctuation_steps() -> bytes:
    """At `kind * 128 + character`: the kind of the punctuation mark with that character added, or 0."""
    steps = bytearray(KIND_COUNT * 128)
    kinds = {SPELLING[kind]: kind for kind in range(HASH, KIND_COUNT)}
    kinds[""] = 0
    for text, kind in kinds.items():
        if text and text != "...":
            steps[kinds[text[:-1]] * 128 + ord(text[-1])] = kind
    return bytes(steps)


_SLOTS: Final = 4093  # a prime
_PACKED_LETTERS: Final = 8
_PACKED_MASK: Final = (1 << 7 * (_PACKED_LETTERS - 1)) - 1


@final
class _Name:
    def __init__(self, text: str, ending: i64) -> None:
        self.text = text
        self.letters = text.encode() if len(text) > _PACKED_LETTERS else b""
        self.size: i64 = len(text)
        self.ending = ending  # its last letters, seven bits each


_RECENT_NAMES: Final = [_Name("", 0)] * _SLOTS
_STEPS: Final = _punctuation_steps()
_ELLIPSIS: Final = SPELLING.index("...")


def _is_letter(c: i64) -> bool:
    return 97 <= c | _LOWER <= 122 or c == 95


def _is_digit(c: i64) -> bool:
    return 48 <= c <= 57


def _shared_name(file: SourceFile, start: i64, end: i64, ending: i64) -> str:
    """Names repeat. Sharing their strings saves making, hashing, comparing and freeing each again."""
    slot = (ending + end - start) % _SLOTS
    name = _RECENT_NAMES[slot]
    if name.ending == ending and name.size == end - start:
        i = start
        while i < end - _PACKED_LETTERS and name.letters[i - start] == file.letters[i]:
            i += 1
        if i >= end - _PACKED_LETTERS:
            return name.text
    name = _RECENT_NAMES[slot] = _Name(sys.intern(file.code[start:end]), ending)
    return name.text


def _number_end(code: bytes, start: i64) -> i64:
    """As in C, except that 0xE+1 is a sum and 1.0.x a swizzle."""
    exponent = _P if code[start + 1] | _LOWER == _X else _E
    has_dot = code[start] == _DOT
    i = start + 1
    while True:
        c: i64 = code[i]
        if c == _DOT:
            if has_dot:
                return i
            has_dot = True
        elif not (_is_digit(c) or _is_letter(c)):
            if (c != _PLUS and c != _MINUS) or code[i - 1] | _LOWER != exponent:
                return i
        i += 1


def _quoted_end(code: bytes, start: i64) -> i64:
    """Just past the closing quote, or minus the end of a line that has none."""
    quote = code[start]
    i = start + 1
    while True:
        c: i64 = code[i]
        if c == _NEWLINE:
            return -i
        i += 1
        if c == quote:
            return i
        if c == _BACKSLASH and code[i] != _NEWLINE:
            i += 1


def join_lines(file: SourceFile, in_comments: bool) -> bool:
    """Sets `file.code`: continued lines joined, and a newline at the end, at which every scan stops.

    Returns whether a comment was left ending in a backslash.
    """
    text = file.text
    file.joints = []
    file.line_starts = []
    at = text.find("\\")
    pieces: list[str] = []
    start = 0
    keeps_some = False
    while at >= 0:
        if text.startswith("\n", at + 1):
            line = text[text.rfind("\n", 0, at) + 1 : at]
            if not in_comments and _ends_in_line_comment(line):
                keeps_some = True
            # The second byte of a Shift-JIS character can look like a backslash.
            elif ord(text[at - 1]) < 128 or not _is_misread(line):
                file.joints.append(at - 2 * len(file.joints))
                pieces.append(text[start:at])
                start = at + 2
        at = text.find("\\", at + 1)
    pieces.append(text[start:])
    if not pieces[-1].endswith("\n"):
        pieces.append("\n")
    file.code = "".join(pieces)
    file.letters = _letters(file.code)
    return keeps_some


def _letters(code: str) -> bytes:
    return code.encode("ascii", "replace")


def _is_misread(line: str) -> bool:
    """Whether it has the marks that decoders leave for bytes that are not UTF-8, or reads as Latin-1's controls."""
    return any([c == "\ufffd" or "\x80" <= c <= "\x9f" or 0xDC80 <= ord(c) <= 0xDCFF for c in line])


def _ends_in_line_comment(line: str) -> bool:
    """A `//` that a `*/` follows is inside a block comment, unless that comment opens after it."""
    pieces = line.split("*/")
    return "//" in pieces.pop() or any([0 <= piece.find("//") < piece.find("/*") for piece in pieces])


@final
class Lexer:
    def __init__(self, file: SourceFile, diagnostics: Diagnostics) -> None:
        file.letters = file.letters or _letters(file.code)
        self.file = file
        self.diagnostics = diagnostics
        self.position = 0
        self.scans: dict[int, tuple[list[Token], int]] | None = None  # those of a LexedFile

    def at_end(self) -> bool:
        return self.position >= len(self.file.code)

    def text_run(self) -> list[Token]:
        """From the start of a line to the # of the next directive, or to the end."""
        return self._scan(False) if self.scans is None else self._recall(self.scans, _TEXT)

    def line(self) -> list[Token]:
        """The rest of the line."""
        return self._scan(True) if self.scans is None else self._recall(self.scans, _LINE)

    def _recall(self, scans: dict[int, tuple[list[Token], int]], kind: int) -> list[Token]:
        key = self.position * 3 + kind
        if key in scans:
            tokens, self.position = scans[key]
            return tokens
        errors = self.diagnostics.errors
        if kind == _SKIP:
            self._skip()
        tokens = [] if kind == _SKIP else self._scan(kind == _LINE)
        if self.diagnostics.errors == errors:
            scans[key] = (tokens, self.position)
        return tokens

    def _scan(self, one_line: bool) -> list[Token]:
        file = self.file
        code = file.letters
        size: i64 = len(code)
        steps = _STEPS
        spelling = SPELLING
        tokens: list[Token] = []
        flags: i64 = 0 if one_line else LINE_START | SPACED
        i: i64 = self.position
        while i < size:
            c: i64 = code[i]
            start = i
            i += 1
            if c == _SPACE:
                flags |= SPACED
                continue
            if _is_letter(c):
                ending = c
                c = code[i]
                while _is_letter(c) or _is_digit(c):
                    ending = (ending & _PACKED_MASK) << 7 | c
                    i += 1
                    c = code[i]
                text = self._spelling(start, i) if i - start > MAX_TOKEN else _shared_name(file, start, i, ending)
                tokens.append(Token(NAME, text, file, start, flags, None))
                flags = 0
                continue
            if c == _NEWLINE:
                if one_line:
                    break
                flags = LINE_START | SPACED
                continue
            following: i64 = code[i]
            if _is_digit(c) or (c == _DOT and _is_digit(following)):
                i = _number_end(code, start)
                tokens.append(Token(NUMBER, self._spelling(start, i), file, start, flags, None))
                flags = 0
                continue
            if c == _SLASH and (following == _SLASH or following == _STAR):
                i = self._comment_end(start)
                flags |= SPACED
                continue
            kind: i64 = steps[c] if c != _QUESTION or ord(file.code[start]) == c else 0
            if kind:
                if c == _HASH and flags & LINE_START:
                    i = start
                    break
                while following > _SPACE:
                    longer: i64 = steps[kind * 128 + following]
                    if not longer:
                        break
                    kind = longer
                    i += 1
                    following = code[i]
                if c == _DOT and following == _DOT and code[i + 1] == _DOT:
                    kind = _ELLIPSIS
                    i += 2
                tokens.append(Token(kind, spelling[int(kind)], file, start, flags, None))
            elif _TAB <= c <= _RETURN:
                flags |= SPACED
                continue
            else:
                kind = STRAY
                if c == _QUOTE or c == _APOSTROPHE:
                    i = _quoted_end(code, start)
                    if i < 0:
                        i = -i
                    else:
                        kind = STRING if c == _QUOTE else CHARACTER
                tokens.append(Token(kind, self._spelling(start, i), file, start, flags, None))
            flags = 0
        self.position = i
        return tokens

    def _spelling(self, start: i64, end: i64) -> str:
        if end - start > MAX_TOKEN:
            self.diagnostics.error(Token(STRAY, "", self.file, start, 0, None), TOO_LONG)
        return self.file.code[start:end]

    def _comment_end(self, start: i64) -> i64:
        code = self.file.letters
        if code[start + 1] == _SLASH:
            return self.file.code.find("\n", start)
        end = self.file.code.find("*/", start + 2)
        if end < 0:
            self.diagnostics.error(Token(STRAY, "/*", self.file, start, 0, None), "this comment is never closed")
            return len(code)
        return end + 2

    def skip_to_first_directive(self) -> bool:
        """Passes comments and white space. True if a # comes next."""
        code = self.file.letters
        while not self.at_end():
            if self.file.code.startswith(("//", "/*"), self.position):
                self.position = self._comment_end(self.position)
            elif code[self.position] <= _SPACE:
                self.position += 1
            else:
                return code[self.position] == _HASH
        return False

    def skip_to_conditional(self) -> None:
        """From the start of a line to the # of the next directive that may be an #if, #else or one of their kin."""
        if self.scans is None:
            self._skip()
        else:
            self._recall(self.scans, _SKIP)

    def _skip(self) -> None:
        code = self.file.letters
        size: i64 = len(code)
        line_start = True
        hash_at: i64 = -1
        i: i64 = self.position
        while i < size:
            c: i64 = code[i]
            if c <= _SPACE:
                if c == _NEWLINE:
                    line_start = True
                    hash_at = -1
                i += 1
            elif c == _SLASH and (code[i + 1] == _SLASH or code[i + 1] == _STAR):
                i = self._comment_end(i)
            elif hash_at >= 0 and (c == _I or c == _E):
                i = hash_at
                break
            else:
                hash_at = -1
                if c == _HASH and line_start:
                    hash_at = i
                line_start = False
                if c == _QUOTE:
                    i = abs(int(_quoted_end(code, i)))
                else:
                    i += 1
        self.position = i


def lex(path: str, text: str, diagnostics: Diagnostics) -> list[Token]:
    """The tokens of one line of text that is in no file, such as a pasted token or a -D option."""
    file = SourceFile(path, text.replace("\n", " ").replace("\r", " ") + "\n")
    return Lexer(file, diagnostics).line()
