"""Holds one instruction against its signature."""

from __future__ import annotations

from shadewright._shim import EMPTY, TYPE_CHECKING, Final, final
from shadewright.spirv.flow import Block
from shadewright.spirv.forms import is_extended
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import BuiltIn, Decoration, Op, StorageClass
from shadewright.spirv.verify.faults import Fault
from shadewright.spirv.verify.signatures import (
    A_TYPE,
    ALIKE,
    ANY_VALUES,
    ANYTHING,
    FREE,
    SAME,
    Signature,
    Slot,
    signature_of,
    std450_signature,
)
from shadewright.spirv.verify.traits import COOPERATIVE, IVEC, TYPES, UNSIZED, count_of

if TYPE_CHECKING:
    from mypy_extensions import i64

# The mark of a value says where it was defined. A function's blocks have marks from `first` on, in their flow's order.
AHEAD: Final = -1 << 20  # a global that is yet to come
GLOBAL_VALUE: Final = -2 << 20
DESCRIPTION: Final = -4 << 20  # debug information, which only its like may use
MAX_NOTES: Final = 128  # of a node, or of a struct for each member: they are searched one by one
_ACTS_ON_CONSTANTS: Final = (Op.CooperativeMatrixLengthKHR, Op.CooperativeMatrixLengthNV)
_SCALAR_SPECIALISATIONS: Final = (Op.SpecConstantTrue, Op.SpecConstantFalse, Op.SpecConstant, Op.SpecConstantDataKHR)


@final
class Checker:
    """Give it instructions in the module's order. It keeps what it knows of each in `Inst.mark`."""

    def __init__(self, imports: list[Inst], is_kernel: bool) -> None:
        self.is_kernel = is_kernel
        self.std450 = {inst for inst in imports if inst.string() == "GLSL.std.450"}
        self.describing = {inst for inst in imports if inst not in self.std450 and _describes(inst.string())}
        self.here = GLOBAL_VALUE  # the mark for what is defined now
        self.first = 0
        self.blocks: list[Block] = EMPTY
        self.block: Block | None = None  # None where dominance plays no part: nothing leads here

    def instruction(self, inst: Inst, signature: Signature) -> None:
        op = inst.op
        if is_extended(op):
            self.extended(inst, signature)
        else:
            self.operands(inst, signature, 0)
            if op == Op.SpecConstantOp:
                self.specialisation(inst)
            elif op == Op.Store and _is_read_only(inst.args[0].result_type.words[0]):
                raise Fault(inst, "writes to memory that is read-only")
        if inst.type is not None:
            inst.mark = DESCRIPTION if is_extended(op) and inst.args[0] in self.describing else self.here
        if inst.notes:
            self.notes(inst)

    def operands(self, inst: Inst, signature: Signature, start: i64) -> None:
        args = inst.args
        result = inst.type
        if result is not None and (result.type is not None or result.mark <= 0):
            raise Fault(inst, "needs a type that is defined before it as its result type")
        slots = signature.operands
        slot = slots[0]
        first: Inst | None = None
        for index in range(start, len(args)):
            arg = args[index]
            if index - start < len(slots):
                slot = slots[index - start]
            type = arg.type
            if not slot.classes:
                fits = self.is_such_a_thing(arg, slot)
            elif type is None or not (arg.mark == self.here or arg.mark == GLOBAL_VALUE or self.is_visible(arg)):
                raise Fault(inst, f"has no value as operand {index + 1}, or one that is not defined on every way here")
            else:
                first = type if first is None else first
                fits = _fits(type, slot, result if slot.to_result else first)
                fits = fits and not (slot.constant and arg.mark != GLOBAL_VALUE)
            if not fits:
                raise Fault(inst, f"needs {slot.text} as operand {index + 1}")
        if result is not None:
            if not _fits(result, signature.result, first):
                raise Fault(inst, f"needs {signature.result.text} as its result")
            if result.mark & UNSIZED:
                raise Fault(inst, "cannot give a value that holds a runtime array")
        rule = signature.rule
        if rule is not None:
            problem = rule(inst)
            if problem:
                raise Fault(inst, problem)

    def is_visible(self, value: Inst) -> bool:
        index = value.mark - self.first
        if index < 0 or self.here == GLOBAL_VALUE:
            return False
        block = self.block
        if block is None or index == 0:
            return True
        return index < len(self.blocks) and self.blocks[index].reachable and self.blocks[index].dominates(block)

    def is_such_a_thing(self, arg: Inst, slot: Slot) -> bool:
        if slot.defined_by == A_TYPE:
            return arg.type is None and arg.mark > 0 and arg.mark & TYPES != 0 and arg.op != Op.Label
        if slot.defined_by != ANYTHING:
            return arg.op == slot.defined_by
        if arg.type is None or arg.op == Op.Function:
            return arg.op != Op.Label
        if arg.mark == AHEAD:
            return self.here == GLOBAL_VALUE
        return arg.mark == GLOBAL_VALUE or arg.mark == DESCRIPTION or self.is_visible(arg)

    def extended(self, inst: Inst, signature: Signature) -> None:
        imported = inst.args[0]
        if imported in self.describing:
            self.operands(inst, signature, 0)
            return
        if imported.op != Op.ExtInstImport or self.here == GLOBAL_VALUE or inst.op != Op.ExtInst:
            raise Fault(inst, "cannot use this instruction set here")
        found = std450_signature(inst.words[0]) if imported in self.std450 else ANY_VALUES
        if found is None:
            raise Fault(inst, f"names the instruction {inst.words[0]}, which its set lacks")
        self.operands(inst, found, 1)

    def specialisation(self, inst: Inst) -> None:
        op = inst.words[0]
        computes = Op.VectorShuffle <= op <= Op.CompositeInsert or Op.ConvertFToU <= op <= Op.Not
        if not computes and op not in _ACTS_ON_CONSTANTS:
            if self.is_kernel:
                return
            raise Fault(inst, "names an operation that constants cannot have")
        try:
            self.operands(Inst(op, inst.type, inst.args, inst.words[1:]), signature_of(op), 0)
        except Fault as fault:
            raise Fault(inst, fault.problem) from None

    def notes(self, inst: Inst) -> None:
        if len(inst.notes) > MAX_NOTES * (1 + len(inst.args) if inst.op == Op.TypeStruct else 1):
            raise Fault(inst, f"has more than {MAX_NOTES} names and decorations")
        for note in inst.notes:
            problem = ""
            if note.member >= 0:
                if inst.op != Op.TypeStruct or (note.member >= len(inst.args) and not self.is_kernel):
                    problem = "names a member that its target lacks"
            elif note.kind == Decoration.SpecId and inst.op not in _SCALAR_SPECIALISATIONS:
                problem = "gives a SpecId to what is no scalar specialisation constant"
            elif note.kind == Decoration.BuiltIn and note.words[0] == BuiltIn.WorkgroupSize and not _is_size(inst):
                problem = "needs a variable or a vector of three integers as the workgroup's size"
            for arg in note.args:
                if arg.op == Op.Label or not (arg.type is None or arg.mark == GLOBAL_VALUE or arg.mark == AHEAD):
                    problem = "needs a constant or a global variable as its value"
            if problem:
                raise Fault(inst, problem, note)


def _is_read_only(storage: int) -> bool:
    return storage in (StorageClass.Input, StorageClass.UniformConstant, StorageClass.PushConstant)


def _is_size(inst: Inst) -> bool:
    type = inst.type
    return inst.op == Op.Variable or (type is not None and type.mark & IVEC != 0 and count_of(type) == 3)


def _describes(name: str) -> bool:
    """Whether the set's instructions may take anything as operands."""
    return name.startswith("NonSemantic.") or "debug" in name.lower()


def _fits(type: Inst, slot: Slot, other: Inst | None) -> bool:
    traits: i64 = type.mark
    if not traits & slot.classes or traits & slot.fixed != slot.wanted:
        return False
    if slot.relation == FREE or other is None:
        return True
    if slot.relation == SAME:
        return type is other
    if slot.relation == ALIKE:
        return not (traits ^ other.mark) & slot.shared or traits & other.mark & COOPERATIVE != 0
    return not other.args or type is other.args[0]  # an untyped pointer holds anything
