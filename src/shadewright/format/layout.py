"""Puts each line together again from its tokens and comments."""

from __future__ import annotations

from bisect import bisect_right

from shadewright._shim import final
from shadewright.format.nesting import Nesting
from shadewright.format.scan import COMMENT, Scan, directive_name, end_of
from shadewright.format.spacing import find_roles, space_between
from shadewright.source.lines import line_starts
from shadewright.source.token import Token


@final
class Layout:
    def __init__(self, scan: Scan, lines: list[str], unit: str) -> None:
        self.lines = lines
        self.starts = line_starts(scan.file)
        self.kept: set[int] = set()  # lines that stay as they are
        self.directives: dict[int, str] = {}  # by line
        self._keep_continued(scan)
        hidden = self._keep_directives(scan)
        self.rows: list[list[Token]] = [[] for _ in self.starts]
        number = 0
        for piece in scan.pieces():
            if number + 1 < len(self.starts) and piece.offset >= self.starts[number + 1]:
                number = self._line_of(piece.offset)
            if number not in hidden:
                self.rows[number].append(piece)
            if piece.kind == COMMENT:
                self.kept.update(range(number + 1, self._line_of(end_of(piece) - 1) + 1))
        self.tokens = [piece for row in self.rows for piece in row if piece.kind != COMMENT]
        self.taken = 0
        self.roles = find_roles(self.tokens, scan)
        self.nesting = Nesting(unit, self.roles)

    def _line_of(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def _keep_continued(self, scan: Scan) -> None:
        for joint in scan.file.joints:
            self.kept.update((self._line_of(joint - 1), self._line_of(joint)))
        for number, line in enumerate(self.lines):
            # After a byte that is not ASCII, it may be half of a Shift-JIS character.
            if line.rstrip().endswith("\\") and line.rstrip()[-2:].isascii():
                self.kept.add(number)
        # Older GLSL ends a comment at a backslash too, so it may find comments where we find code.
        older = Scan("", scan.file.text, False) if scan.file.joints else scan
        if older.file.joints != scan.file.joints:
            starts = line_starts(older.file)
            for piece in older.pieces():
                if "\n" in piece.text:
                    self.kept.update(range(bisect_right(starts, piece.offset) - 1, bisect_right(starts, end_of(piece))))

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
                # Without the spaces after it, a last backslash would continue the line.
                self.lines[number] = text + self.lines[number].rpartition("\\")[2] if text.endswith("\\") else text
        return self.lines

    def _line(self, row: list[Token]) -> str:
        if not row:
            return ""
        following = self.tokens[self.taken] if self.taken < len(self.tokens) else None
        indent = self.nesting.indent(following, all([piece.kind == COMMENT for piece in row]))
        parts = [indent]
        width = 0
        before: Token | None = None
        for piece in row:
            if before is not None and (before.kind == COMMENT or piece.kind == COMMENT):
                gap = piece.file.code[end_of(before) : piece.offset] or " " * piece.text.startswith("//")
            else:
                gap = space_between(before, piece, self.roles, self.nesting.in_list) if before else ""
            width += len(gap)
            if piece.kind != COMMENT:
                if piece is not following and before is self.nesting.last:
                    self.nesting.align(indent, width)
                self.nesting.take(piece, indent, piece is following)
                self.taken += 1
            parts.append(gap)
            parts.append(piece.text.partition("\n")[0] if piece.kind == COMMENT else piece.text)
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
