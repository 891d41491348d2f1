"""Work across the lanes of a wave: derivatives and subgroup operations."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable

from shadewright.amdgpu.lower.ir import Value, pick, total
from shadewright.amdgpu.lower.shader import Shader, lowers
from shadewright.amdgpu.lower.std450 import find_lsb, find_msb
from shadewright.amdgpu.lower.types import Unsupported
from shadewright.spirv.grammar import op_name
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import GroupOperation, Op

_DPP_ROW_XMASK = 0x160
_SWIZZLE_QUAD = 0x8000


def lane_id(shader: Shader) -> Value:
    return bits_below_lane(shader, shader.ir.constant(f"i{shader.wave}", -1))


def bits_below_lane(shader: Shader, mask: Value) -> Value:
    count = shader.ir.i32(0)
    for half, name in zip(shader.ir.reinterpret([mask], "i32"), ("lo", "hi"), strict=False):
        count = half.call(f"amdgcn.mbcnt.{name}", count)
    return count


def _ballot(shader: Shader, condition: Value) -> Value:
    return shader.ir.call(f"i{shader.wave}", "amdgcn.ballot", condition)


def mask_as_uvec4(shader: Shader, mask: Value) -> list[Value]:
    return (shader.ir.reinterpret([mask], "i32") + [shader.ir.i32(0)] * 3)[:4]


def _by_dword(value: Value, move: Callable[[Value], Value]) -> Value:
    """Lanes exchange 32 bits at a time."""
    if value.width <= 32:
        return move(value.bits().resize("i32")).resize(f"i{value.width}").bitcast(value.type)
    return value.ir.reinterpret([move(half) for half in value.ir.reinterpret([value], "i32")], value.type)[0]


def _dpp(dword: Value, control: int) -> Value:
    return dword.ir.call("i32", "amdgcn.update.dpp", dword.ir.poison("i32"), dword, control, 15, 15, True)


def quad_permute(shader: Shader, value: Value, sources: list[int]) -> Value:
    """Lane i of each quad gets the value of its lane `sources[i]`."""
    pattern = sum(source << 2 * lane for lane, source in enumerate(sources))
    if shader.generation >= 8:
        return _by_dword(value, lambda dword: _dpp(dword, pattern))
    return _by_dword(value, lambda dword: dword.call("amdgcn.ds.swizzle", _SWIZZLE_QUAD | pattern))


def with_helpers(shader: Shader, value: Value) -> Value:
    """Makes helper invocations compute the value too, so that their neighbours can read it."""
    return _by_dword(value, lambda dword: dword.call("amdgcn.wqm")) if shader.stage == "fragment" else value


def derivative(shader: Shader, value: Value, step: int, fine: bool = False) -> Value:
    """`step` is the distance to the neighbour in the quad: 1 for x, 2 for y."""
    near = [lane & ~step if fine else 0 for lane in range(4)]
    far = [lane + step for lane in near]
    return with_helpers(shader, quad_permute(shader, value, far) - quad_permute(shader, value, near))


@lowers(*range(Op.DPdx, Op.FwidthCoarse + 1))
def _derivative(shader: Shader, inst: Inst) -> list[Value]:
    precision, axis = divmod(inst.op - Op.DPdx, 3)  # plain, fine, coarse; x, y, width
    values, fine = shader.value(inst.args[0]), precision == 1
    if axis < 2:
        return [derivative(shader, value, 1 + axis, fine) for value in values]
    return [total([abs(derivative(shader, value, step, fine)) for step in (1, 2)]) for value in values]


def _first(value: Value) -> Value:
    return _by_dword(value, lambda dword: dword.call("amdgcn.readfirstlane"))


def _read_lane(value: Value, lane: Value | int) -> Value:
    return _by_dword(value, lambda dword: dword.call("amdgcn.readlane", lane))


def _shuffle(shader: Shader, value: Value, lane: Value) -> Value:
    if shader.generation >= 8 and shader.wave == shader.gpu.wave_sizes[0]:
        return _by_dword(value, lambda dword: (lane << 2).call("amdgcn.ds.bpermute", dword))

    def serve_one() -> tuple[Value, Value]:  # no instruction reaches across the whole wave
        wanted = _first(lane)
        return _read_lane(value, wanted), wanted.equals(lane)

    return shader.ir.repeat(serve_one)


def _partner(shader: Shader, value: Value, distance: int) -> Value:
    """The value of lane `id ^ distance`, given that each aligned group of `distance` lanes agrees on it."""
    ir = shader.ir
    if distance < 4:
        return quad_permute(shader, value, [lane ^ distance for lane in range(4)])
    if distance == 32:
        return (lane_id(shader) < 32).choose(_read_lane(value, 32), _read_lane(value, 0))
    if shader.generation < 10:
        return _by_dword(value, lambda dword: dword.call("amdgcn.ds.swizzle", distance << 10 | 31))
    if distance == 16:
        return _by_dword(value, lambda dword: ir.call("i32", "amdgcn.permlanex16", dword, dword, 0, 0, False, False))
    return _by_dword(value, lambda dword: _dpp(dword, _DPP_ROW_XMASK + distance))


def _call(intrinsic: str) -> Callable[[Value, Value], Value]:
    return lambda a, b: a.call(intrinsic, b)


# How two values combine, and the value that changes nothing, given the width.
_REDUCTIONS: dict[str, tuple[Callable[[Value, Value], Value], Callable[[int], float]]] = {
    "IAdd FAdd": (operator.add, lambda _: 0),
    "IMul FMul": (operator.mul, lambda _: 1),
    "BitwiseAnd LogicalAnd": (operator.and_, lambda _: -1),
    "BitwiseOr LogicalOr": (operator.or_, lambda _: 0),
    "BitwiseXor LogicalXor": (operator.xor, lambda _: 0),
    "SMin": (_call("smin"), lambda width: (1 << width - 1) - 1),
    "SMax": (_call("smax"), lambda width: 1 << width - 1),
    "UMin": (_call("umin"), lambda _: -1),
    "UMax": (_call("umax"), lambda _: 0),
    "FMin": (_call("minnum"), lambda _: math.inf),
    "FMax": (_call("maxnum"), lambda _: -math.inf),
}
_REDUCTION_OPS = {
    getattr(Op, f"GroupNonUniform{name}"): row for names, row in _REDUCTIONS.items() for name in names.split()
}


def _butterfly(shader: Shader, inst: Inst, value: Value, cluster: int) -> Value:
    """Runs on every lane of the wave, the inactive ones holding the identity. Group sizes double at each step."""
    combine, identity_of = _REDUCTION_OPS[inst.op]
    identity = value.like(identity_of(value.width))
    carrier = f"i{max(value.width, 32)}"
    filled = value.bits().resize(carrier).call("amdgcn.set.inactive", identity.bits().resize(carrier))
    reduced = filled.resize(f"i{value.width}").bitcast(value.type)
    operation = inst.words[0]
    scanning = operation in (GroupOperation.InclusiveScan, GroupOperation.ExclusiveScan)
    prefix = reduced if operation == GroupOperation.InclusiveScan else value.like(identity_of(value.width))
    for distance in (1 << step for step in range(cluster.bit_length() - 1)):
        other = _partner(shader, reduced, distance)
        if scanning:
            prefix = (lane_id(shader) & distance).equals(0).choose(prefix, combine(other, prefix))
        reduced = combine(reduced, other)
    result = (prefix if scanning else reduced).bits().resize(carrier).call("amdgcn.strict.wwm")
    result = result.resize(f"i{value.width}").bitcast(value.type)
    return _first(result) if not scanning and cluster == shader.wave else result  # frees the vector register


@lowers(*_REDUCTION_OPS)
def _reduce(shader: Shader, inst: Inst) -> list[Value]:
    if inst.words[0] > GroupOperation.ClusteredReduce:
        raise Unsupported("a partitioned subgroup operation")
    cluster = min(shader.integer(inst.args[2]), shader.wave) if inst.args[2:] else shader.wave
    return [_butterfly(shader, inst, value, cluster) for value in shader.value(inst.args[1])]


def _operands(shader: Shader, inst: Inst) -> list[list[Value]]:
    """Without the scope, which the older forms lack."""
    return shader.operands(inst, 0 if op_name(inst.op).startswith("OpSubgroup") else 1)


def _all(shader: Shader, condition: Value) -> Value:
    return _ballot(shader, ~condition).equals(0)


def _all_equal(shader: Shader, values: list[Value]) -> list[Value]:
    return [_all(shader, total([value.equals(_first(value)) for value in values], operator.and_))]


def _as_mask(shader: Shader, uvec4: list[Value]) -> Value:
    return shader.ir.reinterpret(uvec4[: shader.wave // 32], f"i{shader.wave}")[0]


def _bit(shader: Shader, uvec4: list[Value], index: Value) -> Value:
    mask = _as_mask(shader, uvec4)
    return (mask >> (index.resize(mask.type) & shader.wave - 1)).resize("i1")


def _broadcast(_shader: Shader, values: list[Value], lane: list[Value]) -> list[Value]:
    return [_read_lane(value, _first(lane[0].resize("i32"))) for value in values]


_VOTES: dict[tuple[int, ...], Callable[..., list[Value]]] = {
    (Op.GroupNonUniformElect,): lambda s: [bits_below_lane(s, _ballot(s, s.ir.constant("i1", 1))).equals(0)],
    (Op.GroupNonUniformAll, Op.SubgroupAllKHR): lambda s, x: [_all(s, x[0])],
    (Op.GroupNonUniformAny, Op.SubgroupAnyKHR): lambda s, x: [~_ballot(s, x[0]).equals(0)],
    (Op.GroupNonUniformAllEqual, Op.SubgroupAllEqualKHR): _all_equal,
    (Op.GroupNonUniformBallot, Op.SubgroupBallotKHR): lambda s, x: mask_as_uvec4(s, _ballot(s, x[0])),
    (Op.GroupNonUniformBroadcast, Op.SubgroupReadInvocationKHR): _broadcast,
    (Op.GroupNonUniformBroadcastFirst, Op.SubgroupFirstInvocationKHR): lambda _, x: list(map(_first, x)),
    (Op.GroupNonUniformInverseBallot,): lambda s, mask: [_bit(s, mask, lane_id(s))],
    (Op.GroupNonUniformBallotBitExtract,): lambda s, mask, index: [_bit(s, mask, index[0])],
    (Op.GroupNonUniformBallotFindLSB,): lambda s, mask: [find_lsb(_as_mask(s, mask)).resize("i32")],
    (Op.GroupNonUniformBallotFindMSB,): lambda s, mask: [find_msb(_as_mask(s, mask)).resize("i32")],
}
_VOTE_OPS = {op: rule for ops, rule in _VOTES.items() for op in ops}


@lowers(*_VOTE_OPS)
def _vote(shader: Shader, inst: Inst) -> list[Value]:
    return _VOTE_OPS[inst.op](shader, *_operands(shader, inst))


@lowers(Op.GroupNonUniformBallotBitCount)
def _bit_count(shader: Shader, inst: Inst) -> list[Value]:
    uvec4 = shader.value(inst.args[1])
    mask = _as_mask(shader, uvec4)
    if inst.words[0] == GroupOperation.Reduce:
        return [mask.call("ctpop").resize("i32")]
    below = bits_below_lane(shader, mask)
    inclusive = inst.words[0] == GroupOperation.InclusiveScan
    return [below + _bit(shader, uvec4, lane_id(shader)).resize("i32") if inclusive else below]


_SOURCE_LANES: dict[int, Callable[[Value, Value, int], Value]] = {
    Op.GroupNonUniformShuffle: lambda _lane, operand, _cluster: operand,
    Op.GroupNonUniformShuffleXor: lambda lane, operand, _cluster: lane ^ operand,
    Op.GroupNonUniformShuffleUp: lambda lane, operand, _cluster: lane - operand,
    Op.GroupNonUniformShuffleDown: lambda lane, operand, _cluster: lane + operand,
    Op.GroupNonUniformRotateKHR: lambda lane, operand, cluster: lane & -cluster | lane + operand & cluster - 1,
}


@lowers(*_SOURCE_LANES)
def _shuffles(shader: Shader, inst: Inst) -> list[Value]:
    cluster = shader.integer(inst.args[3]) if inst.args[3:] else shader.wave
    source = _SOURCE_LANES[inst.op](lane_id(shader), shader.scalar(inst.args[2]).resize("i32"), cluster)
    return [_shuffle(shader, value, source & shader.wave - 1) for value in shader.value(inst.args[1])]


def _whole_quad(shader: Shader, value: Value) -> list[Value]:
    return [quad_permute(shader, value, [lane] * 4) for lane in range(4)]


@lowers(Op.GroupNonUniformQuadBroadcast)
def _quad_broadcast(shader: Shader, inst: Inst) -> list[Value]:
    values, (lane,) = shader.operands(inst, 1)
    return [with_helpers(shader, pick(lane, _whole_quad(shader, value))) for value in values]


@lowers(Op.GroupNonUniformQuadSwap)
def _quad_swap(shader: Shader, inst: Inst) -> list[Value]:
    sources = [lane ^ shader.integer(inst.args[2]) + 1 for lane in range(4)]
    return [with_helpers(shader, quad_permute(shader, value, sources)) for value in shader.value(inst.args[1])]


@lowers(Op.GroupNonUniformQuadAllKHR, Op.GroupNonUniformQuadAnyKHR)
def _quad_vote(shader: Shader, inst: Inst) -> list[Value]:
    every, condition = inst.op == Op.GroupNonUniformQuadAllKHR, shader.scalar(inst.args[0])
    votes = _ballot(shader, ~condition if every else condition)
    none = (votes >> (lane_id(shader) & ~3).resize(votes.type) & 15).equals(0)
    return [with_helpers(shader, none if every else ~none)]
