"""What a signature cannot say. A rule runs once the signature holds, and returns the problem, or ""."""

from __future__ import annotations

from shadewright._shim import TYPE_CHECKING, Final
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import ExecutionMode, Op, Std450, StorageClass
from shadewright.spirv.verify.images import IMAGE_RULES
from shadewright.spirv.verify.traits import (
    ARRAY,
    COOPERATIVE,
    COUNT,
    FLOAT,
    FVEC,
    INT,
    IVEC,
    MATRIX,
    POINTER,
    SCALARS,
    STRUCT,
    UNSIZED,
    VALUES,
    VECTORS,
    VOID,
    component_of,
    count_of,
    width_of,
)
from shadewright.spirv.verify.types import TYPE_RULES
from shadewright.spirv.words import words_integer

if TYPE_CHECKING:
    from collections.abc import Callable

_UNKNOWN: Final = -1
_COMPOSITES: Final = VECTORS | MATRIX | COOPERATIVE | ARRAY | STRUCT
_UNDEFINED_COMPONENT: Final = 0xFFFFFFFF
_SIZED_STORAGE: Final = (StorageClass.Function, StorageClass.Private, StorageClass.Input, StorageClass.Output)
_MISFIT: Final = "has operands that do not fit its result type"


def _part_count(type: Inst) -> int:
    """Of a composite. It is unknown if it depends on specialisation, or on the buffer."""
    if type.mark & (VECTORS | MATRIX):
        return type.words[0]
    if type.mark & STRUCT:
        return len(type.args)
    if type.op == Op.TypeArray and type.args[1].op == Op.Constant:
        return words_integer(type.args[1].words, 64, False)
    return _UNKNOWN


def _part(type: Inst, path: list[int]) -> Inst | None:
    for index in path:
        if not type.mark & _COMPOSITES or 0 <= _part_count(type) <= index:
            return None
        type = type.args[index if type.mark & STRUCT else 0]
    return type if path else None


def _extract(inst: Inst) -> str:
    whole, wanted = (inst.args[0], inst) if len(inst.args) == 1 else (inst.args[1], inst.args[0])
    part = _part(whole.result_type, inst.words)
    if part is None:
        return "has an index that is out of range"
    return "" if part is wanted.type else "has indices that lead to a part of another type"


def _shuffle(inst: Inst) -> str:
    type, first, second = inst.result_type, inst.args[0].result_type, inst.args[1].result_type
    if first.args[0] is not type.args[0] or second.args[0] is not type.args[0]:
        return _MISFIT
    if (type.mark | first.mark | second.mark) & COOPERATIVE:
        return "needs vectors of a known size"
    for index in inst.words:
        if index >= first.words[0] + second.words[0] and index != _UNDEFINED_COMPONENT:
            return "has an index that is out of range"
    return "" if len(inst.words) == type.words[0] else _MISFIT


def _construct(inst: Inst) -> str:
    type = inst.result_type
    if not type.mark & _COMPOSITES:
        return "needs a composite result type" if type.op != Op.TypeTensorARM else ""
    count = _part_count(type)
    joins = inst.op == Op.CompositeConstruct and type.mark & (VECTORS | COOPERATIVE) != 0
    given = 0
    for arg in inst.args:
        part = arg.result_type
        if joins and part.mark & VECTORS and part.args[0] is type.args[0]:
            given += part.words[0]
        elif given == count or part is not type.args[given if type.mark & STRUCT else 0]:
            return _MISFIT
        else:
            given += 1
    return "" if given == count or (count == _UNKNOWN and (given > 0 or type.op == Op.TypeVectorIdEXT)) else _MISFIT


def _replicate(inst: Inst) -> str:
    type = inst.result_type
    parts = type.args if type.mark & STRUCT else type.args[:1]
    fits = type.mark & _COMPOSITES and parts.count(inst.args[0].result_type) == len(parts)
    return "" if fits or type.op == Op.TypeTensorARM else _MISFIT


def _constant(inst: Inst) -> str:
    return "" if len(inst.words) == width_of(inst.result_type) + 31 >> 5 else "has a value of the wrong length"


def _variable(inst: Inst) -> str:
    type = inst.result_type
    if inst.op == Op.Variable and not (type.args and type.args[0].mark & (VALUES | VOID)):
        return "needs a pointer to a type that has values"
    if inst.words[0] == StorageClass.PhysicalStorageBuffer:
        return "cannot have the storage class PhysicalStorageBuffer"
    if inst.words[0] in _SIZED_STORAGE and type.args and type.args[0].mark & UNSIZED:
        return "cannot hold a runtime array"
    return "" if type.words[0] == inst.words[0] else "and its type have different storage classes"


def _chain(inst: Inst) -> str:
    args = inst.args
    base, result = args[0].result_type, inst.result_type
    if not base.args or not result.args or base.words[0] != result.words[0]:
        return "and its base must be typed pointers of one storage class"
    type = base.args[0]
    for at in range(1 if inst.op == Op.AccessChain or inst.op == Op.InBoundsAccessChain else 2, len(args)):
        if type.mark & STRUCT:
            index = args[at]
            if index.op != Op.Constant or words_integer(index.words, 64, False) >= len(type.args):
                return "needs the constant number of a member to index a struct"
            type = type.args[index.words[0]]
        elif type.mark & _COMPOSITES:
            type = type.args[0]
        else:
            return "has too many indices"
    return "" if type is result.args[0] else "has indices that lead to a part of another type"


def _array_length(inst: Inst) -> str:
    pointer = inst.args[0].result_type
    members = pointer.args[0].args if pointer.args and pointer.args[0].mark & STRUCT else []
    fits = inst.words[0] == len(members) - 1 and members[-1].op == Op.TypeRuntimeArray
    return "" if fits else "must name the runtime array that ends a struct"


def _copy_memory(inst: Inst) -> str:
    target, source = inst.args[0].result_type.args, inst.args[1].result_type.args
    if target and source and target[0] is not source[0]:
        return "needs two pointers to one type"
    return "cannot copy a runtime array" if any(type.mark & UNSIZED for type in target + source) else ""


def _copy_logical(inst: Inst) -> str:
    pairs = [(inst.result_type, inst.args[0].result_type)]
    seen = set(pairs)
    for a, b in pairs:  # grows as it goes
        if a is b:
            continue
        if a.op != b.op or not a.mark & (ARRAY | STRUCT) or _part_count(a) != _part_count(b):
            return _MISFIT
        for index in range(len(a.args) if a.mark & STRUCT else 1):
            pair = (a.args[index], b.args[index])
            if pair not in seen:
                seen.add(pair)
                pairs.append(pair)
    return ""


def _call(inst: Inst) -> str:
    callee = inst.args[0]
    if inst.type is not callee.type or len(inst.args) != len(callee.params) + 1:
        return "does not fit the type of its function"
    for index, parameter in enumerate(callee.params):
        given, wanted = inst.args[index + 1].result_type, parameter.result_type
        # Before it is legalised, HLSL passes pointers of any storage class.
        if given is not wanted and not (given.mark & wanted.mark & POINTER and given.args == wanted.args):
            return f"has the wrong type for argument {index + 1}"
    return ""


def _bitcast(inst: Inst) -> str:
    to, of = inst.result_type, inst.args[0].result_type
    if to.mark & of.mark & (POINTER | COOPERATIVE):
        return ""
    sizes = [_bits(to), _bits(of)]
    if 0 in sizes:  # a pointer whose size depends on the addressing model
        return "" if (to.mark | of.mark) & POINTER and max(sizes) > 0 else _MISFIT
    return "" if sizes[0] == sizes[1] else "changes the number of bits"


def _bits(type: Inst) -> int:
    if type.mark & POINTER:
        return 64 if type.words[0] == StorageClass.PhysicalStorageBuffer else 0
    return width_of(type) * count_of(type) if type.mark & (INT | FLOAT | IVEC | FVEC) else 0


def _select(inst: Inst) -> str:
    condition, type = inst.args[0].result_type, inst.result_type
    if condition.mark & VECTORS and not (type.mark & VECTORS and type.words[0] == condition.words[0]):
        return "needs a condition of the size of its result"
    return ""


def _rows(matrix: Inst) -> int:
    return count_of(matrix.args[0])


def _matrix_sizes(inst: Inst) -> str:
    """The signature has compared the columns of the last operand with the result's."""
    type, left, right = inst.result_type, inst.args[0].result_type, inst.args[-1].result_type
    if (type.mark | left.mark | right.mark) & COOPERATIVE:
        return _MISFIT
    if inst.op == Op.Transpose:
        fits = _rows(type) == count_of(left) and count_of(type) == _rows(left)
    else:
        fits = count_of(left) == _rows(right) and (inst.op == Op.VectorTimesMatrix or type.args[0] is left.args[0])
    return "" if fits else _MISFIT


def _square(inst: Inst) -> str:
    matrix = inst.args[1].result_type
    return "" if matrix.mark & MATRIX and _rows(matrix) == count_of(matrix) else "needs a square matrix"


def _is_second_result(inst: Inst, type: Inst) -> bool:
    """Whether `type` can hold the whole part, exponent or carry that goes with the instruction's first operand."""
    first = inst.args[1 if inst.op == Op.ExtInst else 0].result_type
    if inst.op == Op.ExtInst and inst.words[0] in (Std450.Frexp, Std450.FrexpStruct):
        return type.mark & (INT | IVEC | COOPERATIVE) != 0 and (type.mark ^ first.mark) & COUNT == 0
    return type is first


def _pair(inst: Inst) -> str:
    members = inst.result_type.args
    fits = len(members) == 2 and members[0] is inst.args[-1].type and _is_second_result(inst, members[1])
    return "" if fits else _MISFIT


def _out_parameter(inst: Inst) -> str:
    pointer = inst.args[2].result_type
    return "" if not pointer.args or _is_second_result(inst, pointer.args[0]) else _MISFIT


def _atomic(inst: Inst) -> str:
    pointer = inst.args[0].result_type
    fits = not pointer.args or component_of(pointer.args[0]).mark & SCALARS
    return "" if fits else "needs a pointer to a number"


def _mode(inst: Inst) -> str:
    for arg in inst.args[1:]:
        is_size = inst.words[0] == ExecutionMode.LocalSizeId
        if arg.op == Op.Function or (is_size and (arg.type is None or not arg.type.mark & INT)):
            return "needs integer constants as its values"
    return ""


def _branch_weights(inst: Inst) -> str:
    return "" if len(inst.words) in (0, 2) else "needs two weights or none"


def _cases(inst: Inst) -> str:
    size = width_of(inst.args[0].result_type) + 31 >> 5
    values = {words_integer(inst.words[at : at + size], 32 * size, False) for at in range(0, len(inst.words), size)}
    return "" if len(values) == len(inst.args) - 2 else "has two cases of one value"


def _by_opcode(rows: list[tuple[Callable[[Inst], str], list[int]]]) -> dict[int, Callable[[Inst], str]]:
    return {op: rule for rule, ops in rows for op in ops}


RULES: Final = _by_opcode(
    [
        *TYPE_RULES,
        *IMAGE_RULES,
        (_extract, [Op.CompositeExtract, Op.CompositeInsert]),
        (_shuffle, [Op.VectorShuffle]),
        (_construct, [Op.CompositeConstruct, Op.ConstantComposite, Op.SpecConstantComposite]),
        (_replicate, [*range(Op.ConstantCompositeReplicateEXT, Op.CompositeConstructReplicateEXT + 1)]),
        (_constant, [Op.Constant, Op.SpecConstant]),
        (_variable, [Op.Variable, Op.UntypedVariableKHR]),
        (_chain, [Op.AccessChain, Op.InBoundsAccessChain, Op.PtrAccessChain, Op.InBoundsPtrAccessChain]),
        (_array_length, [Op.ArrayLength]),
        (_copy_memory, [Op.CopyMemory]),
        (_copy_logical, [Op.CopyLogical]),
        (_call, [Op.FunctionCall]),
        (_bitcast, [Op.Bitcast]),
        (_select, [Op.Select]),
        (_matrix_sizes, [Op.Transpose, Op.VectorTimesMatrix, Op.MatrixTimesMatrix]),
        (_pair, [Op.IAddCarry, Op.ISubBorrow, Op.UMulExtended, Op.SMulExtended]),
        (_atomic, [Op.AtomicLoad, Op.AtomicStore, Op.AtomicExchange]),
        (_branch_weights, [Op.BranchConditional]),
        (_mode, [Op.ExecutionMode, Op.ExecutionModeId]),
        (_cases, [Op.Switch]),
    ]
)
STD450_RULES: Final = _by_opcode(
    [
        (_square, [Std450.Determinant, Std450.MatrixInverse]),
        (_pair, [Std450.ModfStruct, Std450.FrexpStruct]),
        (_out_parameter, [Std450.Modf, Std450.Frexp]),
    ]
)
