"""Keeps WGSL's early evaluation from refusing a valid shader.

WGSL works out every expression of literals and overrides before the shader runs, and refuses one that overflows or
leaves a function's domain, even where it is never reached. It also refuses some operands by themselves, such as a
divisor of zero. So arithmetic on literals is folded here, and what is left in doubt goes through AT_RUN_TIME.
"""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.back.program import Program
from shadewright.back.types import part_type, pointee
from shadewright.back.wgsl.facts import AT_RUN_TIME
from shadewright.passes.constants import Constants, index_value, member_count, opcode_of, operands_of
from shadewright.passes.copying import derived
from shadewright.passes.effects import is_chain, is_std450
from shadewright.spirv.constants import ORDINARY, default_of, scalar_value
from shadewright.spirv.evaluate import STD450
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import scalar_of
from shadewright.spirv.pool import Pool
from shadewright.spirv.shape import Number
from shadewright.spirv.spec import Op, Std450, StorageClass

_LONGEST_COPY: Final = 64  # a value behind more copies than this counts as unknown
_ORDERED: Final = {  # where the two operands start of which the first must not be the greater
    STD450 + Std450.FClamp: 1,
    STD450 + Std450.UClamp: 1,
    STD450 + Std450.SClamp: 1,
    STD450 + Std450.NClamp: 1,
    STD450 + Std450.SmoothStep: 0,
}


def fix_array_lengths(program: Program) -> None:
    """Only a workgroup variable's outermost length may be an override. The constants behind the others are fixed."""
    globals = program.module.globals
    arrays = {inst for inst in globals if inst.op == Op.TypeArray and inst.args[1].op != Op.Constant}
    if not arrays:
        return
    pending: list[Inst] = []
    for inst in globals + program.instructions():
        if inst.op != Op.TypePointer or inst.words[0] != StorageClass.Workgroup:
            pending += [type.args[1] for type in inst.args + ([inst.type] if inst.type else []) if type in arrays]
    fixed: set[Inst] = set()
    while pending:
        inst = pending.pop()
        if (inst.op in ORDINARY or inst.op == Op.SpecConstantOp) and inst not in fixed:
            program.overlay.own()
            fixed.add(inst)
            pending += inst.args
    for inst in globals:  # operands first, so that each is worked out once
        if inst in fixed:
            value = default_of(inst)
            inst.op, inst.args, inst.words = value.op, value.args, value.words


@final
class Evaluation:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.early: set[Inst] = set()  # instructions that are printed as constant or override expressions
        # To apply overrides, naga evaluates the shader again, and then it sees through `let`.
        self.through_names = False
        for inst in program.module.globals:
            if Op.SpecConstantTrue <= inst.op <= Op.SpecConstantComposite:
                self.through_names = True
        self._constants: Constants | None = None

    @property
    def constants(self) -> Constants:
        if self._constants is None:
            self._constants = Constants(Pool(self.program.module))
        return self._constants

    def is_early(self, inst: Inst) -> bool:
        op = inst.op
        if Op.ConstantTrue <= op <= Op.SpecConstantOp or op == Op.Undef:
            return True
        if Op.ConstantCompositeReplicateEXT <= op <= Op.SpecConstantCompositeReplicateEXT:
            return True
        return op != Op.Load and inst in self.early

    def are_early(self, insts: list[Inst], first: int) -> bool:
        for at in range(first, len(insts)):
            if not self.is_early(insts[at]):
                return False
        return True

    def check(self, inst: Inst, out: list[Inst]) -> Inst:
        """Give it the instructions in order. Returns what takes this one's place, after what it adds to `out`."""
        op = inst.op
        if is_chain(inst):
            type = pointee(inst.args[0])
            for at in range(1, len(inst.args)):
                if type.op != Op.TypeStruct:
                    self.check_index(inst, at, type, out)
                type = part_type(type, index_value(inst.args[at]))
            return inst
        if op == Op.VectorExtractDynamic or op == Op.VectorInsertDynamic:
            self.check_index(inst, len(inst.args) - 1, inst.args[0].result_type, out)
        moves = Op.VectorExtractDynamic <= op <= Op.Transpose or op in (Op.CopyLogical, Op.ExpectKHR)
        if not (moves or Op.ConvertFToU <= op <= Op.BitCount or (op == Op.ExtInst and is_std450(inst))):
            return inst
        first = 1 if op == Op.ExtInst else 0
        if not self.are_early(inst.args, first):
            at = self.refused_operand(inst)
            return self.delay(inst, first + at, out) if at >= 0 else inst
        if not (moves or Op.Any <= op <= Op.FUnordGreaterThanEqual or op == Op.ConvertSToF or op == Op.ConvertUToF):
            self.program.overlay.own()
            operands = [_copied(arg) for arg in operands_of(inst)]
            folded = self.constants.fold(opcode_of(inst), inst.result_type, operands)
            if folded is not None:
                inst.op, inst.args, inst.words = Op.CopyObject, [folded], EMPTY
            elif not _wraps(inst):
                return self.delay(inst, first + max(self.refused_operand(inst), 0), out)
        if self.through_names or not inst.name:  # a named value gets a `let`
            self.early.add(inst)
        return inst

    def delay(self, inst: Inst, at: int, out: list[Inst]) -> Inst:
        out.append(derived(inst, AT_RUN_TIME, inst.args[at].type, [inst.args[at]], EMPTY))
        args = inst.args[:at] + [out[-1]] + inst.args[at + 1 :]
        return self.program.overlay.changed(inst, inst.op, args, inst.words)

    def values(self, inst: Inst) -> list[Number] | None:
        """None for a value that waits until run time, and empty for one that does not but is unknown here."""
        inst = _copied(inst)  # naga sees through `let`
        if not self.is_early(inst):
            return None
        if inst.op == Op.ConstantComposite and all(part.op == Op.Constant for part in inst.args):
            return [scalar_value(part) for part in inst.args]
        return [scalar_value(inst)] if inst.op == Op.Constant else []

    def check_index(self, inst: Inst, at: int, type: Inst, out: list[Inst]) -> None:
        index = _copied(inst.args[at])
        if self.is_early(index):
            count = member_count(type) if type.op != Op.TypeRuntimeArray else 1 << 31
            if not 0 <= index_value(index) < max(count, 1):
                self.program.overlay.own()  # a pointer's users read its operands
                self.delay(inst, at, out)

    def refused_operand(self, inst: Inst) -> int:
        """Which one WGSL might refuse whatever the others are, or -1."""
        op = opcode_of(inst)
        if op < Op.UDiv or Op.SMod < op < Op.ShiftRightLogical:
            return -1
        operands = operands_of(inst)
        if op == Op.UDiv or op == Op.SDiv or Op.UMod <= op <= Op.SMod:
            values = self.values(operands[1])
            return 1 if values is not None and (not values or 0 in values) else -1
        shifts = Op.ShiftRightLogical <= op <= Op.ShiftLeftLogical
        if shifts or op == STD450 + Std450.Ldexp:
            values = self.values(operands[1])
            low, high = (0, 31) if shifts else (-(1 << 31), 15)
            return 1 if values is not None and not (values and all(low <= int(x) <= high for x in values)) else -1
        fields = Op.BitFieldInsert <= op <= Op.BitFieldUExtract
        at = len(operands) - 2 if fields else _ORDERED.get(op, -1)
        if at < 0:
            return -1
        lows = self.values(operands[at])
        highs = self.values(operands[at + 1])
        if lows is None or highs is None:
            return -1
        if not lows or not highs:
            return at
        if fields:
            return -1 if int(lows[0]) >= 0 and 0 <= int(highs[0]) <= 32 - int(lows[0]) else at
        return -1 if all(float(lows[lane]) < float(highs[lane]) for lane in range(len(lows))) else at


def _wraps(inst: Inst) -> bool:
    """Whether it is integer arithmetic that WGSL accepts for any operands."""
    if inst.op == Op.Bitcast:
        return scalar_of(inst.result_type).op == Op.TypeInt
    return inst.op in (Op.IAdd, Op.ISub, Op.IMul, Op.BitwiseOr, Op.BitwiseXor, Op.BitwiseAnd, Op.Not)


def _copied(inst: Inst) -> Inst:
    """What a value is a copy of."""
    if inst.op != Op.CopyObject and inst.op != Op.CompositeExtract:
        return inst
    start = inst
    path: list[int] = []
    for _ in range(_LONGEST_COPY):
        if inst.op == Op.CopyObject or inst.op == Op.CompositeExtract:
            path += inst.words[::-1]
            inst = inst.args[0]
        elif path and (inst.op == Op.ConstantComposite or inst.op == Op.SpecConstantComposite):
            inst = inst.args[path.pop()]
        else:
            return start if path else inst
    return start
