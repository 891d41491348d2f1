"""Keeps full precision where the module has it.

GLSL computes at the highest precision among the operands, so an instruction that is not relaxed, but whose operands
all are, gets one of them through a `highp` local.
"""

from __future__ import annotations

from shadewright._shim import EMPTY, Final
from shadewright.back.glsl.dialect import Dialect
from shadewright.back.glsl.survey import Survey
from shadewright.back.program import Program
from shadewright.back.types import pointee
from shadewright.passes.effects import is_chain, is_std450
from shadewright.passes.target.overlay import Overlay
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import scalar_of
from shadewright.spirv.spec import BuiltIn, Decoration, Op, Std450

# These only pass their operands on, with whatever precision they have.
_CARRIERS: Final = (
    Op.VectorExtractDynamic,
    Op.VectorShuffle,
    Op.CompositeConstruct,
    Op.CompositeExtract,
    Op.CopyObject,
    Op.Transpose,
    Op.Select,
    Op.FNegate,
)

# ESSL gives these functions' results less than `highp` whatever their operands, so each gets a local of this name.
_NARROW_RESULTS: Final = {
    Std450.UnpackHalf2x16: "unpacked",
    Std450.UnpackSnorm4x8: "unpacked",
    Std450.UnpackUnorm4x8: "unpacked",
    Std450.FindILsb: "bit",
    Std450.FindSMsb: "bit",
    Std450.FindUMsb: "bit",
}
_NARROW_BUILTINS: Final = (BuiltIn.PointCoord, BuiltIn.SampleId, BuiltIn.SamplePosition)


def keep_precision(program: Program, dialect: Dialect, survey: Survey) -> None:
    for variable in program.variables if dialect.es else []:
        builtin = variable.decoration(Decoration.BuiltIn)
        if builtin in _NARROW_BUILTINS or (builtin == BuiltIn.FragCoord and dialect.number == 100):
            program.overlay.own()
            variable.decorate(Decoration.RelaxedPrecision)
            survey.is_relaxed = True
    for inst in program.instructions() if dialect.es else []:
        name = "count" if inst.op == Op.BitCount else ""
        if inst.op == Op.ExtInst and is_std450(inst):
            name = _NARROW_RESULTS.get(inst.words[0], "")
        if name and not inst.name:
            program.overlay.own()
            inst.name = name
    if survey.is_relaxed:
        for function in program.functions:
            _widen_operands(function, program.overlay)


def _widen_operands(function: Inst, overlay: Overlay) -> None:
    relaxed = {parameter for parameter in function.params if parameter.has(Decoration.RelaxedPrecision)}
    for label in function.body:
        body: list[Inst] = []
        for inst in label.body:
            op = inst.op
            if inst.type is None:
                pass
            elif _is_relaxed(inst):
                relaxed.add(inst)
            elif op in _CARRIERS or Op.ConvertFToU <= op <= Op.ConvertUToF or op == Op.Bitcast:
                if not inst.name and _deciding(inst, relaxed) >= 0:
                    relaxed.add(inst)
            elif _computes(inst):
                at = _deciding(inst, relaxed)
                if at >= 0:
                    overlay.own()
                    wide = Inst(Op.CopyObject, inst.args[at].type, [inst.args[at]], EMPTY)
                    wide.name = "wide"
                    body.append(wide)
                    inst.args = [wide if arg is wide.args[0] else arg for arg in inst.args]
            body.append(inst)
        if len(body) > len(label.body):
            label.body = body


def _computes(inst: Inst) -> bool:
    op = inst.op
    if not _has_precision(inst):
        return False
    if op == Op.ExtInst:
        return is_std450(inst) and inst.args[1].result_type.op != Op.TypePointer
    return Op.SNegate <= op <= Op.Dot or Op.ShiftRightLogical <= op <= Op.BitFieldUExtract or Op.DPdx <= op <= Op.Fwidth


def _has_precision(value: Inst) -> bool:
    scalar = scalar_of(value.type) if value.type is not None else value
    return (scalar.op == Op.TypeFloat or scalar.op == Op.TypeInt) and scalar.words[0] == 32


def _deciding(inst: Inst, relaxed: set[Inst]) -> int:
    """The first relaxed operand, if none has full precision; or else -1."""
    first = -1
    shifts = Op.ShiftRightLogical <= inst.op <= Op.ShiftLeftLogical or inst.op == Op.VectorExtractDynamic
    for at, arg in enumerate(inst.args[:1] if shifts else inst.args):
        if arg in relaxed and (_has_precision(arg) or inst.op == Op.CompositeExtract):
            first = at if first < 0 else first
        elif _has_precision(arg) and not _is_literal(arg):
            return -1
    return first


def _is_literal(value: Inst) -> bool:
    """Whether it has no precision of its own."""
    if value.op == Op.Select:
        return all(Op.Constant <= arg.op <= Op.ConstantNull for arg in value.args[1:])
    return Op.Constant <= value.op <= Op.ConstantNull


def _is_relaxed(inst: Inst) -> bool:
    """Whether it is decorated so, or is printed as something that is declared so."""
    if inst.has(Decoration.RelaxedPrecision):
        return True
    if inst.op == Op.FunctionCall:
        return inst.args[0].has(Decoration.RelaxedPrecision)
    if inst.op == Op.CompositeExtract:
        return not inst.name and _passes_relaxed_member(inst.args[0].result_type, inst.words)
    if inst.op != Op.Load or inst.name:
        return False
    pointer = inst.args[0]
    while is_chain(pointer):
        path = [index.words[0] if index.op == Op.Constant else 0 for index in pointer.args[1:]]
        pointer = pointer.args[0]
        if _passes_relaxed_member(pointee(pointer), path):
            return True
    return pointer.has(Decoration.RelaxedPrecision)


def _passes_relaxed_member(type: Inst, path: list[int]) -> bool:
    for index in path:
        if type.op == Op.TypeStruct and type.has(Decoration.RelaxedPrecision, index):
            return True
        type = type.args[index if type.op == Op.TypeStruct else 0]
    return False
