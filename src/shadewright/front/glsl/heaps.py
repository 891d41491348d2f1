"""GL_EXT_descriptor_heap. Its arrays are lowered as ordinary resources, and then pointed at the heaps."""

from __future__ import annotations

from shadewright._shim import EMPTY, final
from shadewright.source.diagnostics import failure
from shadewright.spirv.graph import Inst, Module, Note
from shadewright.spirv.pool import Pool
from shadewright.spirv.spec import BuiltIn, Decoration, Op, StorageClass


def move_to_heaps(module: Module, strides: dict[Inst, int]) -> None:
    """`strides` has each such variable, with 0 for the size of its own descriptors."""
    heaps = _Heaps(module, strides)
    for function in module.functions:
        for label in function.body:
            code: list[Inst] = []
            for inst in label.body:
                heaps.rewrite(inst, code)
            label.body = code
    module.globals = [inst for inst in module.globals if inst not in strides]


@final
class _Heaps:
    def __init__(self, module: Module, strides: dict[Inst, int]) -> None:
        self.pool = Pool(module)
        self.strides = strides
        self.variables: dict[int, Inst] = {}  # by BuiltIn
        self.views: dict[Inst, Inst] = {}  # the array type through which each variable sees its heap

    def untyped(self, storage: int) -> Inst:
        return self.pool.intern(Op.TypeUntypedPointerKHR, None, EMPTY, [storage])

    def heap(self, descriptor: Inst) -> Inst:
        builtin = BuiltIn.SamplerHeapEXT if descriptor.op == Op.TypeSampler else BuiltIn.ResourceHeapEXT
        if builtin not in self.variables:
            storage = StorageClass.UniformConstant
            self.variables[builtin] = self.pool.add(Op.UntypedVariableKHR, self.untyped(storage), EMPTY, [storage])
            self.variables[builtin].decorate(Decoration.BuiltIn, builtin)
        return self.variables[builtin]

    def view(self, variable: Inst, descriptor: Inst) -> Inst:
        if variable not in self.views:
            pool, stride = self.pool, self.strides[variable]
            size = (
                pool.uint(stride)
                if stride
                else pool.intern(Op.ConstantSizeOfEXT, pool.int_type(32, False), [descriptor], EMPTY)
            )
            note = Note(Op.DecorateId, -1, Decoration.ArrayStrideIdEXT, EMPTY, "")
            note.args = [size]
            self.views[variable] = pool.add(Op.TypeRuntimeArray, None, [descriptor], EMPTY)
            self.views[variable].add_note(note)
        return self.views[variable]

    def rewrite(self, inst: Inst, code: list[Inst]) -> None:
        if inst.op == Op.AccessChain and inst.args[0] in self.strides:
            self.access(inst, code)
        elif inst.op == Op.ImageTexelPointer and inst.args[0].op == Op.UntypedAccessChainKHR:
            inst.op, inst.type = Op.UntypedImageTexelPointerEXT, self.untyped(StorageClass.Image)
            inst.args = [inst.args[0].args[0].args[0], *inst.args]
        elif inst.op != Op.Load and any(arg in self.strides or arg.op == Op.UntypedAccessChainKHR for arg in inst.args):
            raise failure("an element of a descriptor heap cannot be passed to a function; pass its index", inst.origin)
        code.append(inst)

    def access(self, chain: Inst, code: list[Inst]) -> None:
        variable, index = chain.args[0], chain.args[1]
        element, storage = variable.result_type.args[0].args[0], variable.words[0]
        is_buffer = element.op == Op.TypeStruct
        descriptor = self.pool.intern(Op.TypeBufferEXT, None, EMPTY, [storage]) if is_buffer else element
        operands = [self.view(variable, descriptor), self.heap(descriptor), index]
        slot_type = self.untyped(StorageClass.UniformConstant)
        if not is_buffer:
            chain.op, chain.type, chain.args = Op.UntypedAccessChainKHR, slot_type, operands
            return
        slot = Inst(Op.UntypedAccessChainKHR, slot_type, operands, EMPTY)
        buffer = Inst(Op.BufferPointerEXT, self.pool.pointer(storage, element), [slot], EMPTY)
        chain.args = [buffer, *chain.args[2:]]
        code += [slot, buffer]
