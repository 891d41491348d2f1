"""Built-in constants. The limits are the usual ones of a desktop driver."""

from __future__ import annotations

from shadewright.front.glsl.tables import requirements as R


def _constants(type: str, requirement: str, prefix: str, values: str, suffix: str = "") -> dict[str, tuple[str, str]]:
    pairs = [entry.split("=") for entry in values.split()]
    return {f"gl_{prefix}{name}{suffix}": (requirement, f"{type}({value})") for name, value in pairs}


_LIMITS = """
VertexAttribs=64 VertexUniformVectors=128 VertexUniformComponents=4096 VaryingVectors=8 VaryingFloats=64
VaryingComponents=60 VertexOutputComponents=64 VertexOutputVectors=16 FragmentInputComponents=128
FragmentInputVectors=15 FragmentUniformVectors=16 FragmentUniformComponents=4096 VertexTextureImageUnits=32
CombinedTextureImageUnits=80 TextureImageUnits=32 DrawBuffers=32 DualSourceDrawBuffersEXT=1 ProgramTexelOffset=7
ClipDistances=8 CullDistances=8 CombinedClipAndCullDistances=8 Samples=4 Viewports=16 Lights=8 ClipPlanes=8
TextureUnits=8 TextureCoords=8 ImageUnits=8 ImageSamples=0 CombinedImageUnitsAndFragmentOutputs=8
CombinedShaderOutputResources=8 CombinedImageUniforms=8 VertexImageUniforms=0 TessControlImageUniforms=0
TessEvaluationImageUniforms=0 GeometryImageUniforms=0 FragmentImageUniforms=8 ComputeImageUniforms=8
GeometryInputComponents=64 GeometryOutputComponents=128 GeometryTextureImageUnits=16 GeometryOutputVertices=256
GeometryTotalOutputComponents=1024 GeometryUniformComponents=1024 GeometryVaryingComponents=64
TessControlInputComponents=128 TessControlOutputComponents=128 TessControlTextureImageUnits=16
TessControlUniformComponents=1024 TessControlTotalOutputComponents=4096 TessEvaluationInputComponents=128
TessEvaluationOutputComponents=128 TessEvaluationTextureImageUnits=16 TessEvaluationUniformComponents=1024
TessPatchComponents=120 PatchVertices=32 TessGenLevel=64 ComputeUniformComponents=1024 ComputeTextureImageUnits=16
VertexAtomicCounters=0 TessControlAtomicCounters=0 TessEvaluationAtomicCounters=0 GeometryAtomicCounters=0
FragmentAtomicCounters=8 ComputeAtomicCounters=8 CombinedAtomicCounters=8 AtomicCounterBindings=1
VertexAtomicCounterBuffers=0 TessControlAtomicCounterBuffers=0 TessEvaluationAtomicCounterBuffers=0
GeometryAtomicCounterBuffers=0 FragmentAtomicCounterBuffers=1 ComputeAtomicCounterBuffers=1
CombinedAtomicCounterBuffers=1 AtomicCounterBufferSize=16384 TransformFeedbackBuffers=4
TransformFeedbackInterleavedComponents=64
"""
_RAY_FLAGS = """None=0 Opaque=1 NoOpaque=2 TerminateOnFirstHit=4 SkipClosestHitShader=8 CullBackFacingTriangles=16
CullFrontFacingTriangles=32 CullOpaque=64 CullNoOpaque=128"""
_COMPONENT_TYPES = """Float16=0 Float32=1 Float64=2 SignedInt8=3 SignedInt16=4 SignedInt32=5 SignedInt64=6
UnsignedInt8=7 UnsignedInt16=8 UnsignedInt32=9 UnsignedInt64=10 SignedInt8Packed=1000491000
UnsignedInt8Packed=1000491001 FloatE4M3=1000491002 FloatE5M2=1000491003"""
_ANY_RAYS = "EXT_ray_tracing EXT_ray_query"
_MATRICES = "KHR_cooperative_matrix"

# name: (requirement, its value in GLSL)
CONSTANTS = {
    **_constants("int", "", "Max", _LIMITS),
    **_constants("int", R.MODERN, "Min", "ProgramTexelOffset=-8"),
    **_constants("ivec3", R.COMPUTE, "MaxComputeWorkGroup", "Count=65535 Size=1024,1024,64"),
    **_constants(
        "int", "NV_mesh_shader", "Max", "MeshOutputVertices=256 MeshOutputPrimitives=512 MeshViewCount=4", "NV"
    ),
    **_constants("ivec3", "NV_mesh_shader", "Max", "MeshWorkGroupSize=32,1,1 TaskWorkGroupSize=32,1,1", "NV"),
    **_constants("int", "EXT_mesh_shader", "Max", "MeshOutputVertices=256 MeshOutputPrimitives=256", "EXT"),
    **_constants("ivec3", "EXT_mesh_shader", "Max", "MeshWorkGroupSize=128 TaskWorkGroupSize=128", "EXT"),
    **_constants(
        "int", R.SCOPES, "Scope", "Device=1 Workgroup=2 Subgroup=3 Invocation=4 QueueFamily=5 ShaderCallEXT=6"
    ),
    **_constants("int", R.SCOPES, "Semantics", "Relaxed=0 Acquire=2 Release=4 AcquireRelease=8"),
    **_constants("int", R.SCOPES, "Semantics", "MakeAvailable=0x2000 MakeVisible=0x4000 Volatile=0x8000"),
    **_constants("int", R.SCOPES, "StorageSemantics", "None=0 Buffer=0x40 Shared=0x100 Image=0x800 Output=0x1000"),
    **_constants("uint", _ANY_RAYS, "RayFlags", _RAY_FLAGS, "EXT"),
    **_constants("uint", "NV_ray_tracing", "RayFlags", _RAY_FLAGS, "NV"),
    **_constants("uint", "EXT_ray_flags_primitive_culling", "RayFlags", "SkipTriangles=256 SkipAABB=512", "EXT"),
    **_constants("uint", "EXT_opacity_micromap", "RayFlags", "ForceOpacityMicromap2State=1024", "EXT"),
    **_constants("uint", _ANY_RAYS, "HitKind", "FrontFacingTriangle=0xFE BackFacingTriangle=0xFF", "EXT"),
    **_constants("uint", "EXT_ray_query", "RayQuery", "Candidate=0 Committed=1", "IntersectionEXT"),
    **_constants("uint", "EXT_ray_query", "RayQueryCommittedIntersection", "None=0 Triangle=1 Generated=2", "EXT"),
    **_constants("uint", "EXT_ray_query", "RayQueryCandidateIntersection", "Triangle=0 AABB=1", "EXT"),
    **_constants("int", "NV_cluster_acceleration_structure", "ClusterID", "None=-1", "NV"),
    **_constants(
        "int",
        "EXT_fragment_shading_rate",
        "ShadingRateFlag",
        "2Vertical=1 4Vertical=2 2Horizontal=4 4Horizontal=8",
        "PixelsEXT",
    ),
    **_constants("int", _MATRICES, "Matrix", "UseA=0 UseB=1 UseAccumulator=2 OperandsSaturatingAccumulation=16"),
    **_constants("int", _MATRICES, "CooperativeMatrixLayout", "RowMajor=0 ColumnMajor=1"),
    **_constants("int", _MATRICES, "CooperativeMatrixLayout", "Row=4202 Column=4203", "BlockedInterleavedARM"),
    **_constants(
        "int",
        "NV_cooperative_matrix2",
        "CooperativeMatrixClampMode",
        "Undefined=0 Constant=1 ClampToEdge=2 Repeat=3 MirrorRepeat=4",
        "NV",
    ),
    **_constants("int", "NV_cooperative_vector", "ComponentType", _COMPONENT_TYPES, "NV"),
    **_constants(
        "int",
        "NV_cooperative_vector",
        "CooperativeVectorMatrixLayout",
        "RowMajor=0 ColumnMajor=1 InferencingOptimal=2 TrainingOptimal=3",
        "NV",
    ),
    **_constants("uint", "ARM_tensors", "TensorOperands", "NonTemporal=1 OutOfBoundsValue=2", "ARM"),
}
