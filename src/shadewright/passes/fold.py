"""Simplifies one instruction by what is known of its operands: constants, composites and the algebraic rules."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.passes.composites import Composites
from shadewright.passes.constants import Constants, is_constant, opcode_of, operands_of
from shadewright.passes.effects import is_chain
from shadewright.passes.rewrite import Rewriter
from shadewright.spirv.graph import NAME, Inst
from shadewright.spirv.spec import Decoration, Op

# The decorations of a value, as bits.
RELAXED: Final = 1
PRECISE: Final = 2
NON_UNIFORM: Final = 4
OTHER: Final = 8

_MOST_REWRITES: Final = 8


def decorations(inst: Inst) -> int:
    bits = 0
    for note in inst.notes:
        kind = note.kind
        if kind == Decoration.RelaxedPrecision:
            bits |= RELAXED
        elif kind != NAME:
            bits |= (
                PRECISE if kind == Decoration.NoContraction else NON_UNIFORM if kind == Decoration.NonUniform else OTHER
            )
    return bits


@final
class Folder:
    def __init__(self, constants: Constants) -> None:
        self.constants = constants
        self.composites = Composites(constants)
        self.rewriter = Rewriter(constants)

    def fold(self, inst: Inst, bits: int) -> Inst:
        """Returns the value to use for a pure instruction: itself, perhaps changed, or an earlier one."""
        if bits >= NON_UNIFORM:
            return inst
        for _ in range(_MOST_REWRITES):
            result = self.step(inst, bits)
            if result is not inst:
                return result or inst
        return inst

    def step(self, inst: Inst, bits: int) -> Inst | None:
        op = inst.op
        args = inst.args
        if op == Op.Undef:
            return self.constants.pool.undefined(inst.result_type)
        if op == Op.Load or not args:
            return None
        if is_chain(inst):
            return args[0] if len(args) == 1 and args[0].type is inst.type else None
        if Op.VectorExtractDynamic <= op <= Op.CompositeInsert:
            return self.composites.fold(inst) if self.constants.can_compute(inst.result_type) else None
        op = opcode_of(inst)
        if is_constant(args[-1]) and (len(args) == 1 or is_constant(args[-2]) or args[-2].op == Op.ExtInstImport):
            constant = self.constants.fold(op, inst.result_type, operands_of(inst))
            if constant is not None:
                return constant
        if self.constants.float_controls and self.constants.is_float(args[-1].type):
            return None
        return self.rewriter.rewrite(inst, op, bits & PRECISE != 0) or _scale(inst)


def _scale(inst: Inst) -> Inst | None:
    """v * vec3(s) is v * s."""
    if inst.op == Op.FMul and inst.result_type.op == Op.TypeVector:
        for side in range(2):
            splat = inst.args[side]
            if splat.op == Op.CompositeConstruct and splat.args.count(splat.args[0]) == inst.result_type.words[0]:
                inst.op, inst.args = Op.VectorTimesScalar, [inst.args[1 - side], splat.args[0]]
                return inst
    return None
