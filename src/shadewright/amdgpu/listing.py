"""Reads LLVM's assembly: the instructions with their source places, and the figures in its comments."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import pairwise

from shadewright.amdgpu.lower.shader import Site

_FIGURE = re.compile(r"^; (\w+)(?::| =) (\d+)", re.MULTILINE)
_LABEL = re.compile(r"\.L(BB\d+_\d+|post_getpc\d+):")


@dataclass
class Line:
    """An instruction or a label."""

    text: str
    site: Site
    live: int = 0  # vector registers in use here

    @property
    def is_label(self) -> bool:
        return self.text.endswith(":")


def figures(assembly: str) -> dict[str, int]:
    return {name: int(number) for name, number in _FIGURE.findall(assembly)}


def read_lines(assembly: str, sites: list[Site]) -> list[Line]:
    lines, site = [], Site()
    for raw in assembly[assembly.index("\nmain:") : assembly.index("\n.Lfunc_end0:")].split("\n")[2:]:
        text = " ".join(re.sub(r";.*|/\*.*?\*/", "", raw).split())
        if text.startswith(".loc "):
            number = int(text.split()[2])
            site = sites[number - 1] if number else Site()
        elif _LABEL.fullmatch(text):
            lines.append(Line(text, Site()))
        elif text and not text.startswith("."):
            lines.append(Line(text, site))
    return lines


def image_lines(lines: list[Line]) -> list[Line]:
    return [line for line in lines if line.text.startswith("image_")]


def has_image_clause(lines: list[Line]) -> bool:
    """LLVM gives a whole clause the place of its first instruction."""
    return any(a.text.startswith("s_clause") and b.text.startswith("image_") for a, b in pairwise(lines))
