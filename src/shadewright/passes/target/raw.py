"""Turns accesses to chosen buffers into accesses at byte offsets, for layouts that a target cannot declare.

    %p = OpAccessChain %buffer %1 %i      %at = OpIAdd (OpIMul %i 16) 32
    %v = OpLoad %vec4 %p                  %v = OpLoad %vec4 (RAW_POINTER %buffer %at)

Afterwards such a buffer is only ever reached through RAW_POINTER, to a scalar or to a vector whose components are
adjacent, and through RAW_LENGTH. Neither is SPIR-V, so the module can no longer be written as a binary.
"""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.passes.target.overlay import Overlay
from shadewright.source.diagnostics import failure
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import Layout, Layouts, is_array, without_arrays
from shadewright.spirv.spec import Op, StorageClass

# Operands: the buffer (a variable, or a chain to one of an array of buffers) and an unsigned byte offset.
# Its one word is the offset modulo 16, or UNKNOWN.
RAW_POINTER: Final = 0xFFF0
# The length of a buffer's runtime array. Operand: the buffer. Words: the array's offset and its stride.
RAW_LENGTH: Final = 0xFFF1
UNKNOWN: Final = 16
_MOST_PARTS: Final = 65536


def rewrite_raw(
    functions: list[Inst], overlay: Overlay, layouts: Layouts, variables: list[Inst], members: dict[Inst, list[int]]
) -> None:
    """No pointer into these variables may be passed to a function, chosen between or stored.

    Each of `members` of a block becomes a raw buffer of its own. The block must only be used through access chains.
    """
    rewriter = _Rewriter(overlay)
    for variable, indices in members.items():
        block = layouts.of(variable.result_type.args[0])
        rewriter.members[variable] = {index: block.parts[index] for index in indices}
    for variable in variables:
        type = variable.result_type.args[0]
        rewriter.places[variable] = _Place(variable, layouts.of(without_arrays(type)), 0, None, True)
    for function in functions:
        rewriter.locals = []
        for label in function.body:
            rewriter.out = []
            for inst in overlay.body(label):
                rewriter.instruction(inst)
            overlay.set_body(label, rewriter.out)
        if rewriter.locals:
            overlay.set_body(function.body[0], rewriter.locals + overlay.body(function.body[0]))


def is_buffer_pointer(inst: Inst) -> bool:
    """Whether it may point to memory that invocations share."""
    type = inst.type
    if type is None or type.op != Op.TypePointer:
        return False
    storage = type.words[0]
    return storage not in (StorageClass.Function, StorageClass.Private, StorageClass.Input, StorageClass.Output)


@final
class _Place:
    def __init__(self, buffer: Inst, layout: Layout, offset: int, computed: Inst | None, aligned: bool) -> None:
        self.buffer = buffer
        self.layout = layout
        self.offset = offset
        self.computed = computed  # is added to `offset`
        self.aligned = aligned  # `computed` is a multiple of 16

    def part(self, index: int) -> _Place:
        layout = self.layout
        return _Place(self.buffer, layout.part(index), self.offset + layout.offset(index), self.computed, self.aligned)

    def is_leaf(self) -> bool:
        layout = self.layout
        if layout.type.op == Op.TypeVector:
            return layout.stride == layout.parts[0].size
        return not layout.parts and layout.type.op != Op.TypeStruct


@final
class _Rewriter:
    def __init__(self, overlay: Overlay) -> None:
        self.overlay = overlay
        self.uint = overlay.uint_type()
        self.places: dict[Inst, _Place] = {}
        self.members: dict[Inst, dict[int, Layout]] = {}
        self.out: list[Inst] = []
        self.locals: list[Inst] = []
        self.current = self.uint
        self.parts = 0

    def add(self, op: int, type: Inst | None, args: list[Inst], words: list[int] = EMPTY) -> Inst:
        inst = Inst(op, type, args, words)
        inst.origin = self.current.origin
        self.out.append(inst)
        return inst

    def instruction(self, inst: Inst) -> None:
        if self.members and len(inst.args) > 1 and inst.args[0] in self.members:
            layout = self.members[inst.args[0]].get(inst.args[1].words[0])
            if layout is not None:
                self.current = inst
                buffer = self.add(Op.AccessChain, inst.args[0].type, inst.args[:2])
                self.places[inst] = self.chain(_Place(buffer, layout, 0, None, True), inst, inst.args[2:])
                return
        found = -1
        for index, arg in enumerate(inst.args):
            if is_buffer_pointer(arg) and arg in self.places:
                found = index
                break
        if found < 0:
            self.out.append(inst)
            return
        self.current = inst
        self.parts = 0
        op = inst.op
        place = self.places[inst.args[found]]
        if op == Op.AccessChain or op == Op.InBoundsAccessChain or op == Op.CopyObject:
            self.places[inst] = self.chain(place, inst, inst.args[1:])
        elif op == Op.Load:
            loaded = self.load(place)
            self.out[-1] = self.overlay.changed(inst, loaded.op, loaded.args, EMPTY)
        elif op == Op.Store and found == 0:
            self.store(place, inst.args[1])
        elif op == Op.CopyMemory:
            self.copy(inst.args[0], inst.args[1])
        elif op == Op.ArrayLength:
            member = inst.words[0]
            words = [place.layout.offsets[member], place.layout.parts[member].stride]
            self.out.append(self.overlay.changed(inst, RAW_LENGTH, [place.buffer], words))
        elif op == Op.ExtInst:
            self.extended(inst, found, place)
        elif op != Op.Phi and op != Op.Select and op != Op.FunctionCall and found == 0 and place.is_leaf():
            args = [self.pointer(place)] + inst.args[1:]
            self.out.append(self.overlay.changed(inst, op, args, inst.words))
        else:
            raise failure("a pointer into a buffer is used in a way that only variable pointers allow", inst.origin)

    def extended(self, inst: Inst, found: int, place: _Place) -> None:
        """`modf` and `frexp` write through a local. Debug information just loses the pointer."""
        if inst.result_type.op == Op.TypeVoid:
            return
        type = self.overlay.pointer(StorageClass.Function, place.layout.type)
        local = Inst(Op.Variable, type, EMPTY, [StorageClass.Function])
        self.locals.append(local)
        args = inst.args[:found] + [local] + inst.args[found + 1 :]
        self.out.append(self.overlay.changed(inst, inst.op, args, inst.words))
        self.store(place, self.add(Op.Load, place.layout.type, [local]))

    def chain(self, place: _Place, chain: Inst, indices: list[Inst]) -> _Place:
        type = place.buffer.result_type.args[0]
        count = 0
        while is_array(type) and count < len(indices):
            type = type.args[0]
            count += 1
        if count:
            pointer = self.overlay.pointer(chain.result_type.words[0], type)
            buffer = self.add(Op.AccessChain, pointer, [place.buffer] + indices[:count])
            buffer.notes = chain.notes
            place = _Place(buffer, place.layout, 0, None, True)
        for index in indices[count:]:
            if index.op == Op.Constant:
                place = place.part(index.words[0])
                continue
            layout = place.layout
            if index.result_type.words[0] != 32:
                index = self.add(Op.UConvert, self.uint, [index])
            step = self.add(Op.IMul, self.uint, [index, self.overlay.uint(layout.stride & 0xFFFFFFFF)])
            if place.computed is not None:
                step = self.add(Op.IAdd, self.uint, [place.computed, step])
            place = _Place(place.buffer, layout.parts[0], place.offset, step, place.aligned and layout.stride % 16 == 0)
        return place

    def pointer(self, place: _Place) -> Inst:
        offset = self.overlay.uint(place.offset & 0xFFFFFFFF)
        if place.computed is not None:
            offset = self.add(Op.IAdd, self.uint, [place.computed, offset]) if place.offset else place.computed
        type = self.overlay.pointer(place.buffer.result_type.words[0], place.layout.type)
        return self.add(RAW_POINTER, type, [place.buffer, offset], [place.offset % 16 if place.aligned else UNKNOWN])

    def count(self, place: _Place) -> int:
        type = place.layout.type
        fixed = type.op != Op.TypeRuntimeArray and (type.op != Op.TypeArray or type.args[1].op == Op.Constant)
        if not fixed or is_array(place.buffer.result_type.args[0]):
            raise failure("an array whose size is not fixed is copied whole", self.current.origin)
        self.parts += place.layout.count
        if self.parts > _MOST_PARTS:
            raise failure(f"a value of more than {_MOST_PARTS} parts is copied at once", self.current.origin)
        return place.layout.count

    def load(self, place: _Place) -> Inst:
        type = place.layout.type
        if place.is_leaf():
            return self.add(Op.Load, type, [self.pointer(place)])
        parts = [self.load(place.part(index)) for index in range(self.count(place))]
        return self.add(Op.CompositeConstruct, type, parts)

    def store(self, place: _Place, value: Inst) -> None:
        if place.is_leaf():
            self.add(Op.Store, None, [self.pointer(place), value])
            return
        for index in range(self.count(place)):
            part = place.part(index)
            self.store(part, self.add(Op.CompositeExtract, part.layout.type, [value], [index]))

    def copy(self, target: Inst, source: Inst) -> None:
        if source in self.places:
            value = self.load(self.places[source])
        else:
            value = self.add(Op.Load, source.result_type.args[0], [source])
        if target in self.places:
            self.store(self.places[target], value)
        else:
            self.add(Op.Store, None, [target, value])
