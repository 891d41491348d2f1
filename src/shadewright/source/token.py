"""Source files and the tokens cut from them. A token is also the project's unit of "place"."""

from __future__ import annotations

from shadewright._shim import TYPE_CHECKING, Final, final, mypyc_attr

if TYPE_CHECKING:
    from mypy_extensions import i32

# Token.flags
SPACED: Final = 1  # white space or a comment comes before it
LINE_START: Final = 2  # the first on its line
PAINTED: Final = 4  # a macro's name met inside its own expansion, which never expands again


@final
class LineMark:
    """What a #line directive says about the text from `offset` on."""

    def __init__(self, offset: int, shift: int, path: str, number: int) -> None:
        self.offset = offset
        self.shift = shift  # added to the true line number
        self.path = path
        self.number = number  # GLSL's source string number, or -1 once the directive has given a name


@final
class SourceFile:
    """One reading of a file. A header that is included twice is two of these."""

    def __init__(self, path: str, text: str, included_from: Token | None = None) -> None:
        text = text.removeprefix("\ufeff")
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        self.path = path
        self.text = text  # as the user sees it
        self.included_from = included_from
        self.code = text  # what offsets count in: the lexer joins continued lines here
        self.letters = b""  # `code` with a byte for each character, which the lexer reads faster
        self.joints: list[int] = []  # where in `code` a backslash and its newline were taken out
        self.marks: list[LineMark] = []
        self.line_starts: list[int] = []  # filled when a line number is first wanted


@final
@mypyc_attr(acyclic=True)
class Token:
    """`text`, as spelt at `offset` in `file.code`. Never changed once made."""

    def __init__(self, kind: int, text: str, file: SourceFile, offset: int, flags: int, macro: Token | None) -> None:
        self.kind = kind
        self.text = text
        self.file = file
        self.offset: i32 = offset  # narrow, so that a token fits one cache line
        self.flags: i32 = flags
        self.macro = macro  # the macro name whose expansion gave this token
