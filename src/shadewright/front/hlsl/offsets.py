"""Offsets that the source states, with `packoffset`, `register(cN)` or `vk::offset`."""

from __future__ import annotations

from shadewright.front.hlsl.context import Context
from shadewright.front.hlsl.packing import HlslPacking
from shadewright.front.packing import Packing
from shadewright.front.types import Type, types_within


def settle_offsets(context: Context) -> None:
    if context.globals_block is not None:
        _place_the_rest(context.globals_block.type)
    checked: set[tuple[Type, Packing | None]] = set()
    for block in context.blocks:
        for struct in types_within(block):
            if (struct, block.packing) not in checked and any(member.offset >= 0 for member in struct.members):
                assert block.packing is not None
                _check(context, struct, block.packing)
            checked.add((struct, block.packing))


def _place_the_rest(block: Type) -> None:
    """In $Globals, the members that have no register follow all that have one."""
    packing = block.packing
    assert packing is not None
    placed = [member for member in block.members if member.offset >= 0]
    end = max([0] + [member.offset + packing.oriented(member.row_major).size(member.type) for member in placed])
    for member in block.members:
        if member.offset < 0:
            rules = packing.oriented(member.row_major)
            member.offset = rules.place(member, end)
            end = member.offset + rules.size(member.type)


def _check(context: Context, struct: Type, packing: Packing) -> None:
    end = 0
    for offset, index in sorted([(offset, index) for index, offset in enumerate(packing.layout(struct).offsets)]):
        member = struct.members[index]
        rules = packing.oriented(member.row_major)
        assert isinstance(rules, HlslPacking)
        if offset < end:
            context.error(member.token, f"'{member.name}' at byte {offset} overlaps another member")
        elif not rules.allows(member.type, offset):
            context.error(member.token, f"'{member.name}' at byte {offset} is not aligned as this layout requires")
        end = offset + rules.size(member.type)
