"""Qualifiers, layout qualifiers, attributes and reserved words."""

from __future__ import annotations

from shadewright.front import types
from shadewright.front.glsl.tables.requirements import (
    BUFFERS,
    COMPUTE,
    COUNTERS,
    ENHANCED_LAYOUTS,
    IMAGES,
    INTERPOLATION,
    LEGACY,
    MESH,
    MODERN,
    PACK_420,
    RAY_STAGES,
    RAYS,
    SCOPES,
    SHADER5_LATE,
    VULKAN_GLSL,
    WORKGROUP_STAGES,
)
from shadewright.spirv.spec import Decoration, ExecutionMode, LoopControl, Op, Scope, SelectionControl, StorageClass

# Groups of qualifiers, in the order that GLSL before 4.20 demands. A declaration has one of each up to PRECISION.
INVARIANCE, INTERPOLATE, AUXILIARY, CONST, STORAGE, PRECISION, MEMORY, INTERFACE, OTHER = range(9)
NONE = -1


def _coherent(scope: int) -> int:
    return scope + 1 << types.COHERENT_SHIFT


_MEMORY = f"{IMAGES} ARB_shader_storage_buffer_object"
_HITS = "@rahit,rchit,rmiss"
_TRACERS = "@rgen,rahit,rchit,rmiss"
_CALLERS = "@rgen,rchit,rmiss,rcall"

# word: (group, requirement, its storage class, precision or access flags, its decoration)
QUALIFIERS: dict[str, tuple[int, str, int, int]] = {
    "const": (CONST, "", 0, NONE),
    "in": (STORAGE, "", StorageClass.Input, NONE),
    "out": (STORAGE, "", StorageClass.Output, NONE),
    "inout": (STORAGE, "", NONE, NONE),
    "uniform": (STORAGE, "", StorageClass.UniformConstant, NONE),
    "attribute": (STORAGE, f"{LEGACY} @vert", StorageClass.Input, NONE),
    "varying": (STORAGE, f"{LEGACY} @vert,frag", StorageClass.Output, NONE),
    "buffer": (STORAGE, BUFFERS, StorageClass.StorageBuffer, NONE),
    "shared": (STORAGE, f"{COMPUTE} {WORKGROUP_STAGES}", StorageClass.Workgroup, NONE),
    "taskPayloadSharedEXT": (STORAGE, "EXT_mesh_shader @task,mesh", StorageClass.TaskPayloadWorkgroupEXT, NONE),
    "rayPayloadEXT": (STORAGE, f"{RAYS} {_TRACERS}", StorageClass.RayPayloadKHR, NONE),
    "rayPayloadNV": (STORAGE, f"NV_ray_tracing {_TRACERS}", StorageClass.RayPayloadKHR, NONE),
    "rayPayloadInEXT": (STORAGE, f"{RAYS} {_HITS}", StorageClass.IncomingRayPayloadKHR, NONE),
    "rayPayloadInNV": (STORAGE, f"NV_ray_tracing {_HITS}", StorageClass.IncomingRayPayloadKHR, NONE),
    "hitAttributeEXT": (STORAGE, "EXT_ray_tracing @rint,rahit,rchit", StorageClass.HitAttributeKHR, NONE),
    "hitAttributeNV": (STORAGE, "NV_ray_tracing @rint,rahit,rchit", StorageClass.HitAttributeKHR, NONE),
    "callableDataEXT": (STORAGE, f"{RAYS} {_CALLERS}", StorageClass.CallableDataKHR, NONE),
    "callableDataNV": (STORAGE, f"NV_ray_tracing {_CALLERS}", StorageClass.CallableDataKHR, NONE),
    "callableDataInEXT": (STORAGE, "EXT_ray_tracing @rcall", StorageClass.IncomingCallableDataKHR, NONE),
    "callableDataInNV": (STORAGE, "NV_ray_tracing @rcall", StorageClass.IncomingCallableDataKHR, NONE),
    "hitObjectAttributeNV": (
        STORAGE,
        "NV_shader_invocation_reorder @rgen,rchit,rmiss",
        StorageClass.HitObjectAttributeNV,
        NONE,
    ),
    "hitObjectAttributeEXT": (
        STORAGE,
        "EXT_shader_invocation_reorder @rgen,rchit,rmiss",
        StorageClass.HitObjectAttributeEXT,
        NONE,
    ),
    "tileImageEXT": (STORAGE, "EXT_shader_tile_image @frag", StorageClass.TileImageEXT, NONE),
    "lowp": (PRECISION, "130 es100", types.LOW, NONE),
    "mediump": (PRECISION, "130 es100", types.MEDIUM, NONE),
    "highp": (PRECISION, "130 es100", types.HIGH, NONE),
    "invariant": (INVARIANCE, "120 es100", 0, Decoration.Invariant),
    "smooth": (INTERPOLATE, MODERN, 0, NONE),
    "flat": (INTERPOLATE, MODERN, 0, Decoration.Flat),
    "noperspective": (INTERPOLATE, "130 NV_shader_noperspective_interpolation", 0, Decoration.NoPerspective),
    "__explicitInterpAMD": (INTERPOLATE, "AMD_shader_explicit_vertex_parameter", 0, Decoration.ExplicitInterpAMD),
    "pervertexEXT": (INTERPOLATE, "EXT_fragment_shader_barycentric @frag", 0, Decoration.PerVertexKHR),
    "pervertexNV": (INTERPOLATE, "NV_fragment_shader_barycentric @frag", 0, Decoration.PerVertexKHR),
    "centroid": (AUXILIARY, "120 es300", 0, Decoration.Centroid),
    "sample": (AUXILIARY, INTERPOLATION, 0, Decoration.Sample),
    "patch": (AUXILIARY, "@tesc,tese", 0, Decoration.Patch),
    "perprimitiveEXT": (INTERFACE, "EXT_mesh_shader @mesh,frag", 0, Decoration.PerPrimitiveEXT),
    "perprimitiveNV": (INTERFACE, "NV_mesh_shader @mesh,frag", 0, Decoration.PerPrimitiveEXT),
    "perviewNV": (INTERFACE, "NV_mesh_shader @mesh", 0, Decoration.PerViewNV),
    "taskNV": (INTERFACE, "NV_mesh_shader @task,mesh", 0, Decoration.PerTaskNV),
    "readonly": (MEMORY, _MEMORY, types.READ_ONLY, Decoration.NonWritable),
    "writeonly": (MEMORY, _MEMORY, types.WRITE_ONLY, Decoration.NonReadable),
    "restrict": (MEMORY, _MEMORY, types.RESTRICT, Decoration.Restrict),
    "volatile": (MEMORY, _MEMORY, types.VOLATILE, Decoration.Volatile),
    "coherent": (MEMORY, _MEMORY, _coherent(Scope.QueueFamily), Decoration.Coherent),
    "devicecoherent": (MEMORY, SCOPES, _coherent(Scope.Device), Decoration.Coherent),
    "queuefamilycoherent": (MEMORY, SCOPES, _coherent(Scope.QueueFamily), Decoration.Coherent),
    "workgroupcoherent": (MEMORY, SCOPES, _coherent(Scope.Workgroup), Decoration.Coherent),
    "subgroupcoherent": (MEMORY, SCOPES, _coherent(Scope.Subgroup), Decoration.Coherent),
    "shadercallcoherent": (MEMORY, "EXT_ray_tracing", _coherent(Scope.ShaderCallKHR), Decoration.Coherent),
    "nonprivate": (OTHER, SCOPES, types.NON_PRIVATE, NONE),
    "nontemporal": (OTHER, "EXT_nontemporal_keyword", types.NON_TEMPORAL, NONE),
    "precise": (OTHER, SHADER5_LATE, types.PRECISE, NONE),
    "nonuniformEXT": (OTHER, "EXT_nonuniform_qualifier", types.NON_UNIFORM, NONE),
    "layout": (OTHER, "140 es300 ARB_explicit_attrib_location ARB_uniform_buffer_object " + PACK_420, 0, NONE),
    "subroutine": (OTHER, "400", 0, NONE),
    **{
        f"spirv_{word}": (OTHER, "EXT_spirv_intrinsics", 0, NONE)
        for word in "instruction execution_mode execution_mode_id decorate decorate_id decorate_string storage_class by_reference literal".split()
    },
}

_LOCATED = "in out uniform ray"
_RESOURCE = "uniform buffer"
_LAID_OUT = "uniform buffer shared task"
_BLENDS = """multiply screen overlay darken lighten colordodge colorburn hardlight softlight difference exclusion hsl_hue
hsl_saturation hsl_color hsl_luminosity all_equations"""
_XFB = f"{ENHANCED_LAYOUTS} @vert,tesc,tese,geom"
_LOCATIONS = "330 es300 ARB_explicit_attrib_location ARB_separate_shader_objects"

# name: (the storages that take it; what takes it; whether it has a value; requirement; its decoration)
LAYOUTS: dict[str, tuple[str, str, bool, str, int]] = {
    "location": (_LOCATED, "variable block member", True, _LOCATIONS, Decoration.Location),
    "component": ("in out", "variable member", True, ENHANCED_LAYOUTS, Decoration.Component),
    "index": (
        "out",
        "variable",
        True,
        "330 ARB_explicit_attrib_location EXT_blend_func_extended @frag",
        Decoration.Index,
    ),
    "binding": (_RESOURCE, "variable block", True, f"{PACK_420} es310 {COUNTERS}", Decoration.Binding),
    "set": (_RESOURCE, "variable block", True, "140 es310", Decoration.DescriptorSet),
    "input_attachment_index": ("uniform", "variable", True, VULKAN_GLSL, Decoration.InputAttachmentIndex),
    "constant_id": ("const", "variable", True, "", Decoration.SpecId),
    "push_constant": ("uniform", "block", False, VULKAN_GLSL, NONE),
    "shaderrecordext": ("buffer", "block", False, f"EXT_ray_tracing {RAY_STAGES}", NONE),
    "shaderrecordnv": ("buffer", "block", False, f"{RAYS} {RAY_STAGES}", NONE),
    "buffer_reference": ("buffer", "block", False, "EXT_buffer_reference", NONE),
    "buffer_reference_align": ("buffer", "block", True, "EXT_buffer_reference", NONE),
    "shared": (_LAID_OUT, "default block", False, "", NONE),
    "packed": (_LAID_OUT, "default block", False, "", NONE),
    "std140": (_LAID_OUT, "default block", False, "", NONE),
    "std430": (_LAID_OUT, "default block", False, f"{BUFFERS} EXT_scalar_block_layout vulkan+140", NONE),
    "scalar": (_LAID_OUT, "default block", False, "EXT_scalar_block_layout", NONE),
    "row_major": (_LAID_OUT, "default block member", False, "", NONE),
    "column_major": (_LAID_OUT, "default block member", False, "", NONE),
    "offset": (_LAID_OUT, "variable member", True, "140 es310", NONE),
    "align": (_LAID_OUT, "block member", True, "140 es310", NONE),
    "xfb_buffer": ("out", "default variable block member", True, _XFB, NONE),
    "xfb_stride": ("out", "default variable block member", True, _XFB, NONE),
    "xfb_offset": ("out", "variable block member", True, _XFB, NONE),
    "stream": ("out", "default variable block member", True, "150 @geom", NONE),
    "passthrough": (
        "in",
        "variable block member",
        False,
        "NV_geometry_shader_passthrough @geom",
        Decoration.PassthroughNV,
    ),
    "viewport_relative": ("out", "variable", False, "NV_viewport_array2", Decoration.ViewportRelativeNV),
    "secondary_view_offset": (
        "out",
        "variable",
        True,
        "NV_stereo_view_rendering",
        Decoration.SecondaryViewportRelativeNV,
    ),
    "override_coverage": ("out", "variable", False, "NV_sample_mask_override_coverage", Decoration.OverrideCoverageNV),
    "tile_attachmentqcom": ("uniform", "variable", False, "QCOM_tile_shading", NONE),
    "descriptor_heap": (_RESOURCE, "variable block", False, "EXT_descriptor_heap", NONE),
    "descriptor_stride": (_RESOURCE, "variable block", True, "EXT_descriptor_heap", NONE),
    **{
        f"blend_support_{name}": ("out", "default", False, "es320 KHR_blend_equation_advanced @frag", NONE)
        for name in _BLENDS.split()
    },
    "bank": ("uniform", "block", True, "NV_push_constant_bank", Decoration.BankNV),
    "member_offset": ("uniform", "block", True, "NV_push_constant_bank", Decoration.MemberOffsetNV),
    "num_views": ("in", "default", True, "OVR_multiview", NONE),
    "primitive_culling": ("none", "default", False, "EXT_ray_flags_primitive_culling", NONE),
    "origin_upper_left": ("in", "variable", False, "150 ARB_fragment_coord_conventions @frag", NONE),
    "pixel_center_integer": ("in", "variable", False, "150 ARB_fragment_coord_conventions @frag", NONE),
    "depth_any": ("out", "variable", False, "420 ARB_conservative_depth EXT_conservative_depth @frag", NONE),
    **{f"local_size_{axis}": ("in", "default", True, WORKGROUP_STAGES, NONE) for axis in "xyz"},
    **{f"local_size_{axis}_id": ("in", "default", True, WORKGROUP_STAGES, NONE) for axis in "xyz"},
    **{f"shading_rate_{axis}qcom": ("in", "default", True, "QCOM_tile_shading @comp", NONE) for axis in "xyz"},
}

_M = ExecutionMode
_DEPTH = "420 ARB_conservative_depth EXT_conservative_depth @frag"
_INTERLOCK = "ARB_fragment_shader_interlock @frag"
_LATE_TESTS = "AMD_shader_early_and_late_fragment_tests @frag"
_TILE = "EXT_shader_tile_image @frag"

# Layout qualifiers that are execution modes. "storage name": (requirement, mode, whether it has a value)
MODES: dict[str, tuple[str, int, bool]] = {
    "in points": ("@geom", _M.InputPoints, False),
    "in lines": ("@geom", _M.InputLines, False),
    "in lines_adjacency": ("@geom", _M.InputLinesAdjacency, False),
    "in triangles": ("@geom,tese", _M.Triangles, False),
    "in triangles_adjacency": ("@geom", _M.InputTrianglesAdjacency, False),
    "in invocations": ("400 es310 ARB_gpu_shader5 @geom", _M.Invocations, True),
    "out points": ("@geom,mesh", _M.OutputPoints, False),
    "out line_strip": ("@geom", _M.OutputLineStrip, False),
    "out triangle_strip": ("@geom", _M.OutputTriangleStrip, False),
    "out lines": ("@mesh", _M.OutputLinesEXT, False),
    "out triangles": ("@mesh", _M.OutputTrianglesEXT, False),
    "out max_vertices": ("@geom,mesh", _M.OutputVertices, True),
    "out max_primitives": (f"{MESH} @mesh", _M.OutputPrimitivesEXT, True),
    "out vertices": ("@tesc", _M.OutputVertices, True),
    "in quads": ("@tese", _M.Quads, False),
    "in isolines": ("@tese", _M.Isolines, False),
    "in equal_spacing": ("@tese", _M.SpacingEqual, False),
    "in fractional_even_spacing": ("@tese", _M.SpacingFractionalEven, False),
    "in fractional_odd_spacing": ("@tese", _M.SpacingFractionalOdd, False),
    "in cw": ("@tese", _M.VertexOrderCw, False),
    "in ccw": ("@tese", _M.VertexOrderCcw, False),
    "in point_mode": ("@tese", _M.PointMode, False),
    "in early_fragment_tests": (f"{IMAGES} @frag", _M.EarlyFragmentTests, False),
    "in early_and_late_fragment_tests_amd": (_LATE_TESTS, _M.EarlyAndLateFragmentTestsAMD, False),
    "in post_depth_coverage": ("ARB_post_depth_coverage EXT_post_depth_coverage @frag", _M.PostDepthCoverage, False),
    "in pixel_interlock_ordered": (_INTERLOCK, _M.PixelInterlockOrderedEXT, False),
    "in pixel_interlock_unordered": (_INTERLOCK, _M.PixelInterlockUnorderedEXT, False),
    "in sample_interlock_ordered": (_INTERLOCK, _M.SampleInterlockOrderedEXT, False),
    "in sample_interlock_unordered": (_INTERLOCK, _M.SampleInterlockUnorderedEXT, False),
    "in shading_rate_interlock_ordered": (_INTERLOCK, _M.ShadingRateInterlockOrderedEXT, False),
    "in shading_rate_interlock_unordered": (_INTERLOCK, _M.ShadingRateInterlockUnorderedEXT, False),
    "in quad_derivatives": ("EXT_shader_quad_control @frag", _M.QuadDerivativesKHR, False),
    "in full_quads": ("EXT_shader_quad_control @frag", _M.RequireFullQuadsKHR, False),
    "in non_coherent_color_attachment_readext": (_TILE, _M.NonCoherentColorAttachmentReadEXT, False),
    "in non_coherent_depth_attachment_readext": (_TILE, _M.NonCoherentDepthAttachmentReadEXT, False),
    "in non_coherent_stencil_attachment_readext": (_TILE, _M.NonCoherentStencilAttachmentReadEXT, False),
    "in non_coherent_attachment_readqcom": ("QCOM_tile_shading @frag", _M.NonCoherentTileAttachmentReadQCOM, False),
    "out depth_greater": (_DEPTH, _M.DepthGreater, False),
    "out depth_less": (_DEPTH, _M.DepthLess, False),
    "out depth_unchanged": (_DEPTH, _M.DepthUnchanged, False),
    **{
        f"in derivative_group_{name.lower()}{vendor.lower()}": (
            (f"{vendor}_compute_shader_derivatives {WORKGROUP_STAGES}", getattr(_M, f"DerivativeGroup{name}KHR"), False)
        )
        for name in ("Quads", "Linear")
        for vendor in ("KHR", "NV")
    },
    **{
        f"out stencil_ref_{test.lower()}_{face.lower()}_amd": (
            _LATE_TESTS,
            getattr(_M, f"StencilRef{test}{face}AMD"),
            False,
        )
        for test in ("Unchanged", "Greater", "Less")
        for face in ("Front", "Back")
    },
}

# At most one mode of each of these sets.
EXCLUSIVE_MODES = [
    [
        _M.InputPoints,
        _M.InputLines,
        _M.InputLinesAdjacency,
        _M.Triangles,
        _M.InputTrianglesAdjacency,
        _M.Quads,
        _M.Isolines,
    ],
    [_M.OutputPoints, _M.OutputLineStrip, _M.OutputTriangleStrip, _M.OutputLinesEXT, _M.OutputTrianglesEXT],
    [_M.SpacingEqual, _M.SpacingFractionalEven, _M.SpacingFractionalOdd],
    [_M.VertexOrderCcw, _M.VertexOrderCw],
    [
        _M.PixelInterlockOrderedEXT,
        _M.PixelInterlockUnorderedEXT,
        _M.SampleInterlockOrderedEXT,
        _M.SampleInterlockUnorderedEXT,
        _M.ShadingRateInterlockOrderedEXT,
        _M.ShadingRateInterlockUnorderedEXT,
    ],
    [_M.DepthGreater, _M.DepthLess, _M.DepthUnchanged],
    [_M.DerivativeGroupQuadsKHR, _M.DerivativeGroupLinearKHR],
]
INPUT_VERTICES = {
    _M.InputPoints: 1,
    _M.InputLines: 2,
    _M.InputLinesAdjacency: 4,
    _M.Triangles: 3,
    _M.InputTrianglesAdjacency: 6,
}

# In the order of SPIR-V's ImageFormat, from 1.
FORMATS = """rgba32f rgba16f r32f rgba8 rgba8_snorm rg32f rg16f r11f_g11f_b10f r16f rgba16 rgb10_a2 rg16 rg8 r16 r8
rgba16_snorm rg16_snorm rg8_snorm r16_snorm r8_snorm rgba32i rgba16i rgba8i r32i rg32i rg16i rg8i r16i r8i rgba32ui
rgba16ui rgba8ui r32ui rgb10_a2ui rg32ui rg16ui rg8ui r16ui r8ui r64ui r64i""".split()

# Attributes of statements. name: (whether it is for loops, its control bit, whether it has a value)
CONTROL_ATTRIBUTES = {
    "flatten": (False, SelectionControl.Flatten, False),
    "dont_flatten": (False, SelectionControl.DontFlatten, False),
    "branch": (False, SelectionControl.DontFlatten, False),
    "unroll": (True, LoopControl.Unroll, False),
    "dont_unroll": (True, LoopControl.DontUnroll, False),
    "loop": (True, LoopControl.DontUnroll, False),
    "dependency_infinite": (True, LoopControl.DependencyInfinite, False),
    "dependency_length": (True, LoopControl.DependencyLength, True),
    "min_iterations": (True, LoopControl.MinIterations, True),
    "max_iterations": (True, LoopControl.MaxIterations, True),
    "iteration_multiple": (True, LoopControl.IterationMultiple, True),
    "peel_count": (True, LoopControl.PeelCount, True),
    "partial_count": (True, LoopControl.PartialCount, True),
}
FUNCTION_ATTRIBUTES = {
    "subgroup_uniform_control_flow": ("EXT_subgroup_uniform_control_flow", _M.SubgroupUniformControlFlowKHR),
    "maximally_reconverges": ("EXT_maximal_reconvergence", _M.MaximallyReconvergesKHR),
}

# Statements that are one instruction. word: (requirement, opcode)
JUMPS = {
    "discard": ("@frag", Op.Kill),
    "demote": ("EXT_demote_to_helper_invocation @frag", Op.DemoteToHelperInvocation),
    "terminateInvocation": ("EXT_terminate_invocation @frag", Op.TerminateInvocation),
    "ignoreIntersectionEXT": ("EXT_ray_tracing @rahit", Op.IgnoreIntersectionKHR),
    "terminateRayEXT": ("EXT_ray_tracing @rahit", Op.TerminateRayKHR),
}


def _reserving(requirement: str, words: str) -> dict[str, str]:
    return dict.fromkeys(words.split(), requirement)


_IMAGE_SHAPES = "1D 2D 3D Cube 2DRect 1DArray 2DArray Buffer"

# Words that cannot name anything, and when. The types and qualifiers that a shader can use are reserved too.
RESERVED = {
    **_reserving(
        "",
        """break continue do for while if else true false discard return struct switch default attribute varying
        asm class union enum typedef template this goto inline noinline volatile public static extern external
        interface long short double half fixed unsigned input output hvec2 hvec3 hvec4 dvec2 dvec3 dvec4 fvec2 fvec3
        fvec4 sampler1D sampler3D sampler1DShadow sampler2DShadow sampler2DRect sampler3DRect sampler2DRectShadow
        sizeof cast namespace using""",
    ),
    **_reserving("130 es100", "precision superp flat"),
    **_reserving("110-130 es100-100", "packed"),
    **_reserving(MODERN, "case common partition active filter noperspective"),
    **_reserving("420 es300", "resource"),
    **_reserving("400 es300", "patch sample subroutine"),
    **_reserving(
        "es300",
        "coherent restrict readonly writeonly atomic_uint sampler1DArray sampler1DArrayShadow "
        + " ".join([f"{p}image{shape}" for p in ("", "i", "u") for shape in _IMAGE_SHAPES.split()])
        + " ".join(
            [f" {p}sampler{s}" for p in ("", "i", "u") for s in "1D 1DArray 2DRect Buffer 2DMS 2DMSArray".split()]
        ),
    ),
}
