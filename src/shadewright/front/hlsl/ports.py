"""An entry point's inputs and outputs: one variable for each semantic, and how values move to and from them."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.front.check.conversions import assemble
from shadewright.front.hlsl.attributes import inline_decorations, number_of
from shadewright.front.hlsl.context import Context, Qualified
from shadewright.front.hlsl.flatten import from_values
from shadewright.front.hlsl.locations import location_count
from shadewright.front.hlsl.nodes import (
    Steps,
    assignment,
    element_at,
    element_of,
    member_of,
    name_of,
    unsigned,
    zero_of,
)
from shadewright.front.hlsl.numerics import numeric_named, part_of, precision_of, settled_type, spell
from shadewright.front.hlsl.objects import is_data, type_key
from shadewright.front.hlsl.tables.attributes import VULKAN_BUILT_INS
from shadewright.front.hlsl.tables.semantics import MODES, OLD_SEMANTICS, PLACES, SEMANTICS, SPELLINGS, SYSTEM_ONLY
from shadewright.front.limits import MAX_LOCATIONS
from shadewright.front.symbols import Decor, Program, Variable, decor_value
from shadewright.front.syntax import Expr
from shadewright.front.types import (
    ARRAY,
    B1,
    F64,
    FLOAT,
    INT,
    MATRIX,
    PRECISE,
    READ_ONLY,
    STRUCT,
    U32,
    Type,
    array_of,
    innermost,
    is_float,
    types_within,
    with_base,
    with_innermost,
)
from shadewright.source.token import Token
from shadewright.spirv.spec import BuiltIn, Decoration, ExecutionMode, StorageClass
from shadewright.spirv.words import string_words

_OUTPUTS: Final = ("vo", "ho", "po", "do", "go", "fo", "mo", "mp")
_INTERPOLATION: Final = {
    "nointerpolation": Decoration.Flat,
    "noperspective": Decoration.NoPerspective,
    "centroid": Decoration.Centroid,
    "sample": Decoration.Sample,
}
_USES: Final[dict[str, dict[str, str]]] = {}
_DEPTH_PROMISES: Final = ("DepthGreater", "DepthLess", "DepthUnchanged")
_COST_OF_A_PORT: Final = 8  # in tokens
_MOST_TARGETS: Final = 8


@final
class Port:
    """A parameter or result, or a part of one. A struct has children; anything else has a variable."""

    def __init__(self, type: Type, token: Token) -> None:
        self.type = type
        self.token = token
        self.children: list[Port] = EMPTY
        self.variable: Variable | None = None
        self.start = -1  # its place in a built-in array of scalars
        self.stride = 0  # if that array holds the values of all elements, one after another
        self.adjustment = ""  # HLSL that changes the value x on its way
        self.subtracted: Variable | None = None  # `first` in that HLSL
        self.semantic = ""
        self.number = 0  # the semantic's index
        self.location = -1
        self.is_target = False
        self.is_packed = False  # it may share a location
        self.is_per_patch = False
        self.whole: Port | None = None  # the array or matrix that was split into this and others, to be packed
        self.is_unread = False
        self.is_per_vertex = False  # a pixel's input that keeps the values of all three vertices


@final
class Origin:
    """Where a value stands, and what the declarations around it say of all their parts."""

    def __init__(self, place: str, count: int) -> None:
        self.place = place  # a key of PLACES
        self.count = count  # of vertices, if there is a value for each
        self.semantic = ""
        self.number = 0
        self.location = -1
        self.interpolation: list[str] = EMPTY


def built_in_input(context: Context, token: Token, name: str, type: Type) -> Variable:
    """One that a function reads, or that no semantic stands for."""
    variable = context.made_globals.get(name)
    if variable is None:
        variable = context.made_globals[name] = Variable(name, token, type, StorageClass.Input)
        variable.access = READ_ONLY
        variable.decorate(Decoration.BuiltIn, [getattr(BuiltIn, name)])
    return variable


def ray_slot(context: Context, token: Token, storage: str, type: Type) -> Variable | None:
    """The global through which values of this type pass between shaders."""
    if not is_data(type):
        context.error(token, f"only numbers can pass between shaders, not {spell(type)}")
        return None
    type = settled_type(type)
    key = f"{storage} {type_key(type)}"
    variable = context.made_globals.get(key)
    if variable is None:
        variable = Variable(spell(type).lower(), token, type, getattr(StorageClass, storage))
        if storage == "RayPayloadKHR" or storage == "CallableDataKHR":
            earlier = [other for other in context.made_globals.values() if other.storage == variable.storage]
            variable.decorate(Decoration.Location, [len(earlier)])
        context.made_globals[key] = variable
    context.routine.slots.append((variable, token))
    return variable


def _uses(name: str) -> dict[str, str]:
    uses = _USES.get(name)
    if uses is None:
        groups = [group.split(":") for group in SEMANTICS[name][1].split("; ")]
        uses = _USES[name] = {place: built_in for places, built_in in groups for place in places.split()}
    return uses


@final
class Interface:
    def __init__(self, context: Context, program: Program) -> None:
        self.context = context
        self.program = program
        self.leaves: list[Port] = []
        self.built_ins: dict[tuple[str, bool], Variable] = {}  # outputs have True
        self.taken: set[str] = set()  # semantics
        self.distances: dict[Variable, list[Port]] = {}
        self.streams: list[tuple[Type, Port]] = []

    def old_name(self, stem: str, place: str) -> str:
        """Without a profile, a file that has no SV_ semantic at all is taken for Direct3D 9's."""
        context, name = self.context, OLD_SEMANTICS.get((stem.upper(), place), "")
        if not name or place == "fo" or context.is_direct3d9:
            return name
        if context.names_system_values is None and not context.shader_model:
            context.names_system_values = any(token.text[:3].upper() == "SV_" for token in context.source.tokens)
        return "" if context.shader_model or context.names_system_values else name

    def port(self, type: Type, token: Token, said: Qualified, semantic: Token | None, origin: Origin) -> Port:
        port = Port(type, token)
        outer = origin.semantic, origin.interpolation
        if semantic is not None and not origin.semantic:
            stem = semantic.text.rstrip("0123456789")
            origin.semantic, origin.number = semantic.text, int(semantic.text[len(stem) :][:9] or "0")
        if said.words:
            origin.interpolation = origin.interpolation + [word for word in said.words if word in _INTERPOLATION]
        if said.attributes:
            origin.location = number_of(said, "vk::location", origin.location)
        scope = self.context.scopes.get(type) if type.kind == STRUCT and not type.has_handle else None
        if scope is None:
            self.leaf(port, said, origin, bool(outer[0]))
        elif len(self.leaves) < MAX_LOCATIONS:
            self.context.grow(token, len(type.members) * _COST_OF_A_PORT)
            port.children = [self.port(scope.base.type, token, Qualified(), None, origin)] if scope.base else []
            for field in scope.fields.values():
                if not field.first_bit:
                    stored = type.members[field.index].type
                    port.children.append(self.port(stored, field.token, field.qualified, field.semantic, origin))
        else:
            self.context.error(token, "there are too many inputs and outputs")
        origin.semantic, origin.interpolation = outer
        if "vk::location" in said.attributes:
            origin.location = -1
        return port

    def leaf(self, port: Port, said: Qualified, origin: Origin, is_inherited: bool) -> None:
        context, token, place = self.context, port.token, origin.place
        stem = origin.semantic.rstrip("0123456789")
        port.number = origin.number
        port.semantic = f"{stem}{origin.number}" if is_inherited else origin.semantic
        origin.number += 1
        name = SPELLINGS.get(stem.upper(), "")
        if not name and (port.number == 0 or place == "fo"):
            name = self.old_name(stem, place)
        explicit = said.attributes.get("vk::builtin")
        key = f"{place} {name}{port.number}" if name else f"{place} {port.semantic}"
        if not _can_be_passed(context, port.type):
            context.error(token, f"{spell(port.type)} cannot be {PLACES[place]}")
        elif explicit is not None:
            self.explicit_built_in(port, explicit.texts[0], origin)
        elif not stem and place not in SYSTEM_ONLY:
            context.frown(token, f"'{token.text}' is {PLACES[place]}, so it needs a semantic")
            port.semantic = token.text
            self.varying(port, said, origin, False)
        elif key in self.taken and not (place == "hs" or (name == "SV_Target" and "vk::index" in said.attributes)):
            context.error(token, f"the semantic '{port.semantic}' is used twice")
        elif (name and place not in _uses(name)) or (
            not name and (place in SYSTEM_ONLY or stem.upper().startswith("SV_"))
        ):
            self.refuse_semantic(token, stem, name, place)
        elif name and _uses(name)[place]:
            self.system_value(port, name, _uses(name)[place], origin)
        else:
            self.varying(port, said, origin, name == "SV_Target")
        self.taken.add(key)
        if port.variable is not None:
            self.add_leaf(port, said, origin)

    def add_leaf(self, port: Port, said: Qualified, origin: Origin) -> None:
        assert port.variable is not None
        self.leaves.append(port)
        self.decorate(port, port.variable, said, origin)

    def refuse_semantic(self, token: Token, stem: str, name: str, place: str) -> None:
        message = f"the semantic '{stem}' cannot be {PLACES[place]}" if stem else f"{PLACES[place]} needs a semantic"
        self.context.error(token, message if name else message + self.context.suggestion(stem, lambda: list(SEMANTICS)))

    def variable(self, name: str, token: Token, type: Type, origin: Origin) -> Variable:
        storage = StorageClass.Output if origin.place in _OUTPUTS else StorageClass.Input
        variable = Variable(name, token, array_of(type, origin.count) if origin.count else type, storage)
        self.program.interface.append(variable)
        return variable

    def built_in(self, name: str, token: Token, type: Type, origin: Origin) -> Variable:
        key = name, origin.place in _OUTPUTS
        variable = self.built_ins.get(key) or (self.context.made_globals.get(name) if not key[1] else None)
        if variable is None:
            variable = self.built_ins[key] = self.variable(f"gl_{name}", token, type, origin)
            variable.decorate(Decoration.BuiltIn, [getattr(BuiltIn, name)])
        return variable

    def varying(self, port: Port, said: Qualified, origin: Origin, is_target: bool) -> None:
        type, inner = port.type, innermost(port.type)
        is_fixed = origin.place in ("vi", "fo") or origin.location >= 0
        port.is_packed = self.context.settings.packs_locations and not is_fixed
        port.is_per_patch = origin.place in ("po", "ds")
        if port.is_packed and type.kind >= MATRIX and inner.kind <= MATRIX and location_count(type) <= MAX_LOCATIONS:
            self.split(port, said, origin)
            return
        prefix = "out" if origin.place in _OUTPUTS else "in"
        stored = with_innermost(type, with_base(inner, U32)) if inner.base == B1 else type
        variable = port.variable = self.variable(f"{prefix}.var.{port.semantic}", port.token, stored, origin)
        variable.precision = precision_of(type)
        port.location, port.is_target = origin.location, is_target
        origin.location += location_count(type) if origin.location >= 0 else 0
        if is_target and port.number >= _MOST_TARGETS:
            self.context.error(port.token, f"there are only {_MOST_TARGETS} render targets")
        if "vk::index" in said.attributes:
            if origin.place != "fo" or port.location < 0:
                self.context.error(port.token, "'vk::index' is for a pixel shader's outputs that have 'vk::location'")
            variable.decorate(Decoration.Index, [number_of(said, "vk::index")])

    def split(self, port: Port, said: Qualified, origin: Origin) -> None:
        """Into a variable for each element or row, since a matrix cannot start inside a location."""
        port.children = [Port(part_of(port.type), port.token) for _ in range(port.type.count)]
        self.context.grow(port.token, len(port.children))
        for child in port.children:
            child.semantic, child.whole = port.semantic, port.whole or port
            self.varying(child, said, origin, False)
            if child.variable is not None:
                self.add_leaf(child, said, origin)

    def explicit_built_in(self, port: Port, name: str, origin: Origin) -> None:
        type_name, places = VULKAN_BUILT_INS[name]
        type = numeric_named(type_name, False) or FLOAT
        if origin.place not in places.split():
            self.context.error(port.token, f"the built-in '{name}' cannot be {PLACES[origin.place]}")
        elif port.type.components != 1 or is_float(innermost(port.type).base) != is_float(type.base):
            self.context.error(port.token, f"the built-in '{name}' must be {type_name}, not {spell(port.type)}")
        elif name == "PointSize" and origin.place == "fi":  # in a struct that the vertex shader writes
            port.is_unread = True
        else:
            port.start = 0 if name == "ViewportMaskNV" else -1
            port.variable = self.built_in(name, port.token, array_of(type, 1) if port.start == 0 else type, origin)

    def system_value(self, port: Port, name: str, built_in: str, origin: Origin) -> None:
        context, declared = self.context, port.type
        scalar, _, size = SEMANTICS[name][0].rstrip("]").partition("[")
        type = numeric_named(scalar, False) or FLOAT
        is_array = SEMANTICS[name][0].endswith("]")
        most = int(size or 8) if is_array else type.components
        is_short = origin.place in _OUTPUTS and not is_array and declared.components < most
        if is_float(innermost(declared).base) and name in ("SV_Coverage", "SV_InnerCoverage", "SV_StencilRef"):
            context.error(port.token, f"'{name}' must be uint, not {spell(declared)}")
        if declared.components > most or is_short or innermost(declared).kind > MATRIX:
            context.error(port.token, f"'{name}' must be {SEMANTICS[name][0]}, not {spell(declared)}")
            return
        if built_in == "BaryCoordKHR" and "noperspective" in origin.interpolation:
            built_in = "BaryCoordNoPerspKHR"
        port.start = 0 if is_array else -1
        variable = port.variable = self.built_in(
            built_in, port.token, array_of(type, most) if is_array else type, origin
        )
        if is_array and not size:
            self.distances.setdefault(variable, []).append(port)
        for mode in MODES.get(name, EMPTY):
            if mode in _DEPTH_PROMISES and any(self.has_mode(other) for other in _DEPTH_PROMISES if other != mode):
                context.error(port.token, f"'{name}' contradicts what this shader already promises about its depth")
            self.program.set_mode(getattr(ExecutionMode, mode), EMPTY)
        settings = context.settings
        if built_in == "FragCoord" and settings.direct3d_w and declared.components == 4:
            port.adjustment = "float4(x.xyz, 1 / x.w)"
        elif built_in == "Position" and settings.invert_y and origin.place in ("vo", "do", "go", "mo"):
            port.adjustment = "x * float4(1, -1, 1, 1)"
        elif built_in == "FrontFacing" and is_float(declared.base):
            port.adjustment = "x ? 1.0f : -1.0f"
        elif (
            settings.zero_based_vertex
            if built_in == "VertexIndex"
            else built_in == "InstanceIndex" and settings.zero_based_instance
        ):
            port.subtracted = self.built_in("Base" + built_in.removesuffix("Index"), port.token, INT, origin)
            port.adjustment = "x - first"

    def has_mode(self, name: str) -> bool:
        return decor_value(self.program.modes, getattr(ExecutionMode, name)) >= 0

    def decorate(self, port: Port, variable: Variable, said: Qualified, origin: Origin) -> None:
        place = origin.place
        is_built_in = variable.name.startswith("gl_")
        kinds: list[int] = []
        if place != "vi" and place != "fo" and (not is_built_in or "Bary" in variable.name):
            kinds = [
                _INTERPOLATION[word] for word in origin.interpolation if not is_built_in or word != "noperspective"
            ]
        if (place == "fi" or (place in ("vo", "mo") and not is_built_in)) and needs_flat(variable.type):
            kinds = [Decoration.Flat]
        if (place == "po" or place == "ds") and (not is_built_in or "TessLevel" in variable.name):
            kinds.append(Decoration.Patch)
        elif place == "mp":
            kinds.append(Decoration.PerPrimitiveEXT)
        if "precise" in said.words and port.type.kind <= MATRIX:
            variable.access |= PRECISE
            kinds += [Decoration.Invariant] if variable.name == "gl_Position" and place in _OUTPUTS else []
        for kind in kinds:
            if decor_value(variable.decorations, kind) < 0:
                variable.decorate(kind, EMPTY)
        if said.repeated:
            variable.decorations = variable.decorations + inline_decorations(said)
        if self.context.settings.reflects and port.semantic:
            decor = Decor(Decoration.UserSemantic, string_words(port.semantic))
            decor.is_string = True
            variable.decorations = [*variable.decorations, decor]

    def settle_distances(self) -> None:
        """All the clip distances share one array, in the order of their semantics' numbers; so do cull distances."""
        for variable, ports in self.distances.items():
            array = variable.type.element if variable.type.element.kind == ARRAY else variable.type
            array.length = 0
            for port in sorted(ports, key=lambda each: each.number):
                port.start = array.length
                array.length = array.components = array.length + port.type.components


def _can_be_passed(context: Context, type: Type) -> bool:
    """An array of structs is one variable, so nothing inside it can be converted or left out."""
    parts = types_within(type)
    has_structs = any(part.kind == STRUCT for part in parts)
    for part in parts:
        if part.kind > STRUCT or part.has_handle or part in context.objects or not part.components:
            return False
        if part.length_source is not None or (has_structs and part.base == B1):
            return False
    return True


def needs_flat(type: Type) -> bool:
    """Vulkan interpolates only floats."""
    return any(
        part.kind <= MATRIX and part.base != B1 and (not is_float(part.base) or part.base == F64)
        for part in types_within(type)
    )


def memory_of(port: Port, index: Expr | None) -> Expr:
    assert port.variable is not None
    whole = name_of(port.token, port.variable)
    return element_at(whole, 0) if port.is_per_vertex else whole if index is None else element_of(whole, index)


def scalar_at(context: Context, port: Port, index: Expr | None, at: int) -> Expr:
    if not port.stride or index is None:
        return element_at(memory_of(port, index), port.start + at)
    return element_of(
        memory_of(port, None), context.expand(port.token, f"index * {port.stride} + {at}", {"index": index})
    )


def _adjusted(context: Context, port: Port, value: Expr) -> Expr:
    if not port.adjustment:
        return value
    steps = Steps()
    operands = {"x": steps.hold(value)}
    if port.subtracted is not None:
        operands["first"] = name_of(port.token, port.subtracted)
    return steps.then(context.expand(port.token, port.adjustment, operands))


def read(context: Context, port: Port, index: Expr | None) -> Expr:
    """`index` chooses a vertex. It may be evaluated many times."""
    if port.is_unread:
        return zero_of(port.token, port.type)
    if port.variable is None:
        return assemble(port.token, port.type, [read(context, child, index) for child in port.children])
    if port.start < 0:
        return context.cast(_adjusted(context, port, memory_of(port, index)), port.type)
    parts = [scalar_at(context, port, index, at) for at in range(port.type.components)]
    return from_values(context, port.token, port.type, parts)


def read_all(context: Context, port: Port, array: Type) -> Expr:
    parts = [read(context, port, unsigned(port.token, index)) for index in range(array.length)]
    return assemble(port.token, array, parts)


def write(context: Context, port: Port, index: Expr | None, value: Expr, steps: Steps) -> None:
    if port.variable is None:
        value = steps.hold(value)
        for position, child in enumerate(port.children):
            part = member_of(value, position) if port.type.kind == STRUCT else element_at(value, position)
            write(context, child, index, part, steps)
    elif port.start < 0:
        memory = memory_of(port, index)
        steps.add(assignment(memory, _adjusted(context, port, context.cast(value, memory.type))))
    else:
        scalars = steps.hold(from_values(context, port.token, array_of(innermost(port.variable.type), 0), [value]))
        for at in range(port.type.components):
            steps.add(assignment(scalar_at(context, port, index, at), element_at(scalars, at)))
