"""Turns an `if` whose arms only compute a few cheap values into straight-line code with OpSelect."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final
from shadewright.passes.cfg import branch
from shadewright.passes.copying import derived
from shadewright.passes.effects import DEBUG, PURE, effect_of
from shadewright.passes.replace import follow, replace
from shadewright.spirv.flow import Block, incoming, phis
from shadewright.spirv.graph import Inst
from shadewright.spirv.pool import Pool
from shadewright.spirv.spec import Op, SelectionControl, Std450, StorageClass

_MOST_HOISTED: Final = 4  # instructions of one arm
_MOST_HOISTED_ON_REQUEST: Final = 64
_SCALAR_CONDITIONS: Final = 0x10400  # the version from which one condition may select between vectors


def flatten(header: Block, merge: Block, pool: Pool) -> bool:
    """On success the header branches to `merge`, which has no phis, and the arms are to be dropped."""
    body = header.label.body
    last = body[-1]
    control = body[-2].words[0]
    if control & SelectionControl.DontFlatten or len(merge.predecessors) != 2:
        return False
    limit = _MOST_HOISTED_ON_REQUEST if control & SelectionControl.Flatten else _MOST_HOISTED
    arms = [label for label in last.args[1:] if label is not merge.label]
    if not all(_is_cheap(arm, merge.label, limit) for arm in arms):
        return False
    joined = phis(merge.label)
    if not all(Op.TypeBool <= phi.result_type.op <= Op.TypeVector for phi in joined):
        return False
    del body[-2:]
    for arm in arms:
        body += arm.body[:-1]
    sources = [header.label if label is merge.label else label for label in last.args[1:]]
    for phi in joined:
        condition = last.args[0]
        type = phi.result_type
        if type.op == Op.TypeVector and pool.module.version < _SCALAR_CONDITIONS:
            wide = pool.vector(pool.bool_type(), type.words[0])
            condition = derived(phi, Op.CompositeConstruct, wide, [condition] * type.words[0], EMPTY)
            body.append(condition)
        select = derived(phi, Op.Select, type, [condition] + [incoming(phi, source) for source in sources], EMPTY)
        select.notes = phi.notes
        follow(select)
        body.append(select)
        replace(phi, select)
    body.append(branch(merge.label))
    return True


def _is_cheap(arm: Inst, merge: Inst, limit: int) -> bool:
    last = arm.body[-1]
    if last.op != Op.Branch or last.args[0] is not merge:
        return False
    for index in range(len(arm.body) - 1):
        inst = arm.body[index]
        if inst.op >= 0 and effect_of(inst) != DEBUG:
            limit -= 1
            if limit < 0 or not _is_harmless(inst):
                return False
    return True


def _is_harmless(inst: Inst) -> bool:
    """Whether it is quick, and defined for whatever operands the condition was there to keep from it."""
    op = inst.op
    if effect_of(inst) != PURE:
        return False
    if op == Op.Load:
        return inst.args[0].op == Op.Variable and inst.args[0].words[0] == StorageClass.Input
    if op == Op.ExtInst:
        return inst.words[0] <= Std450.Degrees or Std450.FMin <= inst.words[0] <= Std450.Fma
    if Op.VectorShuffle <= op <= Op.CompositeInsert or op in (Op.ConvertSToF, Op.ConvertUToF):
        return True
    return Op.Bitcast <= op <= Op.Not and op not in (Op.UDiv, Op.SDiv, Op.UMod, Op.SRem, Op.SMod)
