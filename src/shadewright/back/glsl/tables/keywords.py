"""Names that some version of GLSL or one of its extensions keeps for itself."""

from __future__ import annotations

_WORDS = """
accelerationStructureEXT active asm atomic_uint attribute bool break buffer callableDataEXT callableDataInEXT case cast
centroid class coherent common const continue default defined demote devicecoherent discard do double else enum extern
external false filter fixed flat float for goto half highp hitAttributeEXT if ignoreIntersectionEXT in inline inout
input int interface invariant layout length long lowp mediump namespace noinline nonprivate nontemporal nonuniformEXT
noperspective out output packed partition patch perprimitiveEXT pervertexEXT precise precision public
queuefamilycoherent rayPayloadEXT rayPayloadInEXT rayQueryEXT readonly resource restrict return row_major sample
sampler samplerShadow samplerExternalOES shadercallcoherent shared short sizeof smooth static struct subgroupcoherent
subroutine superp switch taskPayloadSharedEXT template terminateInvocation terminateRayEXT this true typedef uint
uniform union unsigned using varying void volatile while workgroupcoherent writeonly VULKAN
attachmentEXT iattachmentEXT uattachmentEXT pervertexNV tileImageEXT
int8_t uint8_t int16_t uint16_t int32_t uint32_t int64_t uint64_t float16_t float32_t float64_t
"""
_VECTORS = ["", *"b i u d h f i8 u8 i16 u16 i32 u32 i64 u64 f16 f32 f64".split()]
_MATRICES = "2 3 4 2x2 2x3 2x4 3x2 3x3 3x4 4x2 4x3 4x4".split()
_SHAPES = "1D 2D 3D Cube 2DRect 3DRect 1DArray 2DArray CubeArray Buffer 2DMS 2DMSArray".split()
_HANDLES = [kind + shape for kind in ("sampler", "texture", "image") for shape in _SHAPES]

# No member can have one of these names.
KEYWORDS = frozenset(
    _WORDS.split()
    + [f"{prefix}vec{size}" for prefix in _VECTORS for size in "234"]
    + [f"{prefix}mat{size}" for prefix in ("", "d", "f16", "f32", "f64") for size in _MATRICES]
    + [prefix + handle for prefix in ("", "i", "u") for handle in [*_HANDLES, "subpassInput", "subpassInputMS"]]
    + [f"{prefix}64image{shape}" for prefix in "iu" for shape in _SHAPES]
    + [handle + "Shadow" for handle in _HANDLES]
)

# Nor can anything else hide a function. These are ESSL 1.00's.
_OLD_FUNCTIONS = """
abs acos all any asin atan ceil clamp cos cross dFdx dFdy degrees distance dot equal exp exp2 faceforward floor fract
fwidth greaterThan greaterThanEqual inversesqrt length lessThan lessThanEqual log log2 main matrixCompMult max min mix
mod normalize not notEqual pow radians reflect refract shadow2DEXT shadow2DProjEXT sign sin smoothstep sqrt step tan
texture2DGradEXT texture2DLod texture2DLodEXT texture2DProj texture2DProjGradEXT texture2DProjLod texture2DProjLodEXT
texture3DLod texture3DProj texture3DProjLod textureCubeGradEXT textureCubeLod textureCubeLodEXT
"""
_FUNCTIONS = """
EmitMeshTasksEXT EmitStreamVertex EmitVertex EndPrimitive EndStreamPrimitive SetMeshOutputsEXT acosh allInvocations
allInvocationsEqual anyInvocation asinh atanh atomicCounter atomicCounterDecrement atomicCounterIncrement barrier
bitCount bitfieldExtract bitfieldInsert bitfieldReverse controlBarrier cosh dFdxCoarse dFdxFine dFdyCoarse dFdyFine
determinant doubleBitsToInt64 doubleBitsToUint64 findLSB findMSB float16BitsToInt16 float16BitsToUint16 floatBitsToInt
floatBitsToUint fma frexp ftransform fwidthCoarse fwidthFine groupMemoryBarrier imageLoad imageSamples imageSize
imageStore imulExtended int16BitsToFloat16 int64BitsToDouble intBitsToFloat interpolateAtCentroid interpolateAtOffset
interpolateAtSample inverse isinf isnan ldexp modf noise1 noise2 noise3 noise4 outerProduct round roundEven sinh
subpassLoad tanh texelFetch texelFetchOffset textureGather textureGatherOffset textureGatherOffsets textureQueryLevels
textureQueryLod textureSamples textureSize transpose trunc uaddCarry uint16BitsToFloat16 uint64BitsToDouble
uintBitsToFloat umulExtended usubBorrow debugPrintfEXT shadow1D shadow2D
"""
_PACKED = "8 16 32 64 Double2x32 Float2x16 Half2x16 Int2x32 Snorm2x16 Snorm4x8 Uint2x32 Unorm2x16 Unorm4x8"
_PACKED += " Uint2x16 Uint4x16 Int2x16 Int4x16"
_ATOMICS = "Add And CompSwap Exchange Load Max Min Or Store Subtract Xor"
_COMBINING = "Add Mul Min Max And Or Xor".split()
_SUBGROUP = """
All AllEqual Any Ballot BallotBitCount BallotBitExtract BallotExclusiveBitCount BallotFindLSB BallotFindMSB
BallotInclusiveBitCount Barrier Broadcast BroadcastFirst ClusteredRotate Elect InverseBallot QuadAll QuadAny
QuadBroadcast QuadSwapDiagonal QuadSwapHorizontal QuadSwapVertical Rotate Shuffle ShuffleDown ShuffleUp ShuffleXor
"""

# A name that starts with one of these and ends in a vendor's tag is taken for an extension's function.
EXTENSION_FAMILIES = """
ballot beginInvocation clock cubeFace dot endInvocation executeCallable helperInvocation image mbcnt rayQuery
readFirstInvocation readInvocation reportIntersection sparse subgroup swizzleInvocations texture time traceRay
writeInvocation
""".split()

OLD_RESERVED = KEYWORDS.union(_OLD_FUNCTIONS.split())
RESERVED = OLD_RESERVED.union(
    _FUNCTIONS.split(),
    [way + name for way in ("pack", "unpack") for name in _PACKED.split()],
    [kind + name for kind in ("atomic", "imageAtomic", "atomicCounter") for name in _ATOMICS.split()],
    [f"texture{p}{level}{o}" for p in ("", "Proj") for level in ("", "Lod", "Grad") for o in ("", "Offset")],
    [f"{m}emoryBarrier{of}" for m in ("m", "subgroupM") for of in ("", "AtomicCounter", "Buffer", "Image", "Shared")],
    [f"subgroup{scan}{name}" for scan in ("", "Inclusive", "Exclusive", "Clustered") for name in _COMBINING],
    ["subgroup" + name for name in _SUBGROUP.split()],
)

# ESSL lets no global hide a function, and glslang declares every extension's from 3.10 on.
_INTEGER_FUNCTIONS = """
absoluteDifference addSaturate average averageRounded countLeadingZeros countTrailingZeros multiply32x16
subtractSaturate controlBarrierArrive controlBarrierWait halfBitsToInt16 halfBitsToUint16 int16BitsToHalf
uint16BitsToHalf
"""
ES_RESERVED = RESERVED.union(_INTEGER_FUNCTIONS.split())
