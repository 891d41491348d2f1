"""Built-in variables, stages, execution modes and qualifiers."""

from __future__ import annotations

from shadewright.spirv.spec import BuiltIn, Decoration, Dim, ExecutionMode, ExecutionModel, StorageClass

Ways = tuple[tuple[str, str], ...]  # as in `spellings`


def _needing(feature: str, names: dict[int, str]) -> dict[int, Ways]:
    return {builtin: ((feature, name),) for builtin, name in names.items()}


def _named(feature: str, builtins: str, suffix: str = "", glsl_suffix: str = "") -> dict[int, Ways]:
    """Those whose name in GLSL follows from SPIR-V's."""
    names = {getattr(BuiltIn, name + suffix): name for name in builtins.split()}
    spelt = {key: name.replace("Id", "ID").replace("Workgroup", "WorkGroup") for key, name in names.items()}
    return _needing(feature, {key: f"gl_{name}{glsl_suffix}" for key, name in spelt.items()})


def _draw_parameter(name: str) -> Ways:
    return (("GLSL 4.60", name), ("draw parameters", name + "ARB"))


_INDEX = "the vertex or instance index"
_VERTEX = (("Vulkan", "gl_VertexIndex"), (_INDEX, "gl_VertexID"))
_OF_RAYS = """LaunchId LaunchSize InstanceCustomIndex WorldRayOrigin WorldRayDirection ObjectRayOrigin
ObjectRayDirection RayTmin RayTmax IncomingRayFlags HitKind ObjectToWorld WorldToObject"""
_OF_GROUPS = "NumWorkgroups WorkgroupId LocalInvocationId GlobalInvocationId LocalInvocationIndex"
_OF_MESHES = "PrimitivePointIndicesEXT PrimitiveLineIndicesEXT PrimitiveTriangleIndicesEXT CullPrimitiveEXT"
_MASKS = "SubgroupEqMask SubgroupGeMask SubgroupGtMask SubgroupLeMask SubgroupLtMask"

BUILTINS: dict[int, Ways] = {
    **_named("anything", "Position PointSize FragCoord PointCoord FrontFacing InvocationId Layer"),
    **_named("anything", "TessLevelOuter TessLevelInner TessCoord PrimitiveId " + _OF_GROUPS),
    **_named("clip distances", "ClipDistance"),
    **_named("cull distances", "CullDistance"),
    **_named("several viewports", "ViewportIndex"),
    **_named("sample variables", "SampleId SamplePosition SampleMask"),
    **_named("helper invocations", "HelperInvocation"),
    **_named("subgroup basic operations", "SubgroupSize NumSubgroups SubgroupId"),
    **_named("subgroup ballot operations", _MASKS),
    **_named("multiview", "ViewIndex"),
    **_named("device groups", "DeviceIndex"),
    **_named("shading rates", "ShadingRate PrimitiveShadingRate", "KHR", "EXT"),
    **_named("fragment density", "FragSizeEXT FragInvocationCountEXT"),
    **_named("barycentric coordinates", "BaryCoord BaryCoordNoPersp", "KHR", "EXT"),
    **_named("mesh shaders", _OF_MESHES),
    **_named("ray tracing", _OF_RAYS, "KHR", "EXT"),
    **_named("a ray's cull mask", "CullMask", "KHR", "EXT"),
    **_named("the positions of a hit triangle", "HitTriangleVertexPositions", "KHR", "EXT"),
    **_needing("ray tracing", {BuiltIn.RayGeometryIndexKHR: "gl_GeometryIndexEXT"}),
    **_needing("anything", {BuiltIn.PatchVertices: "gl_PatchVerticesIn", BuiltIn.InstanceId: "gl_InstanceID"}),
    **_needing("subgroup basic operations", {BuiltIn.SubgroupLocalInvocationId: "gl_SubgroupInvocationID"}),
    **_needing("a stencil output", {BuiltIn.FragStencilRefEXT: "gl_FragStencilRefARB"}),
    **_needing("full coverage", {BuiltIn.FullyCoveredEXT: "gl_FragFullyCoveredNV"}),
    BuiltIn.FragDepth: (("GLSL 1.30", "gl_FragDepth"), ("a depth output", "gl_FragDepthEXT")),
    BuiltIn.VertexId: _VERTEX,
    BuiltIn.VertexIndex: _VERTEX,
    BuiltIn.InstanceIndex: (("Vulkan", "gl_InstanceIndex"), (_INDEX, "gl_InstanceID")),
    BuiltIn.BaseVertex: _draw_parameter("gl_BaseVertex"),
    BuiltIn.BaseInstance: _draw_parameter("gl_BaseInstance"),
    BuiltIn.DrawIndex: _draw_parameter("gl_DrawID"),
}

_EARLY = "a layer or viewport before the geometry stage"
_TESSELLATION = (ExecutionModel.TessellationControl, ExecutionModel.TessellationEvaluation)
# Where the stage matters, by built-in, stage and whether it is an input.
STAGE_BUILTINS: dict[tuple[int, int, bool], Ways] = {
    (BuiltIn.PrimitiveId, ExecutionModel.Geometry, True): (("anything", "gl_PrimitiveIDIn"),),
    (BuiltIn.PrimitiveId, ExecutionModel.Fragment, True): (("geometry shaders", "gl_PrimitiveID"),),
    (BuiltIn.SampleMask, ExecutionModel.Fragment, True): (("the input sample mask", "gl_SampleMaskIn"),),
    (BuiltIn.Layer, ExecutionModel.Fragment, True): (("a fragment's layer", "gl_Layer"),),
    (BuiltIn.ViewportIndex, ExecutionModel.Fragment, True): (("a fragment's viewport", "gl_ViewportIndex"),),
    **{
        (getattr(BuiltIn, name), stage, False): ((_EARLY, "gl_" + name),)
        for name in ("Layer", "ViewportIndex")
        for stage in (ExecutionModel.Vertex, ExecutionModel.TessellationEvaluation)
    },
    **{
        (BuiltIn.PointSize, stage, is_input): ((f"a point size in a {name} shader", "gl_PointSize"),)
        for name, stages in (("geometry", (ExecutionModel.Geometry,)), ("tessellation", _TESSELLATION))
        for stage in stages
        for is_input in (False, True)
    },
}

# The other integers are signed.
UNSIGNED_BUILTINS: frozenset[int] = frozenset(
    getattr(BuiltIn, name)
    for name in f"""{_OF_GROUPS} {_OF_MESHES} {_MASKS} SubgroupSize NumSubgroups SubgroupId SubgroupLocalInvocationId
    LaunchIdKHR LaunchSizeKHR IncomingRayFlagsKHR HitKindKHR CullMaskKHR""".split()
)
PER_VERTEX = (BuiltIn.Position, BuiltIn.PointSize, BuiltIn.ClipDistance, BuiltIn.CullDistance)
PER_PRIMITIVE = (
    BuiltIn.PrimitiveId,
    BuiltIn.Layer,
    BuiltIn.ViewportIndex,
    BuiltIn.CullPrimitiveEXT,
    BuiltIn.PrimitiveShadingRateKHR,
)

STAGES: dict[int, str] = {
    ExecutionModel.Vertex: "anything",
    ExecutionModel.Fragment: "anything",
    ExecutionModel.Geometry: "geometry shaders",
    ExecutionModel.GLCompute: "compute shaders",
    ExecutionModel.TaskEXT: "mesh shaders",
    ExecutionModel.MeshEXT: "mesh shaders",
    **dict.fromkeys(_TESSELLATION, "tessellation shaders"),
    **dict.fromkeys(range(ExecutionModel.RayGenerationKHR, ExecutionModel.CallableKHR + 1), "ray tracing"),
}


def _modes(storage: str, feature: str, words: str) -> dict[int, tuple[str, str, str]]:
    pairs = [word.split(":") for word in words.split()]
    return {getattr(ExecutionMode, mode): (storage, feature, word.replace("=", " = {}")) for mode, word in pairs}


_GROUPS = "DerivativeGroupQuadsKHR:derivative_group_quads{0} DerivativeGroupLinearKHR:derivative_group_linear{0}"
_DERIVATIVES = _modes("in", "derivatives in mesh shaders", _GROUPS.format("KHR"))
# By stage, the modes that are layout qualifiers: `in` or `out`, the feature, and the text with a gap for a number.
MODES: dict[int, dict[int, tuple[str, str, str]]] = {
    ExecutionModel.TessellationControl: _modes("out", "anything", "OutputVertices:vertices="),
    ExecutionModel.TessellationEvaluation: _modes(
        "in",
        "anything",
        """Triangles:triangles Quads:quads Isolines:isolines SpacingEqual:equal_spacing PointMode:point_mode
        SpacingFractionalEven:fractional_even_spacing SpacingFractionalOdd:fractional_odd_spacing
        VertexOrderCw:cw VertexOrderCcw:ccw""",
    ),
    ExecutionModel.Geometry: {
        **_modes(
            "in",
            "anything",
            """InputPoints:points InputLines:lines InputLinesAdjacency:lines_adjacency Triangles:triangles
            InputTrianglesAdjacency:triangles_adjacency""",
        ),
        **_modes("in", "geometry shader instances", "Invocations:invocations="),
        **_modes(
            "out",
            "anything",
            """OutputPoints:points OutputLineStrip:line_strip OutputTriangleStrip:triangle_strip
            OutputVertices:max_vertices=""",
        ),
    },
    ExecutionModel.Fragment: {
        **_modes("in", "early fragment tests", "EarlyFragmentTests:early_fragment_tests"),
        **_modes("in", "post-depth coverage", "PostDepthCoverage:post_depth_coverage"),
        **_modes("in", "quad control", "QuadDerivativesKHR:quad_derivatives RequireFullQuadsKHR:full_quads"),
        **_modes(
            "in",
            "fragment interlocks",
            """PixelInterlockOrderedEXT:pixel_interlock_ordered PixelInterlockUnorderedEXT:pixel_interlock_unordered
            SampleInterlockOrderedEXT:sample_interlock_ordered
            SampleInterlockUnorderedEXT:sample_interlock_unordered""",
        ),
    },
    ExecutionModel.GLCompute: _modes("in", "derivatives in compute shaders", _GROUPS.format("NV")),
    ExecutionModel.TaskEXT: _DERIVATIVES,
    ExecutionModel.MeshEXT: {
        **_DERIVATIVES,
        **_modes(
            "out",
            "anything",
            """OutputPoints:points OutputLinesEXT:lines OutputTrianglesEXT:triangles OutputVertices:max_vertices=
            OutputPrimitivesEXT:max_primitives=""",
        ),
    },
}
DEPTH_MODES = {
    ExecutionMode.DepthGreater: "depth_greater",
    ExecutionMode.DepthLess: "depth_less",
    ExecutionMode.DepthUnchanged: "depth_unchanged",
}
ENTRY_ATTRIBUTES = {
    ExecutionMode.MaximallyReconvergesKHR: ("maximal reconvergence", "maximally_reconverges"),
    ExecutionMode.SubgroupUniformControlFlowKHR: ("subgroup-uniform control flow", "subgroup_uniform_control_flow"),
}

# Of inputs and outputs, in the order that every version takes: the feature and the word.
INTERPOLATION = {
    Decoration.Invariant: ("anything", "invariant"),
    Decoration.Flat: ("flat or centroid interpolation", "flat"),
    Decoration.NoPerspective: ("interpolation without perspective", "noperspective"),
    Decoration.PerVertexKHR: ("barycentric coordinates", "pervertexEXT"),
    Decoration.PerPrimitiveEXT: ("mesh shaders", "perprimitiveEXT"),
    Decoration.Centroid: ("flat or centroid interpolation", "centroid"),
    Decoration.Sample: ("interpolation at samples", "sample"),
    Decoration.Patch: ("anything", "patch"),
}
PLACES = {
    Decoration.Location: ("anything", "location"),
    Decoration.Component: ("component numbers", "component"),
    Decoration.Index: ("dual-source blending", "index"),
    Decoration.Stream: ("vertex streams", "stream"),
    Decoration.XfbBuffer: ("transform feedback layouts", "xfb_buffer"),
    Decoration.XfbStride: ("transform feedback layouts", "xfb_stride"),
    Decoration.Offset: ("transform feedback layouts", "xfb_offset"),
}
ACCESS = {
    Decoration.Coherent: "coherent",
    Decoration.Volatile: "volatile",
    Decoration.Restrict: "restrict",
    Decoration.NonWritable: "readonly",
    Decoration.NonReadable: "writeonly",
}

# The global variables that are neither resources nor inputs and outputs.
STORAGE = {
    StorageClass.Private: "",
    StorageClass.Workgroup: "shared ",
    StorageClass.TaskPayloadWorkgroupEXT: "taskPayloadSharedEXT ",
    StorageClass.HitAttributeKHR: "hitAttributeEXT ",
    StorageClass.RayPayloadKHR: "rayPayloadEXT ",
    StorageClass.IncomingRayPayloadKHR: "rayPayloadInEXT ",
    StorageClass.CallableDataKHR: "callableDataEXT ",
    StorageClass.IncomingCallableDataKHR: "callableDataInEXT ",
}

DIMENSIONS = {
    Dim.Dim1D: ("1D textures", "1D"),
    Dim.Dim2D: ("anything", "2D"),
    Dim.Dim3D: ("3D textures", "3D"),
    Dim.Cube: ("anything", "Cube"),
    Dim.Rect: ("rectangle textures", "2DRect"),
    Dim.Buffer: ("buffer textures", "Buffer"),
    Dim.SubpassData: ("texel fetches, offsets or texture sizes", "2D"),
}
# By ImageFormat.
FORMATS = """- rgba32f rgba16f r32f rgba8 rgba8_snorm rg32f rg16f r11f_g11f_b10f r16f rgba16 rgb10_a2 rg16 rg8 r16
r8 rgba16_snorm rg16_snorm rg8_snorm r16_snorm r8_snorm rgba32i rgba16i rgba8i r32i rg32i rg16i rg8i r16i r8i rgba32ui
rgba16ui rgba8ui r32ui rgb10_a2ui rg32ui rg16ui rg8ui r16ui r8ui r64ui r64i""".split()
ES_FORMATS = """rgba32f rgba16f r32f rgba8 rgba8_snorm rgba32i rgba16i rgba8i r32i rgba32ui rgba16ui rgba8ui
r32ui""".split()
