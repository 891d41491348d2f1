"""The shape of a file: its symbols, what folds, and the kind of each name."""

from __future__ import annotations

import asyncio
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from lsprotocol import types as lsp

from shadewright.format.scan import COMMENT, directive_name, end_of
from shadewright.front import tokens as T
from shadewright.lsp.definitions import Definition
from shadewright.lsp.kinds import KINDS
from shadewright.lsp.places import place_of
from shadewright.lsp.view import View, uri_of
from shadewright.source.lines import use_site

_TOKENS_AT_ONCE = 500
TOKEN_TYPES = list(dict.fromkeys(kind.token_type for kind in KINDS.values()))
LEGEND = lsp.SemanticTokensLegend(TOKEN_TYPES, ["declaration", "readonly", "defaultLibrary"])


def document_symbols(view: View) -> list[lsp.DocumentSymbol]:
    macros = [each for found in view.index.macros.values() for each in found]
    return _symbols(view, sorted([*view.index.top_level, *macros], key=lambda each: place_of(each.token)), True)


def _symbols(view: View, definitions: list[Definition], is_top: bool) -> list[lsp.DocumentSymbol]:
    found: list[lsp.DocumentSymbol] = []
    for definition in definitions:
        name = use_site(definition.token)
        if name.file is not view.file:
            continue
        members = _symbols(view, definition.members, False)
        if not definition.is_named:
            found += members
            continue
        edges = [definition.token, definition.end, definition.spec.token if definition.spec else None]
        if is_top and definition.item is not None and (definition.members or definition.end):
            edges += [view.index.tokens[definition.item.start], view.index.tokens[definition.item.end - 1]]
        edges += [member.token for member in definition.members]
        sites = [site for site in (use_site(edge) for edge in edges if edge is not None) if site.file is view.file]
        found.append(
            lsp.DocumentSymbol(
                name=definition.name,
                kind=KINDS[definition.kind].symbol,
                range=view.range(min(site.offset for site in sites), max(map(end_of, sites))),
                selection_range=view.range(name.offset, end_of(name)),
                detail=definition.spec.token.text if definition.spec is not None else None,
                children=members or None,
            )
        )
    return found


def flat_symbols(view: View) -> list[lsp.SymbolInformation]:
    uri = uri_of(view.path)
    pending: list[tuple[lsp.DocumentSymbol, str | None]] = [(symbol, None) for symbol in document_symbols(view)]
    for symbol, _ in pending:
        pending += [(child, symbol.name) for child in symbol.children or []]
    return [
        lsp.SymbolInformation(
            lsp.Location(uri, symbol.selection_range), symbol.name, symbol.kind, container_name=container
        )
        for symbol, container in pending
    ]


def letters_in_order(typed: str) -> re.Pattern[str]:
    """Matches the names that have these letters, in any case."""
    return re.compile("".join(f"[^{re.escape(c)}]*{re.escape(c)}" for c in typed), re.IGNORECASE)


def folding_ranges(view: View) -> list[lsp.FoldingRange]:
    spans = [*_brace_spans(view), *_directive_spans(view), *_comment_spans(view)]
    return [
        lsp.FoldingRange(first, last, kind=kind)
        for first, last, kind in sorted(spans, key=lambda s: s[:2])
        if last > first
    ]


_Span = tuple[int, int, str | None]


def _line(view: View, offset: int) -> int:
    return view.positions.position(view.scan.file, offset).line


def _brace_spans(view: View) -> Iterator[_Span]:
    opened: list[int] = []
    for token in view.tokens:
        if token.kind == T.LEFT_BRACE:
            opened.append(token.offset)
        elif token.kind == T.RIGHT_BRACE and opened:
            yield _line(view, opened.pop()), _line(view, token.offset) - 1, None


def _directive_spans(view: View) -> Iterator[_Span]:
    opened: list[int] = []
    includes: list[int] = []
    for line, end in view.scan.directives:
        name, number = directive_name(line), _line(view, line[0].offset)
        name = line[2].text if name == "pragma" and len(line) > 2 else name
        if name in ("elif", "else", "endif", "endregion") and opened:
            yield opened.pop(), number - 1, lsp.FoldingRangeKind.Region
        if name in ("if", "ifdef", "ifndef", "elif", "else", "region"):
            opened.append(number)
        elif name == "include":
            includes.append(number)
        else:
            yield number, _line(view, end), None
    yield from _runs([(number, number) for number in includes], lsp.FoldingRangeKind.Imports)


def _comment_spans(view: View) -> Iterator[_Span]:
    code = view.scan.file.code
    comments = [each for each in view.scan.pieces() if each.kind == COMMENT]
    alone = [each for each in comments if not code[code.rfind("\n", 0, each.offset) + 1 : each.offset].strip()]
    return _runs(
        [(_line(view, each.offset), _line(view, end_of(each))) for each in alone], lsp.FoldingRangeKind.Comment
    )


def _runs(spans: list[tuple[int, int]], kind: str) -> Iterator[_Span]:
    """Joins those on neighbouring lines."""
    runs: list[list[int]] = []
    for first, last in spans:
        if runs and first <= runs[-1][1] + 1:
            runs[-1][1] = last
        else:
            runs.append([first, last])
    return ((first, last, kind) for first, last in runs)


async def semantic_tokens(view: View) -> lsp.SemanticTokens:
    """A long file takes a while, so other requests, and the cancelling of this one, get their turn."""
    data: list[int] = []
    last = lsp.Position(0, 0)
    joints = view.scan.file.joints  # a name that is continued on the next line cannot be a token
    for number, token in enumerate(view.tokens):
        if number % _TOKENS_AT_ONCE == _TOKENS_AT_ONCE - 1:
            await asyncio.sleep(0.0001)
        if token.kind != T.NAME or not (meaning := view.meaning(number)):
            continue
        kind = (meaning.builtin or meaning.definitions[0]).kind
        if kind != "keyword" and bisect_right(joints, token.offset) == bisect_left(joints, end_of(token)):
            start = view.positions.position(view.scan.file, token.offset)
            modifiers = meaning.is_declaration | (kind == "constant") << 1 | (meaning.builtin is not None) << 2
            column = start.character - (last.character if start.line == last.line else 0)
            data += [
                start.line - last.line,
                column,
                len(token.text),
                TOKEN_TYPES.index(KINDS[kind].token_type),
                modifiers,
            ]
            last = start
    return lsp.SemanticTokens(data)
