"""The structs that carry a stage's inputs and outputs, and the statements that copy to and from them.

Direct3D links two stages by the order and packing of these structs, where Vulkan and OpenGL link by location. So
between stages the position always comes first, each location takes one whole four-component register, and a location
that is skipped gets a filler. Two stages then agree whichever of the variables each one declares.
"""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.back.bindings import TargetBinding
from shadewright.back.expr import Expr, call, field, lanes_of, subscript
from shadewright.back.hlsl.tables.builtins import SEMANTICS
from shadewright.back.hlsl.writer import HlslWriter
from shadewright.back.interface import Slot, components
from shadewright.back.names import enumerant
from shadewright.spirv.layout import array_length, without_arrays
from shadewright.spirv.shape import FLOAT, Shape
from shadewright.spirv.spec import BuiltIn, Decoration, ExecutionMode

ATTRIBUTES: Final = 0  # a vertex shader's inputs
VARYINGS: Final = 1
TARGETS: Final = 2  # a fragment shader's outputs
PATCH: Final = 3

_QUALIFIERS: Final = [
    (Decoration.PerVertexKHR, "nointerpolation "),
    (Decoration.NoPerspective, "noperspective "),
    (Decoration.Centroid, "centroid "),
    (Decoration.Sample, "sample "),
]
_CONSERVATIVE_DEPTH: Final = [ExecutionMode.DepthGreater, ExecutionMode.DepthLess]
_MOST_LOCATIONS: Final = 32
# These may follow the varyings in any stage, so they keep one order. The rest are made by the hardware, and go last.
_FIRST: Final = [BuiltIn.ClipDistance, BuiltIn.CullDistance, BuiltIn.Layer, BuiltIn.ViewportIndex, BuiltIn.PointSize]


@final
class Link:
    """One copy between a slot, or an element of it, and a field."""

    def __init__(self, slot: Slot, name: str, size: int, start: int, count: int) -> None:
        self.slot = slot
        self.name = name
        self.size = size  # of the field
        self.start = start
        self.count = count
        self.element = -1
        self.type = ""  # the field's, where it is not the slot's

    def outside(self, struct: Expr) -> Expr:
        return lanes_of(field(struct, self.name), self.size, self.start, self.count)

    def inside(self, place: Expr) -> Expr:
        return subscript(place, str(self.element)) if self.element >= 0 else place


@final
class Signature:
    def __init__(self, writer: HlslWriter, role: int, is_output: bool) -> None:
        self.writer = writer
        self.role = role
        self.is_output = is_output
        self.interpolates = False
        self.fills = role == VARYINGS or role == PATCH  # the locations that are skipped
        self.lines: list[str] = []
        self.links: list[Link] = []
        self.system: dict[str, str] = {}  # field names by semantic
        self._names: set[str] = set()

    def add(self, slots: list[Slot], with_position: bool) -> None:
        builtins = [slot for slot in slots if slot.builtin >= 0]
        positions = [slot for slot in builtins if slot.builtin == BuiltIn.Position or slot.builtin == BuiltIn.FragCoord]
        for slot in positions:
            self.builtin(slot)
        if with_position:
            self.system_value(BuiltIn.Position, "position")
        self.locations([slot for slot in slots if slot.builtin < 0])
        for which in _FIRST if len(builtins) > len(positions) else []:
            for slot in builtins:
                if slot.builtin == which:
                    self.builtin(slot)
        for slot in builtins:
            if slot not in positions and slot.builtin not in _FIRST:
                self.builtin(slot)

    def field(self, wanted: str, type: str, semantic: str, sizes: str = "") -> str:
        name = base = self.writer.names.legal(wanted or "value")
        suffix = len(self._names) + len(name)
        while name in self._names:
            name = f"{base.rstrip('_')}_{suffix}"
            suffix += 1
        self._names.add(name)
        self.lines.append(f"    {type} {name}{sizes} : {semantic};\n")
        return name

    def system_value(self, builtin: int, wanted: str, qualifier: str = "") -> str:
        """The field for a built-in, which is added if it is new."""
        writer = self.writer
        if builtin not in SEMANTICS:
            raise writer.lacks(f"the built-in {enumerant('BuiltIn', builtin)}")
        semantic, type, model = SEMANTICS[builtin]
        if semantic not in self.system:
            if model > writer.model:
                writer.need(model, f"the built-in {enumerant('BuiltIn', builtin)}")
            spelt = semantic
            if builtin == BuiltIn.FragDepth and ExecutionMode.DepthGreater in writer.program.modes:
                spelt = "SV_DepthGreaterEqual"
            elif builtin == BuiltIn.FragDepth and ExecutionMode.DepthLess in writer.program.modes:
                spelt = "SV_DepthLessEqual"
            self.system[semantic] = self.field(wanted, qualifier + type, spelt)
        return self.system[semantic]

    def builtin(self, slot: Slot) -> None:
        writer = self.writer
        writer.subject = slot.variable
        which = slot.builtin
        name = slot.name or enumerant("BuiltIn", which)
        if which == BuiltIn.ClipDistance or which == BuiltIn.CullDistance:
            length = array_length(slot.type)
            if length > _MOST_LOCATIONS:
                raise writer.lacks(f"{length} clip or cull distances")
            for start in range(0, length, 4):
                size = min(length - start, 4)
                semantic = f"SV_{enumerant('BuiltIn', which)}{start // 4}"
                member = self.field(name + str(start // 4), writer.shape_name(Shape(FLOAT, 32, size, 1)), semantic)
                writer.bindings.append(TargetBinding(slot.variable, member, semantic))
                for lane in range(size):
                    self.links.append(Link(slot, member, size, lane, 1))
                    self.links[-1].element = start + lane
            return
        qualifier = "precise " if self.is_output and Decoration.Invariant in slot.decorations else ""
        if which == BuiltIn.FragCoord and any(mode in writer.program.modes for mode in _CONSERVATIVE_DEPTH):
            qualifier = "centroid "  # Direct3D asks for this; the entry point undoes it
        if which == BuiltIn.PointSize and self.is_output:
            qualifier = writer.vk('builtin("PointSize")')
        link = Link(slot, self.system_value(which, name, qualifier), 1, 0, 1)
        link.element = 0 if which == BuiltIn.SampleMask else -1
        link.type = SEMANTICS[which][1].removeprefix("noperspective ")
        self.links.append(link)
        writer.bindings.append(TargetBinding(slot.variable, link.name, SEMANTICS[which][0]))

    def locations(self, slots: list[Slot]) -> None:
        groups: dict[int, list[Slot]] = {}
        for slot in slots:
            groups.setdefault(slot.location + slot.decorations.get(Decoration.Index, 0), []).append(slot)
        expected = 0
        prefix = "SV_Target" if self.role == TARGETS else "PATCH" if self.role == PATCH else "TEXCOORD"
        for location in sorted(groups):
            first = groups[location][0]
            self.writer.subject = first.variable
            if location >= (8 if self.role == TARGETS else _MOST_LOCATIONS):
                raise self.writer.lacks(f"an input or output at location {location}")
            start = ""
            if self.fills:
                for skipped in range(expected, location):
                    self.field(f"unused{skipped}", "float4", prefix + str(skipped))
            elif self.role == ATTRIBUTES and (location != expected or len(self.lines) != location):
                start = self.writer.vk(f"location({location})")
            elif Decoration.Index in first.decorations and first.decorations[Decoration.Index]:
                start = self.writer.vk(f"location({first.location})") + self.writer.vk("index(1)")
            self.location(groups[location], start, prefix + str(location))
            expected = location + 1

    def location(self, slots: list[Slot], start: str, semantic: str) -> None:
        writer = self.writer
        first = slots[0]
        shape = writer.shape(first.type)
        if shape.width == 64:
            raise writer.lacks("64-bit inputs and outputs")
        size = 4
        if self.role == ATTRIBUTES or self.role == TARGETS:
            size = components(writer, slots)
        if self.interpolates:
            flat = shape.kind != FLOAT or Decoration.Flat in first.decorations
            words = [word for kind, word in _QUALIFIERS if kind in first.decorations]
            start += "nointerpolation " if flat else "".join(words)
        type = writer.shape_name(Shape(shape.kind, shape.width, size, 1))
        name = self.field(first.name, start + type, semantic)
        for slot in slots:
            if Decoration.PerVertexKHR in slot.decorations:
                writer.need(61, "per-vertex inputs")
            self.links.append(Link(slot, name, size, slot.component, writer.shape(slot.type).rows))
            writer.bindings.append(TargetBinding(slot.variable, name, semantic))

    def declare(self, wanted: str) -> str:
        """Returns the struct's name, or "" if it would be empty."""
        if not self.lines:
            return ""
        name = self.writer.names.claim(wanted)
        self.declare_as(name)
        return name

    def declare_as(self, name: str) -> None:
        self.writer.declarations.append(f"struct {name} {{\n{''.join(self.lines)}}};\n")

    def copy(self, link: Link, struct: Expr, place: Expr) -> str:
        """The assignment between the struct and the slot's place, in this signature's direction."""
        outside = link.outside(struct)
        inside = link.inside(place)
        own = self.writer.type_name(without_arrays(link.slot.type)) if link.type else ""
        converts = link.type != own
        if self.is_output:
            return f"{outside.text} = {call(link.type, [inside]).text if converts else inside.text};"
        return f"{inside.text} = {call(own, [outside]).text if converts else outside.text};"
