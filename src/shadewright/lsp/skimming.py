"""Makes an edit cheap by leaving out the bodies of header functions that it cannot concern.

A body is left out if it was faultless when last checked, no text before its end has changed since, and nothing that is
kept spells the function's name. The function stays as a prototype.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Container
from itertools import accumulate
from typing import NamedTuple

from shadewright.front import tokens as T
from shadewright.front.preprocessed import Preprocessed
from shadewright.front.syntax import FunctionDeclaration
from shadewright.lsp.dialects import Item
from shadewright.lsp.places import LAST, Place, place_in, token_number
from shadewright.source.token import Token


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
        self._functions = [function for item in items if (function := _plain_function(item)) is not None]

    def skim(self, source: Preprocessed, conditions: object, shown: Container[str], entry: str) -> set[str]:
        """Takes bodies out of `source`, and returns the files that they were in. Those that are `shown` stay whole."""
        if conditions != self._conditions:
            return set()
        unchanged = token_number(source.tokens, self._first_change(source))
        spare = [each for each in self._functions if each.end <= unchanged and each.path not in shown]
        unused = _unused(spare, source.tokens, entry) if spare else []
        _cut(source, unused)
        return {function.path for function in unused}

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


def _unused(functions: list[_Function], tokens: list[Token], entry: str) -> list[_Function]:
    by_name: dict[str, list[_Function]] = {}
    for function in functions:
        by_name.setdefault(function.name, []).append(function)
    edges = [0, *(edge for function in functions for edge in (function.start, function.end)), len(tokens)]
    spans = list(zip(edges[::2], edges[1::2], strict=True))  # at first, all that lies between them
    words = {entry}
    while spans:
        # An attribute names a function in quotes.
        words.update(word.strip('"') for word in {token.text for start, end in spans for token in tokens[start:end]})
        spans = [(function.start, function.end) for word in words for function in by_name.pop(word, ())]
        words.clear()
    return [function for function in functions if function.name in by_name]


def _cut(source: Preprocessed, functions: list[_Function]) -> None:
    tokens: list[Token] = []
    start = 0
    for function in functions:
        brace = source.tokens[function.brace]
        tokens += source.tokens[start : function.brace]
        tokens.append(Token(T.SEMICOLON, ";", brace.file, brace.offset, 0, brace.macro))
        start = function.end
    source.tokens = tokens + source.tokens[start:]
    braces = [function.brace for function in functions]
    removed = [0, *accumulate(function.end - function.brace - 1 for function in functions)]
    for directive in source.directives:
        passed = bisect_right(braces, directive.position - 1)
        inside = max(functions[passed - 1].end - directive.position, 0) if passed else 0
        directive.position += inside - removed[passed]
