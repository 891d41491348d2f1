"""Places: where a value lives, how to step into it, and how to read and write it."""

from __future__ import annotations

from shadewright._shim import EMPTY, Final, final
from shadewright.front import types
from shadewright.front.limits import MAX_GLOBALS
from shadewright.front.lower.emitter import Emitter
from shadewright.front.lower.values import compose, convert, shuffle, unrolled_parts
from shadewright.front.packing import Packing, scalar_size
from shadewright.front.symbols import IN_PLACE, Variable, decor_value
from shadewright.front.syntax import RUNTIME, Property
from shadewright.front.types import (
    ARRAY,
    B1,
    COHERENT_SHIFT,
    INT,
    MATRIX,
    NON_UNIFORM,
    SCALAR,
    STRUCT,
    U32,
    VECTOR,
    Type,
    innermost,
    numeric,
    types_within,
    with_base,
)
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Decoration, MemoryAccess, Op, Scope, StorageClass

NOWHERE: Final = -1  # the storage of a place that is only a value
_SHAREABLE: Final = (
    StorageClass.Uniform,
    StorageClass.Workgroup,
    StorageClass.StorageBuffer,
    StorageClass.PhysicalStorageBuffer,
)
_SPECIALIZED_OPS: Final = {
    Op.ConstantTrue: Op.SpecConstantTrue,
    Op.ConstantFalse: Op.SpecConstantFalse,
    Op.Constant: Op.SpecConstant,
}


@final
class Place:
    def __init__(self, root: Inst, type: Type, storage: int) -> None:
        self.root = root  # a pointer, or the value itself
        self.indices: list[Inst] = EMPTY  # steps from `root` that are not emitted yet
        self.type = type  # before `swizzle`
        self.storage = storage
        self.packing: Packing | None = None
        self.access = 0
        self.alignment = 0  # known of the address, behind a reference
        self.swizzle: list[int] = EMPTY
        self.owner: Property | None = None  # this memory is a copy of it

    def copy(self) -> Place:
        other = Place(self.root, self.type, self.storage)
        other.indices = self.indices.copy() if self.indices else EMPTY
        other.packing, other.access, other.alignment = self.packing, self.access, self.alignment
        other.swizzle, other.owner = self.swizzle, self.owner
        return other

    def step(self, index: Inst, type: Type, offset: int) -> None:
        if self.indices:
            self.indices.append(index)
        else:
            self.indices = [index]
        self.type = type
        bits = self.alignment | offset
        self.alignment = bits & -bits if self.alignment else 0


def variable_place(emitter: Emitter, variable: Variable) -> Place:
    if variable.block is not None:
        return enter_member(emitter, variable_place(emitter, variable.block), variable.member)
    root = variable.lowered or declare_global(emitter, variable)
    pointer = root.result_type
    if root.op != Op.Variable and (root.op != Op.FunctionParameter or not is_passed_by_pointer(variable)):
        return Place(root, variable.type, NOWHERE)
    place = Place(root, variable.type, pointer.words[0])
    place.access = variable.access
    if variable.type.kind >= ARRAY:
        place.packing = _packing_of(variable)
    return place


def _packing_of(variable: Variable) -> Packing | None:
    """A local that has a buffer's type holds only its address."""
    block = innermost(variable.type)
    return block.packing if block.address_space < 0 or block.address_space == variable.storage else None


def is_passed_by_pointer(parameter: Variable) -> bool:
    return parameter.mode >= IN_PLACE or innermost(parameter.type).kind in (types.IMAGE, types.OPAQUE)


def declare_global(emitter: Emitter, variable: Variable) -> Inst:
    initializer = variable.initializer
    if variable.specialized:
        assert initializer is not None
        inst = emitter.constant_expression(initializer)
        if decor_value(variable.decorations, Decoration.SpecId) >= 0:
            inst = emitter.pool.add(_SPECIALIZED_OPS[inst.op], inst.type, EMPTY, inst.words)
        elif inst.op == Op.ConstantComposite and variable.decorations:
            inst = emitter.pool.add(inst.op, inst.type, inst.args, EMPTY)
        if inst.notes or inst.op < Op.SpecConstantTrue and not variable.decorations:
            variable.lowered = inst
        else:
            emitter.describe(inst, variable)
        return inst
    pointee = emitter.stored_type(variable.type, _packing_of(variable))
    storage = emitter.buffer_storage(innermost(variable.type), variable.storage)
    is_static = initializer is not None and not initializer.traits & RUNTIME
    start = [emitter.constant_expression(initializer)] if initializer is not None and is_static else EMPTY
    inst = Inst(Op.Variable, emitter.pointer_type(storage, pointee), start, [storage])
    inst.origin = variable.token
    _count_global(emitter)
    emitter.describe(inst, variable)
    emitter.declare_aliasing(inst, variable.type, variable.access)
    emitter.module.globals.append(inst)
    if variable.counter is not None:
        emitter.counters[inst] = variable.counter
    return inst


def _count_global(emitter: Emitter) -> None:
    emitter.global_count += 1
    if emitter.global_count > MAX_GLOBALS:
        raise emitter.error(f"a shader uses at most {MAX_GLOBALS} global variables")


def enter_reference(address: Inst, reference: Type) -> Place:
    place = Place(address, reference.element, StorageClass.PhysicalStorageBuffer)
    place.packing = reference.element.packing
    place.alignment = reference.alignment
    return place


def enter_buffer(emitter: Emitter, place: Place, counter: Type | None = None) -> Place:
    """From a buffer or a variable that holds its address to the block itself, or to the block of its counter."""
    block = counter or place.type
    if place.packing is None:
        address = load(emitter, place)
        if place.type.counter is not None:
            half = int(counter is not None)
            address = emitter.emit(Op.CompositeExtract, address.result_type.args[half], [address], [half])
        entered = Place(address, block, address.result_type.words[0])
    elif counter is not None:
        chain = place.root.args if place.root.op == Op.AccessChain else [place.root]
        entered = variable_place(emitter, emitter.counters[chain[0]])
        entered.indices, entered.type = chain[1:] + place.indices, block
    else:
        return place
    entered.packing, entered.access = block.packing, place.access & NON_UNIFORM
    return entered


def _address_of(emitter: Emitter, place: Place) -> Inst:
    """A buffer, or an array of them, as a value."""
    type = place.type
    if type.kind == ARRAY:
        count = len(unrolled_parts(emitter, type))
        places = [enter_element(emitter, place.copy(), emitter.number(INT, at), at) for at in range(count)]
        return emitter.op(Op.CompositeConstruct, type, [_address_of(emitter, each) for each in places])
    if type.counter is None:
        return pointer_to(emitter, place)
    counter = pointer_to(emitter, enter_buffer(emitter, place, type.counter))
    return emitter.op(Op.CompositeConstruct, type, [pointer_to(emitter, place), counter])


def enter_member(emitter: Emitter, place: Place, index: int) -> Place:
    if place.type.address_space >= 0:
        place = enter_buffer(emitter, place)
    member = place.type.members[index]
    place.access |= member.access
    if place.storage == NOWHERE:
        place.root = emitter.extract(member.type, place.root, index)
        place.type = member.type
        return place
    packing = place.packing
    offset = packing.layout(place.type).offsets[index] if packing is not None and place.alignment else 0
    place.step(emitter.number(INT, index), member.type, offset)
    if packing is not None:
        place.packing = packing.oriented(member.row_major)
    return place


def enter_swizzle(emitter: Emitter, place: Place, components: list[int]) -> Place:
    if place.swizzle:
        components = [place.swizzle[component] for component in components]
        place.swizzle = EMPTY
    if len(components) > 1:
        place.swizzle = components
    elif place.type.kind != SCALAR:
        return enter_element(emitter, place, emitter.number(INT, components[0]), components[0])
    return place


def enter_element(emitter: Emitter, place: Place, index: Inst, position: int) -> Place:
    """`position` is the index if it is constant, else -1."""
    if place.swizzle:
        if position >= 0:
            return enter_swizzle(emitter, place, [position])
        if place.type.kind == SCALAR:
            place.swizzle = EMPTY
            return place
        order = emitter.constant(numeric(U32, len(place.swizzle)), list(place.swizzle))
        index = emitter.op(Op.VectorExtractDynamic, numeric(U32), [order, index])
        place.swizzle = EMPTY
    holder, element = place.type, place.type.element
    if place.storage == NOWHERE:
        if position >= 0 or holder.kind == VECTOR:
            root = place.root
            place.root = (
                emitter.extract(element, root, position)
                if position >= 0
                else emitter.op(Op.VectorExtractDynamic, element, [root, index])
            )
            place.type = element
            return place
        _spill(emitter, place)
    stride = 0
    if place.alignment and place.packing is not None:
        is_strided = holder.kind == ARRAY or (holder.kind == MATRIX and not place.packing.row_major)
        stride = place.packing.stride(holder) if is_strided else scalar_size(holder)
    place.step(index, element, stride * position if position >= 0 else stride)
    return place


def _spill(emitter: Emitter, place: Place) -> None:
    """Puts a value in memory. A constant goes there once for the whole module."""
    value = place.root
    if value.op != Op.ConstantComposite:
        place.root, place.storage = emitter.local(place.type), StorageClass.Function
        emitter.emit(Op.Store, None, [place.root, value], EMPTY)
        return
    table = emitter.constant_variables.get(value)
    if table is None:
        _count_global(emitter)
        pointer = emitter.pointer_type(StorageClass.Private, value.result_type)
        table = emitter.constant_variables[value] = emitter.pool.add(
            Op.Variable, pointer, [value], [StorageClass.Private]
        )
        if value.name:
            table.add_name(value.name)
            value.notes = EMPTY
    place.root, place.storage = table, StorageClass.Private


def pointer_to(emitter: Emitter, place: Place) -> Inst:
    """Leaves the swizzle aside."""
    if place.storage == NOWHERE:
        _spill(emitter, place)
    if place.indices:
        type = emitter.pointer_type(place.storage, emitter.stored_type(place.type, place.packing))
        place.root = emitter.emit(Op.AccessChain, type, [place.root] + place.indices, EMPTY)
        place.indices = EMPTY
        if place.access & NON_UNIFORM:
            place.root.decorate(Decoration.NonUniform)
    return place.root


def _is_open_ended(type: Type) -> bool:
    if type.kind == ARRAY:
        return not type.length or _is_open_ended(type.element)
    return type.is_block and type.address_space < 0 and any(_is_open_ended(member.type) for member in type.members)


def load(emitter: Emitter, place: Place) -> Inst:
    value = place.root
    if place.storage != NOWHERE:
        if place.packing is not None and innermost(place.type).address_space >= 0:
            return _address_of(emitter, place)
        if place.type.kind >= ARRAY and _is_open_ended(place.type):
            raise emitter.error("an array that has no size cannot be read whole")
        pointer = pointer_to(emitter, place)
        value = emitter.emit(Op.Load, pointer.result_type.args[0], [pointer], EMPTY)
        if place.access > types.READ_ONLY or place.alignment or emitter.program.vulkan_memory_model:
            if place.access & types.WRITE_ONLY and not place.type.has_handle:
                is_output = place.storage == StorageClass.Output
                raise emitter.error(
                    "this reads "
                    + (
                        "a mesh shader's output, which can only be written"
                        if is_output
                        else "memory that is declared writeonly"
                    )
                )
            value.words = memory_operands(emitter, place, False, value.args)
            if place.access & NON_UNIFORM:
                value.decorate(Decoration.NonUniform)
        if place.packing is not None:
            value = _repack(emitter, value, place.type, place.packing, False)
    return shuffle(emitter, value, place.type, place.swizzle) if place.swizzle else value


def store(emitter: Emitter, place: Place, value: Inst) -> None:
    if place.access & types.PRECISE:
        emitter.precise.append(value)
    pointer = pointer_to(emitter, place)
    if place.swizzle:
        _store_swizzled(emitter, place, pointer, value)
    else:
        if place.packing is not None:
            value = _repack(emitter, value, place.type, place.packing, True)
        inst = emitter.emit(Op.Store, None, [pointer, value], EMPTY)
        if place.access or place.alignment or emitter.program.vulkan_memory_model:
            inst.words = memory_operands(emitter, place, True, inst.args)
    if place.owner is not None:
        emitter.write_back(place.owner)


def copy_out(emitter: Emitter, place: Place, value: Inst, source: Type, target: Type) -> None:
    """Stores what a call gives back into an argument that may have another type."""
    store(emitter, place, convert(emitter, value, source, target) if source.kind <= MATRIX else value)


def _store_swizzled(emitter: Emitter, place: Place, pointer: Inst, value: Inst) -> None:
    type, swizzle = place.type, place.swizzle
    whole = Place(pointer, type, place.storage)
    whole.packing, whole.access, whole.alignment = place.packing, place.access, place.alignment
    if len(swizzle) == type.rows:
        store(emitter, whole, shuffle(emitter, value, type, [swizzle.index(at) for at in range(type.rows)]))
    elif place.storage == StorageClass.Function or place.storage == StorageClass.Private:
        picks = [type.rows + swizzle.index(at) if at in swizzle else at for at in range(type.rows)]
        store(emitter, whole, emitter.emit(Op.VectorShuffle, emitter.type(type), [load(emitter, whole), value], picks))
    else:
        # Other invocations may be writing the other components.
        for index, component in enumerate(swizzle):
            whole.root, whole.type, whole.alignment = pointer, type, place.alignment
            store(emitter, enter_swizzle(emitter, whole, [component]), emitter.extract(type.element, value, index))


def coherence_scope(emitter: Emitter, place: Place) -> int:
    """Within which scope accesses have to be made visible, or -1. Outside Vulkan's model, decorations say this."""
    if not emitter.program.vulkan_memory_model:
        return -1
    if place.storage == StorageClass.Workgroup:
        return Scope.Workgroup
    scope = (place.access >> COHERENT_SHIFT) - 1
    return Scope.QueueFamily if scope < 0 and place.access & types.VOLATILE else scope


def memory_operands(emitter: Emitter, place: Place, writes: bool, args: list[Inst]) -> list[int]:
    """The literal words that follow a load or store; a scope is added to `args`."""
    if place.type.has_handle:
        return EMPTY
    mask = MemoryAccess.Aligned if place.alignment else 0
    if place.access & types.NON_TEMPORAL:
        mask |= MemoryAccess.Nontemporal
    if emitter.program.vulkan_memory_model and place.storage in _SHAREABLE:
        scope = coherence_scope(emitter, place)
        if scope >= 0:
            mask |= MemoryAccess.MakePointerAvailable if writes else MemoryAccess.MakePointerVisible
            args.append(emitter.number(types.UINT, scope))
        if scope >= 0 or place.access & types.NON_PRIVATE:
            mask |= MemoryAccess.NonPrivatePointer
    if place.access & types.VOLATILE and emitter.program.vulkan_memory_model:
        mask |= MemoryAccess.Volatile
    if place.alignment:
        least = max([scalar_size(part) for part in types_within(place.type)])
        return [mask, max(place.alignment, least)]
    return [mask] if mask else EMPTY


def _is_stored_alike(type: Type) -> bool:
    return type.base != B1 and not (type.kind == VECTOR and type.variant)


def _repack(emitter: Emitter, value: Inst, type: Type, packing: Packing, storing: bool) -> Inst:
    """Between a value's own form and its form in a buffer."""
    if type.kind <= MATRIX and not ((type.variant or type.kind == MATRIX) and packing.stores_as_array(type)):
        if type.base != B1:
            return value
        stored = with_base(type, U32)
        return convert(emitter, value, type, stored) if storing else convert(emitter, value, stored, type)
    wanted = emitter.stored_type(type, packing if storing else None)
    if value.type is wanted:
        return value
    if emitter.module.version >= 0x10400 and all(_is_stored_alike(part) for part in types_within(type)):
        return emitter.emit(Op.CopyLogical, wanted, [value], EMPTY)
    parts: list[Inst] = []
    for index, part in enumerate(unrolled_parts(emitter, type)):
        rules = packing if type.kind != STRUCT else packing.oriented(type.members[index].row_major)
        piece = emitter.emit(
            Op.CompositeExtract, emitter.stored_type(part, None if storing else rules), [value], [index]
        )
        parts.append(_repack(emitter, piece, part, rules, storing))
    return emitter.emit(Op.CompositeConstruct, wanted, parts, EMPTY) if storing else compose(emitter, type, parts)
