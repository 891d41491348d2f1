"""Rows for the instructions whose spelling depends on more than their opcode."""

from __future__ import annotations

from shadewright.spirv.spec import GroupOperation, MemorySemantics, Op

# The kind of subgroup operation, and the row, whose operands are counted from after the scope.
SUBGROUP_ROWS = {
    Op.GroupNonUniformElect: ("basic", "subgroupElect()"),
    Op.GroupNonUniformAll: ("vote", "subgroupAll($0)"),
    Op.GroupNonUniformAny: ("vote", "subgroupAny($0)"),
    Op.GroupNonUniformAllEqual: ("vote", "subgroupAllEqual($0)"),
    Op.GroupNonUniformBroadcast: ("ballot", "subgroupBroadcast($0, $u1)"),
    Op.GroupNonUniformBroadcastFirst: ("ballot", "subgroupBroadcastFirst($0)"),
    Op.GroupNonUniformBallot: ("ballot", "subgroupBallot($0)"),
    Op.GroupNonUniformInverseBallot: ("ballot", "subgroupInverseBallot($0)"),
    Op.GroupNonUniformBallotBitExtract: ("ballot", "subgroupBallotBitExtract($0, $u1)"),
    Op.GroupNonUniformBallotFindLSB: ("ballot", "u:subgroupBallotFindLSB($0)"),
    Op.GroupNonUniformBallotFindMSB: ("ballot", "u:subgroupBallotFindMSB($0)"),
    Op.GroupNonUniformShuffle: ("shuffle", "subgroupShuffle($0, $u1)"),
    Op.GroupNonUniformShuffleXor: ("shuffle", "subgroupShuffleXor($0, $u1)"),
    Op.GroupNonUniformShuffleUp: ("shuffle_relative", "subgroupShuffleUp($0, $u1)"),
    Op.GroupNonUniformShuffleDown: ("shuffle_relative", "subgroupShuffleDown($0, $u1)"),
    Op.GroupNonUniformQuadBroadcast: ("quad", "subgroupQuadBroadcast($0, $u1)"),
    Op.GroupNonUniformRotateKHR: ("rotate", "subgroupRotate($0, $u1)"),
}
QUAD_SWAPS = ["Horizontal", "Vertical", "Diagonal"]

# The end of the function's name, and the signedness that it must see, if that matters.
_COMBINING = {
    "Add": "IAdd FAdd",
    "Mul": "IMul FMul",
    "Min": "SMin UMin FMin",
    "Max": "SMax UMax FMax",
    "And": "BitwiseAnd LogicalAnd",
    "Or": "BitwiseOr LogicalOr",
    "Xor": "BitwiseXor LogicalXor",
}
SUBGROUP_ARITHMETIC: dict[int, tuple[str, str]] = {
    getattr(Op, "GroupNonUniform" + op): (name, op[0].lower() if op[0] in "SU" else "")
    for name, ops in _COMBINING.items()
    for op in ops.split()
}
# The feature, and the function with a gap for that end.
SCANS = {
    GroupOperation.Reduce: ("subgroup arithmetic operations", "subgroup{}"),
    GroupOperation.InclusiveScan: ("subgroup arithmetic operations", "subgroupInclusive{}"),
    GroupOperation.ExclusiveScan: ("subgroup arithmetic operations", "subgroupExclusive{}"),
    GroupOperation.ClusteredReduce: ("subgroup clustered operations", "subgroupClustered{}"),
    GroupOperation.PartitionedReduceNV: ("partitioned subgroups", "subgroupPartitioned{}NV"),
    GroupOperation.PartitionedInclusiveScanNV: ("partitioned subgroups", "subgroupPartitionedInclusive{}NV"),
    GroupOperation.PartitionedExclusiveScanNV: ("partitioned subgroups", "subgroupPartitionedExclusive{}NV"),
}

# The end of the function's name, and whether it must see a signed (True) or an unsigned (False) integer.
ATOMICS: dict[int, tuple[str, bool | None]] = {
    Op.AtomicLoad: ("Load", None),
    Op.AtomicStore: ("Store", None),
    Op.AtomicExchange: ("Exchange", None),
    Op.AtomicCompareExchange: ("CompSwap", None),
    Op.AtomicIIncrement: ("Add", None),
    Op.AtomicIDecrement: ("Add", None),
    Op.AtomicIAdd: ("Add", None),
    Op.AtomicISub: ("Add", None),
    Op.AtomicSMin: ("Min", True),
    Op.AtomicUMin: ("Min", False),
    Op.AtomicSMax: ("Max", True),
    Op.AtomicUMax: ("Max", False),
    Op.AtomicAnd: ("And", None),
    Op.AtomicOr: ("Or", None),
    Op.AtomicXor: ("Xor", None),
    Op.AtomicFAddEXT: ("Add", None),
    Op.AtomicFMinEXT: ("Min", None),
    Op.AtomicFMaxEXT: ("Max", None),
}
COUNTER_ROWS = {
    Op.AtomicLoad: "atomicCounter($0)",
    Op.AtomicIIncrement: "atomicCounterIncrement($0)",
    Op.AtomicIDecrement: "atomicCounterDecrement($0) + 1u",
}
FENCES = {
    MemorySemantics.UniformMemory: "Buffer",
    MemorySemantics.WorkgroupMemory: "Shared",
    MemorySemantics.ImageMemory: "Image",
}

# From a float to the integer of its width, and back, with a gap for `int` or `uint`.
FLOAT_BITS = {
    16: ("float16BitsTo{}16", "{}16BitsToFloat16"),
    32: ("floatBitsTo{}", "{}BitsToFloat"),
    64: ("doubleBitsTo{}64", "{}64BitsToDouble"),
}
# Casts with functions of their own, by the name of the whole and of its parts: `pack` and `unpack` end so.
PACKS = {
    ("double", "uvec2"): "Double2x32",
    ("uint64_t", "uvec2"): "Uint2x32",
    ("uint", "f16vec2"): "Float2x16",
    ("uint", "u16vec2"): "Uint2x16",
    ("uint64_t", "u16vec4"): "Uint4x16",
}

# The signedness of the two operands.
INTEGER_DOTS = {
    Op.SDot: "ss",
    Op.UDot: "uu",
    Op.SUDot: "su",
    Op.SDotAccSat: "ss",
    Op.UDotAccSat: "uu",
    Op.SUDotAccSat: "su",
}

# The location of the last operand follows.
RAY_CALLS = {
    Op.TraceRayKHR: "traceRayEXT($0, $u1, $u2, $u3, $u4, $u5, $6, $7, $8, $9, ",
    Op.ExecuteCallableKHR: "executeCallableEXT($u0, ",
}

_MINMAX = ["min(min($X0, $X1), $X2)", "max(max($X0, $X1), $X2)", "max(min($X0, $X1), min(max($X0, $X1), $X2))"]
# By instruction set: the feature, and the rows from number 1 on.
EXTENDED_ROWS = {
    "SPV_AMD_shader_trinary_minmax": (
        "GLSL 1.30",
        [(f"{x}:" if x else "") + row.replace("X", x) for row in _MINMAX for x in ("", "u", "s")],
    ),
    "SPV_AMD_shader_ballot": (
        "AMD's ballot functions",
        [
            "swizzleInvocationsAMD($0, $1)",
            "swizzleInvocationsMaskedAMD($0, $1)",
            "writeInvocationAMD($0, $1, $u2)",
            "mbcntAMD($0)",
        ],
    ),
    "SPV_AMD_gcn_shader": (
        "AMD's cube and time functions",
        ["cubeFaceIndexAMD($0)", "cubeFaceCoordAMD($0)", "timeAMD()"],
    ),
}
