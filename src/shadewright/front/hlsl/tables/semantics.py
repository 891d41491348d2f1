"""The system-value semantics: `NAME: (type, uses, description)`.

`uses` is a list of `places:BuiltIn`; with no built-in, the value is an ordinary input or output in those places.
The type is the one that Vulkan gives the built-in. A shader may declare any type that it converts to.
"""

from __future__ import annotations

PLACES = {
    "vi": "a vertex shader's input",
    "vo": "a vertex shader's output",
    "hi": "a hull shader's input control point",
    "hs": "a hull shader's input",
    "ho": "a hull shader's output control point",
    "po": "a patch's output",
    "di": "a domain shader's input control point",
    "ds": "a domain shader's input",
    "do": "a domain shader's output",
    "gi": "a geometry shader's input vertex",
    "gs": "a geometry shader's input",
    "go": "a geometry shader's output",
    "fi": "a pixel shader's input",
    "fo": "a pixel shader's output",
    "ci": "a compute shader's input",
    "ti": "an amplification shader's input",
    "mi": "a mesh shader's input",
    "mo": "a mesh shader's output vertex",
    "mp": "a mesh shader's output primitive",
}
SYSTEM_ONLY = ("hs", "gs", "ci", "ti", "mi")

_VERTICES = "vo hi ho di do gi go mo"
_PASSED = "vi hi ho po di ds gi"
_THREADS = "ci ti mi"

SEMANTICS = {
    "SV_Position": (
        "float4",
        f"{_VERTICES}:Position; fi:FragCoord; vi po ds:",
        "A vertex's place in clip space; in a pixel shader, the pixel's place on the screen.",
    ),
    "SV_ClipDistance": (
        "float[]",
        f"{_VERTICES} fi:ClipDistance; vi po ds:",
        "Signed distances from planes. What lies at a negative distance is clipped away.",
    ),
    "SV_CullDistance": (
        "float[]",
        f"{_VERTICES} fi:CullDistance; vi po ds:",
        "Signed distances from planes. A primitive that lies wholly at a negative distance is dropped.",
    ),
    "SV_Target": ("", "fo:", "The colour for a render target."),
    "SV_Depth": ("float", "fo:FragDepth", "The pixel's depth."),
    "SV_DepthGreaterEqual": ("float", "fo:FragDepth", "The pixel's depth, which is no less than the rasterised one."),
    "SV_DepthLessEqual": ("float", "fo:FragDepth", "The pixel's depth, which is no more than the rasterised one."),
    "SV_StencilRef": ("uint", "fo:FragStencilRefEXT", "The reference value for this pixel's stencil test."),
    "SV_Coverage": ("uint[1]", "fi fo:SampleMask", "A bit for each sample that the pixel covers."),
    "SV_InnerCoverage": ("bool", "fi:FullyCoveredEXT", "1 if the primitive surely covers the whole pixel."),
    "SV_IsFrontFace": ("bool", "fi:FrontFacing; go:", "Whether the triangle faces the viewer."),
    "SV_SampleIndex": ("uint", "fi:SampleId", "Which sample is shaded. Using it makes the shader run for each."),
    "SV_Barycentrics": ("float3", "fi:BaryCoordKHR", "The weights of the triangle's three vertices at this pixel."),
    "SV_ShadingRate": (
        "uint",
        "fi:ShadingRateKHR; vo go mp:PrimitiveShadingRateKHR; hi ho di do gi:",
        "How many pixels one run of the pixel shader covers.",
    ),
    "SV_VertexID": ("uint", "vi:VertexIndex", "The vertex's number."),
    "SV_InstanceID": ("uint", f"vi:InstanceIndex; {_VERTICES} fi:", "The instance's number."),
    "SV_StartVertexLocation": ("int", "vi:BaseVertex", "The first vertex of the draw."),
    "SV_StartInstanceLocation": ("uint", "vi:BaseInstance", "The first instance of the draw."),
    "SV_PrimitiveID": ("uint", "hs ds gs go fi mp:PrimitiveId", "The primitive's or patch's number."),
    "SV_RenderTargetArrayIndex": (
        "uint",
        f"vo do go fi mp:Layer; {_PASSED}:",
        "The layer of the render target that the primitive is drawn to.",
    ),
    "SV_ViewportArrayIndex": (
        "uint",
        f"vo do go fi mp:ViewportIndex; {_PASSED}:",
        "The viewport that the primitive is drawn to.",
    ),
    "SV_ViewID": ("uint", "vi hs ds gs fi mi ti:ViewIndex", "Which of several views is being drawn."),
    "SV_CullPrimitive": ("bool", "mp:CullPrimitiveEXT", "True drops the primitive."),
    "SV_OutputControlPointID": ("uint", "hs:InvocationId", "Which control point this run of the hull shader makes."),
    "SV_GSInstanceID": ("uint", "gs:InvocationId", "Which run of an instanced geometry shader this is."),
    "SV_DomainLocation": ("float3", "ds:TessCoord", "The new vertex's place in its patch."),
    "SV_TessFactor": ("float[4]", "po ds:TessLevelOuter", "Into how many parts each edge of the patch is divided."),
    "SV_InsideTessFactor": ("float[2]", "po ds:TessLevelInner", "Into how many parts the patch's inside is divided."),
    "SV_DispatchThreadID": ("uint3", f"{_THREADS}:GlobalInvocationId", "The thread's place in the whole dispatch."),
    "SV_GroupID": ("uint3", f"{_THREADS}:WorkgroupId", "The group's place in the dispatch."),
    "SV_GroupThreadID": ("uint3", f"{_THREADS}:LocalInvocationId", "The thread's place in its group."),
    "SV_GroupIndex": ("uint", f"{_THREADS}:LocalInvocationIndex", "The thread's place in its group, as one number."),
}
SPELLINGS = {name.upper(): name for name in SEMANTICS}
# Direct3D 9's names: (name, place): today's.
OLD_SEMANTICS = {
    ("POSITION", "vo"): "SV_Position",
    ("VPOS", "fi"): "SV_Position",
    ("VFACE", "fi"): "SV_IsFrontFace",
    ("COLOR", "fo"): "SV_Target",
    ("DEPTH", "fo"): "SV_Depth",
}
# The usual names of ordinary values. They mean nothing to the compiler.
CONVENTIONS = {
    "POSITION": "A vertex's position.",
    "NORMAL": "A vertex's normal.",
    "TANGENT": "A vertex's tangent.",
    "BINORMAL": "A vertex's bitangent.",
    "COLOR": "A colour.",
    "TEXCOORD": "Texture coordinates, or any other value.",
    "BLENDINDICES": "The bones that move a vertex.",
    "BLENDWEIGHT": "How much each bone moves a vertex.",
    "PSIZE": "A point's size.",
    "FOG": "How much fog lies before a vertex.",
}
MODES = {
    "SV_Depth": ["DepthReplacing"],
    "SV_DepthGreaterEqual": ["DepthReplacing", "DepthGreater"],
    "SV_DepthLessEqual": ["DepthReplacing", "DepthLess"],
    "SV_StencilRef": ["StencilRefReplacingEXT"],
}
