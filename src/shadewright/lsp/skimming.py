"""Makes an edit cheap by leaving out the bodies of header functions that it cannot concern.

A body may be left out if it was faultless when last checked and no text before its end has changed since. Those that
the rest of the shader names are kept, unless they are too many. What rests on reaching them, such as a built-in that
the stage lacks, is then found only by the next thorough analysis.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterable
from itertools import accumulate
from typing import NamedTuple

from shadewright.front import tokens as T
from shadewright.front.preprocessed import Preprocessed
from shadewright.front.syntax import FunctionDeclaration
from shadewright.lsp.dialects import Item
from shadewright.lsp.places import LAST, Place, place_in, token_number
from shadewright.source.token import Token

_MOST_NAMED_TOKENS = 8_000  # about a thousand lines


class _Function(NamedTuple):
    """The numbers are those of its first token, its opening brace and the token after it."""

    name: str
    path: str
    start: int
    brace: int
    end: int


class Faultless:
    """The functions in which a thorough analysis found nothing to report. It keeps no tree alive."""

    def __init__(self, source: Preprocessed, items: list[Item], conditions: object) -> None:
        self._conditions = conditions
        self._texts = [(file.path, file.code) for file in source.files]
        # Skimmed, one that has a prototype would have two, which ESSL 1.00 forbids.
        declared = [item.statement for item in items if isinstance(item.statement, FunctionDeclaration)]
        announced = {each.token.text for each in declared if each.body is None}
        plain = [function for item in items if (function := _plain_function(item)) is not None]
        self._functions = [function for function in plain if function.name not in announced]

    def skim(self, source: Preprocessed, conditions: object, shown: Container[str], entry: str) -> set[Token]:
        """Puts a semicolon in place of bodies in `source`, and returns those. Files that are `shown` stay whole."""
        if conditions != self._conditions:
            return set()
        unchanged = token_number(source.tokens, self._first_change(source))
        spare = [each for each in self._functions if each.end <= unchanged and each.path not in shown]
        return _cut(source, _unneeded(spare, source.tokens, entry)) if spare else set()

    def _first_change(self, source: Preprocessed) -> Place:
        """A header that comes or goes follows from a change before it, so the shorter list is enough."""
        changes = [
            place_in(file, _common_length(code, file.code) if path == file.path else 0)
            for (path, code), file in zip(self._texts, source.files, strict=False)
            if (path, code) != (file.path, file.code)
        ]
        return min(changes, default=LAST)


def _plain_function(item: Item) -> _Function | None:
    """Not one that an attribute or a word may make an entry point, nor one that is called without its name."""
    declaration = item.statement
    if not item.is_faultless or not isinstance(declaration, FunctionDeclaration) or declaration.body is None:
        return None
    name, body = declaration.token, declaration.body
    if body.end.file.included_from is None or body.end.macro is not None or name.text.startswith("operator"):
        return None
    brace = item.tokens.index(body.token, item.start, item.end)
    head = [token.text for token in item.tokens[item.start : brace]]
    if head[0] == "[" or "export" in head or (declaration.path is not None and declaration.path.scope is not None):
        return None
    return _Function(name.text, body.end.file.path, item.start, brace, item.end)


def _common_length(old: str, new: str) -> int:
    return bisect_left(range(len(old)), True, key=lambda last: not new.startswith(old[: last + 1]))


def _unneeded(functions: list[_Function], tokens: list[Token], entry: str) -> list[_Function]:
    def spelt(spans: Iterable[tuple[int, int]]) -> set[str]:
        return {token.text for start, end in spans for token in tokens[start:end]}

    edges = [0, *(edge for function in functions for edge in (function.start, function.end)), len(tokens)]
    words = spelt(zip(edges[::2], edges[1::2], strict=True))  # between the functions
    roots = {entry, *(word[1:-1] for word in words if word.startswith('"'))}  # an attribute names a function in quotes
    by_name: dict[str, list[tuple[int, int]]] = {}
    for function in functions:
        by_name.setdefault(function.name, []).append((function.start, function.end))
    words |= roots
    size = 0
    while spans := [span for word in words for span in by_name.pop(word, ())]:
        size += sum(end - start for start, end in spans)
        if size > _MOST_NAMED_TOKENS:
            return [function for function in functions if function.name not in roots]
        words = spelt(spans)
    return [function for function in functions if function.name in by_name]


def _cut(source: Preprocessed, functions: list[_Function]) -> set[Token]:
    tokens: list[Token] = []
    semicolons: set[Token] = set()
    start = 0
    for function in functions:
        closing = source.tokens[function.end - 1]
        tokens += source.tokens[start : function.brace]
        tokens.append(Token(T.SEMICOLON, ";", closing.file, closing.offset, 0, None))
        semicolons.add(tokens[-1])
        start = function.end
    source.tokens = tokens + source.tokens[start:]
    braces = [function.brace for function in functions]
    removed = [0, *accumulate(function.end - function.brace - 1 for function in functions)]
    for directive in source.directives:
        passed = bisect_right(braces, directive.position - 1)
        inside = max(functions[passed - 1].end - directive.position, 0) if passed else 0
        directive.position += inside - removed[passed]
    return semicolons
