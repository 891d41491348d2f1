"""Types, constants and decorations: the part of lowering that writes to the module's global section."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final
from shadewright.front import types
from shadewright.front.limits import MAX_OPERANDS
from shadewright.front.packing import Packing
from shadewright.front.symbols import Decor, Program
from shadewright.front.syntax import Expr
from shadewright.front.types import (
    ARRAY,
    B1,
    BF16,
    COOPERATIVE,
    IMAGE,
    MATRIX,
    REFERENCE,
    SCALAR,
    SMALL_NUMERIC_COUNT,
    STRUCT,
    U32,
    VECTOR,
    WIDTHS,
    Type,
    image_of,
    innermost,
    is_float,
    is_signed,
    numeric,
    parts_of,
    with_base,
)
from shadewright.source.diagnostics import CompileError, failure
from shadewright.source.token import Token
from shadewright.spirv.graph import WHOLE, Inst, Module, Note
from shadewright.spirv.pool import Pool
from shadewright.spirv.shape import Number
from shadewright.spirv.spec import Decoration, Dim, FPEncoding, Op, StorageClass

_ENCODINGS: Final = {
    types.BF16: FPEncoding.BFloat16KHR,
    types.E4M3: FPEncoding.Float8E4M3EXT,
    types.E5M2: FPEncoding.Float8E5M2EXT,
}


class Declarations:
    """A type has one SPIR-V form as a value (packing None), and another for each packing in a buffer."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.stage = program  # the entry point that is being lowered
        self.module = Module(program.spirv_version)
        self.pool = Pool(self.module)
        self.numerics: list[Inst | None] = [None] * SMALL_NUMERIC_COUNT
        self.others: dict[Packing | None, dict[Type, Inst]] = {None: {}}
        self.pointers: dict[Inst, dict[int, Inst]] = {}
        self.scalars: list[dict[Number, Inst] | None] = [None] * types.NO_BASE
        self.unfinished_references: list[tuple[Type, Inst]] = []
        self.open_types = 0
        self.has_references = False
        self.origin: Token | None = None
        self.tables: dict[int, tuple[list[Number], Inst]] = {}  # constant arrays and structs, by their value's id
        self.specializations: dict[Expr, Inst] = {}
        self.global_count = 0

    def error(self, message: str) -> CompileError:
        return failure(message, self.origin)

    def constant_expression(self, expr: Expr) -> Inst:
        """A constant or specialisation constant."""
        raise NotImplementedError

    def type(self, type: Type) -> Inst:
        if type.index < 0:
            return self.stored_type(type, None)
        inst = self.numerics[type.index]
        if inst is None:
            inst = self.numerics[type.index] = self.numeric_type(type)
        return inst

    def stored_type(self, type: Type, packing: Packing | None) -> Inst:
        if type.kind <= MATRIX:
            if packing is not None and (type.variant or type.kind == MATRIX) and packing.stores_as_array(type):
                return self.pool.array(self.stored_type(type.element, packing), type.count, packing.stride(type))
            if packing is not None and type.base == B1:
                type = with_base(type, U32)
            return self.type(type) if type.index >= 0 else self.numeric_type(type)
        if type.kind != ARRAY and type.kind != STRUCT:
            packing = None
        known = self.others.get(packing)
        if known is None:
            known = self.others[packing] = {}
        inst = known.get(type)
        if inst is None:
            self.open_types += 1
            inst = known[type] = self.new_type(type, packing)
            # A block may hold its own address, so blocks behind references wait until no type is half made.
            while self.open_types == 1 and self.unfinished_references:
                reference, pointer = self.unfinished_references.pop()
                pointer.args = [self.stored_type(reference.element, reference.element.packing)]
                self.module.globals.append(pointer)
            self.open_types -= 1
        return inst

    def numeric_type(self, type: Type) -> Inst:
        pool = self.pool
        if type.kind == VECTOR:
            return pool.vector(self.type(type.element), type.rows)
        if type.kind == MATRIX:
            column = self.type(type.element)
            return pool.matrix(column, type.columns) if is_float(type.base) else pool.array(column, type.columns)
        if type.base >= BF16:
            return pool.intern(Op.TypeFloat, None, EMPTY, [WIDTHS[type.base], _ENCODINGS[type.base]])
        if is_float(type.base):
            return pool.float_type(WIDTHS[type.base])
        return pool.bool_type() if type.base == B1 else pool.int_type(WIDTHS[type.base], is_signed(type.base))

    def new_type(self, type: Type, packing: Packing | None) -> Inst:
        if type.kind == ARRAY:
            return self.array_type(type, packing)
        if type.kind == STRUCT:
            return (
                self.address_type(type)
                if packing is None and type.address_space >= 0
                else self.struct_type(type, packing)
            )
        if type.kind == IMAGE:
            return self.image_type(type)
        if type.kind == REFERENCE:
            pointer = Inst(Op.TypePointer, None, EMPTY, [StorageClass.PhysicalStorageBuffer])
            self.pool.add(Op.TypeForwardPointer, None, [pointer], [StorageClass.PhysicalStorageBuffer])
            self.unfinished_references.append((type, pointer))
            self.has_references = True
            return pointer
        args: list[Inst] = []
        words: list[int] = []
        for operand in type.operands:
            if isinstance(operand, int):
                words.append(operand)
            else:
                args.append(self.type(operand) if isinstance(operand, Type) else self.constant_expression(operand))
        if type.op == Op.TypePointer and words == [StorageClass.PhysicalStorageBuffer]:
            self.has_references = True
        return self.pool.intern(type.op or Op.TypeVoid, None, args, words)

    def buffer_storage(self, block: Type, storage: int) -> int:
        """Older SPIR-V has storage buffers in the Uniform class, and marks their blocks instead."""
        if storage != StorageClass.StorageBuffer or self.program.has_storage_buffer_class:
            return storage
        struct = self.stored_type(block, block.packing)
        if not struct.has(Decoration.BufferBlock):
            struct.undecorate(Decoration.Block)
            struct.decorate(Decoration.BufferBlock)
        return StorageClass.Uniform

    def address_type(self, block: Type) -> Inst:
        """Of a buffer as a value: a pointer, or a pair of them if it has a counter."""
        storage = self.buffer_storage(block, block.address_space)
        pointer = self.pointer_type(storage, self.stored_type(block, block.packing))
        if block.counter is None:
            return pointer
        return self.pool.add(Op.TypeStruct, None, [pointer, self.type(block.counter)], EMPTY)

    def array_type(self, type: Type, packing: Packing | None) -> Inst:
        element = self.stored_type(type.element, packing)
        stride = packing.stride(type) if packing is not None and not innermost(type).is_block else 0
        if type.runtime_sized and not type.length:
            return self.pool.intern(Op.TypeRuntimeArray, None, [element], EMPTY, stride)
        if type.length_source is not None:
            length = self.constant_expression(type.length_source)
        else:
            length = self.number(types.UINT, type.length or max(type.extent, 1))
        return self.pool.intern(Op.TypeArray, None, [element, length], EMPTY, stride)

    def struct_type(self, type: Type, packing: Packing | None) -> Inst:
        if packing is not None and packing.layout(type).size >> 32:
            raise failure("a block cannot be larger than 4 GiB", type.token or self.origin)
        parts = [self.stored_type(m.type, packing.oriented(m.row_major) if packing else None) for m in type.members]
        struct = Inst(Op.TypeStruct, None, parts, EMPTY)
        struct.add_name(type.output_name or type.name)
        if type.is_block and (packing is not None or type.packing is None):
            struct.decorate(Decoration.Block)
        for index, member in enumerate(type.members):
            struct.add_name(member.name, index)
            if types.LOW <= member.precision <= types.MEDIUM:
                struct.decorate(Decoration.RelaxedPrecision, -1, index)
            self.decorate(struct, member.decorations, index)
            if packing is not None:
                struct.decorate(Decoration.Offset, packing.layout(type).offsets[index], index)
                matrix = innermost(member.type)
                if matrix.kind == MATRIX and is_float(matrix.base):
                    rules = packing.oriented(member.row_major)
                    struct.decorate(Decoration.RowMajor if rules.row_major else Decoration.ColMajor, -1, index)
                    struct.decorate(Decoration.MatrixStride, rules.stride(matrix), index)
        self.module.globals.append(struct)
        return struct

    def image_type(self, type: Type) -> Inst:
        image = image_of(type)
        # Vulkan has no rectangle images; lower/images.py scales their coordinates.
        dim = Dim.Dim2D if image.dim == Dim.Rect and not self.program.opengl else image.dim
        sampled = 2 if image.role == "image" else 1
        words = [dim, int(image.shadow), int(image.arrayed), int(image.multisampled), sampled, image.format]
        inst = self.pool.intern(Op.TypeImage, None, [self.type(numeric(type.element.base))], words)
        if image.role != "sampler" or (dim == Dim.Buffer and self.module.version >= 0x10600):
            return inst
        return self.pool.intern(Op.TypeSampledImage, None, [inst], EMPTY)

    def pointer_type(self, storage: int, pointee: Inst) -> Inst:
        by_storage = self.pointers.get(pointee)
        if by_storage is None:
            by_storage = self.pointers[pointee] = {}
        pointer = by_storage.get(storage)
        if pointer is None:
            pointer = by_storage[storage] = self.pool.pointer(storage, pointee)
        return pointer

    def number(self, type: Type, number: Number) -> Inst:
        """A scalar constant."""
        known = self.scalars[type.base]
        if known is None:
            known = self.scalars[type.base] = {}
        # 0.0 and -0.0 are one key to a dict.
        key = number if not isinstance(number, float) or number != 0.0 or str(number)[0] != "-" else 1 << 2000
        inst = known.get(key)
        if inst is None:
            inst = known[key] = self.new_number(type, number)
        return inst

    def new_number(self, type: Type, number: Number) -> Inst:
        if type.base == B1:
            return self.pool.boolean(number != 0)
        if type.base >= BF16:
            from shadewright.front.minifloats import minifloat_bits

            return self.pool.intern(Op.Constant, self.type(type), EMPTY, [minifloat_bits(float(number), type.base)])
        if is_float(type.base):
            return self.pool.real(self.type(type), float(number))
        return self.pool.integer(self.type(type), int(number))

    def constant(self, type: Type, value: list[Number]) -> Inst:
        if type.kind < ARRAY:
            return self.constant_part(type, value, 0)
        known = self.tables.get(id(value))
        if known is None or known[1].type is not self.type(type):
            known = self.tables[id(value)] = (value, self.constant_part(type, value, 0))
        return known[1]

    def constant_part(self, type: Type, value: list[Number], start: int) -> Inst:
        if type.kind == SCALAR:
            return self.number(type, value[start])
        if type.kind == COOPERATIVE:
            op = Op.ConstantCompositeReplicateEXT if type.op == Op.TypeVectorIdEXT else Op.ConstantComposite
            return self.pool.intern(op, self.type(type), [self.number(type.element, value[start])], EMPTY)
        parts: list[Inst] = []
        self.check_operand_count(type.length)
        for part in parts_of(type):
            parts.append(self.constant_part(part, value, start))
            start += part.components
        return self.pool.composite(self.type(type), parts) if parts else self.pool.null(self.type(type))

    def check_operand_count(self, count: int) -> None:
        if count > MAX_OPERANDS:
            raise self.error(f"SPIR-V has room for at most {MAX_OPERANDS} values in one array or call, not {count}")

    def filled(self, type: Type, number: int) -> Inst:
        return self.constant(type, [float(number) if is_float(type.base) else number] * type.components)

    def decorate(self, inst: Inst, decorations: list[Decor], member: int = WHOLE) -> None:
        for decor in decorations:
            if decor.is_string:
                op = Op.DecorateString if member == WHOLE else Op.MemberDecorateString
            else:
                op = Op.MemberDecorate if member != WHOLE else Op.DecorateId if decor.constants else Op.Decorate
            note = Note(op, member, decor.kind, decor.words, "")
            if decor.constants:
                note.args = [self.constant_expression(constant) for constant in decor.constants]
            inst.add_note(note)
