"""Preprocessed tokens as source text again, for -E."""

from __future__ import annotations

from shadewright.front.lexer import lex
from shadewright.front.preprocess.macros import spell
from shadewright.front.preprocessed import Directive, Preprocessed
from shadewright.source.diagnostics import Diagnostics
from shadewright.source.lines import true_position, use_site
from shadewright.source.token import SPACED, Token


def preprocessed_text(source: Preprocessed) -> str:
    """Text that compiles to the same shader. Lines and indentation are kept; comments and blank lines are not."""
    lines = []
    if source.has_version:
        stated = source.version >= 150 and source.profile != "core"
        lines.append(f"#version {source.version}" + (f" {source.profile}" if stated else ""))
    start = 0
    for directive in source.directives:
        lines += _lines(source.tokens[start : directive.position])
        lines.append(_directive_line(directive))
        start = directive.position
    lines += _lines(source.tokens[start:-1])
    return "".join([line + "\n" for line in lines])


def _directive_line(directive: Directive) -> str:
    if directive.name.text == "extension":
        return f"#extension {directive.arguments[0].text} : {directive.arguments[1].text}"
    return f"#pragma {spell(directive.arguments)}"


def _lines(tokens: list[Token]) -> list[str]:
    lines: list[list[str]] = []
    place = ("", 0)
    for index, token in enumerate(tokens):
        site = use_site(token)
        line, column = true_position(site.file, site.offset)
        if site.file.path != place[0] or line > place[1] or not lines:
            place = (site.file.path, line)
            lines.append([" " * (column - 1)])
        elif token.flags & SPACED or _would_merge(tokens[index - 1], token):
            lines[-1].append(" ")
        lines[-1].append(token.text)
    return ["".join(words) for words in lines]


def _would_merge(left: Token, right: Token) -> bool:
    if left.file is right.file and left.offset + len(left.text) == right.offset:
        return False
    return [token.text for token in lex("", left.text + right.text, Diagnostics())] != [left.text, right.text]
