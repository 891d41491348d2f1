"""The instructions, other than those on images, whose spelling depends on more than their opcode."""

from __future__ import annotations

from shadewright.back.expr import Expr, call
from shadewright.back.glsl import memory
from shadewright.back.glsl.tables.special import (
    ATOMICS,
    EXTENDED_ROWS,
    INTEGER_DOTS,
    QUAD_SWAPS,
    RAY_CALLS,
    SCANS,
    SUBGROUP_ARITHMETIC,
    SUBGROUP_ROWS,
)
from shadewright.back.glsl.writer import GlslWriter
from shadewright.back.instructions import spell
from shadewright.passes.target.raw import RAW_LENGTH
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import integer_value
from shadewright.spirv.shape import FLOAT, INT, UINT
from shadewright.spirv.spec import Op, Scope


def special(writer: GlslWriter, inst: Inst) -> Expr | None:
    op = inst.op
    args = inst.args
    if op == Op.Bitcast or op == Op.ConvertUToPtr or op == Op.ConvertPtrToU:
        return memory.bitcast(writer, inst)
    if op == Op.Select:
        mixes = writer.shape(inst.result_type).kind == FLOAT and writer.dialect.has("GLSL 1.30")
        mixes = mixes or writer.dialect.has("mixing of integers")
        return spell(writer, "mix($2, $1, $0)" if mixes else "@choose($0, $1, $2)", inst, args)
    if op in ATOMICS:
        return memory.atomic(writer, inst)
    if op == Op.ControlBarrier or op == Op.MemoryBarrier:
        memory.barrier(writer, inst)
        return None
    if op == Op.ArrayLength or op == RAW_LENGTH:
        return memory.array_length(writer, inst) if op == Op.ArrayLength else memory.raw_length(writer, inst)
    if op == Op.DemoteToHelperInvocation:
        return _demote(writer)
    if Op.GroupNonUniformElect <= op <= Op.GroupNonUniformQuadSwap or op == Op.GroupNonUniformRotateKHR:
        return _subgroup(writer, inst)
    if op == Op.SubgroupBallotKHR:
        writer.need("ballots")
        writer.need("64-bit integers")
        return spell(writer, "uvec4(unpackUint2x32(ballotARB($0)), 0u, 0u)", inst, args)
    if op == Op.ReadClockKHR:
        device = integer_value(args[0]) == Scope.Device
        writer.need("the device clock" if device else "the subgroup clock")
        halves = "2x32" if writer.type_name(inst.result_type) == "uvec2" else ""
        return Expr(f"clockRealtime{halves}EXT()" if device else f"clock{halves}ARB()")
    if op in RAY_CALLS and args[-1] in writer.locations:
        return spell(writer, f"{RAY_CALLS[op]}{writer.locations[args[-1]]})", inst, args)
    if op == Op.ConvertUToAccelerationStructureKHR:
        return spell(writer, "$T($u0)", inst, args)
    if op == Op.RayQueryGetIntersectionTriangleVertexPositionsKHR:
        writer.need("the positions of a hit triangle")
        positions = writer.temporary(inst.result_type)
        row = "rayQueryGetIntersectionTriangleVertexPositionsEXT($0, bool($1)"
        writer.line(f"{spell(writer, row, inst, args).text}, {positions.text})")
        return positions
    if op in INTEGER_DOTS:
        return _integer_dot(writer, inst)
    if op == Op.ExtInst and args[0].string() in EXTENDED_ROWS:
        feature, numbered = EXTENDED_ROWS[args[0].string()]
        if 0 < inst.words[0] <= len(numbered):
            writer.need(feature)
            return spell(writer, numbered[inst.words[0] - 1], inst, args[1:])
    if op == Op.AssumeTrueKHR:
        return None
    raise writer.unknown(inst)


def _demote(writer: GlslWriter) -> Expr:
    """OpenGL's `discard` leaves the derivatives after it undefined, so where there are any it waits for the end."""
    if writer.demoted:
        return Expr(f"{writer.demoted} = true")
    if not writer.dialect.vulkan and not writer.survey.derives and not writer.survey.asks_if_helper:
        return Expr("discard")
    writer.need("demotion to a helper invocation")
    return Expr("demote")


def _subgroup(writer: GlslWriter, inst: Inst) -> Expr:
    op = inst.op
    args = inst.args[1:]
    shape = writer.shape(inst.args[min(len(args), 1)].result_type)
    if shape.width != 32 and (shape.kind != FLOAT or shape.width == 16):
        writer.need(f"subgroup operations on {'float' if shape.kind == FLOAT else 'int'}{shape.width}")
    if op in SUBGROUP_ARITHMETIC:
        end, sign = SUBGROUP_ARITHMETIC[op]
        feature, pattern = SCANS[inst.words[0]]
        writer.need(feature)
        row = f"{sign + ':' if sign else ''}{pattern.format(end)}(${sign}0{', $u1' if len(args) > 1 else ''})"
        return spell(writer, row, inst, args)
    if op == Op.GroupNonUniformBallotBitCount:
        kind, row = "ballot", f"u:subgroupBallot{['', 'Inclusive', 'Exclusive'][inst.words[0]]}BitCount($0)"
    elif op == Op.GroupNonUniformQuadSwap:
        kind, row = "quad", f"subgroupQuadSwap{QUAD_SWAPS[integer_value(args[1])]}($0)"
    elif len(args) == 3:
        kind, row = "rotate", "subgroupClusteredRotate($0, $u1, $u2)"
    elif op == Op.GroupNonUniformBroadcast and args[1].op != Op.Constant:
        kind, row = SUBGROUP_ROWS[Op.GroupNonUniformShuffle]  # before SPIR-V 1.5 a broadcast takes a constant
    else:
        kind, row = SUBGROUP_ROWS[op]
    writer.need(f"subgroup {kind} operations")
    return spell(writer, row, inst, args)


def _integer_dot(writer: GlslWriter, inst: Inst) -> Expr:
    writer.need("integer dot products")
    signs = INTEGER_DOTS[inst.op]
    arguments = [writer.signed(inst.args[at], INT if signs[at] == "s" else UINT) for at in range(2)]
    arguments += [writer.signed(total, INT if "s" in signs else UINT) for total in inst.args[2:]]
    name = f"dot{'Packed4x8' if inst.words else ''}{'AccSat' if len(arguments) > 2 else ''}EXT"
    return writer.construct(inst.result_type, [call(name, arguments)])
