"""Lays out GLSL and HLSL from their tokens alone, so macros, missing includes and half-typed code are no obstacle.

Every token stays on its line. That keeps __LINE__ and debug information true, and leaves breaking lines to the author.
"""

from __future__ import annotations

import re
from bisect import bisect_right

from shadewright.format.nesting import Nesting
from shadewright.format.scan import COMMENT, Scan, directive_name, end_of
from shadewright.format.spacing import find_roles, space_between
from shadewright.source.lines import line_starts
from shadewright.source.token import Token

_LINES = re.compile(r"([^\r\n]*)(\r\n|\r|\n|\Z)")


def format_source(text: str, indent: str = "    ") -> str:
    """`indent` is one level of indentation. Line ends and a byte order mark stay as they are."""
    return "".join(new for _, new in formatted_lines(text, indent))


def formatted_lines(text: str, indent: str) -> list[tuple[str, str]]:
    """Each line with its line end, as it is and as it should be."""
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    lines = [line for line in _LINES.findall(text[len(mark) :]) if any(line)]
    laid_out = _Layout(Scan("", text), [body for body, _ in lines], indent).run()
    pairs = []
    for (old, end), new in zip(lines or [("", "")], laid_out or [""], strict=True):
        if not end and new and not new.endswith("\\"):
            pairs.append((mark + old, mark + new + (lines[0][1] or "\n")))
        else:  # emptying a line between a lone CR and an LF would join the two
            pairs.append(
                (mark + old + end, mark + (old if pairs and pairs[-1][0].endswith("\r") and not new else new) + end)
            )
        mark = ""
    return pairs


class _Layout:
    def __init__(self, scan: Scan, lines: list[str], unit: str) -> None:
        self.lines = lines
        self.starts = line_starts(scan.file)
        self.kept: set[int] = set()  # lines that stay as they are
        self.directives: dict[int, str] = {}  # by line
        for joint in scan.file.joints:
            self.kept.update((self._line_of(joint - 1), self._line_of(joint)))
        self.kept.update(number for number, line in enumerate(lines) if line.rstrip().endswith("\\"))
        hidden = self._keep_directives(scan)
        self.rows: list[list[Token]] = [[] for _ in self.starts]
        for piece in scan.pieces:
            number = self._line_of(piece.offset)
            if number not in hidden:
                self.rows[number].append(piece)
            self.kept.update(range(number + 1, self._line_of(end_of(piece) - 1) + 1))
        self.tokens = [piece for row in self.rows for piece in row if piece.kind != COMMENT]
        self.taken = 0
        self.roles = find_roles(self.tokens, scan)
        self.nesting = Nesting(unit, self.roles)

    def _line_of(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def _keep_directives(self, scan: Scan) -> set[int]:
        """Returns their lines, and those under `#if 0`, which need not be code."""
        hidden: set[int] = set()
        disabled_from = depth = 0
        for line, end in scan.directives:
            name, first = directive_name(line), self._line_of(line[0].offset)
            self.directives[first] = name
            hidden.update(range(first, self._line_of(end) + 1))
            if depth:
                depth += name.startswith("if") - (name == "endif" or (depth == 1 and name.startswith("el")))
                hidden.update(range(disabled_from, first) if not depth else ())
            elif name == "if" and [token.text for token in line[2:]] == ["0"]:
                disabled_from, depth = first, 1
        self.kept |= hidden
        return hidden

    def run(self) -> list[str]:
        forks: list[Nesting] = []  # every branch of an #if starts from the same state
        for number in range(len(self.lines)):
            name = self.directives.get(number, "")
            if name.startswith("if"):
                forks.append(self.nesting.copy())
            elif name.startswith("el") and forks:
                self.nesting = forks[-1].copy()
            elif name == "endif" and forks:
                forks.pop()
            text = self._line(self.rows[number])
            if number not in self.kept:
                self._move_comment(number, text)
                self.lines[number] = text
        return self.lines

    def _line(self, row: list[Token]) -> str:
        if not row:
            return ""
        following = self.tokens[self.taken] if self.taken < len(self.tokens) else None
        indent = self.nesting.indent(following, all(piece.kind == COMMENT for piece in row))
        parts = [indent]
        width = 0
        before: Token | None = None
        for piece in row:
            if before is not None and COMMENT in (before.kind, piece.kind):
                gap = piece.file.code[end_of(before) : piece.offset] or " " * piece.text.startswith("//")
            else:
                gap = space_between(before, piece, self.roles, self.nesting.in_list) if before else ""
            width += len(gap)
            if piece.kind != COMMENT:
                if piece is not following and before is self.nesting.last:
                    self.nesting.align(indent + " " * width)
                self.nesting.take(piece, indent, piece is following)
                self.taken += 1
            parts += [gap, piece.text.partition("\n")[0]]
            width += len(piece.text)
            before = piece
        return "".join(parts).rstrip(" \t") if row[-1].kind == COMMENT else "".join(parts)

    def _move_comment(self, number: int, text: str) -> None:
        """The later lines of a comment follow its first, if that has a line to itself."""
        row = self.rows[number]
        if len(row) == 1 and row[0].text.startswith("/*"):
            old, new = _indent_of(self.lines[number]), _indent_of(text)
            later = range(number + 1, min(self._line_of(end_of(row[0]) - 1) + 1, len(self.lines)))
            filled = [each for each in later if self.lines[each].strip()]
            if all(self.lines[each].startswith(old) and not self.lines[each - 1].endswith("\\") for each in filled):
                for each in filled:
                    self.lines[each] = new + self.lines[each][len(old) :]


def _indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
