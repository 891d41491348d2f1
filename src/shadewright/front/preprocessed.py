"""What the preprocessor hands to the parser."""

from __future__ import annotations

from shadewright._shim import final
from shadewright.source.token import Token


@final
class Directive:
    """An #extension or #pragma that the language has to act on."""

    def __init__(self, name: Token, arguments: list[Token], position: int) -> None:
        self.name = name
        self.arguments = arguments  # of a well-formed #extension: its name and its behaviour
        self.position = position  # how many tokens come before it


@final
class Preprocessed:
    def __init__(self) -> None:
        self.tokens: list[Token] = []  # macros expanded; the last is END
        self.directives: list[Directive] = []
        self.version = 100  # of GLSL
        self.profile = "es"  # "es", "core" or "compatibility"
        self.has_version = False  # the source or an option states it
