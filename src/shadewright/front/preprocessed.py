"""What the preprocessor hands to the parser."""

from __future__ import annotations

from shadewright._shim import final
from shadewright.source.token import SourceFile, Token


@final
class Directive:
    """An #extension or #pragma that the language has to act on."""

    def __init__(self, name: Token, arguments: list[Token], position: int) -> None:
        self.name = name
        self.arguments = arguments  # of a well-formed #extension: its name and its behaviour
        self.position = position  # how many tokens come before it


@final
class Macro:
    def __init__(self, name: Token, parameters: list[str] | None, body: list[Token]) -> None:
        self.name = name
        self.parameters = parameters  # None for an object-like macro
        self.body = body
        self.variadic = False
        self.without_optional: Macro | None = None  # the same with each __VA_OPT__ left out
        self.slots: list[int] = []  # for each token of the body, the parameter that it names, or -1
        self.pastes = False  # the body has ##
        self.inert = False  # object-like, with nothing in the body that could expand
        self.computed = False  # such as __LINE__
        self.active = False  # being expanded


@final
class Preprocessed:
    def __init__(self) -> None:
        self.tokens: list[Token] = []  # macros expanded; the last is END
        self.directives: list[Directive] = []
        self.version = 100  # of GLSL
        self.profile = "es"  # "es", "core" or "compatibility"
        self.has_version = False  # the source or an option states it
        self.version_token: Token | None = None
        self.files: list[SourceFile] = []  # the main file, then each reading of a header
        self.missing: list[str] = []  # paths that #include tried in vain: a new file there changes the result
        self.includes: list[tuple[Token, str]] = []  # each #include's operand and the path that it found
        self.macros: list[Macro] = []  # every #define, in order
        self.inactive: list[tuple[SourceFile, int, int]] = []  # the offsets that #if left out
