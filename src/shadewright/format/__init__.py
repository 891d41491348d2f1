"""Lays out GLSL and HLSL from their tokens alone, so macros, missing includes and half-typed code are no obstacle.

Every token stays on its line. That keeps __LINE__ and debug information true, and leaves breaking lines to the author.
"""

from __future__ import annotations

from shadewright.format.layout import Layout
from shadewright.format.scan import Scan


def format_source(text: str, indent: str = "    ") -> str:
    """`indent` is one level of indentation. Line ends and a byte order mark stay as they are."""
    return "".join(new for _, new in formatted_lines(text, indent))


def formatted_lines(text: str, indent: str) -> list[tuple[str, str]]:
    """Each line with its line end, as it is and as it should be."""
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    lines = _lines_and_ends(text[len(mark) :])
    laid_out = Layout(Scan("", text), [body for body, _ in lines], indent).run()
    pairs = []
    for (old, end), new in zip(lines or [("", "")], laid_out or [""], strict=True):
        if new.startswith("\ufeff"):  # at the start of the file it would become a byte order mark
            new = old
        if not end and new and not new.endswith("\\"):
            pairs.append((mark + old, mark + new + (lines[0][1] or "\n")))
        else:  # emptying a line between a lone CR and an LF would join the two
            pairs.append(
                (mark + old + end, mark + (old if pairs and pairs[-1][0].endswith("\r") and not new else new) + end)
            )
        mark = ""
    return pairs


def _lines_and_ends(text: str) -> list[tuple[str, str]]:
    """Split as bytes, since a string would also be split at form feeds and the like."""
    lines = [line.decode("utf-8", "surrogatepass") for line in text.encode("utf-8", "surrogatepass").splitlines(True)]
    return [(body := line.rstrip("\r\n"), line[len(body) :]) for line in lines]
