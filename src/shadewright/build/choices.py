"""Knowing a variant's tokens without preprocessing it.

The preprocessor is deterministic, so two variants that agree on each macro that it asked about are the same.
"""

from __future__ import annotations

from shadewright._shim import TYPE_CHECKING
from shadewright.build.project import macro_text

if TYPE_CHECKING:
    from shadewright.build.project import Variant


class Choices:
    """A decision tree: each node has the next macro that is asked about, or else the digests that result."""

    def __init__(self) -> None:
        self.macro = ""
        self.branches: dict[str | None, Choices] = {}
        self.digests: list[str] = []

    def add(self, variant: Variant, asked: list[str], digests: list[str]) -> None:
        node = self
        for macro in asked:
            node.macro = macro
            node = node.branches.setdefault(macro_text(variant[macro]), Choices())
        node.digests = digests

    def find(self, variant: Variant) -> list[str]:
        """The digests, or nothing."""
        node: Choices | None = self
        while node is not None and node.macro:
            node = node.branches.get(macro_text(variant[node.macro]))
        return [] if node is None else node.digests
