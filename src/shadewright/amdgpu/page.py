"""Reports as one self-contained HTML page, in which source, assembly and the plot of live registers are linked."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from html import escape
from importlib.resources import files

from shadewright.amdgpu.report import Report

_CAVEAT = "This is LLVM's code for Shadewright's lowering. A driver's will differ, and it has not run on hardware."


def _table(headings: Iterable[object], rows: Iterable[tuple[str, Iterable[object]]], kind: str) -> str:
    """Each row is its attributes and its cells."""
    head = "".join(f"<th>{escape(str(heading))}</th>" for heading in headings)
    body = "\n".join(
        f"<tr{attributes}>{''.join(f'<td>{escape(str(cell))}</td>' for cell in cells)}</tr>"
        for attributes, cells in rows
    )
    return f'<table class="{kind}"><thead><tr>{head}</tr></thead><tbody>\n{body}</tbody></table>'


class _Section:
    def __init__(self, report: Report) -> None:
        self.report = report
        self.costs = {(line.path, line.line): line for line in report.source_lines}
        self.keys = {place: key for key, place in enumerate(self.costs)}

    def link(self, path: str, line: int) -> str:
        """Rows with the same `data-line` light up together."""
        return f' data-line="{self.keys[path, line]}" tabindex="0"' if (path, line) in self.keys else ""

    def plot(self) -> str:
        lines = [line for line in self.report.lines if not line.is_label]
        top = max(self.report.vgprs, 1)
        bars = "".join(
            f'<rect x="{index}" y="{top - line.live}" width="1" height="{line.live}" '
            f'data-line="{self.keys.get((line.site.path, line.site.line), "")}">'
            f"<title>{line.live} live at {escape(line.text)}</title></rect>"
            for index, line in enumerate(lines)
        )
        return (
            f'<h3>Live VGPRs at each instruction</h3><figure><div class="scale"><span>{top}</span><span>0</span></div>'
            f'<svg viewBox="0 0 {len(lines)} {top}" preserveAspectRatio="none" role="img" '
            f'aria-label="Live vector registers, at most {max((line.live for line in lines), default=0)}">{bars}</svg>'
            f"<figcaption><span>instruction 1</span><span>{len(lines)}</span></figcaption></figure>"
        )

    def source(self) -> Iterator[str]:
        if not self.costs:
            yield "<p>This module has no source lines. Compile it with debug information to see them.</p>"
        for path in dict.fromkeys(path for path, _ in self.costs):
            texts = {line: "" for other, line in self.costs if other == path} | self.report.sources.get(path, {})
            rows = []
            for number, text in sorted(texts.items()):
                cost = self.costs.get((path, number))
                figures = [cost.instructions, cost.live] if cost else ["", ""]
                rows.append((self.link(path, number), [number, *figures, text.rstrip()]))
            yield _table(["line", "instr.", "live", path], rows, "code")

    def assembly(self) -> str:
        rows = [
            (' class="label"', ["", "", line.text])
            if line.is_label
            else (self.link(line.site.path, line.site.line), [line.site.line or "", line.live, line.text])
            for line in self.report.lines
        ]
        return _table(["line", "live", "assembly"], rows, "code")

    def lists(self) -> Iterator[str]:
        if self.report.images:
            rows: list[tuple[str, list[object]]] = [
                (
                    self.link(one.path, one.line),
                    [one.line or "?", one.opcode, one.dim, one.encoding, one.vdata, one.vaddr],
                )
                for one in self.report.images
            ]
            table = _table(["line", "opcode", "dim", "encoding", "vdata", "vaddr"], rows, "list")
            yield f"<div><h3>Image instructions</h3>{table}</div>"
        if self.costs:
            busiest = self.report.busiest_lines()
            rows = [(self.link(one.path, one.line), [one.line, one.live, one.text.strip()]) for one in busiest]
            yield f"<div><h3>Most live VGPRs</h3>{_table(['line', 'live', 'source'], rows, 'list')}</div>"

    def html(self, name: str) -> str:
        return (
            f"<section><h2>{escape(name)}, {self.report.gpu}, wave{self.report.wave}</h2>{self.plot()}"
            f'<div class="panes"><div class="pane source">{"".join(self.source())}</div>'
            f'<div class="pane assembly">{self.assembly()}</div></div>'
            f'<div class="lists">{"".join(self.lists())}</div></section>'
        )


def to_html(reports: list[tuple[str, Report]]) -> str:
    """Each report comes with the name to show for it."""
    style, script = (files(__package__).joinpath(name).read_text("utf-8") for name in ("page.css", "page.js"))
    title = escape(", ".join(dict.fromkeys(name for name, _ in reports)))
    rows = [("", [name, *report.totals().values()]) for name, report in reports]
    sections = "".join(_Section(report).html(name) for name, report in reports)
    page = (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{title}: AMD code</title><style>\n{style}</style></head>\n"
        f"<body><h1>AMD code for {title}</h1><p>{_CAVEAT} Select a line, an instruction or a bar to link them.</p>\n"
        f'<div class="totals">{_table(["Shader", *reports[0][1].totals()], rows, "list")}</div>\n'
        f"{sections}\n<script>\n{script}</script></body></html>\n"
    )
    return re.sub("[\0\ud800-\udfff]", "\ufffd", page)  # bytes that were not UTF-8
