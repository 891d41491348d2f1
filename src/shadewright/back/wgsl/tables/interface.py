"""WGSL's built-in values and texture types, and the execution modes that it can honour."""

from shadewright.spirv.spec import BuiltIn, Dim, ExecutionMode

# By stage, whether it is an output, and built-in: its name, its type ("" for the shader's own) and what to enable.
BUILT_INS = {
    ("vertex", False, BuiltIn.VertexIndex): ("vertex_index", "u32", ""),
    ("vertex", False, BuiltIn.VertexId): ("vertex_index", "u32", ""),
    ("vertex", False, BuiltIn.InstanceIndex): ("instance_index", "u32", ""),
    ("vertex", True, BuiltIn.Position): ("position", "vec4f", ""),
    ("vertex", True, BuiltIn.ClipDistance): ("clip_distances", "", "clip_distances"),
    ("fragment", False, BuiltIn.FragCoord): ("position", "vec4f", ""),
    ("fragment", False, BuiltIn.FrontFacing): ("front_facing", "bool", ""),
    ("fragment", False, BuiltIn.SampleId): ("sample_index", "u32", ""),
    ("fragment", False, BuiltIn.SampleMask): ("sample_mask", "u32", ""),
    ("fragment", False, BuiltIn.PrimitiveId): ("primitive_index", "u32", "primitive_index"),
    ("fragment", False, BuiltIn.SubgroupSize): ("subgroup_size", "u32", "subgroups"),
    ("fragment", False, BuiltIn.SubgroupLocalInvocationId): ("subgroup_invocation_id", "u32", "subgroups"),
    ("fragment", True, BuiltIn.FragDepth): ("frag_depth", "f32", ""),
    ("fragment", True, BuiltIn.SampleMask): ("sample_mask", "u32", ""),
    ("compute", False, BuiltIn.LocalInvocationId): ("local_invocation_id", "vec3u", ""),
    ("compute", False, BuiltIn.LocalInvocationIndex): ("local_invocation_index", "u32", ""),
    ("compute", False, BuiltIn.GlobalInvocationId): ("global_invocation_id", "vec3u", ""),
    ("compute", False, BuiltIn.WorkgroupId): ("workgroup_id", "vec3u", ""),
    ("compute", False, BuiltIn.NumWorkgroups): ("num_workgroups", "vec3u", ""),
    ("compute", False, BuiltIn.SubgroupSize): ("subgroup_size", "u32", "subgroups"),
    ("compute", False, BuiltIn.SubgroupLocalInvocationId): ("subgroup_invocation_id", "u32", "subgroups"),
    ("compute", False, BuiltIn.SubgroupId): ("subgroup_id", "u32", "subgroups"),
    ("compute", False, BuiltIn.NumSubgroups): ("num_subgroups", "u32", "subgroups"),
}

MODES = frozenset(
    [
        ExecutionMode.OriginUpperLeft,
        ExecutionMode.OriginLowerLeft,
        ExecutionMode.PixelCenterInteger,
        ExecutionMode.EarlyFragmentTests,
        ExecutionMode.DepthReplacing,
        ExecutionMode.DepthGreater,
        ExecutionMode.DepthLess,
        ExecutionMode.DepthUnchanged,
        ExecutionMode.LocalSize,
        ExecutionMode.LocalSizeId,
    ]
)

DIMENSIONS = {  # by dimension, and whether it has layers
    (Dim.Dim1D, False): "1d",
    (Dim.Dim2D, False): "2d",
    (Dim.Dim2D, True): "2d_array",
    (Dim.Dim3D, False): "3d",
    (Dim.Cube, False): "cube",
    (Dim.Cube, True): "cube_array",
    (Dim.SubpassData, False): "2d",
}

_FORMATS = """
unknown rgba32float rgba16float r32float rgba8unorm rgba8snorm rg32float rg16float rg11b10ufloat r16float rgba16unorm
rgb10a2unorm rg16unorm rg8unorm r16unorm r8unorm rgba16snorm rg16snorm rg8snorm r16snorm r8snorm rgba32sint rgba16sint
rgba8sint r32sint rg32sint rg16sint rg8sint r16sint r8sint rgba32uint rgba16uint rgba8uint r32uint rgb10a2uint rg32uint
rg16uint rg8uint r16uint r8uint
"""
FORMATS = _FORMATS.split()  # by ImageFormat
