"""Pointers, and the kinds of memory that they point into. A pointer exists only while lowering."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import count, product

from shadewright.amdgpu.lower.descriptors import Descriptor
from shadewright.amdgpu.lower.ir import CONSTANT, GLOBAL, LDS, SCRATCH, TABLE, Value, total, vector_of
from shadewright.amdgpu.lower.shader import Shader
from shadewright.amdgpu.lower.types import Unsupported, byte_size, leaves, stored_type
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import Layout
from shadewright.spirv.spec import Decoration, Op

_QUALIFIERS = (Decoration.Coherent, Decoration.Volatile, Decoration.NonWritable)


def qualifiers_of(inst: Inst, member: int = -1) -> frozenset[int]:
    return frozenset(qualifier for qualifier in _QUALIFIERS if inst.has(qualifier, member))


def cache_policy(shader: Shader, qualifiers: frozenset[int], loading: bool) -> int:
    """The last operand of a buffer or image intrinsic: coherent accesses pass the nearest caches by."""
    if not qualifiers & {Decoration.Coherent, Decoration.Volatile}:
        return 0
    glc, dlc, device_scope, volatile = 1, 4, 2 << 3, -(1 << 31)
    policy = device_scope if shader.generation >= 12 else glc | dlc * (loading and shader.generation == 10)
    return policy | volatile * (loading and Decoration.Volatile in qualifiers)


@dataclass(frozen=True)
class Term:
    """An index that is known only at run time."""

    index: Value
    stride: int
    count: int


@dataclass(frozen=True)
class Pointer:
    space: Space
    layout: Layout
    offset: int = 0
    terms: tuple[Term, ...] = ()
    qualifiers: frozenset[int] = frozenset()

    def child(self, index: Value) -> Pointer:
        layout = self.layout
        if index.number is None:
            return replace(self, layout=layout.part(0), terms=(*self.terms, Term(index, layout.stride, layout.count)))
        number = int(index.number)
        added = qualifiers_of(layout.type, number) if layout.type.op == Op.TypeStruct else frozenset()
        offset = self.offset + layout.offset(number)
        return Pointer(self.space, layout.part(number), offset, self.terms, self.qualifiers | added)

    def _runs(self) -> list[tuple[int, str, list[int]]]:
        """Scalars of one type that lie side by side: their offset, type, and places in the flat list."""
        self.space.shader.types.scalars(self.layout.type)  # refuses what is too large
        runs: list[tuple[int, str, list[int]]] = []
        for (offset, scalar), place in sorted(zip(leaves(self.layout, self.offset), count(), strict=False)):
            start, last, places = runs[-1] if runs else (0, "", [])
            adjacent = last == scalar and start + len(places) * byte_size(scalar) == offset
            if adjacent and len(places) < self.space.longest_run(scalar):
                places.append(place)
            else:
                runs.append((offset, scalar, [place]))
        return runs

    def load(self) -> list[Value]:
        found: dict[int, Value] = {}
        for offset, scalar, places in self._runs():
            stored = self.space.load(self, offset, stored_type(scalar), len(places))
            found.update(zip(places, [x.resize(scalar) for x in stored], strict=True))
        return [found[place] for place in range(len(found))]

    def store(self, values: list[Value]) -> None:
        for offset, scalar, places in self._runs():
            self.space.store(self, offset, [values[place].resize(stored_type(scalar)) for place in places])

    def candidates(self, offset: int) -> Iterator[tuple[int, tuple[int, ...]]]:
        """Each offset that the run-time indices can lead to, with those indices."""
        for indices in product(*(range(term.count) for term in self.terms)):
            yield offset + sum(index * term.stride for index, term in zip(indices, self.terms, strict=True)), indices

    def gather(self, offset: int, read: Callable[[int], Value]) -> Value:
        """For registers, which have no address: reads every candidate, and selects."""
        if not all(term.count for term in self.terms):
            raise Unsupported("arithmetic on a pointer to an input")
        (first, _), *others = self.candidates(offset)
        result = read(first)
        for candidate, indices in others:
            matches = [term.index.equals(index) for term, index in zip(self.terms, indices, strict=True)]
            result = total(matches, lambda a, b: a & b).choose(read(candidate), result)
        return result

    def as_integer(self) -> Value:
        if not isinstance(self.space, Memory) or self.space.base.type != GLOBAL:
            raise Unsupported("a pointer that is chosen at run time (variable pointers)")
        return self.space.address(self, self.offset).cast("ptrtoint", "i64")


class Space:
    def __init__(self, shader: Shader) -> None:
        self.shader = shader
        self.ir = shader.ir

    def longest_run(self, scalar: str) -> int:
        return 1

    def load(self, pointer: Pointer, offset: int, scalar: str, count: int) -> list[Value]:
        raise Unsupported("reading through this kind of pointer")

    def store(self, pointer: Pointer, offset: int, values: list[Value]) -> None:
        raise Unsupported("writing through this kind of pointer")

    def atomic(self, pointer: Pointer, kind: str, data: list[Value]) -> Value:
        """`kind` is the hardware's name. For "cmpswap", `data` is the new value and the one to compare with."""
        raise Unsupported("an atomic operation on this kind of memory")

    def has_atomic(self, kind: str, scalar: str) -> bool:
        """Whether a float operation needs no compare-and-swap loop of ours."""
        return False


class Memory(Space):
    """Anything with an LLVM address: locals, shared memory, push constants, constant tables, buffer references."""

    def __init__(self, shader: Shader, base: Value) -> None:
        super().__init__(shader)
        self.base = base
        self.may_be_unset = False

    def address(self, pointer: Pointer, offset: int) -> Value:
        address = self.base
        for term in pointer.terms:
            address = self.ir.advance(address, term.index, term.stride)
        return self.ir.advance(address, self.ir.constant("i64", offset)) if offset else address

    def _volatile(self, pointer: Pointer) -> str:
        coherent = pointer.qualifiers & {Decoration.Coherent, Decoration.Volatile}
        return "volatile " if coherent and self.base.type not in (SCRATCH, TABLE, CONSTANT) else ""

    def load(self, pointer: Pointer, offset: int, scalar: str, count: int) -> list[Value]:
        invariant = self.shader.invariant if self.base.type == TABLE else ""
        address = self.address(pointer, offset)
        value = self.ir.emit(scalar, f"load {self._volatile(pointer)}{scalar}, {address}{invariant}")
        return [value.frozen() if self.may_be_unset else value]

    def store(self, pointer: Pointer, offset: int, values: list[Value]) -> None:
        self.ir.do(f"store {self._volatile(pointer)}{values[0]}, {self.address(pointer, offset)}")

    def has_atomic(self, kind: str, scalar: str) -> bool:
        return True

    def atomic(self, pointer: Pointer, kind: str, data: list[Value]) -> Value:
        address, type = self.address(pointer, pointer.offset), data[0].type
        order = f'syncscope("{"workgroup" if self.base.type == LDS else "agent"}") monotonic'
        if kind == "cmpswap":
            both = self.ir.emit(f"{{{type}, i1}}", f"cmpxchg {address}, {data[1]}, {data[0]} {order} monotonic")
            return self.ir.member(both, 0, type)
        name = {"swap": "xchg", "smin": "min", "smax": "max"}.get(kind, kind)
        return self.ir.emit(type, f"atomicrmw {name} {address}, {data[0]} {order}")


class Output(Memory):
    """A stage output. It is a local variable until the shader ends, and then what was written is exported."""

    def __init__(self, shader: Shader, base: Value) -> None:
        super().__init__(shader, base)
        self.written: set[int] = set()  # offsets

    def store(self, pointer: Pointer, offset: int, values: list[Value]) -> None:
        self.written.update(candidate for candidate, _ in pointer.candidates(offset))
        super().store(pointer, offset, values)


class Buffer(Space):
    """A uniform or storage buffer, reached through its descriptor."""

    def __init__(self, descriptor: Descriptor, uniform: bool) -> None:
        super().__init__(descriptor.shader)
        self.descriptor = descriptor
        self.uniform = uniform

    def longest_run(self, scalar: str) -> int:
        size = byte_size(scalar)
        return 1 if size < 4 else (8 if self.shader.generation == 6 else 16) // size  # gfx6 cannot move 12 bytes

    def _offset(self, pointer: Pointer, offset: int) -> Value:
        scaled = [term.index.resize("i32", signed=True) * term.stride for term in pointer.terms]
        return total([*scaled, self.ir.i32(offset)])

    def load(self, pointer: Pointer, offset: int, scalar: str, count: int) -> list[Value]:
        size = byte_size(scalar)
        type = vector_of("i32", count * size // 4) if size >= 4 else f"i{8 * size}"
        operands = self.descriptor.load(4), self._offset(pointer, offset)
        constant = self.uniform or pointer.qualifiers == {Decoration.NonWritable}
        if constant and size >= 4 and not self.descriptor.nonuniform:
            # LLVM turns this into a vector load if the offset differs between lanes.
            loaded = self.ir.call(type, "amdgcn.s.buffer.load", *operands, 0)
        else:
            policy = cache_policy(self.shader, pointer.qualifiers, loading=True)
            loaded = self.ir.call(type, "amdgcn.raw.buffer.load", *operands, 0, policy)
        return self.ir.reinterpret(self.ir.parts(loaded), scalar)

    def store(self, pointer: Pointer, offset: int, values: list[Value]) -> None:
        data = self.ir.vector(self.ir.reinterpret(values, f"i{min(values[0].width, 32)}"))
        policy = cache_policy(self.shader, pointer.qualifiers, loading=False)
        operands = self.descriptor.load(4), self._offset(pointer, offset)
        self.ir.call("void", "amdgcn.raw.buffer.store", data, *operands, 0, policy)

    def has_atomic(self, kind: str, scalar: str) -> bool:
        generation = self.shader.generation
        return scalar == "float" and (generation >= 11 or (kind != "fadd" and generation not in (8, 9)))

    def atomic(self, pointer: Pointer, kind: str, data: list[Value]) -> Value:
        operands = self.descriptor.load(4), self._offset(pointer, pointer.offset)
        return self.ir.call(data[0].type, f"amdgcn.raw.buffer.atomic.{kind}", *data, *operands, 0, 0)
