"""Subgroup instructions as wave intrinsics."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.back.expr import Expr, call
from shadewright.back.hlsl.writer import HlslWriter
from shadewright.back.instructions import spell
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import integer_value
from shadewright.spirv.shape import BOOL, FLOAT, INT, UINT, Shape
from shadewright.spirv.spec import GroupOperation, Op

# The operands are counted from after the scope.
_ROWS: Final = {
    Op.GroupNonUniformElect: "WaveIsFirstLane()",
    Op.GroupNonUniformAll: "WaveActiveAllTrue($0)",
    Op.GroupNonUniformAny: "WaveActiveAnyTrue($0)",
    Op.GroupNonUniformAllEqual: "all(WaveActiveAllEqual($0))",
    Op.GroupNonUniformBroadcast: "WaveReadLaneAt($0, $u1)",
    Op.GroupNonUniformBroadcastFirst: "WaveReadLaneFirst($0)",
    Op.GroupNonUniformBallot: "WaveActiveBallot($0)",
    Op.GroupNonUniformInverseBallot: "@ballot_bit($0, WaveGetLaneIndex())",
    Op.GroupNonUniformBallotBitExtract: "@ballot_bit($0, $u1)",
    Op.GroupNonUniformBallotFindLSB: "u:@ballot_lowest($0)",
    Op.GroupNonUniformBallotFindMSB: "u:@ballot_highest($0)",
    Op.GroupNonUniformShuffle: "WaveReadLaneAt($0, $u1)",
    Op.GroupNonUniformShuffleXor: "WaveReadLaneAt($0, WaveGetLaneIndex() ^ $u1)",
    Op.GroupNonUniformShuffleUp: "WaveReadLaneAt($0, WaveGetLaneIndex() - $u1)",
    Op.GroupNonUniformShuffleDown: "WaveReadLaneAt($0, WaveGetLaneIndex() + $u1)",
    Op.GroupNonUniformRotateKHR: "WaveReadLaneAt($0, (WaveGetLaneIndex() + $u1) % WaveGetLaneCount())",
    Op.GroupNonUniformQuadBroadcast: "QuadReadLaneAt($0, $u1)",
}
_UNSCOPED_ROWS: Final = {
    Op.SubgroupBallotKHR: "WaveActiveBallot($0)",
    Op.SubgroupFirstInvocationKHR: "WaveReadLaneFirst($0)",
    Op.SubgroupAllKHR: "WaveActiveAllTrue($0)",
    Op.SubgroupAnyKHR: "WaveActiveAnyTrue($0)",
    Op.SubgroupAllEqualKHR: "all(WaveActiveAllEqual($0))",
    Op.SubgroupReadInvocationKHR: "WaveReadLaneAt($0, $u1)",
    Op.GroupNonUniformQuadAllKHR: "QuadAll($0)",
    Op.GroupNonUniformQuadAnyKHR: "QuadAny($0)",
    Op.GroupNonUniformPartitionEXT: "WaveMatch($0)",
}
_MODELS: Final = {
    Op.GroupNonUniformQuadAllKHR: 67,
    Op.GroupNonUniformQuadAnyKHR: 67,
    Op.GroupNonUniformPartitionEXT: 65,
}
_CLUSTERED_ROTATE: Final = "WaveReadLaneAt($0, WaveGetLaneIndex() / $u2 * $u2 + (WaveGetLaneIndex() + $u1) % $u2)"
_SWAPS: Final = ["QuadReadAcrossX($0)", "QuadReadAcrossY($0)", "QuadReadAcrossDiagonal($0)"]
_COUNT_LIMITS: Final = ["WaveGetLaneCount()", "WaveGetLaneIndex() + 1u", "WaveGetLaneIndex()"]  # by GroupOperation

# The end of the intrinsic's name, how two values combine, and the signedness that it needs, if any.
_ARITHMETIC: Final = {
    Op.GroupNonUniformIAdd: ("Sum", "{} + {}", -1),
    Op.GroupNonUniformFAdd: ("Sum", "{} + {}", -1),
    Op.GroupNonUniformIMul: ("Product", "{} * {}", -1),
    Op.GroupNonUniformFMul: ("Product", "{} * {}", -1),
    Op.GroupNonUniformSMin: ("Min", "min({}, {})", INT),
    Op.GroupNonUniformUMin: ("Min", "min({}, {})", UINT),
    Op.GroupNonUniformFMin: ("Min", "min({}, {})", -1),
    Op.GroupNonUniformSMax: ("Max", "max({}, {})", INT),
    Op.GroupNonUniformUMax: ("Max", "max({}, {})", UINT),
    Op.GroupNonUniformFMax: ("Max", "max({}, {})", -1),
    Op.GroupNonUniformBitwiseAnd: ("BitAnd", "{} & {}", UINT),
    Op.GroupNonUniformBitwiseOr: ("BitOr", "{} | {}", UINT),
    Op.GroupNonUniformBitwiseXor: ("BitXor", "{} ^ {}", UINT),
    Op.GroupNonUniformLogicalAnd: ("BitAnd", "{} & {}", UINT),
    Op.GroupNonUniformLogicalOr: ("BitOr", "{} | {}", UINT),
    Op.GroupNonUniformLogicalXor: ("BitXor", "{} ^ {}", UINT),
}
_LANES_COUNTED: Final = {
    GroupOperation.InclusiveScan: ("inclusive", "lane <= WaveGetLaneIndex()"),
    GroupOperation.ExclusiveScan: ("exclusive", "lane < WaveGetLaneIndex()"),
    GroupOperation.ClusteredReduce: ("clustered", "lane / size == WaveGetLaneIndex() / size"),
}
_GATHER: Final = """{type} $name({type} x{size}) {{
    uint4 active = WaveActiveBallot(true);
    {type} total = ({type}){identity};
    for (uint lane = 0u; lane < WaveGetLaneCount(); lane++) {{
        {type} other = WaveReadLaneAt(x, lane);
        if (((active[lane / 32u] >> (lane % 32u)) & 1u) != 0u && {counted}) {{
            total = {combined};
        }}
    }}
    return total;
}}"""


def is_wave(op: int) -> bool:
    return op in _ROWS or op in _UNSCOPED_ROWS or Op.GroupNonUniformElect <= op <= Op.GroupNonUniformQuadSwap


def wave(writer: HlslWriter, inst: Inst) -> Expr:
    op = inst.op
    writer.need(_MODELS.get(op, 60), "subgroup operations")
    if op in _UNSCOPED_ROWS:
        return spell(writer, _UNSCOPED_ROWS[op], inst, inst.args)
    args = inst.args[1:]
    if op == Op.GroupNonUniformRotateKHR and len(args) > 2:
        row = _CLUSTERED_ROTATE
    elif op == Op.GroupNonUniformQuadSwap:
        row = _SWAPS[integer_value(args[1]) % 3]
    elif op == Op.GroupNonUniformBallotBitCount:
        row = f"u:@ballot_count($0, {_COUNT_LIMITS[inst.words[0] % 3]})"
    elif op in _ROWS:
        row = _ROWS[op]
    else:
        return _arithmetic(writer, inst, args)
    return spell(writer, row, inst, args)


def _arithmetic(writer: HlslWriter, inst: Inst, args: list[Inst]) -> Expr:
    name, combine, kind = _ARITHMETIC[inst.op]
    operation = inst.words[0]
    own = writer.shape(inst.result_type)
    shape = Shape(own.kind if kind < 0 else kind, own.width, own.rows, 1)
    type = writer.shape_name(shape)
    has_prefix = name == "Sum" or name == "Product"
    value = (
        writer.simple(args[0]) if has_prefix and operation == GroupOperation.InclusiveScan else writer.operand(args[0])
    )
    if shape.kind != own.kind:
        value = call(type, [value])
    if operation == GroupOperation.Reduce:
        expr = call("WaveActive" + name, [value])
    elif operation not in _LANES_COUNTED:
        raise writer.lacks("partitioned subgroup arithmetic")
    elif has_prefix and operation != GroupOperation.ClusteredReduce:
        expr = call("WavePrefix" + name, [value])
        if operation == GroupOperation.InclusiveScan:
            expr = Expr(f"({combine.format(expr.text, value.text)})")
    else:
        title, counted = _LANES_COUNTED[operation]
        text = _GATHER.format(
            type=type,
            size=", uint size" if len(args) > 1 else "",
            identity=f"({_identity(writer, name, shape, own.kind == BOOL)})",
            counted=counted,
            combined=combine.format("total", "other"),
        )
        expr = writer.helper(
            f"wave_{title}_{name.lower()}", text, [value] + [writer.signed(arg, UINT) for arg in args[1:]]
        )
    return expr if shape.kind == own.kind else writer.construct(inst.result_type, [expr])


def _identity(writer: HlslWriter, name: str, shape: Shape, logical: bool) -> str:
    if name == "Product" or (logical and name == "BitAnd"):
        return "1"
    if name not in ("Min", "Max", "BitAnd"):
        return "0"
    if shape.kind == FLOAT:
        return "asfloat(0x7F800000u)" if name == "Min" else "asfloat(0xFF800000u)"
    largest = (1 << (shape.width - 1 if shape.kind == INT else shape.width)) - 1
    number = largest if name != "Max" else -largest - 1 if shape.kind == INT else 0
    return writer.number(str(number), Shape(shape.kind, shape.width, 1, 1)).text
