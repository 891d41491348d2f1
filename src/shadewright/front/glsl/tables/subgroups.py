"""Functions across the invocations of a subgroup. 3u is the Subgroup scope."""

from __future__ import annotations

from shadewright.spirv.spec import GroupOperation

_ALL = "f i u bool"
_KHR = "KHR_shader_subgroup_"

# name: (bases, opcodes after "GroupNonUniform")
_ARITHMETIC = {
    "Add": ("f i u", "FAdd IAdd"),
    "Mul": ("f i u", "FMul IMul"),
    "Min": ("f i u", "FMin SMin UMin"),
    "Max": ("f i u", "FMax SMax UMax"),
    "And": ("i u bool", "BitwiseAnd BitwiseAnd BitwiseAnd LogicalAnd"),
    "Or": ("i u bool", "BitwiseOr BitwiseOr BitwiseOr LogicalOr"),
    "Xor": ("i u bool", "BitwiseXor BitwiseXor BitwiseXor LogicalXor"),
}
# name, with a gap for the operation: (GroupOperation, a further parameter, requirement)
_SCANS = {
    "subgroup{}": (GroupOperation.Reduce, "", f"{_KHR}arithmetic"),
    "subgroupInclusive{}": (GroupOperation.InclusiveScan, "", f"{_KHR}arithmetic"),
    "subgroupExclusive{}": (GroupOperation.ExclusiveScan, "", f"{_KHR}arithmetic"),
    "subgroupClustered{}": (GroupOperation.ClusteredReduce, "const uint clusterSize", f"{_KHR}clustered"),
    "subgroupPartitioned{}NV": (GroupOperation.PartitionedReduceNV, "uvec4 ballot", "NV_shader_subgroup_partitioned"),
    "subgroupPartitionedInclusive{}NV": (
        GroupOperation.PartitionedInclusiveScanNV,
        "uvec4 ballot",
        "NV_shader_subgroup_partitioned",
    ),
    "subgroupPartitionedExclusive{}NV": (
        GroupOperation.PartitionedExclusiveScanNV,
        "uvec4 ballot",
        "NV_shader_subgroup_partitioned",
    ),
}


def _moving(
    op: str, requirement: str, parameters: str = "", bases: str = _ALL, before: str = "", after: str = ""
) -> str:
    """A function that gives each invocation a value of its argument's type."""
    declared = "".join([f", {parameter}" for parameter in parameters.split(", ") if parameter])
    passed = "".join([f", {parameter.split()[-1]}" for parameter in parameters.split(", ") if parameter])
    ops = "/".join([f"GroupNonUniform{name}" for name in op.split()])
    return f"highp T<n> (T<n> value{declared}); {bases}; {requirement}; {ops}(3u, {before}value{passed}{after})"


def _amd_scan(op: str, operation: int, suffix: str) -> str:
    ops = "/".join([f"Group{name}{suffix}" for name in _ARITHMETIC[op][1].split()])
    return f"T<n> (T<n> value); f i u; AMD_shader_ballot; {ops}(3u, #{operation}, value)"


FUNCTIONS: dict[str, str | list[str]] = {
    **{
        pattern.format(name): _moving(ops, requirement, parameter, bases, f"#{operation}, ")
        for name, (bases, ops) in _ARITHMETIC.items()
        for pattern, (operation, parameter, requirement) in _SCANS.items()
    },
    "subgroupBarrier": [
        "Waits until every active invocation of the subgroup is here.",
        f"void (); ; {_KHR}basic; ControlBarrier(3u, 3u, 0xD48u)",
    ],
    "subgroupMemoryBarrier": f"void (); ; {_KHR}basic; MemoryBarrier(3u, 0xD48u)",
    "subgroupMemoryBarrierBuffer": f"void (); ; {_KHR}basic; MemoryBarrier(3u, 0x48u)",
    "subgroupMemoryBarrierShared": f"void (); ; {_KHR}basic @comp,task,mesh; MemoryBarrier(3u, 0x108u)",
    "subgroupMemoryBarrierImage": f"void (); ; {_KHR}basic; MemoryBarrier(3u, 0x808u)",
    "subgroupElect": [
        "True only in the active invocation with the lowest index.",
        f"bool (); ; {_KHR}basic; GroupNonUniformElect(3u)",
    ],
    "subgroupAll": f"bool (bool value); ; {_KHR}vote; GroupNonUniformAll(3u, value)",
    "subgroupAny": f"bool (bool value); ; {_KHR}vote; GroupNonUniformAny(3u, value)",
    "subgroupAllEqual": f"bool (T<n> value); {_ALL}; {_KHR}vote; GroupNonUniformAllEqual(3u, value)",
    "subgroupBroadcast": _moving("Broadcast", f"{_KHR}ballot", "uint id"),
    "subgroupBroadcastFirst": _moving("BroadcastFirst", f"{_KHR}ballot"),
    "subgroupBallot": f"uvec4 (bool value); ; {_KHR}ballot; GroupNonUniformBallot(3u, value)",
    "subgroupInverseBallot": [
        "Whether this invocation's bit of a ballot is set.",
        f"bool (uvec4 value); ; {_KHR}ballot; GroupNonUniformInverseBallot(3u, value)",
    ],
    "subgroupBallotBitExtract": [
        "Whether a given invocation's bit of a ballot is set.",
        f"bool (uvec4 value, uint index); ; {_KHR}ballot; GroupNonUniformBallotBitExtract(3u, value, index)",
    ],
    **{
        f"subgroupBallot{scan}BitCount": f"uint (uvec4 value); ; {_KHR}ballot; GroupNonUniformBallotBitCount(3u, #{number}, value)"
        for number, scan in enumerate(["", "Inclusive", "Exclusive"])
    },
    "subgroupBallotFindLSB": f"uint (uvec4 value); ; {_KHR}ballot; GroupNonUniformBallotFindLSB(3u, value)",
    "subgroupBallotFindMSB": f"uint (uvec4 value); ; {_KHR}ballot; GroupNonUniformBallotFindMSB(3u, value)",
    "subgroupShuffle": [
        "The value of the invocation with a given index, which may differ between invocations.",
        _moving("Shuffle", f"{_KHR}shuffle", "uint id"),
    ],
    "subgroupShuffleXor": [
        "The value of the invocation whose index is this one's with some bits flipped.",
        _moving("ShuffleXor", f"{_KHR}shuffle", "uint mask"),
    ],
    "subgroupShuffleUp": [
        "The value of the invocation whose index is lower by a given amount.",
        _moving("ShuffleUp", f"{_KHR}shuffle_relative", "uint delta"),
    ],
    "subgroupShuffleDown": [
        "The value of the invocation whose index is higher by a given amount.",
        _moving("ShuffleDown", f"{_KHR}shuffle_relative", "uint delta"),
    ],
    "subgroupRotate": _moving("RotateKHR", f"{_KHR}rotate", "uint delta"),
    "subgroupClusteredRotate": _moving("RotateKHR", f"{_KHR}rotate", "uint delta, const uint clusterSize"),
    "subgroupQuadBroadcast": [
        "The value that one invocation of this quad has.",
        _moving("QuadBroadcast", f"{_KHR}quad", "uint id"),
    ],
    **{
        f"subgroupQuadSwap{direction}": _moving("QuadSwap", f"{_KHR}quad", after=f", {number}u")
        for number, direction in enumerate(["Horizontal", "Vertical", "Diagonal"])
    },
    "subgroupQuadAll": "bool (bool value); ; EXT_shader_quad_control; GroupNonUniformQuadAllKHR",
    "subgroupQuadAny": "bool (bool value); ; EXT_shader_quad_control; GroupNonUniformQuadAnyKHR",
    "subgroupPartitionNV": [
        "A ballot of the invocations that have the same value as this one.",
        f"uvec4 (T<n> value); {_ALL}; NV_shader_subgroup_partitioned; GroupNonUniformPartitionNV",
    ],
    "ballotARB": "uint64_t (bool value); ; ARB_shader_ballot; Bitcast(SubgroupBallotKHR:uvec4(value), @low_half)",
    "readInvocationARB": "T<n> (T<n> value, uint index); float int uint; ARB_shader_ballot; SubgroupReadInvocationKHR",
    "readFirstInvocationARB": "T<n> (T<n> value); float int uint; ARB_shader_ballot; SubgroupFirstInvocationKHR",
    **{
        f"{op.lower()}Invocations{scan}{uniformity}AMD": _amd_scan(op, number, uniformity and "NonUniformAMD")
        for op in ("Add", "Min", "Max")
        for number, scan in enumerate(["", "InclusiveScan", "ExclusiveScan"])
        for uniformity in ("", "NonUniform")
    },
    "swizzleInvocationsAMD": "T<n> (T<n> data, const uvec4 offset); f i u; AMD_shader_ballot; SPV_AMD_shader_ballot#1",
    "swizzleInvocationsMaskedAMD": "T<n> (T<n> data, const uvec3 mask); f i u; AMD_shader_ballot; SPV_AMD_shader_ballot#2",
    "writeInvocationAMD": [
        "The first value, except in one given invocation, which gets the second.",
        "T<n> (T<n> value, T<n> written, uint index); f i u; AMD_shader_ballot; SPV_AMD_shader_ballot#3",
    ],
    "mbcntAMD": [
        "How many bits of a mask are set for the invocations before this one.",
        "uint (uint64_t mask); ; AMD_shader_ballot; SPV_AMD_shader_ballot#4",
    ],
}
