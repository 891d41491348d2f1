"""A file's tokens as they are written: no macro is expanded, and no #if is obeyed."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.front.lexer import Lexer, join_lines
from shadewright.source.diagnostics import Diagnostics
from shadewright.source.token import SourceFile, Token

COMMENT: Final = -1  # a token kind


def end_of(token: Token) -> int:
    return token.offset + len(token.text)


def directive_name(line: list[Token]) -> str:
    return line[1].text if len(line) > 1 else ""


@final
class Scan:
    def __init__(self, path: str, text: str, continues_comments: bool = True) -> None:
        self.file = SourceFile(path, text)
        join_lines(self.file, continues_comments)
        self.tokens: list[Token] = []  # those of directives too
        self.directives: list[tuple[list[Token], int]] = []  # each line from its #, and the offset of its newline
        lexer = Lexer(self.file, Diagnostics())
        while not lexer.at_end():
            self.tokens += lexer.text_run()
            if line := lexer.line():
                self.tokens += line
                self.directives.append((line, lexer.position - 1))

    def comments_between(self, start: int, end: int) -> list[Token]:
        """No token may lie between the two offsets."""
        code = self.file.code
        comments: list[Token] = []
        while (at := code.find("/", start, max(end - 1, 0))) >= 0:
            closer = "\n" if code[at + 1] == "/" else "*/"
            close = code.find(closer, at + 2, end)
            start = end if close < 0 else close if closer == "\n" else close + 2
            comments.append(Token(COMMENT, code[at:start], self.file, at, 0, None))
        return comments

    def pieces(self) -> list[Token]:
        """The tokens and the comments, in order."""
        pieces: list[Token] = []
        start = 0
        for token in self.tokens:
            if token.offset - start > 1:
                pieces += self.comments_between(start, token.offset)
            pieces.append(token)
            start = end_of(token)
        return [*pieces, *self.comments_between(start, len(self.file.code))]
