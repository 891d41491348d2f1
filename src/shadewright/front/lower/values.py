"""Operations on values that are already lowered: conversions, constructors and operators."""

from __future__ import annotations

from shadewright.front import tokens as T
from shadewright.front.limits import MAX_OPERANDS, MAX_UNROLLED
from shadewright.front.lower.emitter import Emitter
from shadewright.front.opcodes import binary_opcode, conversion_opcode
from shadewright.front.packing import reference_stride
from shadewright.front.syntax import LINEAR, WHOLE, Binary, Expr
from shadewright.front.types import (
    B1,
    BF16,
    BOOL,
    COOPERATIVE,
    F32,
    IMAGE,
    MATRIX,
    OPAQUE,
    REFERENCE,
    SCALAR,
    U64,
    VECTOR,
    WIDTHS,
    Type,
    cooperative_with_base,
    image_of,
    image_variant,
    is_signed,
    numeric,
    parts_of,
    with_base,
)
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Op


def unrolled_parts(emitter: Emitter, type: Type) -> list[Type]:
    """The parts of a composite, for code that handles them one by one."""
    emitter.unrolled += type.length + len(type.members)
    if type.length > MAX_OPERANDS or type.length_source is not None:
        raise emitter.error("this array is too large, or too variable in size, to handle whole; use a loop")
    if emitter.unrolled > MAX_UNROLLED:
        raise emitter.error(f"a shader compares or copies at most {MAX_UNROLLED} elements one by one; use a loop")
    return parts_of(type)


def splat(emitter: Emitter, scalar: Inst, type: Type) -> Inst:
    if type.kind == SCALAR:
        return scalar
    if type.kind == COOPERATIVE:
        is_vector = type.op == Op.TypeVectorIdEXT
        return emitter.op(Op.CompositeConstructReplicateEXT if is_vector else Op.CompositeConstruct, type, [scalar])
    return compose(emitter, type, [splat(emitter, scalar, type.element)] * type.count)


def compose(emitter: Emitter, type: Type, parts: list[Inst]) -> Inst:
    for part in parts:
        if not Op.ConstantTrue <= part.op <= Op.ConstantComposite or (type.kind == VECTOR and len(parts) < type.rows):
            return emitter.op(Op.CompositeConstruct, type, parts)
    return emitter.pool.composite(emitter.type(type), parts)


def shuffle(emitter: Emitter, vector: Inst, source: Type, components: list[int]) -> Inst:
    type = numeric(source.base, len(components))
    if source.kind == SCALAR:
        return splat(emitter, vector, type)
    if len(components) == 1:
        return emitter.extract(type, vector, components[0])
    if type is source and all(component == index for index, component in enumerate(components)):
        return vector
    return emitter.emit(Op.VectorShuffle, emitter.type(type), [vector, vector], components.copy())


def by_column(emitter: Emitter, op: int, result: Type, operands: list[Inst], types: list[Type]) -> Inst:
    """A component-wise instruction that SPIR-V has for vectors only, on matrices and scalars."""
    column = result.element
    repeated = [
        operand if type.kind == MATRIX else splat(emitter, operand, with_base(column, type.base))
        for operand, type in zip(operands, types, strict=True)
    ]
    columns: list[Inst] = []
    for index in range(result.columns):
        parts = [
            emitter.extract(type.element, operand, index) if type.kind == MATRIX else operand
            for operand, type in zip(repeated, types, strict=True)
        ]
        columns.append(emitter.op(op, column, parts))
    return compose(emitter, result, columns)


def convert(emitter: Emitter, value: Inst, source: Type, target: Type) -> Inst:
    if source is target or 0 <= source.index == target.index:
        return value
    if source.kind == SCALAR and SCALAR < target.kind <= COOPERATIVE:
        return splat(emitter, convert(emitter, value, source, numeric(target.base)), target)
    if source.kind == MATRIX:
        columns = [emitter.extract(source.element, value, index) for index in range(source.columns)]
        return compose(emitter, target, [convert(emitter, part, source.element, target.element) for part in columns])
    if source.kind > VECTOR or target.kind > VECTOR:
        return _convert_special(emitter, value, source, target)
    if source.base == B1:
        return emitter.op(Op.Select, target, [value, emitter.filled(target, 1), emitter.filled(target, 0)])
    if target.base == B1:
        if source.base >= BF16:
            value, source = emitter.op(Op.FConvert, with_base(source, F32), [value]), with_base(source, F32)
        return emitter.op(binary_opcode(T.BANG_EQUAL, source.base), target, [value, emitter.filled(source, 0)])
    op = conversion_opcode(source.base, target.base)
    if op == Op.UConvert and emitter.specializing and emitter.module.version < 0x10400:
        mask = (1 << min(WIDTHS[source.base], WIDTHS[target.base] - is_signed(target.base))) - 1
        value = emitter.op(Op.SConvert, target, [value])
        widened = WIDTHS[source.base] < WIDTHS[target.base]
        return emitter.op(Op.BitwiseAnd, target, [value, emitter.filled(target, mask)]) if widened else value
    if op == Op.UConvert and is_signed(target.base):
        value, op = emitter.op(op, with_base(target, target.base + 1), [value]), Op.Bitcast
    if op == Op.Bitcast and emitter.specializing:
        return emitter.op(Op.IAdd, target, [value, emitter.filled(target, 0)])
    return emitter.op(op, target, [value])


def _convert_special(emitter: Emitter, value: Inst, source: Type, target: Type) -> Inst:
    if emitter.type(source) is emitter.type(target):
        return value
    if target.kind == OPAQUE:
        return emitter.op(Op.ConvertUToAccelerationStructureKHR, target, [value])
    if source.kind == REFERENCE or target.kind == REFERENCE:
        op = Op.ConvertUToPtr if source.kind == SCALAR else Op.ConvertPtrToU if target.kind == SCALAR else Op.Bitcast
        return emitter.op(op, target, [value])
    if source.base == target.base:
        return emitter.op(Op.CooperativeMatrixConvertNV, target, [value])
    op = conversion_opcode(source.base, target.base)
    if op == Op.UConvert and is_signed(target.base):
        value, op = emitter.op(op, cooperative_with_base(target, target.base + 1), [value]), Op.Bitcast
    return emitter.op(op, target, [value])


def construct(emitter: Emitter, type: Type, values: list[Inst], sources: list[Type]) -> Inst:
    if not values:
        return emitter.pool.null(emitter.type(type))
    if type.kind == IMAGE:
        return combine(emitter, values[0], sources[0], values[1])
    if type.kind > COOPERATIVE:
        emitter.check_operand_count(len(values))
        return compose(emitter, type, values)
    if type.kind == MATRIX and len(values) == 1 and sources[0].kind != VECTOR:
        return _matrix_from_one(emitter, type, values[0], sources[0])
    if type.kind <= VECTOR and len(values) == 1 and sources[0].kind == VECTOR:
        return shuffle(emitter, values[0], sources[0], list(range(type.rows)))
    given = 0
    whole = not emitter.specializing
    for source in sources:
        given += source.components
        whole = whole and (source.kind <= VECTOR if type.kind != MATRIX else source is type.element)
    wanted = type.components
    if type.kind == COOPERATIVE:
        size = type.operands[1]
        wanted = int(size.value[0]) if isinstance(size, Expr) and size.value is not None else given
    elif whole and given == wanted:
        return compose(emitter, type, values)
    scalars: list[Inst] = []
    for value, source in zip(values, sources, strict=True):
        _flatten(emitter, value, source, scalars, wanted)
    if type.kind == MATRIX:
        scalars = [
            compose(emitter, type.element, scalars[at : at + type.rows]) for at in range(0, len(scalars), type.rows)
        ]
    return scalars[0] if type.kind == SCALAR else compose(emitter, type, scalars)


def combine(emitter: Emitter, texture: Inst, texture_type: Type, sampler: Inst) -> Inst:
    image = image_of(texture_type)
    combined = image_variant(texture_type, "sampler", image.shadow, image.format)
    if emitter.type(combined).op != Op.TypeSampledImage:
        return texture
    return emitter.op(Op.SampledImage, combined, [texture, sampler])


def _flatten(emitter: Emitter, value: Inst, type: Type, scalars: list[Inst], wanted: int) -> None:
    if type.kind == SCALAR:
        scalars.append(value)
    for index in range(type.count):
        if len(scalars) < wanted:
            _flatten(emitter, emitter.extract(type.element, value, index), type.element, scalars, wanted)


def _matrix_from_one(emitter: Emitter, type: Type, value: Inst, source: Type) -> Inst:
    scalar = numeric(type.base)
    columns: list[Inst] = []
    for index in range(type.columns):
        diagonal = value if source.kind == SCALAR else emitter.filled(scalar, 1)
        parts = [diagonal if row == index else emitter.filled(scalar, 0) for row in range(type.rows)]
        if source.kind == MATRIX and index < source.columns:
            column = emitter.extract(source.element, value, index)
            if source.rows >= type.rows:
                columns.append(shuffle(emitter, column, source.element, list(range(type.rows))))
                continue
            parts[: source.rows] = [emitter.extract(scalar, column, row) for row in range(source.rows)]
        columns.append(compose(emitter, type.element, parts))
    return compose(emitter, type, columns)


def binary(emitter: Emitter, node: Binary, left: Inst, right: Inst) -> Inst:
    type, left_type, right_type = node.type, node.left.type, node.right.type
    op = node.op
    if node.form == WHOLE:
        return _compare_whole(emitter, node.operator, left_type, left, right)
    if (left_type is right_type and left_type.kind <= VECTOR) or node.form == LINEAR:
        return emitter.op(op, type, [left, right])
    if left_type.kind == REFERENCE or right_type.kind == REFERENCE:
        return _address_arithmetic(emitter, node, left, right)
    if (left_type.kind == SCALAR) != (right_type.kind == SCALAR):
        is_matrix = type.kind == MATRIX or (type.kind == COOPERATIVE and type.op != Op.TypeVectorIdEXT)
        if op == Op.FMul or (op == Op.IMul and is_matrix and type.kind == COOPERATIVE):
            operands = [left, right] if right_type.kind == SCALAR else [right, left]
            return emitter.op(Op.MatrixTimesScalar if is_matrix else Op.VectorTimesScalar, type, operands)
        if type.kind != MATRIX:
            if left_type.kind == SCALAR:
                left = splat(emitter, left, with_base(type, left_type.base) if type.kind == VECTOR else type)
            else:
                right = splat(emitter, right, with_base(type, right_type.base) if type.kind == VECTOR else type)
    if type.kind == MATRIX:
        return by_column(emitter, op, type, [left, right], [left_type, right_type])
    return emitter.op(op, type, [left, right])


def _compare_whole(emitter: Emitter, operator: int, type: Type, left: Inst, right: Inst) -> Inst:
    equal = operator == T.EQUAL_EQUAL
    if type.kind == REFERENCE:
        address = numeric(U64)
        left, right, type = convert(emitter, left, type, address), convert(emitter, right, type, address), address
    if type.kind <= VECTOR:
        each = emitter.op(binary_opcode(operator, type.base), with_base(type, B1), [left, right])
        return each if type.kind == SCALAR else emitter.op(Op.All if equal else Op.Any, BOOL, [each])
    result = emitter.number(BOOL, int(equal))
    for index, part in enumerate(unrolled_parts(emitter, type)):
        one = _compare_whole(
            emitter, operator, part, emitter.extract(part, left, index), emitter.extract(part, right, index)
        )
        result = emitter.op(Op.LogicalAnd if equal else Op.LogicalOr, BOOL, [result, one]) if index else one
    return result


def _address_arithmetic(emitter: Emitter, node: Binary, left: Inst, right: Inst) -> Inst:
    """A reference plus or minus a count of blocks, or the count between two references."""
    address = numeric(U64)
    reference = node.left.type if node.left.type.kind == REFERENCE else node.right.type
    stride = reference_stride(reference)
    operands: list[Inst] = []
    for value, type in ((left, node.left.type), (right, node.right.type)):
        value = convert(emitter, value, type, address)
        operands.append(
            value if type is reference else emitter.op(Op.IMul, address, [value, emitter.number(address, stride)])
        )
    if node.type.kind == REFERENCE:
        return convert(emitter, emitter.op(node.op, address, operands), address, reference)
    return emitter.op(Op.SDiv, node.type, [emitter.op(node.op, node.type, operands), emitter.number(node.type, stride)])


def select(emitter: Emitter, type: Type, condition: Inst, if_true: Inst, if_false: Inst) -> Inst:
    """Before SPIR-V 1.4 the condition has the shape of the result."""
    if condition.result_type.op == Op.TypeArray:
        column = type.element
        rows = [
            [
                emitter.extract(with_base(column, B1), condition, at),
                emitter.extract(column, if_true, at),
                emitter.extract(column, if_false, at),
            ]
            for at in range(type.columns)
        ]
        return compose(emitter, type, [emitter.op(Op.Select, column, row) for row in rows])
    if emitter.module.version < 0x10400 and condition.result_type.op == Op.TypeBool and type.kind != SCALAR:
        if type.kind != VECTOR:
            parts = [
                select(
                    emitter, part, condition, emitter.extract(part, if_true, at), emitter.extract(part, if_false, at)
                )
                for at, part in enumerate(unrolled_parts(emitter, type))
            ]
            return compose(emitter, type, parts)
        condition = splat(emitter, condition, with_base(type, B1))
    return emitter.op(Op.Select, type, [condition, if_true, if_false])
