"""What one preprocessing of a source leaves for the next, which has other macros."""

from __future__ import annotations

from shadewright._shim import TYPE_CHECKING, final
from shadewright.source.token import SourceFile, Token

if TYPE_CHECKING:
    from shadewright.front.glsl.reuse import Reuse
    from shadewright.front.preprocess.resume import Trail


@final
class LexedFile:
    def __init__(self, file: SourceFile) -> None:
        self.file = file
        self.ends_comments = False  # a backslash at the end of a comment was taken as text
        # By where a scan starts and its kind: the tokens, which nobody may change, and where it ends.
        self.scans: dict[int, tuple[list[Token], int]] = {}


@final
class Lexed:
    """Serves one main file, one thread at a time, while only `Options.defines` changes and no file does.

    A result's #line marks last until the next preprocessing, and its `missing` omits what was looked for earlier.
    """

    def __init__(self) -> None:
        self.watched: set[str] = set()  # macro names
        self.asked: dict[str, None] = {}  # those of them whose definition or absence has mattered, in that order
        self.main: LexedFile | None = None
        self.headers: dict[tuple[Token, str], LexedFile] = {}  # by the #include's operand and the path
        self.found: dict[tuple[Token, str, bool], tuple[str, str]] = {}  # by the operand, its name and its quoting
        self.trail: Trail | None = None  # set it to resume where variants part
        self.reuse: Reuse | None = None  # set it to share checked GLSL too; each variant then ends the one before

    def ask(self, name: str) -> None:
        if name in self.watched:
            self.asked[name] = None
