"""Layout qualifiers that speak for the whole shader, and what a stage must have stated by its end."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final
from shadewright.front.glsl.builtin_variables import workgroup_size
from shadewright.front.glsl.context import Context
from shadewright.front.glsl.interface import finish_capture, set_xfb_stride, size_per_vertex_arrays
from shadewright.front.glsl.qualifiers import Qualified, allow_only, check_layout
from shadewright.front.glsl.tables import words
from shadewright.front.glsl.tables.words import EXCLUSIVE_MODES, MODES
from shadewright.front.symbols import Decor, Variable, decor_value
from shadewright.front.syntax import Construct
from shadewright.front.types import innermost
from shadewright.source.token import Token
from shadewright.spirv.spec import BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, StorageClass

_INPUT_PRIMITIVE: Final = EXCLUSIVE_MODES[0]
_OUTPUT_PRIMITIVE: Final = EXCLUSIVE_MODES[1]
_INTERLOCKS: Final = EXCLUSIVE_MODES[4]
# stage: [(modes of which it needs one, an example)]
_NEEDED: Final = {
    "geom": [
        (_INPUT_PRIMITIVE, "layout(triangles) in;"),
        (_OUTPUT_PRIMITIVE, "layout(triangle_strip) out;"),
        ([ExecutionMode.OutputVertices], "layout(max_vertices = 3) out;"),
    ],
    "tesc": [([ExecutionMode.OutputVertices], "layout(vertices = 3) out;")],
    "tese": [(_INPUT_PRIMITIVE, "layout(triangles) in;")],
    "mesh": [
        (_OUTPUT_PRIMITIVE, "layout(triangles) out;"),
        ([ExecutionMode.OutputVertices], "layout(max_vertices = 64) out;"),
        ([ExecutionMode.OutputPrimitivesEXT], "layout(max_primitives = 124) out;"),
    ],
}
# What a pass-through geometry shader emits for each input primitive.
_PASSED_THROUGH: Final = {
    ExecutionMode.InputPoints: (ExecutionMode.OutputPoints, 1),
    ExecutionMode.InputLines: (ExecutionMode.OutputLineStrip, 2),
    ExecutionMode.Triangles: (ExecutionMode.OutputTriangleStrip, 3),
}
_INDICES: Final = {
    "gl_PrimitivePointIndicesEXT": (ExecutionMode.OutputPoints, "points"),
    "gl_PrimitiveLineIndicesEXT": (ExecutionMode.OutputLinesEXT, "lines"),
    "gl_PrimitiveTriangleIndicesEXT": (ExecutionMode.OutputTrianglesEXT, "triangles"),
}
_NV_MODELS: Final = {"task": ExecutionModel.TaskNV, "mesh": ExecutionModel.MeshNV}
# The modes that writing a built-in brings.
_WRITTEN: Final = {
    "gl_FragDepth": ExecutionMode.DepthReplacing,
    "gl_FragStencilRefARB": ExecutionMode.StencilRefReplacingEXT,
}


def declare_defaults(context: Context, token: Token, qualified: Qualified) -> None:
    """`layout(...) in;`, `layout(...) uniform;` and so on."""
    storage = qualified.storage
    allow_only(context, qualified, [words.STORAGE], "a declaration of defaults")
    check_layout(context, qualified, storage, "default")
    layout = qualified.layout
    if qualified.precision or qualified.access or storage == "inout":
        context.error(token, "a declaration of defaults takes only a layout and one of in, out, uniform and buffer")
    if storage in context.default_packings:
        default = context.default_packings[storage]
        row_major = default.row_major if qualified.row_major is None else qualified.row_major
        context.default_packings[storage] = (qualified.packing or default).oriented(row_major)
    for name, value in layout.items():
        if name.startswith(("local_size_", "shading_rate_x", "shading_rate_y", "shading_rate_z")):
            if context.workgroup.setdefault(name, value) != value:
                context.error(qualified.layout_tokens[name], f"'{name}' already has another value")
            elif not value and not name.endswith("_id"):
                context.error(qualified.layout_tokens[name], f"'{name}' must be at least 1")
            size = context.symbols.pop("gl_WorkGroupSize", None)
            if size is not None:
                context.error(token, "the workgroup size must be declared before gl_WorkGroupSize is used")
        elif name == "xfb_buffer" or name == "stream":
            context.default_layout[name] = value
        elif name == "primitive_culling":
            context.program.capabilities.append(Capability.RayTraversalPrimitiveCullingKHR)
    if "xfb_stride" in layout:
        set_xfb_stride(context, qualified, context.default_layout.get("xfb_buffer", 0))
    apply_modes(context, qualified)
    size_per_vertex_arrays(context, token)


def apply_modes(context: Context, qualified: Qualified) -> None:
    program = context.program
    for name, value in qualified.layout.items():
        token = qualified.layout_tokens[name]
        row = MODES.get(f"{qualified.storage} {name}")
        if name == "origin_upper_left":
            program.set_mode(ExecutionMode.OriginUpperLeft, EMPTY)
        elif name == "pixel_center_integer":
            if context.features.require(token, "'pixel_center_integer'", "opengl"):
                program.set_mode(ExecutionMode.PixelCenterInteger, EMPTY)
        elif row is not None:
            _, mode, has_value = row
            rivals = [rival for group in EXCLUSIVE_MODES if mode in group for rival in group if rival != mode]
            if _has_any(context, rivals) or decor_value(program.modes, mode) not in (-1, value):
                context.error(token, f"'{token.text}' contradicts an earlier layout qualifier")
            elif has_value and not value and not name.startswith("max_"):
                context.error(token, f"'{token.text}' must be at least 1")
            program.set_mode(mode, [value] if has_value else EMPTY)
            if mode == ExecutionMode.PostDepthCoverage:
                program.set_mode(ExecutionMode.EarlyFragmentTests, EMPTY)


def _has_any(context: Context, kinds: list[int]) -> bool:
    return any(mode.kind in kinds for mode in context.program.modes)


def finish_stage(context: Context, token: Token) -> None:
    program, stage = context.program, context.stage
    if stage == "geom" and "NV_geometry_shader_passthrough" in context.features.enabled:
        for kind, (output, count) in _PASSED_THROUGH.items():
            if _has_any(context, [kind]) and not _has_any(context, _OUTPUT_PRIMITIVE):
                program.set_mode(output, EMPTY)
                program.set_mode(ExecutionMode.OutputVertices, [count])
    for kinds, example in _NEEDED.get(stage, EMPTY):
        if not _has_any(context, kinds):
            context.error(token, f"this shader needs a declaration such as '{example}'")
    if stage == "frag":
        _finish_fragment(context, token)
    elif stage == "geom":
        program.set_mode(ExecutionMode.Invocations, [1])
    elif stage == "tesc":
        for variable in program.interface:
            if variable.used and variable.name in ("gl_Layer", "gl_ViewportIndex") and not program.opengl:
                context.error(token, f"Vulkan does not let a tessellation control shader use '{variable.name}'")
    elif stage == "rahit":
        for variable in program.interface:
            if variable.used and variable.storage == StorageClass.RayPayloadKHR:
                context.error(variable.token, "an any-hit shader traces no rays; did you mean rayPayloadInEXT?")
    elif stage == "tese":
        for group in EXCLUSIVE_MODES[2:4]:
            if not _has_any(context, group):
                program.set_mode(group[0], EMPTY)
    elif stage in ("comp", "task", "mesh"):
        _finish_workgroup(context, token)
    if stage == "mesh":
        _check_indices(context, token)
    enabled = context.features.enabled
    if stage in _NV_MODELS and "NV_mesh_shader" in enabled and "EXT_mesh_shader" not in enabled:
        program.model = _NV_MODELS[stage]
    if decor_value(program.modes, ExecutionMode.Xfb) >= 0:
        finish_capture(context)
    if context.all_invariant and stage != "frag":
        _make_outputs_invariant(context)


def _finish_fragment(context: Context, token: Token) -> None:
    program = context.program
    if decor_value(program.modes, ExecutionMode.OriginUpperLeft) < 0:
        program.set_mode(ExecutionMode.OriginLowerLeft if program.opengl else ExecutionMode.OriginUpperLeft, EMPTY)
    if context.interlock_calls and not _has_any(context, _INTERLOCKS):
        program.set_mode(ExecutionMode.PixelInterlockOrderedEXT, EMPTY)
    outputs = [variable for variable in program.interface if variable.storage == StorageClass.Output]
    for variable in outputs:
        if variable.name in _WRITTEN and variable.written:
            program.set_mode(_WRITTEN[variable.name], EMPTY)
        elif variable.name == "gl_FragDepth" and variable.used:
            # It is only read, so it is undefined. As an output it would have to replace the depth.
            variable.storage, variable.decorations = StorageClass.Private, EMPTY
    colours = [variable.name for variable in outputs if decor_value(variable.decorations, Decoration.BuiltIn) < 0]
    colours = [name for name in colours if not name.startswith("gl_Secondary")]
    if len(colours) > 1 and ("gl_FragColor" in colours or "gl_FragData" in colours):
        context.error(token, f"a fragment shader cannot have both '{colours[0]}' and '{colours[1]}'")


def _finish_workgroup(context: Context, token: Token) -> None:
    program = context.program
    known = context.symbols.get("gl_WorkGroupSize")
    size = known if isinstance(known, Variable) else workgroup_size(context, token)
    if any(name.startswith("shading_rate_") for name in context.workgroup):
        rates = [context.workgroup.get(f"shading_rate_{axis}qcom", 1) for axis in "xyz"]
        program.set_mode(ExecutionMode.TileShadingRateQCOM, rates)
    elif size.specialized and program.spirv_version >= 0x10600:
        assert isinstance(size.initializer, Construct)
        program.modes.append(Decor(ExecutionMode.LocalSizeId, EMPTY))
        program.modes[-1].constants = size.initializer.arguments
    else:
        program.set_mode(ExecutionMode.LocalSize, [int(count) for count in size.value or []])
        if size.specialized:
            size.decorate(Decoration.BuiltIn, [BuiltIn.WorkgroupSize])
            program.interface.append(size)
    if not size.specialized:
        _check_derivative_groups(context, token, [int(count) for count in size.value or []])
    shared = [variable for variable in program.interface if variable.storage == StorageClass.Workgroup]
    for variable in shared if len(shared) > 1 else EMPTY:
        variable.decorate(Decoration.Aliased, EMPTY)


def _check_derivative_groups(context: Context, token: Token, size: list[int]) -> None:
    if _has_any(context, [ExecutionMode.DerivativeGroupQuadsKHR]) and (size[0] % 2 or size[1] % 2):
        context.error(token, "for derivatives in quads, local_size_x and local_size_y must be even")
    elif _has_any(context, [ExecutionMode.DerivativeGroupLinearKHR]) and size[0] * size[1] * size[2] % 4:
        context.error(token, "for linear derivatives, the size of the workgroup must be a multiple of 4")


def _check_indices(context: Context, token: Token) -> None:
    for name, (mode, word) in _INDICES.items():
        if name in context.symbols and not _has_any(context, [mode]):
            context.error(token, f"'{name}' needs 'layout({word}) out;'")


def _make_outputs_invariant(context: Context) -> None:
    for variable in context.program.interface:
        if variable.storage == StorageClass.Output:
            block = innermost(variable.type)
            for member in block.members if block.is_block else EMPTY:
                if decor_value(member.decorations, Decoration.Invariant) < 0:
                    member.decorations.append(Decor(Decoration.Invariant, EMPTY))
            if not block.is_block and decor_value(variable.decorations, Decoration.Invariant) < 0:
                variable.decorate(Decoration.Invariant, EMPTY)
