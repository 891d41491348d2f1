"""Offsets in the compiler's source files to the editor's positions, and back."""

from __future__ import annotations

from bisect import bisect_right

from lsprotocol import types as lsp

from shadewright.format.scan import end_of
from shadewright.source.lines import line_starts, use_site
from shadewright.source.token import SourceFile, Token

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def is_spelt_out(token: Token) -> bool:
    """As opposed to pasted together by a macro, or made up by the compiler."""
    return not token.file.path.startswith("<") and token.file.code.startswith(token.text, token.offset)


def written(token: Token) -> Token:
    """The token itself if a file has it, and otherwise the use of the macro that made it."""
    return token if is_spelt_out(token) else use_site(token)


class Positions:
    def __init__(self, encoding: str = "utf-16") -> None:
        self.codec, self.unit = _CODECS[encoding]

    def width(self, text: str) -> int:
        return len(text) if text.isascii() else len(text.encode(self.codec, "surrogatepass")) // self.unit

    def position(self, file: SourceFile, offset: int) -> lsp.Position:
        starts = line_starts(file)
        offset = min(offset, len(file.text) - 2 * len(file.joints))  # the lexer may have added a last newline
        line = bisect_right(starts, offset) - 1
        return lsp.Position(line, self.width(file.code[starts[line] : offset]))

    def offset(self, file: SourceFile, position: lsp.Position) -> int:
        starts = line_starts(file)
        if position.line >= len(starts) - 1:
            return len(file.code) - 1
        start = starts[position.line]
        line = file.code[start : starts[position.line + 1]].removesuffix("\n")
        columns = range(1, len(line) + 1)
        return start + bisect_right(columns, position.character, key=lambda column: self.width(line[:column]))

    def range(self, file: SourceFile, start: int, end: int) -> lsp.Range:
        return lsp.Range(self.position(file, start), self.position(file, end))

    def of_token(self, token: Token) -> lsp.Range:
        return self.range(token.file, token.offset, end_of(token))
