"""Gives buffers and workgroup variables the types that `packing` finds, and rewrites every access to them."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.back.program import Program
from shadewright.back.types import is_storage_buffer, part_type, pointee
from shadewright.back.wgsl.facts import ATOMIC_TYPE, Facts, lacks
from shadewright.back.wgsl.packing import ROW, Atomics, Packer, Stored
from shadewright.passes.constants import index_value, member_count
from shadewright.passes.copying import derived
from shadewright.passes.effects import is_chain
from shadewright.passes.target.overlay import Overlay
from shadewright.passes.target.raw import is_buffer_pointer, rewrite_raw
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import Layouts, round_up
from shadewright.spirv.spec import Op, StorageClass

_MOST_PARTS: Final = 16384


def repack(program: Program, facts: Facts) -> None:
    """A uniform block that no type fits is read as rows of four words."""
    overlay = program.overlay
    layouts = Layouts()
    places: dict[Inst, _Place] = {}
    for variable in program.variables:
        storage = variable.words[0]
        if is_storage_buffer(variable):
            storage = StorageClass.StorageBuffer
        elif storage == StorageClass.Uniform or storage == StorageClass.PushConstant:
            storage = StorageClass.Uniform
        elif variable not in facts.atomics:
            continue
        if storage != StorageClass.StorageBuffer and storage != StorageClass.Workgroup and variable in facts.written:
            raise lacks("atomics or writes outside storage buffers and workgroup variables", variable)
        if storage == StorageClass.StorageBuffer and variable in facts.written:
            facts.writes_buffers = True
        layout = layouts.of(pointee(variable))
        stored = Packer(program, facts, storage).pack(layout, False, _atomics(variable, facts))
        if stored is None and storage != StorageClass.Uniform:
            raise lacks("a storage buffer whose members lie in each other's padding", variable)
        if stored is None:
            facts.rows[variable] = round_up(layout.size, ROW) // ROW
            continue
        facts.members[variable] = stored.members
        if stored.type is not stored.value:
            twin = derived(variable, Op.Variable, overlay.pointer(storage, stored.type), EMPTY, [storage])
            facts.repacked[variable] = twin
            places[variable] = _Place([twin], stored, stored.value, None)
    if places:
        rewriter = _Rewriter(overlay, places)
        for function in program.functions:
            for label in function.body:
                rewriter.out = []
                for inst in overlay.body(label):
                    rewriter.instruction(inst)
                overlay.set_body(label, rewriter.out)
    if facts.rows:
        rewrite_raw(program.functions, overlay, layouts, list(facts.rows), {})


def _atomics(variable: Inst, facts: Facts) -> Atomics | None:
    if variable not in facts.atomics:
        return None
    root = Atomics()
    for pointer in facts.atomics[variable]:
        indices: list[Inst] = []
        while pointer is not variable:
            indices = pointer.args[1:] + indices
            pointer = pointer.args[0]
        node = root
        type = pointee(variable)
        for index in indices:
            number = index_value(index) if type.op == Op.TypeStruct else 0
            node = node.parts.setdefault(number, Atomics())
            type = type.args[number]
    return root


@final
class _Place:
    def __init__(self, path: list[Inst], stored: Stored, value: Inst, column: Inst | None) -> None:
        self.path = path  # the variable, then indices into its new type
        self.stored = stored
        self.value = value  # the type that the shader sees there
        self.column = column  # of the transposed matrix at `path`


@final
class _Rewriter:
    def __init__(self, overlay: Overlay, places: dict[Inst, _Place]) -> None:
        self.overlay = overlay
        self.places = places
        self.out: list[Inst] = []
        self.current = overlay.uint_type()
        self.parts = 0

    def add(self, op: int, type: Inst | None, args: list[Inst], words: list[int] = EMPTY) -> Inst:
        self.out.append(derived(self.current, op, type, args, words))
        return self.out[-1]

    def instruction(self, inst: Inst) -> None:
        found = -1
        for index, arg in enumerate(inst.args):
            if is_buffer_pointer(arg) and arg in self.places:
                found = index
        op = inst.op
        if found < 0:
            self.out.append(inst)
            return
        if op == Op.ExtInst:
            return  # debug information
        if found > 0 or op == Op.Phi:
            raise lacks("variable pointers", inst)
        place = self.places[inst.args[0]]
        self.current = inst
        self.parts = 0
        if is_chain(inst) or op == Op.CopyObject:
            for step in inst.args[1:]:
                place = self.part(place, step)
            self.places[inst] = place
        elif op == Op.Load:
            loaded = self.load(place)
            self.out[-1] = self.overlay.changed(inst, loaded.op, loaded.args, EMPTY)
        elif op == Op.Store:
            self.store(place, inst.args[1])
        else:
            words = [place.stored.members[inst.words[0]]] if op == Op.ArrayLength else inst.words
            args = [self.pointer(place)] + inst.args[1:]
            self.out.append(self.overlay.changed(inst, op, args, words))

    def part(self, place: _Place, index: Inst) -> _Place:
        stored = place.stored
        if place.column is not None:
            return self.step(self.step(place, index), place.column)
        if stored.transposes is not None:
            return _Place(place.path, stored, stored.transposes.args[0], index)
        return self.step(place, index)

    def step(self, place: _Place, index: Inst) -> _Place:
        """Into the value as it is stored, transposed or not."""
        stored = place.stored
        number = index_value(index) if stored.value.op == Op.TypeStruct else 0
        if not stored.parts:
            type = stored.value.args[number]
            return _Place(place.path + [index], Stored(type, type, 0, 1), type, None)
        part = stored.parts[number]
        if stored.members:
            index = self.overlay.uint(stored.members[number])
        path = place.path + ([index, self.overlay.uint(0)] if stored.padded else [index])
        return _Place(path, part, part.transposes or part.value, None)

    def pointer(self, place: _Place) -> Inst:
        variable = place.path[0]
        if len(place.path) == 1:
            return variable
        return self.add(Op.AccessChain, self.overlay.pointer(variable.words[0], place.stored.type), place.path)

    def parts_of(self, place: _Place) -> list[_Place]:
        """A whole transposed matrix gives its rows."""
        count = member_count(place.value if place.column is not None else place.stored.value)
        if count < 0:
            raise lacks("a copy of an array whose size is not fixed", self.current)
        self.parts += count
        if self.parts > _MOST_PARTS:
            raise lacks(f"a copy of more than {_MOST_PARTS} repacked values at once", self.current)
        if place.column is not None:
            return [self.part(place, self.overlay.uint(index)) for index in range(count)]
        return [self.step(place, self.overlay.uint(index)) for index in range(count)]

    def load(self, place: _Place) -> Inst:
        stored = place.stored
        type = place.value if place.column is not None else stored.value
        if stored.type.op == ATOMIC_TYPE:
            return self.add(Op.AtomicLoad, type, [self.pointer(place)])
        if stored.type is type:
            value = self.add(Op.Load, type, [self.pointer(place)])
        else:
            value = self.add(Op.CompositeConstruct, type, [self.load(part) for part in self.parts_of(place)])
        return self.add(Op.Transpose, place.value, [value]) if _is_transposed(place) else value

    def store(self, place: _Place, value: Inst) -> None:
        stored = place.stored
        type = place.value if place.column is not None else stored.value
        if _is_transposed(place):
            value = self.add(Op.Transpose, type, [value])
        if stored.type.op == ATOMIC_TYPE:
            self.add(Op.AtomicStore, None, [self.pointer(place), value])
        elif stored.type is type:
            self.add(Op.Store, None, [self.pointer(place), value])
        else:
            for index, part in enumerate(self.parts_of(place)):
                self.store(part, self.add(Op.CompositeExtract, part_type(type, index), [value], [index]))


def _is_transposed(place: _Place) -> bool:
    return place.stored.transposes is not None and place.column is None
