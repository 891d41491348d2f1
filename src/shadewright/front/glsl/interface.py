"""The rules for a stage's inputs and outputs."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final
from shadewright.front import types
from shadewright.front.glsl.context import Context
from shadewright.front.glsl.features import STAGE_NAMES
from shadewright.front.glsl.qualifiers import Qualified
from shadewright.front.glsl.tables import words
from shadewright.front.glsl.type_names import spell
from shadewright.front.packing import SCALAR_PACKING
from shadewright.front.symbols import Decor, Variable, decor_value
from shadewright.front.types import ARRAY, B1, MATRIX, READ_ONLY, STRUCT, WIDTHS, Type, innermost, types_within
from shadewright.source.token import Token
from shadewright.spirv.layout import round_up
from shadewright.spirv.spec import BuiltIn, Decoration, ExecutionMode, StorageClass

_MAX_PATCH_VERTICES: Final = 32
_MAX_VIEWS: Final = 4
_NOT_INTERPOLATED: Final = (Decoration.Flat, Decoration.PerVertexKHR, Decoration.ExplicitInterpAMD)


def has_decoration(variable: Variable, kind: int) -> bool:
    """On the variable, or on the first member of its block."""
    block = innermost(variable.type)
    members = block.members[0].decorations if block.is_block and block.members else EMPTY
    return decor_value(variable.decorations, kind) >= 0 or decor_value(members, kind) >= 0


def is_per_vertex(context: Context, variable: Variable) -> bool:
    """Whether its outer dimension counts vertices or primitives, and so takes no locations."""
    is_input, stage = variable.storage == StorageClass.Input, context.stage
    if decor_value(variable.decorations, Decoration.BuiltIn) >= 0:
        return stage == "mesh" and variable.name.startswith("gl_Primitive") and variable.type.kind == ARRAY
    if stage == "frag":
        return is_input and has_decoration(variable, Decoration.PerVertexKHR)
    if has_decoration(variable, Decoration.Patch) or has_decoration(variable, Decoration.PerTaskNV):
        return False
    if stage == "geom":
        return is_input and (variable.type.kind == ARRAY or not has_decoration(variable, Decoration.PassthroughNV))
    return stage == "tesc" or (stage == "tese" and is_input) or (stage == "mesh" and not is_input)


def per_vertex_length(context: Context, variable: Variable) -> int:
    """0 until the layout qualifier that gives it has been seen."""
    modes = context.program.modes
    if variable.storage == StorageClass.Input:
        if context.stage != "geom":
            return 3 if context.stage == "frag" else _MAX_PATCH_VERTICES
        return max([words.INPUT_VERTICES.get(mode.kind, 0) for mode in modes] + [0])
    primitives = max(decor_value(modes, ExecutionMode.OutputPrimitivesEXT), 0)
    if decor_value(variable.decorations, Decoration.BuiltIn) == BuiltIn.PrimitiveIndicesNV:
        corners = {ExecutionMode.OutputPoints: 1, ExecutionMode.OutputLinesEXT: 2, ExecutionMode.OutputTrianglesEXT: 3}
        return primitives * max([corners.get(mode.kind, 0) for mode in modes] + [0])
    if has_decoration(variable, Decoration.PerPrimitiveEXT):
        return primitives
    return max(decor_value(modes, ExecutionMode.OutputVertices), 0)


def size_per_vertex_arrays(context: Context, token: Token) -> None:
    waiting: list[Variable] = []
    for variable in context.per_vertex_arrays:
        length, type = per_vertex_length(context, variable), variable.type
        if not length:
            waiting.append(variable)
        elif type.length and type.length != length and not (context.stage == "frag" and type.length < length):
            context.error(
                variable.token or token, f"'{variable.name}' must have {length} elements in this shader, or no size"
            )
        elif type.extent > length:
            context.error(token, f"'{variable.name}' has {length} elements, but element {type.extent - 1} is used")
        elif not type.length:
            type.length = length
            type.components = length * type.element.components
    context.per_vertex_arrays = waiting


def size_per_view(type: Type) -> None:
    if type.kind == ARRAY and not type.length:
        type.length = _MAX_VIEWS


def add_stage_variable(context: Context, variable: Variable, token: Token) -> None:
    context.program.interface.append(variable)
    if variable.storage == StorageClass.Input:
        variable.access |= READ_ONLY
    elif context.stage == "mesh" and "EXT_mesh_shader" in context.features.enabled:
        variable.access |= types.WRITE_ONLY
    if is_per_vertex(context, variable):
        if variable.type.kind == ARRAY:
            context.per_vertex_arrays.append(variable)
            size_per_vertex_arrays(context, token)
        elif variable.type is not types.ERROR:
            context.error(
                token, f"'{variable.name or token.text}' must be an array, with an element for each vertex or primitive"
            )


def check_stage_qualifiers(context: Context, token: Token, qualified: Qualified, storage: str) -> None:
    stage = context.stage
    is_edge = (stage == "vert" and storage == "in") or (stage == "frag" and storage == "out")
    if (
        stage == "comp"
        or stage[0] == "r"
        or (stage in ("task", "mesh") and storage == "in" and "taskNV" not in qualified.words)
    ):
        if not qualified.spirv and "taskNV" not in qualified.words:
            context.error(token, f"a {STAGE_NAMES[stage]} shader cannot declare '{storage}' variables")
    if "location" in qualified.layout and not is_edge:
        at = qualified.layout_tokens["location"]
        context.features.require(at, "a location between two stages", "410 es310 ARB_separate_shader_objects")
    for word, at in qualified.words.items():
        group = words.QUALIFIERS[word][0]
        if group in (words.CONST, words.MEMORY) or (is_edge and group in (words.INTERPOLATE, words.AUXILIARY)):
            context.error(at, f"'{word}' cannot be used on a {STAGE_NAMES[stage]} shader's '{storage}'")
        elif word == "invariant" and storage == "in" and (stage == "vert" or context.features.allows("420 es300")):
            context.error(at, "'invariant' can only be used on outputs")
        elif word.startswith("perprimitive") and (storage == "in") != (stage == "frag"):
            context.error(at, f"'{word}' is for a mesh shader's outputs and a fragment shader's inputs")
        elif word == "patch" and (storage == "in") != (stage == "tese"):
            context.error(at, "'patch' is for a control shader's outputs and an evaluation shader's inputs")
        elif word in ("in", "out") and not context.features.allows("130 es300"):
            context.error(at, f"a global '{word}' needs a later #version; here it is 'attribute' or 'varying'")


def check_stage_type(context: Context, token: Token, type: Type, storage: str, decorations: list[Decor]) -> None:
    stage = context.stage
    is_attribute, is_colour = stage == "vert" and storage == "in", stage == "frag" and storage == "out"
    parts = types_within(type) if type.kind >= ARRAY else [type]
    for part in parts:
        is_discrete = types.is_integer(part.base) or part.base == types.F64
        refused = part.base == B1 or part.has_handle or part.kind == types.COOPERATIVE
        refused = refused or types.BF16 <= part.base <= types.E5M2 or part.kind == types.REFERENCE or part.rows > 4
        refused = refused or (part.kind == STRUCT and (is_attribute or is_colour or context.version < 130))
        refused = refused or (part.kind == ARRAY and is_attribute and (context.es or context.version < 150))
        refused = refused or (is_colour and (part.kind == MATRIX or WIDTHS[part.base] == 64))
        if refused or (is_discrete and context.version < 130):
            context.error(token, f"a {STAGE_NAMES[stage]} shader's '{storage}' cannot be or hold {spell(part)}")
            return
        needs_flat = (stage == "frag" and storage == "in") or (
            stage == "vert" and storage == "out" and context.es and context.version == 300
        )
        if is_discrete and needs_flat and not any(decor.kind in _NOT_INTERPOLATED for decor in decorations):
            context.error(token, f"'{token.text}' must be 'flat': {spell(part)} cannot be interpolated")
            return
    component = decor_value(decorations, Decoration.Component)
    if component >= 0:
        inner = innermost(type)
        slots = inner.rows * (2 if WIDTHS[inner.base] == 64 else 1)
        if inner.kind >= MATRIX or component + slots > 4 or (WIDTHS[inner.base] == 64 and component & 1):
            context.error(token, f"{spell(type)} cannot start at component {component}")


def one_view(type: Type, decorations: list[Decor]) -> Type:
    return type.element if type.kind == ARRAY and decor_value(decorations, Decoration.PerViewNV) >= 0 else type


def location_count(type: Type) -> int:
    if type.kind == ARRAY:
        return (type.length or max(type.extent, 1)) * location_count(type.element)
    if type.kind == STRUCT:
        return sum([location_count(one_view(member.type, member.decorations)) for member in type.members])
    return type.columns * (2 if WIDTHS[type.base] == 64 and type.rows > 2 else 1)


def capture_decorations(context: Context, qualified: Qualified, is_captured: bool) -> list[Decor]:
    """Transform feedback and vertex streams of an output or output block."""
    layout = context.default_layout | qualified.layout if context.default_layout else qualified.layout
    decorations = [Decor(Decoration.Stream, [layout["stream"]])] if layout.get("stream") else []
    buffer = layout.get("xfb_buffer", 0)
    if "xfb_stride" in qualified.layout:
        set_xfb_stride(context, qualified, buffer)
    if is_captured or "xfb_buffer" in qualified.layout:
        context.program.set_mode(ExecutionMode.Xfb, EMPTY)
        decorations.append(Decor(Decoration.XfbBuffer, [buffer]))
    return decorations


def set_xfb_stride(context: Context, qualified: Qualified, buffer: int) -> None:
    stride = qualified.layout["xfb_stride"]
    context.program.set_mode(ExecutionMode.Xfb, EMPTY)
    if context.xfb_strides.setdefault(buffer, stride) != stride:
        context.error(
            qualified.layout_tokens["xfb_stride"], f"transform feedback buffer {buffer} already has another stride"
        )


def captured_size(type: Type) -> int:
    return round_up(SCALAR_PACKING.size(type), SCALAR_PACKING.alignment(type))


def finish_capture(context: Context) -> None:
    buffers: dict[int, list[Variable]] = {}
    for variable in context.program.interface:
        buffer = decor_value(variable.decorations, Decoration.XfbBuffer)
        if buffer >= 0:
            buffers.setdefault(buffer, []).append(variable)
    for buffer, outputs in buffers.items():
        needed = _captured_length(context, outputs)
        stride = context.xfb_strides.get(buffer, needed)  # with none stated, it is as long as what it captures
        if stride < needed or stride >> 32:
            context.error(outputs[0].token, f"transform feedback buffer {buffer} needs a stride of at least {needed}")
        for variable in outputs:
            variable.decorate(Decoration.XfbStride, [stride])


def _captured_length(context: Context, outputs: list[Variable]) -> int:
    """Also checks the offsets."""
    spans: list[tuple[int, int, Variable]] = []
    alignment = 1
    for variable in outputs:
        parts = [(member.decorations, member.type) for member in innermost(variable.type).members]
        for decorations, type in [*parts, (variable.decorations, variable.type)]:
            offset = decor_value(decorations, Decoration.Offset)
            if offset >= 0:
                if offset % SCALAR_PACKING.alignment(type):
                    message = f"xfb_offset {offset} is not a multiple of the size of its components"
                    context.error(variable.token, message)
                alignment = max(alignment, SCALAR_PACKING.alignment(type))
                spans.append((offset, offset + captured_size(type), variable))
    reached = 0
    for start, end, variable in sorted(spans, key=lambda span: span[0]):
        if start < reached:
            context.error(variable.token, f"xfb_offset {start} overlaps another output")
        reached = max(reached, end)
    return round_up(reached, alignment)
