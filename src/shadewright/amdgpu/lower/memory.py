"""Variables, access chains, loads, stores, atomics and barriers."""

from __future__ import annotations

from dataclasses import replace

from shadewright.amdgpu.lower.descriptors import is_nonuniform
from shadewright.amdgpu.lower.ir import CONSTANT, GLOBAL, LDS, TABLE, Value
from shadewright.amdgpu.lower.shader import Shader, lowers
from shadewright.amdgpu.lower.spaces import Buffer, Memory, Output, Pointer, Term, qualifiers_of
from shadewright.amdgpu.lower.types import (
    MAX_VALUE_BYTES,
    Unsupported,
    byte_size,
    is_composite,
    is_sequence,
    leaves,
    scalar_type,
    stored_type,
)
from shadewright.spirv.grammar import enumerant_name, op_name
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import Layout
from shadewright.spirv.spec import Decoration, MemoryAccess, MemorySemantics, Op, Scope, StorageClass

_CHAINS = (Op.AccessChain, Op.InBoundsAccessChain)
_PACKED = (StorageClass.Input, StorageClass.Output, StorageClass.Function, StorageClass.Private)
_SMALLEST_TABLE = 17  # scalars; a shorter constant array is cheaper in registers


def pointee_layout(shader: Shader, pointer: Inst) -> Layout:
    """The offsets of an output's members are those of transform feedback, and may overlap."""
    type = pointer.result_type
    return (shader.types.packed_layout if type.words[0] in _PACKED else shader.types.layout)(type.args[0])


def pointer_of(shader: Shader, inst: Inst) -> Pointer:
    if inst in shader.pointers:
        return shader.pointers[inst]
    if inst in shader.descriptors:
        (descriptor,) = shader.descriptors[inst]
        variable, block = descriptor.slot.variable, descriptor.type
        if block.op != Op.TypeStruct:
            raise Unsupported("an array of resources as one value")
        uniform = variable.words[0] == StorageClass.Uniform and not block.has(Decoration.BufferBlock)
        return Pointer(Buffer(descriptor, uniform), shader.types.layout(block), qualifiers=qualifiers_of(variable))
    storage = inst.result_type.words[0]
    if storage == StorageClass.PhysicalStorageBuffer:
        base = shader.scalar(inst).cast("inttoptr", GLOBAL)
        return Pointer(Memory(shader, base), pointee_layout(shader, inst))
    if storage == StorageClass.UniformConstant:
        raise Unsupported(f"the uniform '{inst.name}', which is not an image, a sampler or part of a block,")
    raise Unsupported(f"the storage class {enumerant_name('StorageClass', storage)}")


def _storage_type(layout: Layout) -> str:
    """An array of one scalar type where that is true, since only such arrays can live in registers."""
    parts = [layout]
    for part in parts:
        parts += part.parts
    found = {stored_type(scalar_type(part.type)) for part in parts if not is_composite(part.type)}
    scalar = found.pop() if len(found) == 1 else "i8"
    return f"[{-(-layout.size // byte_size(scalar))} x {scalar}]"


def _accesses(shader: Shader, variable: Inst) -> list[Inst]:
    """The users of a variable, and of the access chains into it."""
    found = list(shader.users.get(variable, []))
    for user in found:
        found += shader.users.get(user, []) if user.op in _CHAINS else []
    return found


def _only_value(shader: Shader, variable: Inst) -> Inst | None:
    """The constant that a variable holds, if nothing else is ever stored in it."""
    stored = set(variable.args)
    for user in _accesses(shader, variable):
        if user.op == Op.Store and user.args[0] is variable:
            stored.add(user.args[1])
        elif user.op != Op.Load and user.op not in _CHAINS:
            return None
    return stored.pop() if len(stored) == 1 and next(iter(stored)).op == Op.ConstantComposite else None


class _ConstantTable(Memory):
    def store(self, pointer: Pointer, offset: int, values: list[Value]) -> None:
        """The one store is of what the table holds from the start."""


def _constant_table(shader: Shader, variable: Inst, layout: Layout) -> Memory | None:
    constant = _only_value(shader, variable)
    values = shader.value(constant) if constant else []
    if len(values) < _SMALLEST_TABLE or values[0].type == "i1":
        return None
    scalar = values[0].type
    if list(leaves(layout)) != [(index * byte_size(scalar), scalar) for index in range(len(values))]:
        return None
    name, listed = shader.ir.fresh("@table"), f"[{len(values)} x {scalar}] [{', '.join(map(str, values))}]"
    shader.ir.globals.append(f"{name} = private unnamed_addr addrspace(4) constant {listed}, align 16")
    return _ConstantTable(shader, Value(shader.ir, CONSTANT, name))


@lowers(Op.Variable)
def declare_local(shader: Shader, variable: Inst) -> None:
    layout = pointee_layout(shader, variable)
    if layout.size > MAX_VALUE_BYTES:
        raise Unsupported(f"a variable of more than {MAX_VALUE_BYTES} bytes")
    if variable.words[0] == StorageClass.Output:
        space: Memory = Output(shader, shader.ir.alloca(_storage_type(layout)))
    else:
        space = _constant_table(shader, variable, layout) or Memory(shader, shader.ir.alloca(_storage_type(layout)))
    pointer = shader.pointers[variable] = Pointer(space, layout)
    if variable.args:
        pointer.store(shader.value(variable.args[0]))
    elif not isinstance(space, _ConstantTable):
        _settle(shader, variable, pointer, space)


def _settle(shader: Shader, variable: Inst, pointer: Pointer, space: Memory) -> None:
    """An unset variable holds some value. To LLVM it holds none, and a branch on that deletes the whole shader."""
    chains = [user for user in _accesses(shader, variable) if user.op in _CHAINS]
    if any(index.op != Op.Constant for chain in chains for index in chain.args[1:]):
        space.may_be_unset = True  # filling an array that stays in memory would cost real stores
        return
    for offset, scalar in leaves(pointer.layout):
        shader.ir.store(shader.ir.poison(stored_type(scalar)).frozen(), space.address(pointer, offset))


def declare_push_constants(shader: Shader, variable: Inst) -> None:
    base = shader.argument("table.push", TABLE)
    shader.pointers[variable] = Pointer(Memory(shader, base), pointee_layout(shader, variable))


def declare_shared(shader: Shader, variables: list[Inst], invocation: Value | None) -> None:
    """`invocation` is this one's index in its workgroup, needed if some variable starts out as zeros."""
    ir = shader.ir
    layouts = {one: pointee_layout(shader, one) for one in variables}
    blocks = [one for one in variables if layouts[one].type.has(Decoration.Block)]  # these all begin at one address
    groups = [[one] for one in variables if one not in blocks] + [blocks]
    used = 0
    for group in filter(None, groups):
        dwords = (max(layouts[one].size for one in group) + 3) // 4
        used += 4 * dwords
        base = Value(ir, LDS, ir.fresh("@shared"))
        alignment = 16 if dwords % 4 == 0 else 8 if dwords > 1 else 4
        ir.globals.append(f"{base.text} = internal addrspace(3) global [{dwords} x i32] poison, align {alignment}")
        shader.pointers.update({one: Pointer(Memory(shader, base), layouts[one]) for one in group})
        if invocation is not None and any(one.args for one in group):
            _clear(shader, base, dwords, invocation)
    if used > shader.gpu.lds_limit:
        raise Unsupported(f"shared memory of {used} bytes, more than {shader.gpu.lds_limit},")
    if invocation is not None:
        _barrier(shader, "workgroup")


def _clear(shader: Shader, base: Value, dwords: int, invocation: Value) -> None:
    ir, (x, y, z) = shader.ir, shader.interface.workgroup
    counter = ir.alloca("i32")
    ir.store(invocation, counter)

    def step() -> tuple[Value, Value]:
        index = ir.load("i32", counter)
        ir.store(ir.i32(0), ir.advance(base, index.call("umin", dwords - 1), 4))
        ir.store(index + x * y * z, counter)
        return index, index >= dwords - x * y * z

    ir.repeat(step)


@lowers(*_CHAINS)
def _access_chain(shader: Shader, inst: Inst) -> None:
    base, indices = inst.args[0], [shader.scalar(index) for index in inst.args[1:]]
    if base in shader.descriptors:
        (descriptor,) = shader.descriptors[base]
        while indices and is_sequence(descriptor.type):
            descriptor = descriptor.element(indices.pop(0), is_nonuniform(shader, inst))
        shader.descriptors[inst] = [descriptor]
        if not indices:
            return
        pointer = pointer_of(shader, inst)
        del shader.descriptors[inst]
    else:
        pointer = pointer_of(shader, base)
    for index in indices:
        pointer = pointer.child(index)
    shader.pointers[inst] = pointer


@lowers(Op.PtrAccessChain, Op.InBoundsPtrAccessChain)
def _pointer_arithmetic(shader: Shader, inst: Inst) -> None:
    pointer = pointer_of(shader, inst.args[0])
    stride = inst.args[0].result_type.decoration(Decoration.ArrayStride, default=pointer.layout.size)
    pointer = replace(pointer, terms=(*pointer.terms, Term(shader.scalar(inst.args[1]), stride, 0)))
    for index in inst.args[2:]:
        pointer = pointer.child(shader.scalar(index))
    shader.pointers[inst] = pointer


@lowers(Op.CopyObject, Op.Image)
def _copy(shader: Shader, inst: Inst) -> list[Value] | None:
    source = inst.args[0]
    if source in shader.descriptors:
        shader.descriptors[inst] = shader.descriptors[source]
    elif source in shader.pointers:
        shader.pointers[inst] = shader.pointers[source]
    else:
        return shader.value(source)
    return None


def _accessed(shader: Shader, inst: Inst, operand: int = 0) -> Pointer:
    """The pointer of a load or store, with what the instruction's memory operands add."""
    pointer, access = pointer_of(shader, inst.args[operand]), inst.words[0] if inst.words else 0
    added = {Decoration.Volatile} if access & MemoryAccess.Volatile else set()
    if access & (MemoryAccess.MakePointerAvailable | MemoryAccess.MakePointerVisible) and not _is_shared(pointer):
        added.add(Decoration.Coherent)
    return replace(pointer, qualifiers=pointer.qualifiers | added) if added else pointer


def _is_shared(pointer: Pointer) -> bool:
    return isinstance(pointer.space, Memory) and pointer.space.base.type == LDS


@lowers(Op.Load)
def _load(shader: Shader, inst: Inst) -> list[Value] | None:
    descriptors = shader.descriptors.get(inst.args[0])
    if descriptors and descriptors[0].type.op in (Op.TypeImage, Op.TypeSampler, Op.TypeSampledImage):
        shader.descriptors[inst] = descriptors[0].parts()
        return None
    return _accessed(shader, inst).load()


@lowers(Op.Store)
def _store(shader: Shader, inst: Inst) -> None:
    _accessed(shader, inst).store(shader.value(inst.args[1]))


@lowers(Op.CopyMemory)
def _copy_memory(shader: Shader, inst: Inst) -> None:
    _accessed(shader, inst).store(_accessed(shader, inst, 1).load())


@lowers(Op.ArrayLength)
def _array_length(shader: Shader, inst: Inst) -> list[Value]:
    pointer = pointer_of(shader, inst.args[0])
    if not isinstance(pointer.space, Buffer):
        raise Unsupported("the length of an array outside a buffer")
    array = pointer.child(shader.ir.i32(inst.words[0]))
    size = shader.ir.parts(pointer.space.descriptor.load(4))[2]
    return [(size.call("usub.sat", array.offset) / array.layout.stride).resize(shader.result_scalar(inst))]


_ATOMICS = {
    Op.AtomicExchange: "swap", Op.AtomicCompareExchange: "cmpswap", Op.AtomicIAdd: "add", Op.AtomicISub: "sub",
    Op.AtomicIIncrement: "add", Op.AtomicIDecrement: "sub", Op.AtomicSMin: "smin", Op.AtomicUMin: "umin",
    Op.AtomicSMax: "smax", Op.AtomicUMax: "umax", Op.AtomicAnd: "and", Op.AtomicOr: "or", Op.AtomicXor: "xor",
    Op.AtomicFAddEXT: "fadd", Op.AtomicFMinEXT: "fmin", Op.AtomicFMaxEXT: "fmax",
}  # fmt: skip
_RELEASES = MemorySemantics.Release | MemorySemantics.AcquireRelease | MemorySemantics.SequentiallyConsistent
_ACQUIRES = MemorySemantics.Acquire | MemorySemantics.AcquireRelease | MemorySemantics.SequentiallyConsistent


def _float_atomic(pointer: Pointer, kind: str, operand: Value) -> Value:
    """Swaps in the new value, again and again until nobody has come in between."""
    ir = operand.ir
    guess = ir.alloca(operand.type)
    ir.store(pointer.load()[0], guess)

    def attempt() -> tuple[Value, Value]:
        old = ir.load(operand.type, guess)
        new = old + operand if kind == "fadd" else old.call(f"{kind[1:]}num", operand)
        seen = pointer.space.atomic(pointer, "cmpswap", [new.bits(), old.bits()])
        ir.store(seen.bitcast(old.type), guess)
        return old, seen.equals(old.bits())

    return ir.repeat(attempt)


def _read_modify_write(shader: Shader, inst: Inst, pointer: Pointer) -> Value:
    kind, scalar = _ATOMICS[inst.op], shader.result_scalar(inst)
    data = [shader.scalar(operand) for operand in inst.args[4 if kind == "cmpswap" else 3 :]]
    if byte_size(scalar) < 4 or is_sequence(inst.result_type):
        raise Unsupported(f"{op_name(inst.op)} on vectors or 16-bit numbers")
    if not kind.startswith("f"):
        data = [value.bits() for value in data] or [shader.ir.constant(scalar, 1)]
    elif not pointer.space.has_atomic(kind, scalar):
        return _float_atomic(pointer, kind, data[0])
    return pointer.space.atomic(pointer, kind, data).bitcast(scalar)


@lowers(*_ATOMICS, Op.AtomicLoad, Op.AtomicStore)
def _atomic(shader: Shader, inst: Inst) -> list[Value]:
    pointer = pointer_of(shader, inst.args[0])
    pointer = replace(pointer, qualifiers=pointer.qualifiers | {Decoration.Volatile})
    semantics = shader.integer(inst.args[2])
    scope = _sync_scope(shader.integer(inst.args[1]), semantics)
    _fence(shader, scope, "release" if semantics & _RELEASES else "")
    result = []
    if inst.op == Op.AtomicStore:
        pointer.store(shader.value(inst.args[3]))
    else:
        result = pointer.load() if inst.op == Op.AtomicLoad else [_read_modify_write(shader, inst, pointer)]
    _fence(shader, scope, "acquire" if semantics & _ACQUIRES else "")
    return result


def _sync_scope(scope: int, semantics: int) -> str:
    """LLVM's name for those who must see this invocation's writes, or "" if nobody must."""
    beyond_workgroup = MemorySemantics.UniformMemory | MemorySemantics.ImageMemory | MemorySemantics.AtomicCounterMemory
    if scope == Scope.Invocation or not semantics & (beyond_workgroup | MemorySemantics.WorkgroupMemory):
        return ""
    if scope == Scope.Subgroup:
        return "wavefront"
    return "agent" if scope != Scope.Workgroup and semantics & beyond_workgroup else "workgroup"


def _fence(shader: Shader, scope: str, order: str) -> None:
    if scope and order:
        shader.ir.do(f'fence syncscope("{scope}") {order}')


def _barrier(shader: Shader, scope: str, whole_workgroup: bool = True) -> None:
    _fence(shader, scope, "release")
    shader.ir.call("void", "amdgcn.s.barrier" if whole_workgroup else "amdgcn.wave.barrier")
    _fence(shader, scope, "acquire")


@lowers(Op.MemoryBarrier)
def _memory_barrier(shader: Shader, inst: Inst) -> None:
    _fence(shader, _sync_scope(*map(shader.integer, inst.args)), "acq_rel")


@lowers(Op.ControlBarrier)
def _control_barrier(shader: Shader, inst: Inst) -> None:
    execution, memory, semantics = map(shader.integer, inst.args)
    _barrier(shader, _sync_scope(memory, semantics), execution != Scope.Subgroup)


@lowers(Op.BeginInvocationInterlockEXT, Op.EndInvocationInterlockEXT)
def _interlock(shader: Shader, inst: Inst) -> None:
    if shader.generation < 11:
        raise Unsupported("fragment shader interlock before gfx11")
    if inst.op == Op.BeginInvocationInterlockEXT:  # the section ends with the wave's last export
        shader.ir.call("void", "amdgcn.s.wait.event.export.ready")
    _fence(shader, "agent", "acquire" if inst.op == Op.BeginInvocationInterlockEXT else "release")
