"""Names that FXC, DXC or another reader of HLSL keeps for itself."""

from __future__ import annotations

from shadewright._shim import Final

_WORDS: Final = """
alignas alignof and asm asm_fragment auto bool break case catch cbuffer centroid char class column_major compile
compile_fragment const const_cast constexpr continue decl decltype default defined delete discard do double dword
dynamic_cast else enum explicit export extern false float for friend fxgroup globallycoherent goto groupshared half if
in indices inline inout int interface layout line lineadj linear long matrix mutable namespace new noexcept
nointerpolation noperspective not nullptr operator or out packoffset pass payload pixelfragment point precise primitives
private protected public register reinterpret_cast reordercoherent return row_major sample sampler sampler1D sampler2D
sampler3D samplerCUBE sampler_state shared short signed sizeof snorm stateblock stateblock_state static static_assert
static_cast string struct switch tbuffer technique technique10 technique11 template texture texture1D texture2D
texture3D textureCUBE this throw triangle triangleadj true try typedef typeid typename uniform union unorm unsigned
using vector vertexfragment vertices virtual vk dx void volatile while xor pixelshader vertexshader center
RAY_FLAG_NONE TESS_EDGES TESS_INPUT_POINTS TESS_OUTPUT_POINTS TESS_PARTITIONING TESS_TOPOLOGY
Pass Technique Texture Sampler Matrix Vector String NULL VK VULKAN TRUE FALSE
AppendStructuredBuffer BlendState Buffer ByteAddressBuffer CompileShader ComputeShader ConstantBuffer
ConsumeStructuredBuffer DepthStencilState DepthStencilView DomainShader FeedbackTexture2D FeedbackTexture2DArray
GeometryShader HullShader InputPatch LineStream OutputPatch PixelShader PointStream RWBuffer RWByteAddressBuffer
RWStructuredBuffer RWTexture1D RWTexture1DArray RWTexture2D RWTexture2DArray RWTexture2DMS RWTexture2DMSArray
RWTexture3D RasterizerOrderedBuffer RasterizerOrderedByteAddressBuffer RasterizerOrderedStructuredBuffer
RasterizerOrderedTexture1D RasterizerOrderedTexture1DArray RasterizerOrderedTexture2D RasterizerOrderedTexture2DArray
RasterizerOrderedTexture3D RasterizerState RenderTargetView SamplerComparisonState SamplerState StructuredBuffer
SubpassInput SubpassInputMS Texture1D Texture1DArray Texture2D Texture2DArray Texture2DMS Texture2DMSArray Texture3D
TextureBuffer TextureCube TextureCubeArray TriangleStream VertexShader RaytracingAccelerationStructure RayDesc RayQuery
BuiltInTriangleIntersectionAttributes ResourceDescriptorHeap SamplerDescriptorHeap
abs acos all any asdouble asfloat asfloat16 asin asint asint16 asuint asuint16 atan atan2 ceil clamp cos cosh countbits
cross ddx ddx_coarse ddx_fine ddy ddy_coarse ddy_fine degrees determinant distance dot exp exp2 f16tof32 f32tof16
firstbithigh firstbitlow floor fma frac fwidth length lerp log log2 mad max min mul normalize pow radians reflect
printf refract reversebits round rsqrt saturate select sign sin sinh smoothstep sqrt step tan tanh transpose trunc
AllMemoryBarrier AllMemoryBarrierWithGroupSync Barrier DeviceMemoryBarrier DeviceMemoryBarrierWithGroupSync
GroupMemoryBarrier GroupMemoryBarrierWithGroupSync CheckAccessFullyMapped EvaluateAttributeAtSample
EvaluateAttributeCentroid EvaluateAttributeSnapped GetAttributeAtVertex GetRenderTargetSampleCount
GetRenderTargetSamplePosition InterlockedAdd InterlockedAnd InterlockedCompareExchange InterlockedCompareStore
InterlockedExchange InterlockedMax InterlockedMin InterlockedOr InterlockedXor IsHelperLane NonUniformResourceIndex
QuadAll QuadAny QuadReadAcrossDiagonal QuadReadAcrossX QuadReadAcrossY QuadReadLaneAt WaveActiveAllEqual
WaveActiveAllTrue WaveActiveAnyTrue WaveActiveBallot WaveActiveBitAnd WaveActiveBitOr WaveActiveBitXor
WaveActiveCountBits WaveActiveMax WaveActiveMin WaveActiveProduct WaveActiveSum WaveGetLaneCount WaveGetLaneIndex
WaveIsFirstLane WaveMatch WavePrefixCountBits WavePrefixProduct WavePrefixSum WaveReadLaneAt WaveReadLaneFirst
AcceptHitAndEndSearch CallShader DispatchMesh DispatchRaysDimensions DispatchRaysIndex GeometryIndex HitKind IgnoreHit
InstanceID InstanceIndex ObjectRayDirection ObjectRayOrigin ObjectToWorld ObjectToWorld3x4 ObjectToWorld4x3
PrimitiveIndex RayFlags RayTCurrent RayTMin ReportHit SetMeshOutputCounts TraceRay WorldRayDirection WorldRayOrigin
WorldToObject WorldToObject3x4 WorldToObject4x3
"""
_NEVER_CALLED: Final = """
abort clip dot2add dst errorf faceforward fmod frexp isfinite isinf isnan ldexp lit log10 modf msad4 noise rcp
sincos tex1D tex1Dbias tex1Dgrad tex1Dlod tex1Dproj tex2D tex2Dbias tex2Dgrad tex2Dlod tex2Dproj tex3D tex3Dbias
tex3Dgrad tex3Dlod tex3Dproj texCUBE texCUBEbias texCUBEgrad texCUBElod texCUBEproj
"""
_SCALARS: Final = """
bool int uint dword half float double min16float min10float min16int min12int min16uint
float16_t float32_t float64_t int16_t int32_t int64_t uint16_t uint32_t uint64_t
"""
_SHAPES: Final = [""] + list("1234") + [f"{rows}x{columns}" for rows in "1234" for columns in "1234"]

RESERVED: Final = frozenset(_WORDS.split() + [scalar + shape for scalar in _SCALARS.split() for shape in _SHAPES])
BUILT_IN: Final = frozenset(_NEVER_CALLED.split())
