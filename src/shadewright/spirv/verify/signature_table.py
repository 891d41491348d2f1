"""What each instruction takes and gives, as rows of `opcodes: result <- operands`.

A word is a class of types (`signatures` lists them), which may go on with:
- a digit, for the number of components, and `/32` for their width;
- `=`, `~`, `#` or `@` and a letter, for the same type, count and width, count alone, or width alone as
  the result (R) or the first operand (A);
- `!`, for a constant.
`R` and `A` alone are those very types, and `R[]` and `A[]` their components or what they point to.
`-` is no result. The last operand repeats. An opcode that has no row takes any values and gives any type.
`place` before a row says where it may stand, if that is not among a block's ordinary instructions.
"""

from __future__ import annotations

CORE = """
preamble Capability Extension ExtInstImport MemoryModel String SourceContinued SourceExtension: - <- id
preamble ModuleProcessed DecorationGroup SamplerImageAddressingModeNV: - <- id
preamble ConditionalCapabilityINTEL ConditionalExtensionINTEL ConditionalEntryPointINTEL: - <- id
preamble Name MemberName Decorate MemberDecorate DecorateId MemberDecorateIdEXT: - <- id
preamble DecorateString MemberDecorateString GroupDecorate GroupMemberDecorate: - <- id
preamble EntryPoint: - <- function ptr
preamble ExecutionMode ExecutionModeId: - <- function id
preamble Source: - <- string

global TypeVoid TypeBool TypeInt TypeFloat TypeSampler TypeOpaque TypeEvent TypeDeviceEvent TypeReserveId: - <- id
global TypeQueue TypePipe TypePipeStorage TypeNamedBarrier TypeRayQueryKHR TypeAccelerationStructureKHR: - <- id
global TypeHitObjectNV TypeHitObjectEXT TypeBufferEXT TypeUntypedPointerKHR TypeForwardPointer: - <- id
global TypeVector TypeMatrix TypeImage TypeSampledImage TypeRuntimeArray TypeStruct TypePointer TypeFunction: - <- type
global TypeNodePayloadArrayAMDX TypeGraphARM TypeStructContinuedINTEL: - <- type
global TypeArray TypeVectorIdEXT TypeCooperativeMatrixKHR TypeCooperativeMatrixNV: - <- type int!
global TypeTensorARM: - <- type any!
global TypeTensorLayoutNV TypeTensorViewNV: - <- any!
global ConstantTrue ConstantFalse SpecConstantTrue SpecConstantFalse: bool <- id
global Constant SpecConstant: number <- id
global ConstantComposite SpecConstantComposite: any <- any!
global ConstantCompositeReplicateEXT SpecConstantCompositeReplicateEXT: any <- any!
global ConstantNull ConstantSampler ConstantPipeStorage: any <- id
global SpecConstantOp ConstantSizeOfEXT ConstantDataKHR SpecConstantDataKHR ConstantFunctionPointerINTEL: any <- id

anywhere NoLine: - <- id
anywhere Line: - <- string
anywhere Undef PoisonKHR: any <- id
anywhere Variable: ptr <- R[]
anywhere UntypedVariableKHR: ptr <- type any
anywhere ExtInst ExtInstWithForwardRefsKHR: some <- set id

end Branch: - <- label
end BranchConditional: - <- bool label
end Switch: - <- int label
end ReturnValue: - <- any
end Return Kill Unreachable TerminateInvocation IgnoreIntersectionKHR TerminateRayKHR: - <- id
end EmitMeshTasksEXT: - <- int int int ptr
end AbortKHR: - <- type any
merge SelectionMerge LoopMerge: - <- label
phi Phi: any <- id

Nop: - <- id
FunctionCall: some <- function any
Load: A[] <- ptr id
Store: - <- ptr A[] id
CopyMemory: - <- ptr ptr id
CopyMemorySized: - <- ptr ptr int id
AccessChain InBoundsAccessChain PtrAccessChain InBoundsPtrAccessChain: ptr <- ptr int
UntypedAccessChainKHR UntypedInBoundsAccessChainKHR: ptr <- type ptr int
UntypedPtrAccessChainKHR UntypedInBoundsPtrAccessChainKHR: ptr <- type ptr int
ArrayLength: int <- ptr
UntypedArrayLengthKHR: int <- type ptr
PtrEqual PtrNotEqual: bool <- ptr
PtrDiff: int <- ptr
ConvertPtrToU: ints <- any
ConvertUToPtr: any <- ints

VectorExtractDynamic: A[] <- vec int
VectorInsertDynamic: vec <- R R[] int
VectorShuffle: vec <- vec
CompositeConstruct CompositeConstructReplicateEXT CompositeExtract CopyLogical Bitcast: any <- any
CompositeInsert: any <- any R
CopyObject FreezeKHR ExpectKHR: any <- R

ConvertFToU ConvertFToS: ints <- floats#R
ConvertSToF ConvertUToF: floats <- ints#R
UConvert SConvert BitCount: ints <- ints#R
FConvert: floats <- floats#R
SNegate Not IAdd ISub IMul UDiv SDiv UMod SRem SMod BitwiseOr BitwiseXor BitwiseAnd: ints <- ints~R
ShiftRightLogical ShiftRightArithmetic ShiftLeftLogical: ints <- ints~R ints#R
BitFieldInsert: ints <- R R int
BitFieldSExtract BitFieldUExtract BitReverse: ints <- R int
IAddCarry ISubBorrow UMulExtended SMulExtended: struct <- ints A
FNegate FAdd FSub FMul FDiv FRem FMod FmaKHR QuantizeToF16: floats <- R
DPdx DPdy Fwidth DPdxFine DPdyFine FwidthFine DPdxCoarse DPdyCoarse FwidthCoarse: floats <- R
VectorTimesScalar: fvec <- R R[]
MatrixTimesScalar: mat <- R number@R
Transpose: mat <- mat@R
VectorTimesMatrix: fvec <- fvec@R mat~R
MatrixTimesVector: A[] <- mat fvec~A
MatrixTimesMatrix: mat <- mat@R mat~R
OuterProduct: mat <- R[] fvec~R
Dot: A[] <- fvec A
SDot UDot SUDot: int <- ints ints~A
SDotAccSat UDotAccSat SUDotAccSat: int <- ints ints~A R

Any All: bool <- bvec
IsNan IsInf IsFinite IsNormal SignBitSet LessOrGreater Ordered Unordered: bools <- floats#R A
LogicalEqual LogicalNotEqual LogicalOr LogicalAnd LogicalNot: bools <- R
Select: any <- bools R
IEqual INotEqual UGreaterThan SGreaterThan UGreaterThanEqual SGreaterThanEqual: bools <- ints#R ints~A
ULessThan SLessThan ULessThanEqual SLessThanEqual: bools <- ints#R ints~A
FOrdEqual FUnordEqual FOrdNotEqual FUnordNotEqual FOrdLessThan FUnordLessThan FOrdGreaterThan: bools <- floats#R A
FUnordGreaterThan FOrdLessThanEqual FUnordLessThanEqual FOrdGreaterThanEqual FUnordGreaterThanEqual: bools <- floats#R A

SampledImage: sampled <- image sampler
Image: image <- sampled
ImageSampleImplicitLod ImageSampleExplicitLod: nvec4 <- sampled numbers any
ImageSampleProjImplicitLod ImageSampleProjExplicitLod: nvec4 <- sampled numbers any
ImageSampleDrefImplicitLod ImageSampleDrefExplicitLod: number <- sampled numbers float any
ImageSampleProjDrefImplicitLod ImageSampleProjDrefExplicitLod: number <- sampled numbers float any
ImageFetch: nvec4 <- image ints any
ImageGather: nvec4 <- sampled floats int any
ImageDrefGather: nvec4 <- sampled floats float any
ImageRead: numbers <- image ints any
ImageWrite: - <- image ints numbers any
ImageSparseSampleImplicitLod ImageSparseSampleExplicitLod: struct <- sampled numbers any
ImageSparseSampleProjImplicitLod ImageSparseSampleProjExplicitLod: struct <- sampled numbers any
ImageSparseSampleDrefImplicitLod ImageSparseSampleDrefExplicitLod: struct <- sampled numbers float any
ImageSparseDrefGather: struct <- sampled floats float any
ImageSparseSampleProjDrefImplicitLod ImageSparseSampleProjDrefExplicitLod: struct <- sampled numbers float any
ImageSparseFetch ImageSparseRead: struct <- image ints any
ImageSparseGather: struct <- sampled floats int any
ImageSparseTexelsResident: bool <- int
ImageTexelPointer: ptr <- ptr ints int
ImageQuerySize ImageQuerySizeLod: ints <- image int
ImageQueryLod: fvec2 <- sampled numbers
ImageQueryLevels ImageQuerySamples ImageQueryFormat ImageQueryOrder: int <- image
FragmentMaskFetchAMD FragmentFetchAMD: numbers <- image ints int

EmitVertex EndPrimitive EmitStreamVertex EndStreamPrimitive ControlBarrier MemoryBarrier SetMeshOutputsEXT: - <- int
IsHelperInvocationEXT: bool <- id
ReadClockKHR: ints <- int
AtomicLoad AtomicExchange: A[] <- ptr int int R
AtomicStore: - <- ptr int int A[]
AtomicCompareExchange AtomicCompareExchangeWeak: int=A[] <- ptr int int int R
AtomicIIncrement AtomicIDecrement AtomicIAdd AtomicISub AtomicSMin AtomicUMin: int=A[] <- ptr int int R
AtomicSMax AtomicUMax AtomicAnd AtomicOr AtomicXor: int=A[] <- ptr int int R
AtomicFAddEXT AtomicFMinEXT AtomicFMaxEXT: floats=A[] <- ptr int int R

GroupNonUniformElect GroupNonUniformAll GroupNonUniformAny GroupAll GroupAny: bool <- int bool
GroupNonUniformAllEqual: bool <- int plain
GroupNonUniformBroadcast GroupNonUniformBroadcastFirst GroupNonUniformQuadBroadcast: plain <- int R int
GroupNonUniformShuffle GroupNonUniformShuffleXor GroupNonUniformShuffleUp GroupNonUniformShuffleDown: plain <- int R int
GroupNonUniformQuadSwap GroupNonUniformRotateKHR: plain <- int R int
GroupNonUniformBallot: ivec4 <- int bool
GroupNonUniformInverseBallot GroupNonUniformBallotBitExtract: bool <- int ivec4 int
GroupNonUniformBallotBitCount GroupNonUniformBallotFindLSB GroupNonUniformBallotFindMSB: int <- int ivec4
GroupNonUniformIAdd GroupNonUniformIMul GroupNonUniformSMin GroupNonUniformUMin: ints <- int ints~R ints
GroupNonUniformSMax GroupNonUniformUMax: ints <- int ints~R ints
GroupNonUniformBitwiseAnd GroupNonUniformBitwiseOr GroupNonUniformBitwiseXor: ints <- int ints~R ints
GroupNonUniformFAdd GroupNonUniformFMul GroupNonUniformFMin GroupNonUniformFMax: floats <- int R ints
GroupNonUniformLogicalAnd GroupNonUniformLogicalOr GroupNonUniformLogicalXor: bools <- int R ints
GroupNonUniformQuadAllKHR GroupNonUniformQuadAnyKHR SubgroupAllKHR SubgroupAnyKHR: bool <- bool
SubgroupAllEqualKHR: bool <- plain
SubgroupBallotKHR: ivec4 <- bool
SubgroupFirstInvocationKHR SubgroupReadInvocationKHR: plain <- R int

TraceRayKHR: - <- handle int int int int int fvec3 float fvec3 float ptr
TraceNV: - <- handle int int int int int fvec3 float fvec3 float int
ExecuteCallableKHR: - <- int ptr
ExecuteCallableNV: - <- int
ReportIntersectionKHR: bool <- float int
RayQueryInitializeKHR: - <- ptr handle int int fvec3 float fvec3 float
RayQueryTerminateKHR RayQueryConfirmIntersectionKHR RayQueryGenerateIntersectionKHR: - <- ptr float
RayQueryProceedKHR RayQueryGetIntersectionFrontFaceKHR RayQueryGetIntersectionCandidateAABBOpaqueKHR: bool <- ptr int!
RayQueryGetIntersectionTypeKHR RayQueryGetRayFlagsKHR RayQueryGetIntersectionInstanceCustomIndexKHR: int <- ptr int!
RayQueryGetIntersectionInstanceIdKHR RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR: int <- ptr int!
RayQueryGetIntersectionGeometryIndexKHR RayQueryGetIntersectionPrimitiveIndexKHR: int <- ptr int!
RayQueryGetRayTMinKHR RayQueryGetIntersectionTKHR RayQueryGetIntersectionBarycentricsKHR: floats <- ptr int!
RayQueryGetIntersectionObjectRayDirectionKHR RayQueryGetIntersectionObjectRayOriginKHR: fvec3 <- ptr int!
RayQueryGetWorldRayDirectionKHR RayQueryGetWorldRayOriginKHR: fvec3 <- ptr
RayQueryGetIntersectionObjectToWorldKHR RayQueryGetIntersectionWorldToObjectKHR: mat4 <- ptr int!

CooperativeMatrixLengthKHR CooperativeMatrixLengthNV: int <- type
UntypedImageTexelPointerEXT: ptr <- type any
CooperativeMatrixReduceNV CooperativeMatrixPerElementOpNV: any <- any function any
CooperativeMatrixLoadTensorNV IsNodePayloadValidAMDX NodePayloadArrayLengthAMDX: any <- id
CooperativeMatrixStoreTensorNV: - <- id
"""

STD450 = """
Round RoundEven Trunc FAbs FSign Floor Ceil Fract Radians Degrees Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh: floats <- R
Asinh Acosh Atanh Atan2 Pow Exp Log Exp2 Log2 Sqrt InverseSqrt FMin FMax FClamp FMix Step SmoothStep Fma: floats <- R
NMin NMax NClamp Normalize FaceForward Reflect: floats <- R
SAbs SSign UMin SMin UMax SMax UClamp SClamp FindILsb FindSMsb FindUMsb: ints <- ints~R
Determinant: float <- mat@R
MatrixInverse: mat <- R
Modf Frexp: floats <- R ptr
ModfStruct FrexpStruct: struct <- floats
Ldexp: floats <- R ints#R
PackSnorm4x8 PackUnorm4x8: int/32 <- fvec4/32
PackSnorm2x16 PackUnorm2x16 PackHalf2x16: int/32 <- fvec2/32
PackDouble2x32: float/64 <- ivec2/32
UnpackSnorm2x16 UnpackUnorm2x16 UnpackHalf2x16: fvec2/32 <- int/32
UnpackSnorm4x8 UnpackUnorm4x8: fvec4/32 <- int/32
UnpackDouble2x32: ivec2/32 <- float/64
Length Distance: float <- floats@R floats~A
Cross: fvec3 <- R
Refract: floats <- R R float
InterpolateAtCentroid InterpolateAtSample: floats=A[] <- ptr int
InterpolateAtOffset: floats=A[] <- ptr fvec2
"""
