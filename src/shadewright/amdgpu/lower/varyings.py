"""Which location and component, or which part of which built-in, each scalar of a stage variable is."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from shadewright.amdgpu.lower.types import is_composite, leaves
from shadewright.spirv.graph import NAME, WHOLE, Inst
from shadewright.spirv.layout import Layout, round_up
from shadewright.spirv.spec import Decoration, Op


@dataclass(frozen=True)
class Varying:
    scalar: str
    signed: bool
    decorations: dict[int, int]  # of the variable and the members that lead here, each with its first literal
    position: int  # 4 * location + component, or the index among a built-in's scalars
    captured_at: int  # its byte offset in a transform feedback buffer, if it has an Offset

    @property
    def built_in(self) -> int | None:
        return self.decorations.get(Decoration.BuiltIn)


def _decorations(inst: Inst, member: int) -> dict[int, int]:
    notes = [note for note in inst.notes if note.member == member and note.kind != NAME]
    return {note.kind: note.words[0] if note.words else 0 for note in notes}


class _Walk:
    def __init__(self) -> None:
        self.location = self.captured_at = self.built_in_scalars = 0

    def enter(
        self, layout: Layout, offset: int, outer: dict[int, int], own: dict[int, int]
    ) -> Iterator[tuple[int, Varying]]:
        self.location = own.get(Decoration.Location, self.location)
        self.captured_at = own.get(Decoration.Offset, self.captured_at)
        self.built_in_scalars = 0 if Decoration.BuiltIn in own else self.built_in_scalars
        type, decorations = layout.type, outer | own
        if is_composite(type) and type.op != Op.TypeVector:
            for index in range(layout.count):
                member = _decorations(type, index) if type.op == Op.TypeStruct else {}
                yield from self.enter(layout.part(index), offset + layout.offset(index), decorations, member)
            return
        component, size = decorations.get(Decoration.Component, 0), layout.alignment
        signed = (layout.part(0) if layout.parts else layout).type.words[1:] == [1]
        for at, scalar in leaves(layout, offset):
            position = self.built_in_scalars if Decoration.BuiltIn in decorations else 4 * self.location + component
            self.captured_at = round_up(self.captured_at, size)
            yield at, Varying(scalar, signed, decorations, position, self.captured_at)
            self.built_in_scalars += 1
            self.captured_at += size
            component += 2 if size == 8 else 1
        self.location += (component + 3) // 4


def varyings(variable: Inst, layout: Layout) -> dict[int, Varying]:
    """By their offsets in `layout`."""
    return dict(_Walk().enter(layout, 0, {}, _decorations(variable, WHOLE)))
