"""What differs for numbers that are not 32 bits wide."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.back.expr import Expr, binary, call, lanes_of
from shadewright.back.hlsl.writer import HlslWriter
from shadewright.back.rows import read_words
from shadewright.back.spellings import STD
from shadewright.back.types import pointee
from shadewright.passes.target.raw import RAW_POINTER, UNKNOWN
from shadewright.spirv.graph import Inst
from shadewright.spirv.shape import FLOAT, UINT, Shape
from shadewright.spirv.spec import Op, Std450

# HLSL's own functions would round a double to a float first.
_DOUBLE_ROWS: Final = {
    Op.Dot: "@dot64($0, $1)",
    STD + Std450.Round: "@round64($0)",
    STD + Std450.RoundEven: "@round64($0)",
    STD + Std450.Trunc: "@trunc64($0)",
    STD + Std450.Floor: "@floor64($0)",
    STD + Std450.Ceil: "-@floor64(-$0)",
    STD + Std450.Fract: "$0 - @floor64($0)",
    STD + Std450.FSign: "$T($0 > 0.0L) - $T($0 < 0.0L)",
    STD + Std450.Sqrt: "@sqrt64($0)",
    STD + Std450.InverseSqrt: "1.0L / @sqrt64($0)",
    STD + Std450.Determinant: "@determinant64($0)",
    STD + Std450.MatrixInverse: "@inverse64($0)",
    STD + Std450.FMix: "$0 * (1.0L - $2) + $1 * $2",
    STD + Std450.Step: "$T($1 >= $0)",
    STD + Std450.SmoothStep: "@smoothstep64($0, $1, $2)",
    STD + Std450.Fma: "fma($0, $1, $2)",
    STD + Std450.Length: "@length64($0)",
    STD + Std450.Distance: "@length64($0 - $1)",
    STD + Std450.Cross: "$0.yzx * $1.zxy - $0.zxy * $1.yzx",
    STD + Std450.Normalize: "$0 / @length64($0)",
    STD + Std450.FaceForward: "@dot64($2, $1) < 0.0L ? $0 : -$0",
    STD + Std450.Reflect: "$0 - 2.0L * @dot64($1, $0) * $1",
    STD + Std450.Refract: "@refract64($0, $1, $2)",
}
_SHIFTS: Final = {
    Op.ShiftLeftLogical: "$T($r0 << $r1)",
    Op.ShiftRightLogical: "$T($u0 >> $u1)",
    Op.ShiftRightArithmetic: "$T($s0 >> $s1)",
    Op.BitCount: "$T(countbits($u0))",
}


def row_for(writer: HlslWriter, key: int, first: Shape) -> str:
    """The row for a first operand of this shape, or "" if the usual one serves."""
    if first.kind == FLOAT:
        return _DOUBLE_ROWS.get(key, "") if first.width == 64 else ""
    if Op.BitFieldInsert <= key <= Op.BitFieldUExtract:
        raise writer.lacks(f"bit fields of {first.width}-bit integers")
    return _SHIFTS.get(key, "")


def regroup(writer: HlslWriter, value: Expr, source: Inst, target: Inst) -> Expr:
    """OpBitcast that involves doubles, or changes the number of components."""
    old = writer.shape(source)
    new = writer.shape(target)
    unit = min(old.width, new.width, 32)
    lines: list[str] = []
    units: list[str] = []  # unsigned integers that hold `unit` bits each
    for lane in range(old.rows):
        part = lanes_of(Expr("x"), old.rows, lane, 1).text
        if old.kind == FLOAT and old.width == 64:
            lines += [f"uint low{lane};", f"uint high{lane};", f"asuint({part}, low{lane}, high{lane});"]
            words = [f"low{lane}", f"high{lane}"]
        elif old.width == 64:
            words = [f"uint({part})", f"uint({part} >> 32)"]
        else:
            words = [f"asuint({part})" if old.width == 32 else f"uint(asuint16({part}))"]
        halved = unit == 16 and old.width > 16
        units += [half for word in words for half in (f"({word} & 0xFFFFu)", f"({word} >> 16u)")] if halved else words
    if unit == 16 and new.width > 16:
        units = [f"{units[index]} | ({units[index + 1]} << 16u)" for index in range(0, len(units), 2)]
    if new.width == 64:
        form = "asdouble({}, {})" if new.kind == FLOAT else "uint64_t({}) | (uint64_t({}) << 32)"
        parts = [form.format(units[index], units[index + 1]) for index in range(0, len(units), 2)]
    else:
        form = "{}" if new.kind != FLOAT else "asfloat({})" if new.width == 32 else "asfloat16(uint16_t({}))"
        parts = [form.format(word) for word in units]
    name = writer.type_name(target)
    body = "".join([f"    {line}\n" for line in lines + [f"return {name}({', '.join(parts)});"]])
    return writer.helper("as_" + name, f"{name} $name({writer.type_name(source)} x) {{\n{body}}}", [value])


def load_halves(writer: HlslWriter, pointer: Inst, rows: Expr) -> Expr:
    """16-bit components from a raw uniform block, one by one."""
    type = pointee(pointer)
    shape = writer.shape(type)
    writer.simplify(pointer)
    within = pointer.words[0]
    uint = writer.numeric(UINT)
    parts: list[Expr] = []
    for lane in range(shape.rows):
        if within != UNKNOWN:
            skip, byte = divmod(within % 4 + 2 * lane, 4)
            word = read_words(writer, rows, pointer, 1, skip)
            word = binary(word, ">>", Expr("16u")) if byte else word
        else:
            at = writer.keep(uint, binary(writer.operand(pointer.args[1]), "+", Expr(f"{2 * lane}u")))
            offset = Inst(Op.Undef, uint, [], [])
            writer.bind(offset, at)
            word = read_words(writer, rows, Inst(RAW_POINTER, pointer.type, [pointer.args[0], offset], [UNKNOWN]), 1)
            word = binary(word, ">>", Expr(f"({at.text} & 2u) * 8u", 0))
        bits = call("uint16_t", [word])
        parts.append(call("asfloat16", [bits]) if shape.kind == FLOAT else bits)
    return writer.construct(type, parts)
