"""Specialisation constants, and expressions of them, as ordinary constants."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.source.diagnostics import failure
from shadewright.spirv.evaluate import evaluate
from shadewright.spirv.graph import Inst, Module
from shadewright.spirv.layout import MAX_NESTING, array_length, scalar_of
from shadewright.spirv.pool import Pool
from shadewright.spirv.shape import BOOL, FLOAT, INT, UINT, Number, Shape
from shadewright.spirv.spec import Op
from shadewright.spirv.words import bits_float, words_integer

# The ordinary opcode for each kind of specialisation constant but OpSpecConstantOp.
ORDINARY: Final = {
    Op.SpecConstantTrue: Op.ConstantTrue,
    Op.SpecConstantFalse: Op.ConstantFalse,
    Op.SpecConstant: Op.Constant,
    Op.SpecConstantComposite: Op.ConstantComposite,
    Op.SpecConstantCompositeReplicateEXT: Op.ConstantCompositeReplicateEXT,
}
_MOST_PARTS: Final = 65532  # as many as an OpConstantComposite can list
_UNDEFINED_COMPONENT: Final = 0xFFFFFFFF


def scalar_shape(type: Inst) -> Shape:
    """The shape of one component of a scalar, vector or matrix type."""
    type = scalar_of(type)
    if type.op == Op.TypeBool:
        return Shape(BOOL, 32, 1, 1)
    return Shape(FLOAT if type.op == Op.TypeFloat else INT if type.words[1:] == [1] else UINT, type.words[0], 1, 1)


def scalar_value(constant: Inst) -> Number:
    """Of a scalar constant, or the default of a specialisation constant. Null and undefined are 0."""
    shape = scalar_shape(constant.result_type)
    if not constant.words:
        return int(constant.op == Op.ConstantTrue or constant.op == Op.SpecConstantTrue)
    bits = words_integer(constant.words, shape.width, shape.kind == INT)
    if shape.kind != FLOAT:
        return bits
    if _is_ieee(constant.result_type):
        return bits_float(bits, shape.width)
    from shadewright.spirv.literals import number_type, real_value

    format = number_type(True, constant.result_type.words)
    return bits if format is None else real_value(bits, format)


def _is_ieee(type: Inst) -> bool:
    return type.op == Op.TypeFloat and type.words in ([16], [32], [64])


def scalar_constant(pool: Pool, type: Inst, value: Number) -> Inst:
    if type.op == Op.TypeBool:
        return pool.intern(Op.ConstantTrue if value else Op.ConstantFalse, type, EMPTY, EMPTY)
    if type.op != Op.TypeFloat:
        return pool.integer(type, int(value))
    if not _is_ieee(type):
        raise failure("a bfloat16 or 8-bit float cannot be given a value here", type.origin)
    return pool.real(type, float(value))


def default_of(constant: Inst) -> Inst:
    """An ordinary constant, in no module, for the value that `constant` has when nothing is specialised."""
    folder = Folder(Pool(Module()))
    pending = [constant]
    waiting: set[Inst] = set()
    while pending:
        inst = pending[-1]
        if inst not in waiting:
            waiting.add(inst)
            pending.extend([arg for arg in inst.args if arg not in waiting])
        else:
            folder.fold(pending.pop())
    return folder.folded[constant]


@final
class Folder:
    """Give it constants in an order that has operands first."""

    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self.folded: dict[Inst, Inst] = {}

    def fold(self, inst: Inst) -> Inst:
        args = [self.folded.get(arg, arg) for arg in inst.args]
        if inst.op == Op.SpecConstantOp:
            result = self._operation(inst, args)
        elif inst.op in ORDINARY:
            result = self.pool.intern(ORDINARY[inst.op], inst.type, args, inst.words)
        else:
            result = inst
        self.folded[inst] = result
        return result

    def _operation(self, inst: Inst, args: list[Inst]) -> Inst:
        op = inst.words[0]
        indexes = inst.words[1:]
        type = inst.result_type
        if op == Op.CompositeExtract:
            part = args[0]
            for index in indexes:
                part = self._parts(part)[index]
            return part
        if op == Op.CompositeInsert and len(indexes) <= MAX_NESTING:
            return self._inserted(args[0], args[1], indexes)
        if op == Op.VectorShuffle:
            parts = self._parts(args[0]) + self._parts(args[1])
            return self.pool.composite(type, [parts[0 if at == _UNDEFINED_COMPONENT else at] for at in indexes])
        if op == Op.Select and args[0].result_type.op == Op.TypeBool:
            return args[1] if scalar_value(args[0]) else args[2]
        values = None
        scalars = [scalar_of(each.type or each) for each in [inst, *args]]  # an operand may be a type
        if all(each.op == Op.TypeBool or each.op == Op.TypeInt or _is_ieee(each) for each in scalars):
            operands = [[scalar_value(part) for part in self._parts(arg)] for arg in args]
            values = evaluate(op, _shape(type), [_shape(arg.result_type) for arg in args], operands)
        if values is None:
            raise failure(f"cannot work out the value of {inst!r}", inst.origin)
        parts = [scalar_constant(self.pool, scalar_of(type), value) for value in values]
        return self.pool.composite(type, parts) if type.op == Op.TypeVector else parts[0]

    def _inserted(self, part: Inst, whole: Inst, indexes: list[int]) -> Inst:
        if not indexes:
            return part
        parts = self._parts(whole).copy()
        parts[indexes[0]] = self._inserted(part, parts[indexes[0]], indexes[1:])
        return self.pool.composite(whole.result_type, parts)

    def _parts(self, constant: Inst) -> list[Inst]:
        """A composite's constituents, or the scalar alone."""
        type = constant.result_type
        if constant.op == Op.ConstantComposite:
            return constant.args
        if type.op == Op.TypeStruct:
            return [self.pool.null(member) for member in type.args]
        if not type.args:
            return [constant]
        count = type.words[0] if type.words else array_length(type)
        if count > _MOST_PARTS:
            raise failure(f"cannot work out a constant of more than {_MOST_PARTS} elements", constant.origin)
        return (constant.args or [self.pool.null(type.args[0])]) * count


def _shape(type: Inst) -> Shape:
    shape = scalar_shape(type)
    shape.rows = type.words[0] if type.op == Op.TypeVector else 1
    return shape
