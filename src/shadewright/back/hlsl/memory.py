"""Raw buffers, atomics, barriers and the reinterpretation of bits."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.back.atomics import ACQUIRES, DEVICE_MEMORY, RELEASES
from shadewright.back.expr import ATOM, PREFIX, Expr, binary, call, field, lanes_of
from shadewright.back.hlsl.resources import rows_of
from shadewright.back.hlsl.writer import HlslWriter
from shadewright.back.images import ImageType
from shadewright.back.rows import read_words
from shadewright.back.types import is_decorated, pointee
from shadewright.passes.target.raw import RAW_POINTER
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import integer_value
from shadewright.spirv.shape import FLOAT, INT, UINT
from shadewright.spirv.spec import Decoration, MemorySemantics, Op, Scope

# The function, and the signedness that it must see, if that matters.
ATOMICS: Final = {
    Op.AtomicLoad: ("Or", -1),
    Op.AtomicStore: ("Exchange", -1),
    Op.AtomicExchange: ("Exchange", -1),
    Op.AtomicCompareExchange: ("CompareExchange", -1),
    Op.AtomicIIncrement: ("Add", -1),
    Op.AtomicIDecrement: ("Add", -1),
    Op.AtomicIAdd: ("Add", -1),
    Op.AtomicISub: ("Add", -1),
    Op.AtomicSMin: ("Min", INT),
    Op.AtomicUMin: ("Min", UINT),
    Op.AtomicSMax: ("Max", INT),
    Op.AtomicUMax: ("Max", UINT),
    Op.AtomicAnd: ("And", -1),
    Op.AtomicOr: ("Or", -1),
    Op.AtomicXor: ("Xor", -1),
}
_CASTS: Final = {INT: "asint", UINT: "asuint", FLOAT: "asfloat"}


def bitcast(writer: HlslWriter, value: Expr, source: Inst, target: Inst) -> Expr:
    old = writer.shape(source)
    new = writer.shape(target)
    writer.type_name(source)
    name = writer.type_name(target)
    if old.width == new.width:
        if old.kind == new.kind:
            return value
        if old.kind != FLOAT and new.kind != FLOAT:
            return call(name, [value])
        if new.width != 64:
            return call(_CASTS[new.kind] + ("16" if new.width == 16 else ""), [value])
    from shadewright.back.hlsl.widths import regroup

    return regroup(writer, value, source, target)


def _method(writer: HlslWriter, pointer: Inst, name: str, arguments: list[Expr], skip: int = 0) -> Expr:
    offset = writer.operand(pointer.args[1])
    at = binary(offset, "+", Expr(f"{skip}u")) if skip else offset
    return call(field(writer.operand(pointer.args[0]), name).text, [at] + arguments)


def _sized(name: str, words: int) -> str:
    return name + str(words) if words > 1 else name


def load_raw(writer: HlslWriter, pointer: Inst) -> Expr:
    type = pointee(pointer)
    shape = writer.shape(type)
    storage = writer.in_storage(pointer)
    name = writer.type_name(type)
    if shape.width != 32 and storage and writer.model >= 62:
        return _method(writer, pointer, f"Load<{name}>", [])
    if shape.width == 16:
        from shadewright.back.hlsl.widths import load_halves

        return load_halves(writer, pointer, rows_of(pointer.args[0], writer.operand(pointer.args[0])))
    count = shape.rows if shape.width == 32 else 2
    if shape.width == 64:
        writer.simplify(pointer)
    parts: list[Expr] = []
    for at in range(shape.rows if shape.width == 64 else 1):
        skip = 2 * at
        if storage:
            words = _method(writer, pointer, _sized("Load", count), [], 4 * skip)
        else:
            words = read_words(writer, rows_of(pointer.args[0], writer.operand(pointer.args[0])), pointer, count, skip)
        part = type.args[0] if shape.width == 64 and shape.rows > 1 else type
        parts.append(bitcast(writer, words, writer.numeric(UINT, count), part))
    return parts[0] if len(parts) == 1 else writer.construct(type, parts)


def store_raw(writer: HlslWriter, pointer: Inst, value: Expr) -> None:
    type = pointee(pointer)
    shape = writer.shape(type)
    name = writer.type_name(type)
    if shape.width == 32:
        words = bitcast(writer, value, type, writer.numeric(UINT, shape.rows))
        writer.line(_method(writer, pointer, _sized("Store", shape.rows), [words]).text)
    elif writer.model >= 62:
        writer.line(_method(writer, pointer, f"Store<{name}>", [value]).text)
    else:
        value = writer.keep(type, value)
        offset = writer.keep(writer.numeric(UINT), writer.operand(pointer.args[1]))
        method = field(writer.operand(pointer.args[0]), "Store2").text
        for lane in range(shape.rows):
            scalar = type.args[0] if shape.rows > 1 else type
            words = bitcast(writer, lanes_of(value, shape.rows, lane, 1), scalar, writer.numeric(UINT, 2))
            writer.line(call(method, [binary(offset, "+", Expr(f"{8 * lane}u")) if lane else offset, words]).text)


def raw_length(writer: HlslWriter, inst: Inst) -> Expr:
    size = writer.temporary(writer.numeric(UINT))
    writer.line(f"{field(writer.operand(inst.args[0]), 'GetDimensions').text}({size.text})")
    offset, stride = inst.words
    if offset:
        size = binary(size, "-", Expr(f"{offset}u"))
    return writer.result(binary(size, "/", Expr(f"{stride}u")), UINT, inst.result_type)


def _destination(writer: HlslWriter, pointer: Inst) -> Expr:
    if pointer.op != Op.ImageTexelPointer:
        return writer.operand(pointer)
    from shadewright.back.hlsl.textures import texel_place

    image, position, sample = pointer.args
    return texel_place(writer, writer.operand(image), ImageType(pointee(image)), writer.signed(position, UINT), sample)


def atomic(writer: HlslWriter, inst: Inst) -> Expr | None:
    """HLSL's own atomics order nothing, so one that acquires or releases gets a fence."""
    semantics = integer_value(inst.args[2])
    fence = _fence(writer, semantics, False) if semantics & (ACQUIRES | RELEASES) else None
    if fence is not None and semantics & RELEASES:
        writer.line(fence.text)
    expr = _relaxed_atomic(writer, inst) if inst.op in ATOMICS else _float_atomic(writer, inst)
    if fence is None or not semantics & ACQUIRES:
        return expr
    if expr is not None:
        expr = writer.keep(inst.result_type, expr)
    writer.line(fence.text)
    return expr if inst.mark > 0 and writer.values[inst.mark].uses else None


def _relaxed_atomic(writer: HlslWriter, inst: Inst) -> Expr | None:
    op = inst.op
    pointer = inst.args[0]
    type = pointee(pointer)
    shape = writer.shape(type)
    raw = pointer.op == RAW_POINTER
    if raw and op == Op.AtomicLoad and is_decorated(writer.root(pointer), Decoration.NonWritable):
        return load_raw(writer, pointer)
    if shape.width == 16:
        raise writer.lacks("16-bit atomics")
    if shape.width == 64:
        writer.need(66, "64-bit atomics")
    if shape.kind == FLOAT and not raw and op == Op.AtomicLoad:
        return _destination(writer, pointer)
    name, kind = ATOMICS[op]
    if not raw and kind >= 0 and kind != shape.kind:
        raise writer.lacks("an atomic minimum or maximum whose signedness is not its variable's")
    seen = type  # the type that the function works on
    if raw and (shape.width == 32 or shape.kind == FLOAT or kind not in (-1, shape.kind)):
        seen = writer.numeric(max(kind, INT) if kind == INT else UINT)
        if shape.width == 64:
            seen = Inst(Op.TypeInt, None, [], [64, seen.words[1]])
    if op == Op.AtomicLoad:
        values = [writer.zero(seen)]
    elif op == Op.AtomicIIncrement or op == Op.AtomicIDecrement:
        values = [writer.scalar([1, 0] if op == Op.AtomicIIncrement else [0xFFFFFFFF] * 2, writer.shape(seen))]
    else:
        operands = inst.args[:3:-1] if op == Op.AtomicCompareExchange else inst.args[3:]
        values = [bitcast(writer, writer.operand(value), type, seen) for value in operands]
    if op == Op.AtomicISub:
        values = [Expr("-" + values[0].at(ATOM), PREFIX)]
    wanted = inst.mark > 0 and writer.values[inst.mark].uses > 0
    original = [writer.temporary(seen)] if wanted or kind == INT or name.endswith("Exchange") else []
    if raw:
        suffix = "64" if shape.width == 64 else ""
        writer.line(_method(writer, pointer, f"Interlocked{name}{suffix}", values + original).text)
    else:
        writer.line(call("Interlocked" + name, [_destination(writer, pointer)] + values + original).text)
    return bitcast(writer, original[0], seen, type) if wanted else None


def _float_atomic(writer: HlslWriter, inst: Inst) -> Expr:
    """Direct3D has no atomic arithmetic on floats, so it is tried until no other invocation got in between."""
    pointer = inst.args[0]
    if pointer.op != RAW_POINTER or writer.shape(inst.result_type).width != 32 or inst.result_type.op != Op.TypeFloat:
        raise writer.lacks("atomic arithmetic on floats, except on 32-bit ones in a buffer")
    name, new = {Op.AtomicFAddEXT: ("add", "old + x"), Op.AtomicFMinEXT: ("min", "min(old, x)")}.get(
        inst.op, ("max", "max(old, x)")
    )
    text = f"""float $name(RWByteAddressBuffer bytes, uint at, float x) {{
    uint seen = bytes.Load(at);
    uint expected;
    [allow_uav_condition] do {{
        expected = seen;
        float old = asfloat(expected);
        bytes.InterlockedCompareExchange(at, expected, asuint({new}), seen);
    }} while (seen != expected);
    return asfloat(seen);
}}"""
    return writer.helper(f"atomic_{name}", text, [writer.operand(arg) for arg in pointer.args + inst.args[3:]])


def barrier(writer: HlslWriter, inst: Inst) -> Expr | None:
    syncs = inst.op == Op.ControlBarrier and integer_value(inst.args[0]) == Scope.Workgroup
    return _fence(writer, integer_value(inst.args[-1]), syncs)


def _fence(writer: HlslWriter, semantics: int, syncs: bool) -> Expr | None:
    device = semantics & DEVICE_MEMORY != 0
    if not writer.program.has_workgroups():
        return Expr("DeviceMemoryBarrier()") if device else None
    group = semantics & (MemorySemantics.WorkgroupMemory | MemorySemantics.OutputMemory) != 0
    if not (device or group or syncs):
        return None
    memory = "All" if device and group else "Device" if device else "Group"
    return Expr(f"{memory}MemoryBarrier{'WithGroupSync' if syncs else ''}()")
