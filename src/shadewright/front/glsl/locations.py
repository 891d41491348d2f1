"""Locations of inputs and outputs: those left open are given out, and adjacent stages are checked to fit."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.front.glsl.context import Context
from shadewright.front.glsl.features import STAGE_NAMES
from shadewright.front.glsl.interface import has_decoration, is_per_vertex, location_count, one_view
from shadewright.front.glsl.link import alike, link_name, mismatch
from shadewright.front.limits import MAX_LOCATIONS
from shadewright.front.symbols import Decor, Variable, decor_value
from shadewright.front.types import ARRAY, MATRIX, NO_BASE, VECTOR, WIDTHS, Type, innermost, is_float
from shadewright.spirv.spec import Decoration, StorageClass

_ORDER: Final = ["vert", "tesc", "tese", "geom", "task", "mesh", "frag"]
_INTERPOLATIONS: Final = (Decoration.Flat, Decoration.NoPerspective, Decoration.Centroid, Decoration.Sample)
_BY_NUMBER: Final = (StorageClass.RayPayloadKHR, StorageClass.CallableDataKHR)


@final
class _Side:
    """The inputs or the outputs of one stage, or OpenGL's loose uniforms."""

    def __init__(self, context: Context, storage: int) -> None:
        self.context = context
        self.storage = storage
        self.variables = [
            variable
            for variable in context.program.interface
            if variable.storage == storage and not variable.type.has_handle
            if not has_decoration(variable, Decoration.BuiltIn) and not has_decoration(variable, Decoration.PerTaskNV)
        ]
        self.owners: dict[int, Variable] = {}  # by 8 * location + 4 * index + component
        self.kinds: dict[int, tuple[int, list[int]]] = {}  # by 2 * location + index
        self.open: list[Variable] = []
        for variable in self.variables:
            if has_decoration(variable, Decoration.Location):
                self.claim(variable)
            else:
                self.open.append(variable)

    def type_of(self, variable: Variable) -> Type:
        """For one vertex and one view."""
        type = variable.type
        if (
            self.storage != StorageClass.UniformConstant
            and type.kind == ARRAY
            and is_per_vertex(self.context, variable)
        ):
            type = type.element
        return one_view(type, variable.decorations)

    def size_of(self, type: Type) -> int:
        if self.storage != StorageClass.UniformConstant:
            return location_count(type)
        return (
            type.count * self.size_of(type.element)
            if type.kind == ARRAY
            else sum([self.size_of(m.type) for m in type.members]) or 1
        )

    def claim(self, variable: Variable) -> None:
        type = self.type_of(variable)
        if decor_value(variable.decorations, Decoration.Location) >= 0:
            self.claim_part(variable, type, variable.decorations)
            return
        for member in innermost(type).members:
            self.claim_part(variable, one_view(member.type, member.decorations), member.decorations)

    def claim_part(self, variable: Variable, type: Type, decorations: list[Decor]) -> None:
        start, count = decor_value(decorations, Decoration.Location), self.size_of(type)
        if start + count > MAX_LOCATIONS:
            self.context.error(variable.token, f"locations must stay below {MAX_LOCATIONS}")
            return
        inner = innermost(type)
        first = max(decor_value(decorations, Decoration.Component), 0) + 4 * (
            decor_value(decorations, Decoration.Index) > 0
        )
        width = min(inner.rows * (2 if WIDTHS[inner.base] == 64 else 1), 4) if inner.kind <= MATRIX else 4
        kind = (
            inner.base if is_float(inner.base) else WIDTHS[inner.base] + NO_BASE,
            sorted([d.kind for d in decorations if d.kind in _INTERPOLATIONS]),
        )
        for location in range(start, start + count):
            if (
                self.kinds.setdefault(2 * location + (first >> 2), kind) != kind
                and 8 * location + first not in self.owners
            ):
                self.context.error(
                    variable.token, f"all that shares location {location} must have one base type and interpolation"
                )
                return
            for slot in range(8 * location + first, 8 * location + first + width):
                other = self.owners.get(slot)
                if other is not None and not (
                    self.context.options.opengl and self.context.stage == "vert" and self.storage == StorageClass.Input
                ):
                    message = f"'{link_name(variable)}' overlaps '{link_name(other)}' at location {location}"
                    self.context.error(variable.token, message).note("it is declared here", other.token)
                    return
                self.owners[slot] = variable


def _assign(sides: list[_Side]) -> None:
    """The sides share one set of numbers, and a name has the same number on all of them."""
    if not any(side.open for side in sides):
        return
    taken = {slot >> 3 for side in sides for slot in side.owners}
    known: dict[str, int] = {}
    sizes: dict[str, int] = {}
    for side in sides:
        for variable in side.variables:
            name, location = link_name(variable), decor_value(variable.decorations, Decoration.Location)
            sizes[name] = max(sizes.get(name, 0), side.size_of(side.type_of(variable)))
            if location >= 0:
                known[name] = location
    free = 0
    for side in sides:
        for variable in side.open:
            name = link_name(variable)
            if not side.context.options.assign_locations and not name.startswith("gl_"):
                side.context.error(variable.token, f"'{name}' needs layout(location = ...)")
            if name not in known:
                count = min(sizes[name], MAX_LOCATIONS)
                while any(free + at in taken for at in range(count)):
                    free += 1
                known[name] = free
                free += count
            variable.decorate(Decoration.Location, [known[name]])
            side.claim(variable)


def _check_fit(outputs: _Side, inputs: _Side) -> None:
    producer = f"the {STAGE_NAMES[outputs.context.stage]} shader"
    slots = {variable: slot for slot, variable in sorted(inputs.owners.items(), key=lambda item: -item[0])}
    for variable, slot in slots.items():
        output = outputs.owners.get(slot)
        if output is None:
            if variable.used or not variable.name:
                inputs.context.error(
                    variable.token, f"{producer} has no output for '{link_name(variable)}' (location {slot >> 3})"
                )
            continue
        given, wanted = outputs.type_of(output), inputs.type_of(variable)
        is_prefix = (
            given.kind == VECTOR and wanted.kind <= VECTOR and given.base == wanted.base and given.rows > wanted.rows
        )
        is_legacy = variable.name == "gl_TexCoord"
        if (
            not alike(given, wanted)
            and not is_prefix
            and not is_legacy
            and innermost(given).is_block == innermost(wanted).is_block
        ):
            mismatch(inputs.context, variable, outputs.context, output)


def assign_locations(contexts: list[Context]) -> None:
    stages = sorted([context for context in contexts if context.stage in _ORDER], key=lambda c: _ORDER.index(c.stage))
    outputs: _Side | None = None
    for context in stages:
        inputs = _Side(context, StorageClass.Input)
        _assign([inputs] if outputs is None else [outputs, inputs])
        if outputs is not None and context.stage != "mesh":
            _check_fit(outputs, inputs)
        outputs = _Side(context, StorageClass.Output)
    if outputs is not None:
        _assign([outputs])
    _assign([_Side(context, StorageClass.UniformConstant) for context in contexts if context.options.opengl])
    for context in contexts:
        if context.stage[0] == "r":
            for storage in _BY_NUMBER:
                _check_numbers(context, storage)


def _check_numbers(context: Context, storage: int) -> None:
    """A payload's location only names it."""
    seen: set[int] = set()
    for variable in context.program.interface:
        location = decor_value(variable.decorations, Decoration.Location)
        if variable.storage == storage and location >= 0:
            if location in seen:
                context.error(variable.token, f"location {location} is already in use")
            seen.add(location)
