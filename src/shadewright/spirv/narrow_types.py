"""Capabilities for 8-bit and 16-bit types. A device may be able to store them and yet not compute with them."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.spirv.declarations import Declarations
from shadewright.spirv.graph import Inst, Note
from shadewright.spirv.layout import is_array, without_arrays
from shadewright.spirv.spec import Capability, Decoration, Op, StorageClass

# What a type holds, as bits. The last two are bfloat16 and the 8-bit floats, whose declaration covers computing.
_INT8: Final = 1
_INT16: Final = 2
_FLOAT16: Final = 4
_OTHER8: Final = 8
_OTHER16: Final = 16
_ANY8: Final = _INT8 | _OTHER8
_ANY16: Final = _INT16 | _FLOAT16 | _OTHER16
_COMPUTING: Final = {_INT8: Capability.Int8, _INT16: Capability.Int16, _FLOAT16: Capability.Float16}

_STORING8: Final = {
    StorageClass.StorageBuffer: Capability.StorageBuffer8BitAccess,
    StorageClass.PhysicalStorageBuffer: Capability.StorageBuffer8BitAccess,
    StorageClass.Uniform: Capability.UniformAndStorageBuffer8BitAccess,
    StorageClass.PushConstant: Capability.StoragePushConstant8,
    StorageClass.Workgroup: Capability.WorkgroupMemoryExplicitLayout8BitAccessKHR,
}
_STORING16: Final = {
    StorageClass.StorageBuffer: Capability.StorageBuffer16BitAccess,
    StorageClass.PhysicalStorageBuffer: Capability.StorageBuffer16BitAccess,
    StorageClass.Uniform: Capability.UniformAndStorageBuffer16BitAccess,
    StorageClass.PushConstant: Capability.StoragePushConstant16,
    StorageClass.Workgroup: Capability.WorkgroupMemoryExplicitLayout16BitAccessKHR,
    StorageClass.Input: Capability.StorageInputOutput16,
    StorageClass.Output: Capability.StorageInputOutput16,
}
_MOVES: Final = (Op.Load, Op.Store, Op.CopyObject, Op.FConvert, Op.SConvert, Op.UConvert)


def declare_narrow_types(needs: Declarations) -> None:
    _NarrowTypes(needs).run()


@final
class _NarrowTypes:
    def __init__(self, needs: Declarations) -> None:
        self.needs = needs
        self.holds: dict[Inst | None, int] = {}
        self.stored = 0

    def run(self) -> None:
        for inst in self.needs.module.instructions():
            op = inst.op
            if op == Op.TypeInt or op == Op.TypeFloat:
                self.holds[inst] = _scalar_bits(inst)
            elif op == Op.TypePointer:
                if inst.words[0] == StorageClass.PhysicalStorageBuffer:
                    self.store(inst.words[0], inst.args[0], inst)
            elif op == Op.Variable:
                self.store(inst.words[0], inst.result_type.args[0], inst)
            elif op in (Op.TypeVector, Op.TypeMatrix, Op.TypeStruct) or is_array(inst):
                self.holds[inst] = self.held_by(inst.args)
            elif op in _MOVES:
                self.move(inst)
            else:  # the operands of other types, such as an image's texel, count too
                self.compute(self.held_by([inst.type, *inst.args, *[arg.type for arg in inst.args]]), inst)
        for type, bits in self.holds.items():
            if type is not None and not self.stored & (_ANY8 if bits & _ANY8 else _ANY16):
                self.compute(bits, type)  # the type itself needs one capability or the other

    def held_by(self, types: list[Inst] | list[Inst | None]) -> int:
        bits = 0
        for type in types:
            bits |= self.holds.get(type, 0)
        return bits

    def move(self, inst: Inst) -> None:
        type = inst.args[1].result_type if inst.op == Op.Store else inst.result_type
        if type.op == Op.TypeStruct or is_array(type) or (inst.op != Op.Store and any(map(_counts_as_use, inst.notes))):
            self.compute(self.holds.get(type, 0), inst)
        pointer = inst.args[0].result_type
        if pointer.op == Op.TypeUntypedPointerKHR:
            self.store(pointer.words[0], type, inst)

    def compute(self, bits: int, user: Inst) -> None:
        if bits:
            for bit, capability in _COMPUTING.items():
                if bits & bit:
                    self.needs.capability(capability, user)

    def store(self, storage: int, type: Inst, user: Inst) -> None:
        bits = self.holds.get(type, 0)
        for width, table in ((_ANY8, _STORING8), (_ANY16, _STORING16)):
            if not bits & width:
                continue
            if storage not in table or Capability.Kernel in self.needs.capabilities:
                self.compute(bits & width, user)
            elif storage == StorageClass.Workgroup and not type.has(Decoration.Block):
                self.compute(bits & width, user)
            else:
                buffer = width == _ANY16 and without_arrays(type).has(Decoration.BufferBlock)
                self.needs.capability(table[StorageClass.StorageBuffer if buffer else storage], user)
                self.stored |= width


def _counts_as_use(note: Note) -> bool:
    """spirv-val lets only OpDecorate refer to a value that may not be computed with."""
    return note.op != Op.Decorate and note.op != Op.DecorateId


def _scalar_bits(type: Inst) -> int:
    if type.words[0] == 8:
        return _INT8 if type.op == Op.TypeInt else _OTHER8
    if type.words[0] == 16:
        return _INT16 if type.op == Op.TypeInt else _FLOAT16 if len(type.words) == 1 else _OTHER16
    return 0
