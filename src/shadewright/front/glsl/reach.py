"""Which functions `main` might reach, judged by names alone, before anything is parsed.

Most of a shader with large headers is never called. Its trees can be freed as soon as they are checked, which keeps
the working memory small enough for the processor's cache.
"""

from __future__ import annotations

from shadewright.front import tokens as T
from shadewright.source.token import Token


def names_in_reach(tokens: list[Token]) -> set[str]:
    """Errs on the side of too many: overloads count as one, and any call outside a function's body counts."""
    roots = ["main"]
    calls_by_name: dict[str, list[str]] = {}
    calls = roots  # where the calls that are met now go
    heading = ""  # the name that a body would belong to if one began here
    depth = 0
    has_initializer = False
    previous = tokens[-1]
    for token in tokens:
        kind = token.kind
        if kind == T.LEFT_PAREN:
            if previous.kind == T.NAME:
                if depth or has_initializer:
                    calls.append(previous.text)
                else:
                    heading = previous.text
            depth += 1
        elif kind == T.LEFT_BRACE or kind == T.LEFT_BRACKET:
            if kind == T.LEFT_BRACE and not depth and heading:
                calls = calls_by_name.setdefault(heading, [])
            depth += 1
        elif kind == T.RIGHT_PAREN or kind == T.RIGHT_BRACKET or kind == T.RIGHT_BRACE:
            depth -= 1
            if not depth and kind == T.RIGHT_BRACE:
                calls, heading = roots, ""
        elif not depth and (kind == T.ASSIGN or kind == T.SEMICOLON):
            has_initializer, heading = kind == T.ASSIGN, ""
        previous = token
    reached: set[str] = set()
    while roots:
        name = roots.pop()
        if name not in reached:
            reached.add(name)
            roots += calls_by_name.get(name, [])
    return reached
