"""What the server has to ask of a language: how to check it, and what is built into it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from shadewright.front.check.checker import Checker
from shadewright.front.options import Options
from shadewright.front.parser import Parser
from shadewright.front.preprocessed import Preprocessed
from shadewright.front.symbols import Function, Symbol
from shadewright.front.syntax import Stmt
from shadewright.front.types import ERROR, Type
from shadewright.source.diagnostics import Diagnostics
from shadewright.source.token import Token

STATEMENT_WORDS = "if else for while do switch case default break continue return struct true false".split()
DIRECTIVES = "include define undef if ifdef ifndef elif else endif pragma error warning line".split()


@dataclass(frozen=True)
class Parameter:
    """Of an attribute."""

    label: str
    description: str
    choices: tuple[str, ...] = ()


@dataclass
class Builtin:
    name: str
    kind: str  # a key of lsp.kinds.KINDS
    description: str = ""
    forms: list[str] = field(default_factory=list)  # its declaration, or a signature for each overload
    parameters: list[Parameter] = field(default_factory=list)


@dataclass(slots=True)
class Item:
    """A top-level declaration, and where it lies among the preprocessed tokens."""

    statement: Stmt
    tokens: list[Token]
    start: int
    end: int
    is_faultless: bool  # nothing has been said of it, not even in silence


def count_of(diagnostics: Diagnostics) -> int:
    return diagnostics.errors + diagnostics.warnings


def read_items(parser: Parser, next_declaration: Callable[[], Stmt | None]) -> Iterator[Item]:
    start, said = parser.position, count_of(parser.diagnostics)
    while (statement := next_declaration()) is not None:
        while parser.tokens[start].text == ";" and start + 1 < parser.position:
            start += 1
        is_faultless = not parser.has_failed and said == count_of(parser.diagnostics)
        yield Item(statement, parser.tokens, start, parser.position, is_faultless)
        start, said = parser.position, count_of(parser.diagnostics)


class Dialect:
    language: str
    checker: Checker
    parser: Parser
    directives = DIRECTIVES

    def items(self) -> Iterable[Item]:
        raise NotImplementedError

    def check(self, declaration: Stmt) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """What needs the whole file."""
        raise NotImplementedError

    def mute(self) -> None:
        """From here on only the parser reports."""
        self.checker.diagnostics = Diagnostics()

    def recover(self) -> None:
        """Returns to the file's scope after a check was cut short."""
        raise NotImplementedError

    def entry_points(self) -> list[tuple[Function, str]]:
        """Each with its stage."""
        raise NotImplementedError

    def global_symbols(self) -> Iterable[Symbol]:
        raise NotImplementedError

    def names(self) -> dict[str, str]:
        """The kind of each built-in name and keyword that this shader can use."""
        raise NotImplementedError

    def builtin(self, name: str, first_argument: Type | None = None) -> Builtin | None:
        raise NotImplementedError

    def is_reserved(self, name: str) -> bool:
        raise NotImplementedError

    def type_named(self, token: Token) -> Type | None:
        return self.checker.type_named(token)

    def methods(self, type: Type) -> dict[str, Builtin]:
        raise NotImplementedError

    def content(self, type: Type) -> Type:
        """The struct whose members a value of this type has."""
        raise NotImplementedError

    def describe_member(self, name: str) -> str:
        """Of a built-in struct or block."""
        return ""

    def subscripted(self, resource: Type) -> Type:
        """What `resource[...]` gives."""
        return ERROR

    def swizzles(self, type: Type) -> list[str]:
        """Those worth offering."""
        sets = self.checker.swizzle_sets[:2] if type.rows > 1 and type.columns == 1 else []
        return [word for letters in sets for n in range(type.rows) for word in {letters[n], letters[: n + 1]}]

    def attribute_names(self) -> list[str]:
        raise NotImplementedError

    def attribute(self, name: str) -> Builtin | None:
        raise NotImplementedError

    def semantic_names(self) -> list[str]:
        return []

    def semantic(self, name: str) -> Builtin | None:
        return None

    def layout_names(self) -> list[str]:
        return []

    def layout(self, name: str) -> Builtin | None:
        return None

    def extension_names(self) -> list[str]:
        return []


def dialect_for(source: Preprocessed, options: Options, diagnostics: Diagnostics) -> Dialect:
    if options.lang == "hlsl":
        from shadewright.lsp.dialects.hlsl import Hlsl

        return Hlsl(source, options, diagnostics)
    from shadewright.lsp.dialects.glsl import Glsl

    return Glsl(source, options, diagnostics)
