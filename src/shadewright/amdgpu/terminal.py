"""Reports as tables for the terminal. Users' text goes in as `Text`, so that rich reads no markup in it."""

from __future__ import annotations

import os
from collections.abc import Iterator

from rich import box
from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

from shadewright.amdgpu.report import Report


def _plain(text: object, style: str = "") -> Text:
    return Text("".join(c if c.isprintable() else " " for c in str(text)), style)


def _table(title: str, headings: list[str], rows: list[list[object]], numbers: range) -> Table:
    columns = [
        Column(_plain(heading), justify="right" if index in numbers else "left", overflow="fold")
        for index, heading in enumerate(headings)
    ]
    table = Table(
        *columns, title=_plain(title, "bold"), title_justify="left", box=box.SIMPLE_HEAD, min_width=len(title)
    )
    for row in rows:
        table.add_row(*map(_plain, row))
    return table


def _place(path: str, line: int) -> str:
    return f"{os.path.basename(path)}:{line}" if line else "?"


def summary(reports: list[tuple[str, Report]]) -> Table:
    """A column for each report, under its name."""
    columns = [report.totals() for _, report in reports]
    rows: list[list[object]] = [[label, *(column[label] for column in columns)] for label in columns[0]]
    return _table("", ["", *(name for name, _ in reports)], rows, range(1, len(reports) + 1))


def listing(report: Report) -> Text:
    """The assembly, with each source line above the instructions that it made, and live registers on the left."""
    text, shown = Text(no_wrap=True, overflow="ignore"), ("", 0)
    text.append("live  instruction\n", "bold")
    for line in report.lines:
        place = line.site.path, line.site.line
        if place != shown and line.site.line:
            source = report.sources.get(line.site.path, {}).get(line.site.line, "").strip()
            text.append(_plain(f"      ; {_place(*place)}  {source}".rstrip(), "green")).append("\n")
        elif place != shown and not line.is_label:
            text.append("      ; no source line\n", "green")
        shown = shown if line.is_label else place
        text.append(f"{line.text}\n" if line.is_label else f"{line.live:4}  {line.text}\n")
    return text


def details(report: Report) -> Iterator[RenderableType]:
    if report.images:
        headings = ["line", "opcode", "dim", "encoding", "vdata", "vaddr"]
        rows: list[list[object]] = [
            [_place(one.path, one.line), one.opcode, one.dim, one.encoding, one.vdata, one.vaddr]
            for one in report.images
        ]
        yield _table("Image instructions", headings, rows, range(4, 6))
    if report.source_lines:
        rows = [
            [_place(one.path, one.line), one.live, one.instructions, one.text.strip()] for one in report.busiest_lines()
        ]
        yield _table("Most live VGPRs", ["line", "live", "instructions", "source"], rows, range(1, 3))
