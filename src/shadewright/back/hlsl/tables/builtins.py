"""What HLSL has for each built-in variable."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.spirv.spec import BuiltIn

# A system value's semantic, its type and the first shader model that has it.
SEMANTICS: Final = {
    BuiltIn.Position: ("SV_Position", "float4", 50),
    BuiltIn.FragCoord: ("SV_Position", "float4", 50),
    BuiltIn.PointSize: ("PSIZE", "float", 50),
    BuiltIn.VertexIndex: ("SV_VertexID", "uint", 50),
    BuiltIn.VertexId: ("SV_VertexID", "uint", 50),
    BuiltIn.InstanceIndex: ("SV_InstanceID", "uint", 50),
    BuiltIn.InstanceId: ("SV_InstanceID", "uint", 50),
    BuiltIn.BaseVertex: ("SV_StartVertexLocation", "int", 68),
    BuiltIn.BaseInstance: ("SV_StartInstanceLocation", "uint", 68),
    BuiltIn.PrimitiveId: ("SV_PrimitiveID", "uint", 50),
    BuiltIn.Layer: ("SV_RenderTargetArrayIndex", "uint", 50),
    BuiltIn.ViewportIndex: ("SV_ViewportArrayIndex", "uint", 50),
    BuiltIn.FrontFacing: ("SV_IsFrontFace", "bool", 50),
    BuiltIn.SampleId: ("SV_SampleIndex", "uint", 50),
    BuiltIn.SampleMask: ("SV_Coverage", "uint", 50),
    BuiltIn.FragDepth: ("SV_Depth", "float", 50),
    BuiltIn.FragStencilRefEXT: ("SV_StencilRef", "uint", 50),
    BuiltIn.FullyCoveredEXT: ("SV_InnerCoverage", "uint", 50),
    BuiltIn.WorkgroupId: ("SV_GroupID", "uint3", 50),
    BuiltIn.LocalInvocationId: ("SV_GroupThreadID", "uint3", 50),
    BuiltIn.GlobalInvocationId: ("SV_DispatchThreadID", "uint3", 50),
    BuiltIn.LocalInvocationIndex: ("SV_GroupIndex", "uint", 50),
    BuiltIn.ViewIndex: ("SV_ViewID", "uint", 61),
    BuiltIn.BaryCoordKHR: ("SV_Barycentrics", "float3", 61),
    BuiltIn.BaryCoordNoPerspKHR: ("SV_Barycentrics1", "noperspective float3", 61),
    BuiltIn.ShadingRateKHR: ("SV_ShadingRate", "uint", 64),
    BuiltIn.PrimitiveShadingRateKHR: ("SV_ShadingRate", "uint", 64),
    BuiltIn.CullPrimitiveEXT: ("SV_CullPrimitive", "bool", 65),
}

_LANE: Final = "WaveGetLaneIndex()"

# An input that is worked out: its expression and the first shader model. `{0}` is the built-in named last, if any,
# and `@(n)` the mask of the lanes before lane n.
COMPUTED: Final = {
    BuiltIn.SamplePosition: ("GetRenderTargetSamplePosition({0}) + 0.5f", 50, BuiltIn.SampleId),
    BuiltIn.HelperInvocation: ("{0} == 0u", 50, BuiltIn.SampleMask),
    BuiltIn.DeviceIndex: ("0", 50, -1),
    BuiltIn.SubgroupSize: ("WaveGetLaneCount()", 60, -1),
    BuiltIn.SubgroupLocalInvocationId: (_LANE, 60, -1),
    BuiltIn.SubgroupId: ("WaveReadLaneFirst({0}) / WaveGetLaneCount()", 60, BuiltIn.LocalInvocationIndex),
    BuiltIn.NumSubgroups: ("({threads} + WaveGetLaneCount() - 1u) / WaveGetLaneCount()", 60, -1),
    BuiltIn.SubgroupEqMask: (f"@({_LANE} + 1u) ^ @({_LANE})", 60, -1),
    BuiltIn.SubgroupLtMask: (f"@({_LANE})", 60, -1),
    BuiltIn.SubgroupLeMask: (f"@({_LANE} + 1u)", 60, -1),
    BuiltIn.SubgroupGeMask: (f"@(WaveGetLaneCount()) ^ @({_LANE})", 60, -1),
    BuiltIn.SubgroupGtMask: (f"@(WaveGetLaneCount()) ^ @({_LANE} + 1u)", 60, -1),
}

# What the host must put in a constant buffer, since Direct3D does not tell the shader: the member and its type.
FROM_HOST: Final = {
    BuiltIn.NumWorkgroups: ("workgroup_count", "uint3", "c0"),
    BuiltIn.BaseVertex: ("base_vertex", "int", "c0"),
    BuiltIn.BaseInstance: ("base_instance", "uint", "c0.y"),
    BuiltIn.DrawIndex: ("draw_index", "uint", "c0.w"),
}
