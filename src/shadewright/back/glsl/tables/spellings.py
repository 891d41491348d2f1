"""GLSL's rows; `back.spellings` explains them."""

from __future__ import annotations

from shadewright.back.spellings import STD, Spellings
from shadewright.spirv.spec import Op, Std450

_ROWS = {
    Op.SRem: "s:@truncated_rem($s0, $s1)",
    Op.FRem: "@truncated_mod($0, $1)",
    Op.FMod: "mod($0, $1)",
    STD + Std450.Atan2: "atan($0, $1)",
    STD + Std450.InverseSqrt: "inversesqrt($0)",
    STD + Std450.FaceForward: "faceforward($0, $1, $2)",
    STD + Std450.PackDouble2x32: "packDouble2x32($u0)",
    STD + Std450.UnpackDouble2x32: "u:unpackDouble2x32($0)",
    Op.EmitVertex: "EmitVertex()",
    Op.EndPrimitive: "EndPrimitive()",
    Op.ExpectKHR: "$0",
}

_VECTOR_ROWS = {
    Op.LogicalEqual: "equal($0, $1)",
    Op.LogicalNotEqual: "notEqual($0, $1)",
    Op.LogicalOr: "@either($0, $1)",
    Op.LogicalAnd: "@both($0, $1)",
    Op.LogicalNot: "not($0)",
    Op.IEqual: "equal($0, $a1)",
    Op.INotEqual: "notEqual($0, $a1)",
    Op.UGreaterThan: "greaterThan($u0, $u1)",
    Op.SGreaterThan: "greaterThan($s0, $s1)",
    Op.UGreaterThanEqual: "greaterThanEqual($u0, $u1)",
    Op.SGreaterThanEqual: "greaterThanEqual($s0, $s1)",
    Op.ULessThan: "lessThan($u0, $u1)",
    Op.SLessThan: "lessThan($s0, $s1)",
    Op.ULessThanEqual: "lessThanEqual($u0, $u1)",
    Op.SLessThanEqual: "lessThanEqual($s0, $s1)",
    Op.FOrdEqual: "equal($0, $1)",
    Op.FUnordNotEqual: "notEqual($0, $1)",
    Op.FOrdLessThan: "lessThan($0, $1)",
    Op.FOrdGreaterThan: "greaterThan($0, $1)",
    Op.FOrdLessThanEqual: "lessThanEqual($0, $1)",
    Op.FOrdGreaterThanEqual: "greaterThanEqual($0, $1)",
    Op.FOrdNotEqual: "notEqual(lessThan($0, $1), greaterThan($0, $1))",
    Op.FUnordEqual: "equal(lessThan($0, $1), greaterThan($0, $1))",
    Op.FUnordLessThan: "not(greaterThanEqual($0, $1))",
    Op.FUnordGreaterThan: "not(lessThanEqual($0, $1))",
    Op.FUnordLessThanEqual: "not(greaterThan($0, $1))",
    Op.FUnordGreaterThanEqual: "not(lessThan($0, $1))",
}

SPELLINGS = Spellings(_ROWS, _VECTOR_ROWS)

# No supplied function can stand in a constant expression.
CONSTANT_ROWS = {Op.SRem: "s:$s0 - $s1 * ($s0 / $s1)", Op.SMod: "s:$s0 % $s1"}

Ways = tuple[tuple[str, str], ...]
_BITS = "bit operations"


def _since_130(row: str, otherwise: str) -> Ways:
    return (("GLSL 1.30", row), ("anything", otherwise))


def _since_400(row: str, otherwise: str) -> Ways:
    return (("GLSL 4.00", row), (_BITS, otherwise))


def _needing(feature: str, rows: dict[int, str]) -> dict[int, Ways]:
    return {key: ((feature, row),) for key, row in rows.items()}


def _packing(name: str, feature: str) -> dict[int, Ways]:
    low = name.lower()
    return {
        STD + getattr(Std450, f"Pack{name}"): ((feature, f"u:pack{name}($0)"), (_BITS, f"u:@pack_{low}($0)")),
        STD + getattr(Std450, f"Unpack{name}"): ((feature, f"unpack{name}($u0)"), (_BITS, f"@unpack_{low}($u0)")),
    }


def _vote(name: str) -> Ways:
    return (("GLSL 4.60", f"{name}($0)"), ("votes", f"{name}ARB($0)"))


_QUERY_OF_RAY = "RayTMin RayFlags WorldRayOrigin WorldRayDirection IntersectionCandidateAABBOpaque"
_QUERY_OF_HIT = """Type T InstanceCustomIndex InstanceId GeometryIndex InstanceShaderBindingTableRecordOffset
PrimitiveIndex Barycentrics FrontFace ObjectRayDirection ObjectRayOrigin ObjectToWorld WorldToObject"""
_QUERY_KINDS = {
    **dict.fromkeys(["RayFlags", "Type", "InstanceShaderBindingTableRecordOffset"], "u:"),
    **dict.fromkeys(["InstanceCustomIndex", "InstanceId", "GeometryIndex", "PrimitiveIndex"], "s:"),
}
_FUSED = (("fused arithmetic", "fma($0, $1, $2)"), ("anything", "$0 * $1 + $2"))

# The instructions that not every version has, each with its ways: a feature and a row, where "" is the usual row.
# The first way that the version has is taken; only the last may take an extension.
GATED: dict[int, Ways] = {
    **_needing(_BITS, dict.fromkeys([*range(Op.ShiftRightLogical, Op.Not + 1), Op.Bitcast], "")),
    Op.UMod: _since_130("", "@truncated_rem($0, $1)"),
    Op.SMod: (("Vulkan", "s:$s0 % $s1"), ("anything", "s:@floored_rem($s0, $s1)")),
    Op.Transpose: _since_130("", "@transposed($0)"),
    Op.OuterProduct: _since_130("outerProduct($0, $1)", "@outer_product($0, $1)"),
    Op.IsNan: _since_130("isnan($0)", "@is_nan($0)"),
    Op.IsInf: _since_130("isinf($0)", "@is_inf($0)"),
    Op.VectorExtractDynamic: _since_130("", "@component($0, $s1)"),
    Op.QuantizeToF16: ((_BITS, "@quantize($0)"),),
    Op.IAddCarry: ((_BITS, "@add_carry($0, $1)"),),
    Op.ISubBorrow: ((_BITS, "@sub_borrow($0, $1)"),),
    Op.UMulExtended: _since_400("@umul_extended($0, $1)", "@umul_by_halves($0, $1)"),
    Op.SMulExtended: _since_400("@imul_extended($0, $1)", "@imul_by_halves($0, $1)"),
    Op.BitFieldInsert: _since_400("bitfieldInsert($0, $1, $s2, $s3)", "@bitfield_insert($0, $1, $s2, $s3)"),
    Op.BitFieldSExtract: _since_400("s:bitfieldExtract($s0, $s1, $s2)", "s:@bitfield_extract($s0, $s1, $s2)"),
    Op.BitFieldUExtract: _since_400("u:bitfieldExtract($u0, $s1, $s2)", "u:@unsigned_field($u0, $s1, $s2)"),
    Op.BitReverse: _since_400("bitfieldReverse($r0)", "u:@reverse_bits($u0)"),
    Op.BitCount: _since_400("s:bitCount($0)", "s:@count_bits($u0)"),
    Op.FmaKHR: _FUSED,
    STD + Std450.Fma: _FUSED,
    STD + Std450.FindILsb: _since_400("s:findLSB($0)", "s:@lowest_bit($u0)"),
    STD + Std450.FindUMsb: _since_400("s:findMSB($u0)", "s:@highest_bit($u0)"),
    STD + Std450.FindSMsb: _since_400("s:findMSB($s0)", "s:@highest_signed_bit($s0)"),
    STD + Std450.Frexp: _since_400("frexp($0, $1)", "@split_exponent($0, $1)"),
    STD + Std450.FrexpStruct: _since_400("@frexp_parts($0)", "@exponent_parts($0)"),
    STD + Std450.Ldexp: (("GLSL 4.00", "ldexp($0, $s1)"), ("anything", "@scale_exponent($0, $s1)")),
    STD + Std450.Modf: _since_130("modf($0, $1)", "@split_whole($0, $1)"),
    STD + Std450.ModfStruct: _since_130("@modf_parts($0)", "@whole_parts($0)"),
    STD + Std450.Round: _since_130("", "@round_even($0)"),
    STD + Std450.RoundEven: _since_130("roundEven($0)", "@round_even($0)"),
    STD + Std450.Trunc: _since_130("", "@truncate($0)"),
    STD + Std450.SAbs: _since_130("", "@integer_abs($0)"),
    STD + Std450.SSign: _since_130("", "$T(sign($float($0)))"),
    STD + Std450.SMin: _since_130("", "@integer_min($0, $1)"),
    STD + Std450.UMin: _since_130("", "@integer_min($0, $1)"),
    STD + Std450.SMax: _since_130("", "@integer_max($0, $1)"),
    STD + Std450.UMax: _since_130("", "@integer_max($0, $1)"),
    STD + Std450.SClamp: _since_130("", "@integer_min(@integer_max($0, $1), $2)"),
    STD + Std450.UClamp: _since_130("", "@integer_min(@integer_max($0, $1), $2)"),
    STD + Std450.NMin: _since_130("@number_min($0, $1)", "min($0, $1)"),
    STD + Std450.NMax: _since_130("@number_max($0, $1)", "max($0, $1)"),
    STD + Std450.NClamp: _since_130("@number_min(@number_max($0, $1), $2)", "clamp($0, $1, $2)"),
    STD + Std450.Determinant: _since_130("", "@determinant_of($0)"),
    STD + Std450.MatrixInverse: _since_130("inverse($0)", "@inverse_of($0)"),
    **{
        STD + getattr(Std450, name): _since_130("", f"@{name.lower()}($0)")
        for name in ("Sinh", "Cosh", "Tanh", "Asinh", "Acosh", "Atanh")
    },
    **_packing("Snorm4x8", "GLSL 4.00"),
    **_packing("Unorm4x8", "GLSL 4.00"),
    **_packing("Unorm2x16", "unorm packing"),
    **_packing("Snorm2x16", "half packing"),
    **_packing("Half2x16", "half packing"),
    **_needing("derivatives", {Op.DPdx: "dFdx($0)", Op.DPdy: "dFdy($0)", Op.Fwidth: "fwidth($0)"}),
    **_needing(
        "fine or coarse derivatives",
        {
            Op.DPdxFine: "dFdxFine($0)",
            Op.DPdyFine: "dFdyFine($0)",
            Op.FwidthFine: "fwidthFine($0)",
            Op.DPdxCoarse: "dFdxCoarse($0)",
            Op.DPdyCoarse: "dFdyCoarse($0)",
            Op.FwidthCoarse: "fwidthCoarse($0)",
        },
    ),
    **_needing(
        "interpolation at samples",
        {
            STD + Std450.InterpolateAtCentroid: "interpolateAtCentroid($0)",
            STD + Std450.InterpolateAtSample: "interpolateAtSample($0, $s1)",
            STD + Std450.InterpolateAtOffset: "interpolateAtOffset($0, $1)",
        },
    ),
    **_needing(
        "vertex streams",
        {Op.EmitStreamVertex: "EmitStreamVertex($s0)", Op.EndStreamPrimitive: "EndStreamPrimitive($s0)"},
    ),
    **_needing(
        "fragment interlocks",
        {
            Op.BeginInvocationInterlockEXT: "beginInvocationInterlockARB()",
            Op.EndInvocationInterlockEXT: "endInvocationInterlockARB()",
        },
    ),
    **_needing("demotion to a helper invocation", {Op.IsHelperInvocationEXT: "helperInvocationEXT()"}),
    **_needing("sparse textures", {Op.ImageSparseTexelsResident: "sparseTexelsResidentARB($s0)"}),
    Op.SubgroupAllKHR: _vote("allInvocations"),
    Op.SubgroupAnyKHR: _vote("anyInvocation"),
    Op.SubgroupAllEqualKHR: _vote("allInvocationsEqual"),
    **_needing(
        "ballots",
        {
            Op.SubgroupFirstInvocationKHR: "readFirstInvocationARB($0)",
            Op.SubgroupReadInvocationKHR: "readInvocationARB($0, $u1)",
        },
    ),
    **_needing(
        "quad control",
        {Op.GroupNonUniformQuadAllKHR: "subgroupQuadAll($0)", Op.GroupNonUniformQuadAnyKHR: "subgroupQuadAny($0)"},
    ),
    **_needing("partitioned subgroups", {Op.GroupNonUniformPartitionEXT: "subgroupPartitionNV($0)"}),
    **_needing(
        "mesh shaders",
        {
            Op.SetMeshOutputsEXT: "SetMeshOutputsEXT($u0, $u1)",
            Op.EmitMeshTasksEXT: "EmitMeshTasksEXT($u0, $u1, $u2)",
        },
    ),
    **_needing(
        "ray tracing",
        {
            Op.ReportIntersectionKHR: "reportIntersectionEXT($0, $u1)",
            Op.IgnoreIntersectionKHR: "ignoreIntersectionEXT",
            Op.TerminateRayKHR: "terminateRayEXT",
        },
    ),
    **_needing(
        "ray queries",
        {
            Op.RayQueryInitializeKHR: "rayQueryInitializeEXT($0, $1, $u2, $u3, $4, $5, $6, $7)",
            Op.RayQueryProceedKHR: "rayQueryProceedEXT($0)",
            Op.RayQueryTerminateKHR: "rayQueryTerminateEXT($0)",
            Op.RayQueryConfirmIntersectionKHR: "rayQueryConfirmIntersectionEXT($0)",
            Op.RayQueryGenerateIntersectionKHR: "rayQueryGenerateIntersectionEXT($0, $1)",
            **{
                getattr(Op, f"RayQueryGet{name}KHR"): f"{_QUERY_KINDS.get(name, '')}rayQueryGet{name}EXT($0)"
                for name in _QUERY_OF_RAY.split()
            },
            **{
                getattr(Op, f"RayQueryGetIntersection{name}KHR"): (
                    f"{_QUERY_KINDS.get(name, '')}rayQueryGetIntersection{name}EXT($0, bool($1))"
                )
                for name in _QUERY_OF_HIT.split()
            },
        },
    ),
}
