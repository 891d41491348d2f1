"""WGSL's rows. `back.spellings` explains the templates."""

from shadewright.back.spellings import STD, Spellings
from shadewright.back.wgsl.facts import AT_RUN_TIME
from shadewright.spirv.shape import FLOAT, INT, UINT
from shadewright.spirv.spec import Op, Std450

_ROWS = {
    AT_RUN_TIME: "@at_run_time($0)",
    Op.QuantizeToF16: "@quantize($0)",
    Op.SRem: "s:$s0 % $s1",
    Op.SMod: "s:@floored_rem($s0, $s1)",
    Op.FRem: "$0 % $1",
    Op.FMod: "@floored_mod($0, $1)",
    Op.OuterProduct: "@outer_product($0, $1)",
    Op.IAddCarry: "@add_carry($0, $1)",
    Op.ISubBorrow: "@sub_borrow($0, $1)",
    Op.UMulExtended: "@umul_extended($0, $1)",
    Op.SMulExtended: "@imul_extended($0, $1)",
    Op.IsNan: "@is_nan($0)",
    Op.IsInf: "@is_inf($0)",
    Op.ShiftRightLogical: "u:$u0 >> $u1",
    Op.ShiftRightArithmetic: "s:$s0 >> $u1",
    Op.ShiftLeftLogical: "$r0 << $u1",
    Op.BitFieldInsert: "insertBits($0, $1, $u2, $u3)",
    Op.BitFieldSExtract: "s:extractBits($s0, $u1, $u2)",
    Op.BitFieldUExtract: "u:extractBits($u0, $u1, $u2)",
    Op.BitReverse: "reverseBits($0)",
    Op.BitCount: "countOneBits($r0)",
    Op.DemoteToHelperInvocation: "discard",
    STD + Std450.RoundEven: "round($0)",
    STD + Std450.Tanh: "@safe_tanh($0)",
    STD + Std450.Asinh: "@safe_asinh($0)",
    STD + Std450.Acosh: "@safe_acosh($0)",
    STD + Std450.Atan2: "@safe_atan2($0, $1)",
    STD + Std450.InverseSqrt: "inverseSqrt($0)",
    STD + Std450.MatrixInverse: "@inverse($0)",
    STD + Std450.ModfStruct: "@whole_parts($0)",
    STD + Std450.FrexpStruct: "@exponent_parts($0)",
    STD + Std450.Ldexp: "ldexp($0, $s1)",
    STD + Std450.PackSnorm4x8: "u:pack4x8snorm($0)",
    STD + Std450.PackUnorm4x8: "u:pack4x8unorm($0)",
    STD + Std450.PackSnorm2x16: "u:pack2x16snorm($0)",
    STD + Std450.PackUnorm2x16: "u:pack2x16unorm($0)",
    STD + Std450.PackHalf2x16: "u:@pack_halves($0)",
    STD + Std450.UnpackSnorm2x16: "unpack2x16snorm($u0)",
    STD + Std450.UnpackUnorm2x16: "unpack2x16unorm($u0)",
    STD + Std450.UnpackHalf2x16: "unpack2x16float($u0)",
    STD + Std450.UnpackSnorm4x8: "unpack4x8snorm($u0)",
    STD + Std450.UnpackUnorm4x8: "unpack4x8unorm($u0)",
    STD + Std450.Length: "abs($0)",
    STD + Std450.Distance: "abs($0 - $1)",
    STD + Std450.Normalize: "sign($0)",
    STD + Std450.FaceForward: "select(-$0, $0, $2 * $1 < 0.0)",
    STD + Std450.Reflect: "@mirror($0, $1)",
    STD + Std450.Refract: "@bend($0, $1, $T($2))",
    STD + Std450.FindILsb: "firstTrailingBit($r0)",
    STD + Std450.FindSMsb: "s:firstLeadingBit($s0)",
    STD + Std450.FindUMsb: "u:firstLeadingBit($u0)",
    STD + Std450.NMin: "min($0, $1)",
    STD + Std450.NMax: "max($0, $1)",
    STD + Std450.NClamp: "min(max($0, $1), $2)",
}

_VECTOR_ROWS = {
    Op.LogicalAnd: "$0 & $1",
    Op.LogicalOr: "$0 | $1",
    STD + Std450.Length: "length($0)",
    STD + Std450.Distance: "distance($0, $1)",
    STD + Std450.Normalize: "normalize($0)",
    STD + Std450.FaceForward: "faceForward($0, $1, $2)",
    STD + Std450.Reflect: "reflect($0, $1)",
    STD + Std450.Refract: "refract($0, $1, $scalar($2))",
}

SPELLINGS = Spellings(_ROWS, _VECTOR_ROWS)

# An override can call no function of ours.
CONSTANT_ROWS = {Op.SMod: "s:($s0 % $s1 + $s1) % $s1", Op.QuantizeToF16: "quantizeToF16($0)"}

DERIVATIVES = {
    Op.DPdx: "dpdx",
    Op.DPdy: "dpdy",
    Op.Fwidth: "fwidth",
    Op.DPdxFine: "dpdxFine",
    Op.DPdyFine: "dpdyFine",
    Op.FwidthFine: "fwidthFine",
    Op.DPdxCoarse: "dpdxCoarse",
    Op.DPdyCoarse: "dpdyCoarse",
    Op.FwidthCoarse: "fwidthCoarse",
}

# The function, the kind of number that it must see if that matters, and what to compute where it cannot.
ATOMICS = {
    Op.AtomicLoad: ("atomicLoad", -1, ""),
    Op.AtomicStore: ("atomicStore", -1, ""),
    Op.AtomicExchange: ("atomicExchange", -1, ""),
    Op.AtomicCompareExchange: ("", -1, ""),
    Op.AtomicCompareExchangeWeak: ("", -1, ""),
    Op.AtomicIIncrement: ("atomicAdd", -1, ""),
    Op.AtomicIDecrement: ("atomicSub", -1, ""),
    Op.AtomicIAdd: ("atomicAdd", -1, ""),
    Op.AtomicISub: ("atomicSub", -1, ""),
    Op.AtomicSMin: ("atomicMin", INT, "min({}, {})"),
    Op.AtomicUMin: ("atomicMin", UINT, "min({}, {})"),
    Op.AtomicSMax: ("atomicMax", INT, "max({}, {})"),
    Op.AtomicUMax: ("atomicMax", UINT, "max({}, {})"),
    Op.AtomicAnd: ("atomicAnd", -1, ""),
    Op.AtomicOr: ("atomicOr", -1, ""),
    Op.AtomicXor: ("atomicXor", -1, ""),
    Op.AtomicFAddEXT: ("", FLOAT, "{} + {}"),
    Op.AtomicFMinEXT: ("", FLOAT, "min({}, {})"),
    Op.AtomicFMaxEXT: ("", FLOAT, "max({}, {})"),
}

# The operands of these come after the scope.
SUBGROUP_ROWS = {
    Op.GroupNonUniformElect: "subgroupElect()",
    Op.GroupNonUniformAll: "subgroupAll($0)",
    Op.GroupNonUniformAny: "subgroupAny($0)",
    Op.GroupNonUniformAllEqual: "subgroupAll(all($0 == subgroupBroadcastFirst($0)))",
    Op.GroupNonUniformBroadcast: "subgroupShuffle($0, $1)",
    Op.GroupNonUniformBroadcastFirst: "subgroupBroadcastFirst($0)",
    Op.GroupNonUniformBallot: "subgroupBallot($0)",
    Op.GroupNonUniformShuffle: "subgroupShuffle($0, $1)",
    Op.GroupNonUniformShuffleXor: "subgroupShuffleXor($0, $u1)",
    Op.GroupNonUniformShuffleUp: "subgroupShuffleUp($0, $u1)",
    Op.GroupNonUniformShuffleDown: "subgroupShuffleDown($0, $u1)",
    Op.GroupNonUniformQuadBroadcast: "quadBroadcast($0, $1)",
    Op.GroupNonUniformQuadSwap: "",
}

_SUMS = ("subgroupAdd($0)", "subgroupInclusiveAdd($0)", "subgroupExclusiveAdd($0)")
_PRODUCTS = ("subgroupMul($0)", "subgroupInclusiveMul($0)", "subgroupExclusiveMul($0)")
SCANS: dict[int, tuple[str, ...]] = {  # by GroupOperation
    Op.GroupNonUniformIAdd: _SUMS,
    Op.GroupNonUniformFAdd: _SUMS,
    Op.GroupNonUniformIMul: _PRODUCTS,
    Op.GroupNonUniformFMul: _PRODUCTS,
    Op.GroupNonUniformSMin: ("s:subgroupMin($s0)",),
    Op.GroupNonUniformUMin: ("u:subgroupMin($u0)",),
    Op.GroupNonUniformFMin: ("subgroupMin($0)",),
    Op.GroupNonUniformSMax: ("s:subgroupMax($s0)",),
    Op.GroupNonUniformUMax: ("u:subgroupMax($u0)",),
    Op.GroupNonUniformFMax: ("subgroupMax($0)",),
    Op.GroupNonUniformBitwiseAnd: ("subgroupAnd($0)",),
    Op.GroupNonUniformBitwiseOr: ("subgroupOr($0)",),
    Op.GroupNonUniformBitwiseXor: ("subgroupXor($0)",),
    Op.GroupNonUniformLogicalAnd: ("subgroupAnd($0)",),
    Op.GroupNonUniformLogicalOr: ("subgroupOr($0)",),
    Op.GroupNonUniformLogicalXor: ("subgroupXor($0)",),
}
