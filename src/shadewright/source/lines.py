"""Offsets to lines and columns, which count from 1."""

from __future__ import annotations

from shadewright.source.token import LineMark, SourceFile, Token


def location(token: Token) -> tuple[str, int, int]:
    """The path, line and column to show for a token: where the outermost macro was used, as #line renumbers it."""
    return spelling_location(use_site(token))


def use_site(token: Token) -> Token:
    """The token in the running text that this one came from."""
    while token.macro is not None:
        token = token.macro
    return token


def spelling_location(token: Token) -> tuple[str, int, int]:
    """Where the token is written, inside a #define if it comes from one."""
    file = token.file
    line, column = true_position(file, token.offset)
    mark = mark_at(file, token.offset)
    return (file.path, line, column) if mark is None else (mark.path, line + mark.shift, column)


def true_position(file: SourceFile, offset: int) -> tuple[int, int]:
    """The line and column in `file.text`, whatever #line says."""
    starts = line_starts(file)
    low, high = 0, len(starts)
    while high - low > 1:
        middle = (low + high) >> 1
        if starts[middle] <= offset:
            low = middle
        else:
            high = middle
    return low + 1, offset - starts[low] + 1


def line_starts(file: SourceFile) -> list[int]:
    """The offset in `file.code` of each line of `file.text`."""
    starts = file.line_starts
    if not starts:
        starts = [0]
        end = file.code.find("\n")
        while end >= 0:
            starts.append(end + 1)
            end = file.code.find("\n", end + 1)
        if file.joints:
            starts = sorted(starts + file.joints)
        file.line_starts = starts
    return starts


def mark_at(file: SourceFile, offset: int) -> LineMark | None:
    marks = file.marks
    low, high = 0, len(marks)
    while low < high:
        middle = (low + high) >> 1
        if marks[middle].offset <= offset:
            low = middle + 1
        else:
            high = middle
    return marks[low - 1] if low else None
