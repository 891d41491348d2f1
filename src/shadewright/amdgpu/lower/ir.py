"""Writes LLVM IR as text. Values overload Python's operators, so that a formula reads as one."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from shadewright.source.diagnostics import failure
from shadewright.spirv.words import bits_float, float_bits

MAX_LOWERED = 200_000  # lines of IR
FLOATS = {16: "half", 32: "float", 64: "double"}
_FLOAT_WIDTHS = {name: width for width, name in FLOATS.items()}
# What Vulkan lets a driver do. NaNs and infinities are kept, and sums are not regrouped.
_RELAXED, _APPROXIMATE = "nsz arcp contract ", "afn "
LDS, GLOBAL, CONSTANT, SCRATCH, TABLE = (f"ptr addrspace({number})" for number in (3, 1, 4, 5, 6))


def width_of(type: str) -> int:
    """Of a scalar type, in bits."""
    return _FLOAT_WIDTHS.get(type) or int(type[1:])


def vector_of(type: str, count: int) -> str:
    return type if count == 1 else f"<{count} x {type}>"


def _operator(integer: str, real: str = "", swapped: bool = False) -> Callable[[Value, Value | float], Value]:
    def apply(self: Value, other: Value | float) -> Value:
        left, right = (self.like(other), self) if swapped else (self, other)
        return left.binary(real if self.is_float else integer, right)

    return apply


def _comparison(integer: str, real: str) -> Callable[[Value, Value | float], Value]:
    return lambda self, other: self.compare(real if self.is_float else integer, other)


class Value:
    """`<` and its kin are signed, `>>` is not."""

    __slots__ = ("ir", "number", "text", "type")

    def __init__(self, ir: Builder, type: str, text: str, number: float | None = None) -> None:
        self.ir = ir
        self.type = type
        self.text = text
        self.number = number  # of a constant

    def __str__(self) -> str:
        return f"{self.type} {self.text}"

    @property
    def is_float(self) -> bool:
        return self.type in _FLOAT_WIDTHS

    @property
    def width(self) -> int:
        return width_of(self.type)

    def like(self, other: Value | float) -> Value:
        return other if isinstance(other, Value) else self.ir.constant(self.type, other)

    def binary(self, op: str, other: Value | float) -> Value:
        flags = self.ir.flags(self.type)
        return self.ir.emit(self.type, f"{op} {flags}{self}, {self.like(other).text}")

    def compare(self, predicate: str, other: Value | float) -> Value:
        return self.ir.emit("i1", f"{'fcmp' if self.is_float else 'icmp'} {predicate} {self}, {self.like(other).text}")

    def equals(self, other: Value | float) -> Value:
        return self.compare("oeq" if self.is_float else "eq", other)

    def choose(self, yes: Value, no: Value | float) -> Value:
        return self.ir.emit(yes.type, f"select {self}, {yes}, {yes.like(no)}")

    def call(self, intrinsic: str, *others: Value | float) -> Value:
        """An intrinsic whose operands and result all have this value's type."""
        return self.ir.call(self.type, intrinsic, self, *map(self.like, others))

    def cast(self, op: str, type: str) -> Value:
        return self if type == self.type else self.ir.emit(type, f"{op} {self} to {type}")

    def bitcast(self, type: str) -> Value:
        return self.cast("bitcast", type)

    def bits(self) -> Value:
        return self.bitcast(f"i{self.width}")

    def resize(self, type: str, signed: bool = False) -> Value:
        """Converts to another width of the same kind."""
        grow, shrink = ("fpext", "fptrunc") if self.is_float else ("sext" if signed else "zext", "trunc")
        return self.cast(grow if width_of(type) > self.width else shrink, type)

    def frozen(self) -> Value:
        """Some number, where LLVM would otherwise take an undefined value to mean that the code never runs."""
        return self.ir.emit(self.type, f"freeze {self}")

    def field(self, first: int, width: int) -> Value:
        return self >> first & (1 << width) - 1

    def __neg__(self) -> Value:
        return self.ir.emit(self.type, f"fneg {self.ir.flags(self.type)}{self}") if self.is_float else 0 - self

    def __abs__(self) -> Value:
        return self.call("fabs") if self.is_float else self.ir.call(self.type, "abs", self, False)

    def __invert__(self) -> Value:
        return self ^ -1

    __add__ = __radd__ = _operator("add", "fadd")
    __mul__ = __rmul__ = _operator("mul", "fmul")
    __sub__ = _operator("sub", "fsub")
    __rsub__ = _operator("sub", "fsub", swapped=True)
    __truediv__ = _operator("udiv", "fdiv")
    __rtruediv__ = _operator("udiv", "fdiv", swapped=True)
    __and__ = _operator("and")
    __or__ = _operator("or")
    __xor__ = _operator("xor")
    __lshift__ = _operator("shl")
    __rshift__ = _operator("lshr")
    __lt__ = _comparison("slt", "olt")
    __gt__ = _comparison("sgt", "ogt")
    __le__ = _comparison("sle", "ole")
    __ge__ = _comparison("sge", "oge")


class Builder:
    """The body of one function, and the globals and metadata that it needs."""

    def __init__(self) -> None:
        self.globals: list[str] = []
        self.metadata: list[str] = []
        self.allocas: list[str] = []
        self.lines: list[str] = []
        self.site = 0  # the number of the source place of what is emitted next; values carry it in their names
        self.location = ""  # the same, as a `!dbg` attachment
        self.precise = False  # float operations must be left exactly as written
        self._count = 0

    def fresh(self, stem: str) -> str:
        self._count += 1
        return f"{stem}{self._count}"

    def flags(self, type: str) -> str:
        if type not in _FLOAT_WIDTHS:
            return ""
        # Even a precise shader gets the hardware's own division and roots, but for doubles.
        return _RELAXED * (not self.precise) + _APPROXIMATE * (type != "double")

    def node(self, text: str) -> str:
        """Adds a metadata node, in which `!self` stands for the node. Returns its name."""
        name = f"!{len(self.metadata)}"
        self.metadata.append(f"{name} = {text.replace('!self', name)}")
        return name

    def do(self, text: str) -> None:
        self.lines.append(f"  {text}{self.location}")
        if len(self.lines) > MAX_LOWERED:
            raise failure(f"with every call inlined, the shader has more than {MAX_LOWERED} scalar operations")

    def emit(self, type: str, text: str) -> Value:
        name = self.fresh(f"%s{self.site}.")
        self.do(f"{name} = {text}")
        return Value(self, type, name)

    def call(self, type: str, intrinsic: str, *operands: Value | int) -> Value:
        """Python's bools become i1 and its ints i32. LLVM declares the intrinsic itself, or rejects its name."""
        listed = ", ".join(
            str(one) if isinstance(one, Value) else f"{'i1' if isinstance(one, bool) else 'i32'} {int(one)}"
            for one in operands
        )
        text = f"call {self.flags(type)}{type} @llvm.{intrinsic}({listed})"
        if type != "void":
            return self.emit(type, text)
        self.do(text)
        return self.poison(type)

    def constant(self, type: str, number: float) -> Value:
        width = width_of(type)
        if type in _FLOAT_WIDTHS:
            return self.from_bits(type, float_bits(number, width))
        return self.from_bits(type, int(number) & (1 << width) - 1)

    def from_bits(self, type: str, bits: int) -> Value:
        width = width_of(type)
        if type not in _FLOAT_WIDTHS:
            return Value(self, type, str(bits), bits)
        number = bits_float(bits, width)
        text = f"{number:.17e}" if math.isfinite(number) else f"bitcast (i{width} {bits} to {type})"
        return Value(self, type, text, number)

    def i32(self, number: int) -> Value:
        return self.constant("i32", number)

    def poison(self, type: str) -> Value:
        return Value(self, type, "poison")

    def vector(self, parts: Sequence[Value]) -> Value:
        """The one part itself, if there is only one."""
        if len(parts) == 1:
            return parts[0]
        whole = self.poison(vector_of(parts[0].type, len(parts)))
        for index, part in enumerate(parts):
            whole = self.emit(whole.type, f"insertelement {whole}, {part}, i32 {index}")
        return whole

    def parts(self, whole: Value) -> list[Value]:
        if not whole.type.startswith("<"):
            return [whole]
        count, _, type = whole.type[1:-1].split()
        return [self.emit(type, f"extractelement {whole}, i32 {index}") for index in range(int(count))]

    def reinterpret(self, parts: Sequence[Value], type: str) -> list[Value]:
        """The same bits, as scalars of another type."""
        if parts[0].width == width_of(type):
            return [part.bitcast(type) for part in parts]
        count = len(parts) * parts[0].width // width_of(type)
        return self.parts(self.vector(parts).bitcast(vector_of(type, count)))

    def member(self, struct: Value, index: int, type: str) -> Value:
        return self.emit(type, f"extractvalue {struct}, {index}")

    def alloca(self, type: str, align: int = 8) -> Value:
        name = self.fresh("%local")
        self.allocas.append(f"  {name} = alloca {type}, align {align}, addrspace(5)")
        return Value(self, SCRATCH, name)

    def load(self, type: str, address: Value, options: str = "") -> Value:
        return self.emit(type, f"load {type}, {address}{options}")

    def store(self, value: Value, address: Value) -> None:
        self.do(f"store {value}, {address}")

    def advance(self, address: Value, index: Value, stride: int = 1) -> Value:
        if address.type == TABLE and index.number is None:
            # LLVM takes every 32-bit table address to be the same in all lanes, and would read the first lane's.
            address = address.cast("addrspacecast", CONSTANT)
        return self.emit(address.type, f"getelementptr inbounds [{stride} x i8], {address}, {index}")

    def label(self, name: str) -> None:
        self.lines.append(f"{name}:")

    def jump(self, name: str) -> None:
        self.do(f"br label %{name}")

    def branch(self, condition: Value, yes: str, no: str) -> None:
        self.do(f"br {condition}, label %{yes}, label %{no}")

    @contextmanager
    def when(self, condition: Value) -> Iterator[None]:
        inside, after = self.fresh("then"), self.fresh("endif")
        self.branch(condition, inside, after)
        self.label(inside)
        yield
        self.jump(after)
        self.label(after)

    def repeat(self, attempt: Callable[[], tuple[Value, Value]]) -> Value:
        """Loops until `attempt` gives (a result, true)."""
        again, after = self.fresh("again"), self.fresh("done")
        self.jump(again)
        self.label(again)
        result, finished = attempt()
        self.branch(finished, after, again)
        self.label(after)
        return result


def total(values: Sequence[Value], combine: Callable[[Value, Value], Value] = lambda a, b: a + b) -> Value:
    result = values[0]
    for value in values[1:]:
        result = combine(result, value)
    return result


def pick(index: Value, choices: Sequence[Value]) -> Value:
    result = choices[0]
    for number, choice in enumerate(choices[1:], 1):
        result = index.equals(number).choose(choice, result)
    return result
