"""The less common instructions that have no row in every shader model."""

from __future__ import annotations

from shadewright.back.atomics import is_atomic
from shadewright.back.expr import Expr
from shadewright.back.hlsl import memory
from shadewright.back.hlsl.writer import HlslWriter
from shadewright.back.instructions import spell
from shadewright.passes.target.raw import RAW_LENGTH
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import ExecutionModel, Op


def special(writer: HlslWriter, inst: Inst) -> Expr | None:
    op = inst.op
    stage_instruction = writer.stage_instruction
    assert stage_instruction is not None
    if op == Op.ControlBarrier and writer.program.stage == ExecutionModel.TessellationControl:
        return stage_instruction(inst)
    if is_atomic(op) and op != Op.AtomicCompareExchangeWeak:
        return memory.atomic(writer, inst)
    if op == Op.ControlBarrier or op == Op.MemoryBarrier:
        return memory.barrier(writer, inst)
    if op == RAW_LENGTH:
        return memory.raw_length(writer, inst)
    if op == Op.BeginInvocationInterlockEXT or op == Op.EndInvocationInterlockEXT:
        return None  # the rasteriser-ordered views do the work
    if op == Op.ImageSparseTexelsResident:
        return spell(writer, "CheckAccessFullyMapped($u0)", inst, inst.args)
    if op == Op.IsHelperInvocationEXT:
        writer.need(66, "asking whether an invocation was demoted")
        return Expr("IsHelperLane()")
    if op == Op.ExpectKHR:
        return writer.operand(inst.args[0])
    if op == Op.AssumeTrueKHR:
        return None
    from shadewright.back.hlsl import rays, waves

    if waves.is_wave(op):
        return waves.wave(writer, inst)
    return rays.ray_query(writer, inst) or stage_instruction(inst)
