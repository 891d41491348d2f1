"""Formatting, as one edit for each line that changes, so that the editor keeps its cursor and marks."""

from __future__ import annotations

from lsprotocol import types as lsp

from shadewright.format import formatted_lines
from shadewright.lsp.positions import Positions


def edits(
    text: str, options: lsp.FormattingOptions, within: lsp.Range | None, positions: Positions
) -> list[lsp.TextEdit]:
    found: list[lsp.TextEdit] = []
    indent = " " * options.tab_size if options.insert_spaces else "\t"
    for number, (old, new) in enumerate(formatted_lines(text, indent)):
        if within is not None and not (
            within.start.line <= number
            and lsp.Position(number, 0) < max(within.end, lsp.Position(within.start.line, 1))
        ):
            continue
        if old != new:
            body = old.rstrip("\r\n")
            span = lsp.Range(lsp.Position(number, 0), lsp.Position(number, positions.width(body)))
            found.append(lsp.TextEdit(span, new.removesuffix(old[len(body) :])))
    return found
