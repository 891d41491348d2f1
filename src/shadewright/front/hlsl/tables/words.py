"""HLSL's keywords, the names of its object types, and its predefined constants."""

from __future__ import annotations

from shadewright.spirv.spec import Dim

# Words before a declaration, each with what it means.
QUALIFIERS = {
    "const": "The value never changes after its initializer.",
    "static": "A global that the host does not set, a local that keeps its value, or a member shared by all instances.",
    "extern": "The host sets this global. That is the default.",
    "uniform": "The host sets this value; it is the same for a whole draw or dispatch.",
    "groupshared": "One copy in memory that all threads of a group share.",
    "volatile": "A hint that the value changes often. It has no effect.",
    "inline": "A hint to inline the function. It has no effect.",
    "export": "A library makes this function available to other modules.",
    "in": "The argument is copied into the function.",
    "out": "The parameter is copied to the argument when the function returns.",
    "inout": "The argument is copied in, and copied back when the function returns.",
    "row_major": "In a buffer, the components of each row lie together.",
    "column_major": "In a buffer, the components of each column lie together.",
    "nointerpolation": "Every pixel gets the value of the primitive's first vertex.",
    "noperspective": "Interpolated in screen space, with no perspective correction.",
    "centroid": "Interpolated at a point inside the covered part of the pixel.",
    "linear": "Interpolated with perspective correction. That is the default.",
    "center": "Interpolated at the pixel's centre. That is the default.",
    "sample": "Interpolated at each sample, so the shader runs once for each.",
    "precise": "The arithmetic behind this value is neither fused nor reordered.",
    "shared": "Effects share this variable. It has no effect on a shader.",
    "globallycoherent": "Writes become visible to other thread groups after a barrier.",
    "reordercoherent": "Writes stay visible when threads are reordered.",
    "snorm": "The texels are numbers from -1 to 1.",
    "unorm": "The texels are numbers from 0 to 1.",
    "point": "A geometry shader takes one vertex.",
    "line": "A geometry shader takes the two vertices of a line.",
    "triangle": "A geometry shader takes the three vertices of a triangle.",
    "lineadj": "A geometry shader takes a line with its two neighbouring vertices.",
    "triangleadj": "A geometry shader takes a triangle with its three neighbouring vertices.",
    "vertices": "The array of vertices that a mesh shader writes.",
    "indices": "The array in which a mesh shader lists the vertices of each primitive.",
    "primitives": "The array of values that a mesh shader writes for each primitive.",
    "payload": "What the amplification shader passed to this mesh shader.",
}
RESERVED = set(
    "break case cbuffer class const continue default discard do else enum extern false for groupshared if in inline "
    "inout interface namespace out return row_major column_major sizeof static struct switch tbuffer this true "
    "typedef uniform void volatile while".split()
)

# Shape: (dimension, arrayed, multisampled)
TEXTURE_SHAPES = {
    "1D": (Dim.Dim1D, False, False),
    "1DArray": (Dim.Dim1D, True, False),
    "2D": (Dim.Dim2D, False, False),
    "2DArray": (Dim.Dim2D, True, False),
    "2DMS": (Dim.Dim2D, False, True),
    "2DMSArray": (Dim.Dim2D, True, True),
    "3D": (Dim.Dim3D, False, False),
    "Cube": (Dim.Cube, False, False),
    "CubeArray": (Dim.Cube, True, False),
}
_TEXEL_BUFFER = (Dim.Buffer, False, False)
# Name: (shape, role). The role is as in front.types.Image.
IMAGES = {
    **{f"Texture{name}": (shape, "texture") for name, shape in TEXTURE_SHAPES.items()},
    **{
        f"{prefix}Texture{name}": (shape, "image")
        for prefix in ("RW", "RasterizerOrdered")
        for name, shape in TEXTURE_SHAPES.items()
        if shape[0] != Dim.Cube
    },
    **{f"vk::SampledTexture{name.replace('Cube', 'CUBE')}": (s, "sampler") for name, s in TEXTURE_SHAPES.items()},
    **{f"sampler{name.upper()}": (TEXTURE_SHAPES[name], "sampler") for name in ("1D", "2D", "3D", "Cube")},
    "Buffer": (_TEXEL_BUFFER, "texture"),
    "RWBuffer": (_TEXEL_BUFFER, "image"),
    "RasterizerOrderedBuffer": (_TEXEL_BUFFER, "image"),
    "SubpassInput": ((Dim.SubpassData, False, False), "image"),
    "SubpassInputMS": ((Dim.SubpassData, False, True), "image"),
}
# Name: (family, register letter)
BUFFERS = {
    "ConstantBuffer": ("constant", "b"),
    "TextureBuffer": ("constant", "t"),
    "StructuredBuffer": ("structured", "t"),
    "RWStructuredBuffer": ("structured", "u"),
    "RasterizerOrderedStructuredBuffer": ("structured", "u"),
    "AppendStructuredBuffer": ("append", "u"),
    "ConsumeStructuredBuffer": ("consume", "u"),
    "ByteAddressBuffer": ("bytes", "t"),
    "RWByteAddressBuffer": ("bytes", "u"),
    "RasterizerOrderedByteAddressBuffer": ("bytes", "u"),
}
SAMPLERS = ("SamplerState", "SamplerComparisonState", "sampler")
STREAMS = {"PointStream": "OutputPoints", "LineStream": "OutputLineStrip", "TriangleStream": "OutputTriangleStrip"}
PATCHES = ("InputPatch", "OutputPatch")
# Objects of effect files, and subobjects of ray tracing libraries. They can be declared, but mean nothing to a shader.
EFFECT_TYPES = set(
    "string texture Texture texture1D texture2D texture3D textureCUBE BlendState DepthStencilState RasterizerState "
    "DepthStencilView RenderTargetView VertexShader PixelShader GeometryShader HullShader DomainShader ComputeShader "
    "vertexshader pixelshader vertexfragment pixelfragment stateblock GlobalRootSignature LocalRootSignature "
    "StateObjectConfig SubobjectToExportsAssociation RaytracingShaderConfig RaytracingPipelineConfig "
    "RaytracingPipelineConfig1 TriangleHitGroup ProceduralPrimitiveHitGroup".split()
)
UNSUPPORTED_TYPES = ("FeedbackTexture2D", "FeedbackTexture2DArray")
STRUCTS = {
    "RayDesc": "float3 Origin; float TMin; float3 Direction; float TMax;",
    "BuiltInTriangleIntersectionAttributes": "float2 barycentrics;",
}
_INLINE_SPIRV = ("BufferPointer", "SpirvType", "SpirvOpaqueType", "Literal", "integral_constant", "ext_result_id")
TEMPLATES = {
    *[name.removeprefix("vk::") for name in IMAGES if not name.startswith("sampler")],
    *[name for name, row in BUFFERS.items() if row[0] != "bytes"],
    *STREAMS,
    *PATCHES,
    *_INLINE_SPIRV,
    "vector",
    "matrix",
    "RayQuery",
}
FUNCTION_TEMPLATES = {"RawBufferLoad", "RawBufferStore", "static_pointer_cast", "reinterpret_pointer_cast"}
TYPES = {
    *TEMPLATES,
    *IMAGES,
    *BUFFERS,
    *SAMPLERS,
    *STRUCTS,
    "RaytracingAccelerationStructure",
    "void",
    "unsigned",
}


def _numbered(prefix: str, names: str, flags: bool = False) -> dict[str, int]:
    return {prefix + name: (1 << at) >> 1 if flags else at for at, name in enumerate(names.split())}


CONSTANTS = {
    **_numbered(
        "RAY_FLAG_",
        "NONE FORCE_OPAQUE FORCE_NON_OPAQUE ACCEPT_FIRST_HIT_AND_END_SEARCH SKIP_CLOSEST_HIT_SHADER "
        "CULL_BACK_FACING_TRIANGLES CULL_FRONT_FACING_TRIANGLES CULL_OPAQUE CULL_NON_OPAQUE SKIP_TRIANGLES "
        "SKIP_PROCEDURAL_PRIMITIVES FORCE_OMM_2_STATE",
        True,
    ),
    **_numbered("COMMITTED_", "NOTHING TRIANGLE_HIT PROCEDURAL_PRIMITIVE_HIT"),
    **_numbered("CANDIDATE_", "NON_OPAQUE_TRIANGLE PROCEDURAL_PRIMITIVE"),
    "HIT_KIND_TRIANGLE_FRONT_FACE": 254,
    "HIT_KIND_TRIANGLE_BACK_FACE": 255,
    **_numbered("vk::", "CrossDeviceScope DeviceScope WorkgroupScope SubgroupScope InvocationScope QueueFamilyScope"),
    "UAV_MEMORY": 1,
    "GROUP_SHARED_MEMORY": 2,
    "ALL_MEMORY": 15,
    "GROUP_SYNC": 1,
    "GROUP_SCOPE": 2,
    "DEVICE_SCOPE": 4,
}
INTEGER_TYPEDEFS = ("RAY_FLAG", "COMMITTED_STATUS", "CANDIDATE_TYPE")
# Effect files spell these types in any case.
CASELESS_TYPES = {
    name.lower(): name
    for name in [
        *"dword float int bool vector matrix string texture sampler vertexshader pixelshader".split(),
        *[f"{kind}{shape}" for kind in ("texture", "sampler") for shape in ("1D", "2D", "3D", "CUBE")],
    ]
}
