"""Gives an entry point's inputs and outputs their locations."""

from __future__ import annotations

from shadewright._shim import TYPE_CHECKING
from shadewright.front.hlsl.context import Context
from shadewright.front.limits import MAX_LOCATIONS
from shadewright.front.symbols import Variable, decor_value
from shadewright.front.types import ARRAY, STRUCT, WIDTHS, Type
from shadewright.spirv.layout import round_up
from shadewright.spirv.spec import Decoration, StorageClass

if TYPE_CHECKING:
    from shadewright.front.hlsl.ports import Port


def location_count(type: Type) -> int:
    if type.kind == ARRAY:
        return type.length * location_count(type.element)
    if type.kind == STRUCT:
        return sum([location_count(member.type) for member in type.members])
    return type.columns * (2 if WIDTHS[type.base] == 64 and type.rows > 2 else 1)


def assign_locations(context: Context, leaves: list[Port], stage: str) -> None:
    for storage in (StorageClass.Input, StorageClass.Output):
        ports = [port for port in leaves if port.variable and _needs_location(port.variable, storage)]
        is_between = stage == ("tese" if storage == StorageClass.Input else "tesc")
        if sum([location_count(port.type) for port in ports]) > MAX_LOCATIONS:
            context.error(ports[-1].token, f"a shader's inputs, or its outputs, take at most {MAX_LOCATIONS} locations")
        elif ports and all(port.is_packed for port in ports):
            _pack(ports)
        elif is_between or context.settings.sorts_locations:  # a hull and a domain shader must agree
            _locate(context, sorted(ports, key=lambda port: port.semantic))
        else:
            _locate(context, ports)


def _needs_location(variable: Variable, storage: int) -> bool:
    return (
        variable.storage == storage
        and decor_value(variable.decorations, Decoration.BuiltIn) < 0
        and decor_value(variable.decorations, Decoration.Location) < 0
    )


def _locate(context: Context, ports: list[Port]) -> None:
    used: set[tuple[int, int]] = set()
    is_explicit = any(port.location >= 0 for port in ports)
    free = 0
    for port in sorted(ports, key=lambda each: not each.is_target):
        assert port.variable is not None
        count, index = location_count(port.type), max(decor_value(port.variable.decorations, Decoration.Index), 0)
        if is_explicit and port.location < 0:
            context.error(port.token, f"'{port.token.text}' needs 'vk::location' too, as the others have it")
            return
        if port.is_target and not is_explicit:
            port.location = port.number
        while port.location < 0:
            port.location = -1 if any((free + step, 0) in used for step in range(count)) else free
            free += 1
        slots = [(port.location + step, index) for step in range(count)]
        if port.location + count > MAX_LOCATIONS:
            context.error(port.token, f"locations end at {MAX_LOCATIONS - 1}")
        elif not used.isdisjoint(slots):
            context.error(port.token, f"the location {port.location} is used twice")
        used.update(slots)
        port.variable.decorate(Decoration.Location, [port.location])


def _pack(ports: list[Port]) -> None:
    """As DXC does: a patch's values first, and each declaration in the first locations with room for all its rows."""
    declarations: dict[Port, list[Port]] = {}
    for port in sorted(ports, key=lambda each: not each.is_per_patch):
        declarations.setdefault(port.whole or port, []).append(port)
    filled: list[int] = []  # how many components each location has given away
    full = 0  # all locations before this are
    for rows in declarations.values():
        type = rows[0].type
        step, height = 2 if WIDTHS[type.base] == 64 else 1, location_count(type)
        width, count = min(type.rows * step, 4) if type.kind < ARRAY else 4, height * len(rows)
        while full < len(filled) and filled[full] == 4:
            full += 1
        first = full
        while first + count <= len(filled) and max([0, *filled[first : first + count]]) + width > 4:
            first += 1
        if first + count > len(filled):
            first = len(filled)
            filled += [0] * count
        component = round_up(max([0, *filled[first : first + count]]), step)
        filled[first : first + count] = [component + width] * count
        for index, row in enumerate(rows):
            assert row.variable is not None
            row.variable.decorate(Decoration.Location, [first + index * height])
            if width < 4:
                row.variable.decorate(Decoration.Component, [component])
