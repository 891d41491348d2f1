"""Built-in variables and constants.

A row reads "storage type; what it is; requirement". It is a SPIR-V BuiltIn, `Location n [index]`, or nothing for a
variable that the host supplies by name. A row that starts with "=" is an expression to use instead.
"""

from __future__ import annotations

from shadewright.front.glsl.tables import requirements as R

_FIXED = R.FIXED_FUNCTION
_PRIMITIVES = "150 es320 EXT_geometry_shader EXT_tessellation_shader"
_VIEWPORTS = "150 ARB_viewport_array"
_EARLY_LAYER = "ARB_shader_viewport_layer_array NV_viewport_array2 @vert,tesc,tese"
_CLIP = "130 EXT_clip_cull_distance"
_CULL = "450 ARB_cull_distance EXT_clip_cull_distance"
_BASIC = "KHR_shader_subgroup_basic"
_HITS = "@rint,rahit,rchit"
_ALONG_RAY = "@rint,rahit,rchit,rmiss"
_STEREO = "NV_stereo_view_rendering"
_PER_VIEW = "NVX_multiview_per_view_attributes"
_MASKS = ["Eq", "Ge", "Gt", "Le", "Lt"]


def _of_rays(name: str, type: str, builtin: str, stages: str) -> dict[str, str | list[str]]:
    return {f"gl_{name}{v}": f"in {type}; {builtin}KHR; {v}_ray_tracing {stages}" for v in ("EXT", "NV")}


def _fixed(storage: str, type: str, names: str, stages: str = "") -> dict[str, str | list[str]]:
    return {f"gl_{name}": f"{storage} {type}; ; {_FIXED} {stages}" for name in names.split()}


_MATRIX_FORMS = ["", "Inverse", "Transpose", "InverseTranspose"]

VARIABLES: dict[str, str | list[str]] = {
    "gl_VertexIndex": "in int; VertexIndex; vulkan @vert",
    "gl_InstanceIndex": "in int; InstanceIndex; vulkan @vert",
    "gl_VertexID": ["in int; VertexId; opengl+130 opengl+es300 @vert", f"=gl_VertexIndex; ; {R.MODERN} @vert"],
    "gl_InstanceID": [
        "in int; InstanceId; opengl @vert",
        "=gl_InstanceIndex - gl_BaseInstance; ; 420 @vert",  # older OpenGL has no first instance
        "=gl_InstanceIndex; ; 140 es300 ARB_draw_instanced @vert",
        f"in int; InstanceId; {_HITS}",
    ],
    "gl_InstanceIDARB": [
        "=gl_InstanceID; ; opengl+ARB_draw_instanced @vert",
        "=gl_InstanceIndex - gl_BaseInstance; ; 420+ARB_draw_instanced @vert",
        "=gl_InstanceIndex; ; ARB_draw_instanced @vert",
    ],
    **{
        f"gl_{name}{suffix}": f"in int; {builtin}; {requirement} {stages}"
        for name, builtin, stages in (
            ("BaseVertex", "BaseVertex", "@vert"),
            ("BaseInstance", "BaseInstance", "@vert"),
            ("DrawID", "DrawIndex", "@vert,task,mesh"),
        )
        for suffix, requirement in (("", "460"), ("ARB", "ARB_shader_draw_parameters"))
    },
    "gl_PrimitiveID": [
        f"in int; PrimitiveId; {_PRIMITIVES} {R.MESH} @tesc,tese,frag,rint,rahit,rchit",
        "out int; PrimitiveId; @geom",
    ],
    "gl_PrimitiveIDIn": "in int; PrimitiveId; @geom",
    "gl_InvocationID": "in int; InvocationId; @tesc,geom",
    "gl_PatchVerticesIn": "in int; PatchVertices; @tesc,tese",
    "gl_TessCoord": "in vec3; TessCoord; @tese",
    "gl_TessLevelOuter": ["patch out float[4]; TessLevelOuter; @tesc", "patch in float[4]; TessLevelOuter; @tese"],
    "gl_TessLevelInner": ["patch out float[2]; TessLevelInner; @tesc", "patch in float[2]; TessLevelInner; @tese"],
    "gl_Layer": [
        "out int; Layer; @geom",
        f"in int; Layer; {_PRIMITIVES} {R.MESH} @frag",
        f"out int; Layer; {_EARLY_LAYER}",
    ],
    "gl_ViewportIndex": [
        f"out int; ViewportIndex; {_VIEWPORTS} @geom",
        f"in int; ViewportIndex; {_VIEWPORTS} @frag",
        f"out int; ViewportIndex; {_EARLY_LAYER}",
    ],
    "gl_FragCoord": "in vec4; FragCoord; @frag",
    "gl_FrontFacing": "in bool; FrontFacing; @frag",
    "gl_PointCoord": "in vec2; PointCoord; @frag",
    "gl_ClipDistance": f"in float[]; ClipDistance; {_CLIP} @frag",
    "gl_CullDistance": f"in float[]; CullDistance; {_CULL} @frag",
    "gl_FragColor": f"out vec4; Location 0; {R.LEGACY} @frag",
    "gl_FragData": f"out vec4[]; Location 0; {R.LEGACY} @frag",
    "gl_SecondaryFragColorEXT": "out vec4; Location 0 1; es100-100+EXT_blend_func_extended @frag",
    "gl_SecondaryFragDataEXT": "out vec4[1]; Location 0 1; es100-100+EXT_blend_func_extended @frag",
    "gl_BoundingBox": "private vec4[2]; ; es320 @tesc",  # a hint, which SPIR-V has no way to pass on
    **{f"gl_BoundingBox{v}": f"=gl_BoundingBox; ; {v}_primitive_bounding_box @tesc" for v in ("EXT", "OES")},
    "gl_FragDepth": "out float; FragDepth; 110 es300 @frag",
    "gl_FragDepthEXT": "=gl_FragDepth; ; EXT_frag_depth @frag",
    "gl_SampleID": f"in int; SampleId; {R.SAMPLE_VARIABLES} @frag",
    "gl_SamplePosition": f"in vec2; SamplePosition; {R.SAMPLE_VARIABLES} @frag",
    "gl_SampleMaskIn": f"in int[]; SampleMask; {R.SAMPLE_VARIABLES} ARB_gpu_shader5 @frag",
    "gl_SampleMask": f"out int[]; SampleMask; {R.SAMPLE_VARIABLES} @frag",
    "gl_NumSamples": f"uniform int; ; {R.SAMPLE_VARIABLES} @frag",
    "gl_HelperInvocation": "in bool; HelperInvocation; 450 es310 @frag",
    "gl_FragStencilRefARB": "out int; FragStencilRefEXT; ARB_shader_stencil_export @frag",
    "gl_NumWorkGroups": f"in uvec3; NumWorkgroups; {R.WORKGROUP_STAGES}",
    "gl_WorkGroupID": f"in uvec3; WorkgroupId; {R.WORKGROUP_STAGES}",
    "gl_LocalInvocationID": f"in uvec3; LocalInvocationId; {R.WORKGROUP_STAGES}",
    "gl_GlobalInvocationID": f"in uvec3; GlobalInvocationId; {R.WORKGROUP_STAGES}",
    "gl_LocalInvocationIndex": f"in uint; LocalInvocationIndex; {R.WORKGROUP_STAGES}",
    "gl_DeviceIndex": "in int; DeviceIndex; EXT_device_group",
    "gl_ViewIndex": "in int; ViewIndex; EXT_multiview @vert,tesc,tese,geom,mesh,frag",
    "gl_ViewID_OVR": "in uint; ViewIndex; OVR_multiview @vert,tesc,tese,geom,mesh,frag",
    "gl_SubgroupSize": f"in uint; SubgroupSize; {_BASIC}",
    "gl_SubgroupInvocationID": f"in uint; SubgroupLocalInvocationId; {_BASIC}",
    "gl_NumSubgroups": f"in uint; NumSubgroups; {_BASIC} {R.WORKGROUP_STAGES}",
    "gl_SubgroupID": f"in uint; SubgroupId; {_BASIC} {R.WORKGROUP_STAGES}",
    **{f"gl_Subgroup{m}Mask": f"in uvec4; Subgroup{m}Mask; KHR_shader_subgroup_ballot" for m in _MASKS},
    **{f"gl_SubGroup{m}MaskARB": f"=packUint2x32(gl_Subgroup{m}Mask.xy); ; ARB_shader_ballot" for m in _MASKS},
    "gl_SubGroupSizeARB": "=gl_SubgroupSize; ; ARB_shader_ballot",
    "gl_SubGroupInvocationARB": "=gl_SubgroupInvocationID; ; ARB_shader_ballot",
    "gl_ShadingRateEXT": "in int; ShadingRateKHR; EXT_fragment_shading_rate @frag",
    "gl_PrimitiveShadingRateEXT": "out int; PrimitiveShadingRateKHR; EXT_fragment_shading_rate @vert,geom",
    "gl_FragSizeEXT": "in ivec2; FragSizeEXT; EXT_fragment_invocation_density @frag",
    "gl_FragInvocationCountEXT": "in int; FragInvocationCountEXT; EXT_fragment_invocation_density @frag",
    "gl_FragmentSizeNV": "in ivec2; FragSizeEXT; NV_shading_rate_image @frag",
    "gl_InvocationsPerPixelNV": "in int; FragInvocationCountEXT; NV_shading_rate_image @frag",
    "gl_FragFullyCoveredNV": "in bool; FullyCoveredEXT; NV_conservative_raster_underestimation @frag",
    **{
        f"gl_BaryCoord{kind}{vendor}": f"in vec3; BaryCoord{kind}KHR; {vendor}_fragment_shader_barycentric @frag"
        for kind in ("", "NoPersp")
        for vendor in ("EXT", "NV")
    },
    **{
        f"gl_BaryCoord{kind}AMD": f"in vec{3 if kind == 'PullModel' else 2}; BaryCoord{kind}AMD; AMD_shader_explicit_vertex_parameter @frag"
        for kind in "NoPersp NoPerspCentroid NoPerspSample Smooth SmoothCentroid SmoothSample PullModel".split()
    },
    "gl_PrimitivePointIndicesEXT": "perprimitiveEXT out uint[]; PrimitivePointIndicesEXT; EXT_mesh_shader @mesh",
    "gl_PrimitiveLineIndicesEXT": "perprimitiveEXT out uvec2[]; PrimitiveLineIndicesEXT; EXT_mesh_shader @mesh",
    "gl_PrimitiveTriangleIndicesEXT": "perprimitiveEXT out uvec3[]; PrimitiveTriangleIndicesEXT; EXT_mesh_shader @mesh",
    "gl_TaskCountNV": "out uint; TaskCountNV; NV_mesh_shader @task",
    "gl_PrimitiveCountNV": "out uint; PrimitiveCountNV; NV_mesh_shader @mesh",
    "gl_PrimitiveIndicesNV": "out uint[]; PrimitiveIndicesNV; NV_mesh_shader @mesh",
    "gl_MeshViewCountNV": "in uint; MeshViewCountNV; NV_mesh_shader @task,mesh",
    "gl_MeshViewIndicesNV": "in uint[4]; MeshViewIndicesNV; NV_mesh_shader @task,mesh",
    **_of_rays("LaunchID", "uvec3", "LaunchId", R.RAY_STAGES),
    **_of_rays("LaunchSize", "uvec3", "LaunchSize", R.RAY_STAGES),
    **_of_rays("InstanceCustomIndex", "int", "InstanceCustomIndex", _HITS),
    **_of_rays("WorldRayOrigin", "vec3", "WorldRayOrigin", _ALONG_RAY),
    **_of_rays("WorldRayDirection", "vec3", "WorldRayDirection", _ALONG_RAY),
    **_of_rays("ObjectRayOrigin", "vec3", "ObjectRayOrigin", _HITS),
    **_of_rays("ObjectRayDirection", "vec3", "ObjectRayDirection", _HITS),
    **_of_rays("RayTmin", "float", "RayTmin", _ALONG_RAY),
    **_of_rays("RayTmax", "float", "RayTmax", _ALONG_RAY),
    **_of_rays("IncomingRayFlags", "uint", "IncomingRayFlags", _ALONG_RAY),
    **_of_rays("HitKind", "uint", "HitKind", "@rahit,rchit"),
    **_of_rays("ObjectToWorld", "mat4x3", "ObjectToWorld", _HITS),
    **_of_rays("WorldToObject", "mat4x3", "WorldToObject", _HITS),
    "gl_HitTEXT": "=gl_RayTmaxEXT; ; EXT_ray_tracing @rahit,rchit",
    "gl_HitTNV": "=gl_RayTmaxNV; ; NV_ray_tracing @rahit,rchit",
    "gl_ObjectToWorld3x4EXT": f"=transpose(gl_ObjectToWorldEXT); ; EXT_ray_tracing {_HITS}",
    "gl_WorldToObject3x4EXT": f"=transpose(gl_WorldToObjectEXT); ; EXT_ray_tracing {_HITS}",
    "gl_GeometryIndexEXT": f"in int; RayGeometryIndexKHR; EXT_ray_tracing {_HITS}",
    "gl_CullMaskEXT": f"in uint; CullMaskKHR; EXT_ray_cull_mask {_ALONG_RAY}",
    "gl_HitTriangleVertexPositionsEXT": "in vec3[3]; HitTriangleVertexPositionsKHR; EXT_ray_tracing_position_fetch @rahit,rchit",
    "gl_CurrentRayTimeNV": f"in float; CurrentRayTimeNV; NV_ray_tracing_motion_blur {_ALONG_RAY}",
    "gl_ClusterIDNV": "in int; ClusterIDNV; NV_cluster_acceleration_structure @rahit,rchit",
    **{
        f"gl_{name}": f"in {type}; {name}; {requirement}"
        for requirement, members in (
            (
                "NV_linear_swept_spheres @rahit,rchit",
                "bool HitIsSphereNV, bool HitIsLSSNV, vec3 HitSpherePositionNV, float HitSphereRadiusNV, vec3[2] HitLSSPositionsNV, float[2] HitLSSRadiiNV",
            ),
            (
                f"NV_displacement_micromap {R.RAY_STAGES}",
                "vec3[3] HitMicroTriangleVertexPositionsNV, vec2[3] HitMicroTriangleVertexBarycentricsNV, uint HitKindFrontFacingMicroTriangleNV, uint HitKindBackFacingMicroTriangleNV",
            ),
            ("NV_shader_sm_builtins", "uint WarpsPerSMNV, uint SMCountNV, uint WarpIDNV, uint SMIDNV"),
            (
                "ARM_shader_core_builtins",
                "uint CoreCountARM, uint CoreIDARM, uint CoreMaxIDARM, uint WarpIDARM, uint WarpMaxIDARM",
            ),
            ("QCOM_tile_shading @frag,comp", "uvec2 TileOffsetQCOM, uvec3 TileDimensionQCOM, uvec2 TileApronSizeQCOM"),
        )
        for type, name in [member.split() for member in members.split(", ")]
    },
    "gl_ViewportMask": "out int[]; ViewportMaskNV; NV_viewport_array2 @vert,tese,geom",
    "gl_SecondaryPositionNV": f"out vec4; SecondaryPositionNV; {_STEREO} @vert,tese,geom",
    "gl_SecondaryViewportMaskNV": f"out int[]; SecondaryViewportMaskNV; {_STEREO} @vert,tese,geom",
    "gl_PositionPerViewNV": f"out vec4[]; PositionPerViewNV; {_PER_VIEW} @vert,tese,geom",
    "gl_ViewportMaskPerViewNV": f"out int[]; ViewportMaskPerViewNV; {_PER_VIEW} @vert,tese,geom",
    "gl_DepthRange": "uniform gl_DepthRangeParameters; ; ",
    **_fixed("in", "vec4", "Vertex " + " ".join([f"MultiTexCoord{unit}" for unit in range(8)]), "@vert"),
    **_fixed("in", "vec3", "Normal", "@vert"),
    **_fixed("out", "vec4", "BackColor BackSecondaryColor", "@vert"),
    **_fixed("in", "float", "FogCoord", "@vert"),
    **{
        f"gl_{n}": [f"in vec4; ; {_FIXED} @vert", f"=gl_Front{n}; ; {_FIXED} @frag"]
        for n in ("Color", "SecondaryColor")
    },
    **{
        f"gl_{name}": [f"out {type}; ; {_FIXED} @vert", f"in {type}; ; {_FIXED} @frag"]
        for name, type in (
            ("FrontColor", "vec4"),
            ("FrontSecondaryColor", "vec4"),
            ("TexCoord", "vec4[]"),
            ("FogFragCoord", "float"),
        )
    },
    **_fixed(
        "uniform",
        "mat4",
        " ".join(
            [f"{m}Matrix{form}" for m in ("ModelView", "Projection", "ModelViewProjection") for form in _MATRIX_FORMS]
        ),
    ),
    **_fixed("uniform", "mat4[8]", " ".join([f"TextureMatrix{form}" for form in _MATRIX_FORMS])),
    **_fixed("uniform", "mat3", "NormalMatrix"),
    **_fixed("uniform", "float", "NormalScale"),
    **_fixed(
        "uniform",
        "vec4[8]",
        "ClipPlane TextureEnvColor " + " ".join([f"{s}Plane{c}" for s in ("Eye", "Object") for c in "STRQ"]),
    ),
    **_fixed("uniform", "gl_PointParameters", "Point"),
    **_fixed("uniform", "gl_MaterialParameters", "FrontMaterial BackMaterial"),
    **_fixed("uniform", "gl_LightSourceParameters[8]", "LightSource"),
    **_fixed("uniform", "gl_LightModelParameters", "LightModel"),
    **_fixed("uniform", "gl_LightModelProducts", "FrontLightModelProduct BackLightModelProduct"),
    **_fixed("uniform", "gl_LightProducts[8]", "FrontLightProduct BackLightProduct"),
    **_fixed("uniform", "gl_FogParameters", "Fog"),
}

# The members of built-in blocks. name: (type, BuiltIn, requirement)
_VERTEX = {
    "gl_Position": ("vec4", "Position", ""),
    "gl_PointSize": ("float", "PointSize", ""),
    "gl_ClipDistance": ("float[]", "ClipDistance", _CLIP),
    "gl_CullDistance": ("float[]", "CullDistance", _CULL),
}
_VERTEX_IN = _VERTEX | {
    "gl_SecondaryPositionNV": ("vec4", "SecondaryPositionNV", _STEREO),
    "gl_PositionPerViewNV": ("vec4[]", "PositionPerViewNV", _PER_VIEW),
}
_VERTEX_OUT = _VERTEX_IN | {
    "gl_ViewportMask": ("int[]", "ViewportMaskNV", "NV_viewport_array2"),
    "gl_SecondaryViewportMaskNV": ("int[]", "SecondaryViewportMaskNV", _STEREO),
    "gl_ViewportMaskPerViewNV": ("int[]", "ViewportMaskPerViewNV", _PER_VIEW),
}
_VERTEX_NV = _VERTEX | {
    "gl_PositionPerViewNV": ("vec4[4]", "PositionPerViewNV", ""),
    "gl_ClipDistancePerViewNV": ("float[4][]", "ClipDistancePerViewNV", ""),
    "gl_CullDistancePerViewNV": ("float[4][]", "CullDistancePerViewNV", ""),
}
_PRIMITIVE = {
    "gl_PrimitiveID": ("int", "PrimitiveId", ""),
    "gl_Layer": ("int", "Layer", ""),
    "gl_ViewportIndex": ("int", "ViewportIndex", ""),
}
_PRIMITIVE_EXT = _PRIMITIVE | {
    "gl_CullPrimitiveEXT": ("bool", "CullPrimitiveEXT", ""),
    "gl_PrimitiveShadingRateEXT": ("int", "PrimitiveShadingRateKHR", "EXT_fragment_shading_rate"),
}
_PRIMITIVE_NV = _PRIMITIVE | {
    "gl_ViewportMask": ("int[]", "ViewportMaskNV", ""),
    "gl_LayerPerViewNV": ("int[4]", "LayerPerViewNV", ""),
    "gl_ViewportMaskPerViewNV": ("int[4][]", "ViewportMaskPerViewNV", ""),
}

# instance name, empty for the block whose members are global: (block name, storage, requirement, members)
BLOCKS = {
    "": ("gl_PerVertex", "out", "@vert,tese,geom", _VERTEX),
    "gl_in": ("gl_PerVertex", "in", "@tesc,tese,geom", _VERTEX_IN),
    "gl_out": ("gl_PerVertex", "out", "@tesc", _VERTEX_OUT),
    "gl_MeshVerticesEXT": ("gl_MeshPerVertexEXT", "out", "EXT_mesh_shader @mesh", _VERTEX),
    "gl_MeshPrimitivesEXT": ("gl_MeshPerPrimitiveEXT", "out", "EXT_mesh_shader @mesh", _PRIMITIVE_EXT),
    "gl_MeshVerticesNV": ("gl_MeshPerVertexNV", "out", "NV_mesh_shader @mesh", _VERTEX_NV),
    "gl_MeshPrimitivesNV": ("gl_MeshPerPrimitiveNV", "out", "NV_mesh_shader @mesh", _PRIMITIVE_NV),
}
