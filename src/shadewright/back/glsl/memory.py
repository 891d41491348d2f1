"""Raw buffers, atomics, barriers and the reinterpretation of bits."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.back.atomics import ACQUIRES, RELEASES
from shadewright.back.expr import ATOM, PREFIX, Expr, binary, call, field, lanes_of, subscript
from shadewright.back.glsl.tables.special import ATOMICS, COUNTER_ROWS, FENCES, FLOAT_BITS, PACKS
from shadewright.back.glsl.writer import GlslWriter
from shadewright.back.images import ImageType
from shadewright.back.instructions import spell
from shadewright.back.rows import read_words
from shadewright.back.types import is_address, is_decorated, pointee
from shadewright.passes.target.raw import RAW_POINTER
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import integer_value
from shadewright.spirv.shape import FLOAT, INT, UINT, Shape
from shadewright.spirv.spec import Decoration, MemorySemantics, Op, Scope, StorageClass

_FENCES: Final = list(FENCES.items())
_ADDRESS: Final = Shape(UINT, 64, 1, 1)
_WORD: Final = Shape(UINT, 32, 1, 1)


def bitcast(writer: GlslWriter, inst: Inst) -> Expr:
    source = inst.args[0].result_type
    target = inst.result_type
    old = writer.shape(source)
    new = writer.shape(target)
    if is_address(source) or is_address(target):
        if old.rows > 1 or new.rows > 1:
            writer.need("buffer addresses as two words")
        writer.type_name(source)
        value = writer.signed(inst.args[0], UINT)
        if (old.rows == 1 and old.width != 64) or new.rows == 1:
            value = call(writer.shape_name(_ADDRESS), [value])
        elif new.rows:
            value = call("uvec2", [value])
        done = new.kind == UINT and new.width * new.rows == 64
        return value if done else writer.construct(target, [value])
    repeats = old.rows > 1 and new.rows > 1 and old.rows != new.rows
    return reinterpret(writer, writer.simple(inst.args[0]) if repeats else writer.operand(inst.args[0]), old, new)


def reinterpret(writer: GlslWriter, value: Expr, old: Shape, new: Shape) -> Expr:
    """`value` is printed twice if both are vectors, of different sizes."""
    name = writer.shape_name(new)
    if old.width == new.width:
        if old.kind == new.kind:
            return value
        if old.kind != FLOAT and new.kind != FLOAT:
            return call(name, [value])
        integer = "int" if old.kind == INT or new.kind == INT else "uint"
        to_bits, from_bits = FLOAT_BITS[old.width]
        writer.shape_name(old)
        return call(to_bits.format(integer.capitalize()) if old.kind == FLOAT else from_bits.format(integer), [value])
    count = min(old.rows, new.rows)
    if count > 1:
        step = old.rows // count
        each_old = Shape(old.kind, old.width, step, 1)
        each_new = Shape(new.kind, new.width, new.rows // count, 1)
        lanes = [lanes_of(value, old.rows, at * step, step) for at in range(count)]
        return call(name, [reinterpret(writer, lane, each_old, each_new) for lane in lanes])
    packs = old.rows > 1
    whole, parts = (new, old) if packs else (old, new)
    whole = Shape(FLOAT if whole.kind == FLOAT and parts.rows == 2 and whole.width == 64 else UINT, whole.width, 1, 1)
    halves = parts.kind == FLOAT and parts.width == 16 and parts.rows == 2
    parts = Shape(FLOAT if halves else UINT, parts.width, parts.rows, 1)
    end = PACKS.get((writer.shape_name(whole), writer.shape_name(parts)))
    if end is None:
        writer.need("casts between vectors of narrow integers")
        end = str(new.width)
    value = call(("pack" if packs else "unpack") + end, [reinterpret(writer, value, old, parts if packs else whole)])
    return reinterpret(writer, value, whole if packs else parts, new)


def _word(writer: GlslWriter, pointer: Inst, skip: int) -> Expr:
    """Of a raw storage buffer."""
    offset = pointer.args[1]
    words = field(writer.operand(pointer.args[0]), "words")
    if offset.op == Op.Constant:
        return subscript(words, str(offset.words[0] // 4 + skip))
    index = binary(writer.operand(offset), "/", Expr("4u"))
    return subscript(words, binary(index, "+", Expr(f"{skip}u")).text if skip else index.text)


def _raw_shape(writer: GlslWriter, pointer: Inst) -> Shape:
    shape = writer.shape(pointee(pointer))
    if shape.width < 32 or not shape.rows:
        raise writer.lacks("this block's layout, which holds narrow numbers or addresses at irregular offsets")
    if shape.rows * shape.width > 32:
        writer.simplify(pointer)
    return shape


def load_raw(writer: GlslWriter, pointer: Inst) -> Expr:
    shape = _raw_shape(writer, pointer)
    count = shape.rows if shape.width == 32 else 2
    each = shape if shape.width == 32 else Shape(shape.kind, 64, 1, 1)
    parts: list[Expr] = []
    for skip in range(0, shape.rows * shape.width // 32, count):
        if writer.in_storage(pointer):
            words = [_word(writer, pointer, skip + at) for at in range(count)]
            value = words[0] if count == 1 else writer.construct(writer.numeric(UINT, count), words)
        else:
            value = read_words(writer, field(writer.operand(pointer.args[0]), "words"), pointer, count, skip)
        parts.append(reinterpret(writer, value, Shape(UINT, 32, count, 1), each))
    return parts[0] if len(parts) == 1 else writer.construct(pointee(pointer), parts)


def store_raw(writer: GlslWriter, pointer: Inst, value: Expr) -> None:
    shape = writer.shape(pointee(pointer))
    if shape.rows * shape.width > 32:
        value = writer.keep(pointee(pointer), value)
    count = _raw_shape(writer, pointer).width // 32
    for lane in range(shape.rows):
        scalar = lanes_of(value, shape.rows, lane, 1)
        words = reinterpret(writer, scalar, Shape(shape.kind, shape.width, 1, 1), Shape(UINT, 32, count, 1))
        for at in range(count):
            writer.assign(
                _word(writer, pointer, lane * count + at), lanes_of(words, count, at, 1), writer.numeric(UINT)
            )


def raw_length(writer: GlslWriter, inst: Inst) -> Expr:
    size = f"uint({field(writer.operand(inst.args[0]), 'words').text}.length()) * 4u"
    return writer.result(Expr(f"(({size} - {inst.words[0]}u) / {inst.words[1]}u)"), UINT, inst.result_type)


def array_length(writer: GlslWriter, inst: Inst) -> Expr:
    block = inst.args[0]
    member = Inst(Op.AccessChain, block.type, [block, Inst(Op.Constant, writer.numeric(UINT), [], inst.words)], [])
    member.mark = -1
    return writer.result(Expr(writer.operand(member).text + ".length()"), INT, inst.result_type)


def atomic(writer: GlslWriter, inst: Inst) -> Expr | None:
    semantics = integer_value(inst.args[2])
    scope = integer_value(inst.args[1])
    if semantics & RELEASES:
        _fences(writer, scope, semantics)
    expr = _relaxed_atomic(writer, inst)
    if not semantics & ACQUIRES:
        return expr
    if inst.type is None:
        writer.line(expr.text)
    else:
        expr = writer.keep(inst.type, expr)
    _fences(writer, scope, semantics)
    return expr if inst.mark > 0 and writer.values[inst.mark].uses else None


def _relaxed_atomic(writer: GlslWriter, inst: Inst) -> Expr:
    op = inst.op
    pointer = inst.args[0]
    name, signed = ATOMICS[op]
    shape = writer.shape(pointee(pointer))
    root = writer.root(pointer)
    counts = pointer.result_type.words[0] == StorageClass.AtomicCounter
    if counts and op in COUNTER_ROWS:
        return spell(writer, COUNTER_ROWS[op], inst, inst.args)
    if op == Op.AtomicLoad and pointer.op != Op.ImageTexelPointer and root.op == Op.Variable:
        if is_decorated(root, Decoration.NonWritable):
            return writer.load(inst)
    seen = _WORD if pointer.op == RAW_POINTER else shape  # what GLSL's function works on
    is_sum = op >= Op.AtomicFMinEXT
    if (signed is not None and signed != (seen.kind == INT)) or seen.width != shape.width or (is_sum and seen is _WORD):
        raise writer.lacks("an atomic operation on memory that is declared with another type")
    if op == Op.AtomicIIncrement or op == Op.AtomicIDecrement:
        values = [writer.scalar([1, 0] if op == Op.AtomicIIncrement else [0xFFFFFFFF] * 2, seen)]
    else:
        operands = inst.args[:3:-1] if op == Op.AtomicCompareExchange else inst.args[3:]
        values = [reinterpret(writer, writer.operand(value), shape, seen) for value in operands]
    if op == Op.AtomicISub:
        values = [Expr("-" + values[0].at(ATOM), PREFIX)]
    if name == "Load" or name == "Store":
        if writer.dialect.enable("atomics with a scope"):
            values.append(Expr("gl_ScopeDevice, gl_StorageSemanticsNone, gl_SemanticsRelaxed"))
        else:
            values = values or [writer.number("0.0" if seen.kind == FLOAT else "0", seen)]
            name = "Add" if name == "Load" else "Exchange"
    _need_atomics(writer, seen, name, pointer.op == Op.ImageTexelPointer)
    if counts:
        writer.need("arithmetic on atomic counters")
    if pointer.op == Op.ImageTexelPointer:
        from shadewright.back.glsl.textures import texel_arguments

        image, position, sample = pointer.args
        place = [writer.operand(image)] + texel_arguments(writer, ImageType(pointee(image)), position, sample)
        return call("imageAtomic" + name, place + values)
    target = _word(writer, pointer, 0) if pointer.op == RAW_POINTER else writer.place(pointer)
    expr = call(("atomicCounter" if counts else "atomic") + name, [target] + values)
    return expr if inst.type is None else reinterpret(writer, expr, seen, shape)


def _need_atomics(writer: GlslWriter, shape: Shape, name: str, in_image: bool) -> None:
    if in_image:
        writer.need("image atomics")
    if shape.kind != FLOAT:
        if shape.width != 32:
            writer.need("64-bit atomics")
    elif shape.rows > 1:
        writer.need("atomics on vectors")
    elif shape.width == 16 or name == "Min" or name == "Max":
        writer.need("an atomic minimum or maximum of floats, or atomics on 16-bit floats")
    elif not in_image or name != "Exchange":
        writer.need("atomics on floats")


def barrier(writer: GlslWriter, inst: Inst) -> None:
    scope = integer_value(inst.args[-2])
    semantics = integer_value(inst.args[-1])
    if inst.op == Op.MemoryBarrier:
        _fences(writer, scope, semantics)
    elif integer_value(inst.args[0]) == Scope.Subgroup:
        writer.need("subgroup basic operations")
        if scope < Scope.Subgroup:
            _fences(writer, scope, semantics)
        writer.line("subgroupBarrier()")
    else:
        # Only Vulkan's `barrier` is sure to order shared memory too.
        _fences(writer, scope, semantics & ~MemorySemantics.WorkgroupMemory if writer.dialect.vulkan else semantics)
        writer.line("barrier()")


def _fences(writer: GlslWriter, scope: int, semantics: int) -> None:
    in_group = writer.program.has_workgroups()
    ends = [end for bit, end in _FENCES if semantics & bit and (in_group or end != "Shared")]
    if semantics & MemorySemantics.AtomicCounterMemory:
        ends.append("Buffer" if writer.dialect.vulkan else "AtomicCounter")
    if not ends or scope == Scope.Invocation:
        return
    writer.need("subgroup basic operations" if scope == Scope.Subgroup else "memory barriers")
    end = ends[0] if len(ends) == 1 and writer.dialect.has("compute shaders") else ""
    if scope == Scope.Subgroup:
        writer.line(f"subgroupMemoryBarrier{end.removesuffix('AtomicCounter')}()")
    else:
        narrow = scope == Scope.Workgroup and in_group and end != "Shared"
        writer.line("groupMemoryBarrier()" if narrow else f"memoryBarrier{end}()")
