"""Descriptor tables. Each set is one table in memory, which a scalar register points to."""

from __future__ import annotations

from dataclasses import dataclass, replace

from shadewright.amdgpu.lower.ir import Value
from shadewright.amdgpu.lower.shader import DescriptorSlot, Shader
from shadewright.amdgpu.lower.types import is_sequence, length
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Decoration, Op, StorageClass

RESOURCE_CLASSES = (StorageClass.UniformConstant, StorageClass.Uniform, StorageClass.StorageBuffer)
UNSIZED_ARRAY_ROOM = 1024  # descriptors, before the next binding starts
SAMPLER_OFFSET = 32  # in a combined image and sampler
_SIZES = {Op.TypeImage: 32, Op.TypeSampledImage: 48}  # buffers and samplers take 16 bytes
_CARRIERS = (Op.AccessChain, Op.InBoundsAccessChain, Op.Load, Op.CopyObject, Op.SampledImage, Op.Image,
             Op.ImageTexelPointer)  # fmt: skip


@dataclass(frozen=True)
class Descriptor:
    """An entry of a table, or an array of them that is still to be indexed."""

    shader: Shader
    slot: DescriptorSlot
    type: Inst
    index: Value | None = None
    nonuniform: bool = False
    offset: int = 0

    def element(self, index: Value, nonuniform: bool) -> Descriptor:
        index = index.resize("i32")
        if index.number is None and not nonuniform:
            index = index.call("amdgcn.readfirstlane")
        if self.index is not None:
            index = self.index * length(self.type) + index
        nonuniform = self.nonuniform or (nonuniform and index.number is None)
        return replace(self, type=self.type.args[0], index=index, nonuniform=nonuniform)

    def parts(self) -> list[Descriptor]:
        """Itself, and then the sampler if it is combined with one."""
        return [self, replace(self, offset=SAMPLER_OFFSET)] if self.type.op == Op.TypeSampledImage else [self]

    def load(self, dwords: int) -> Value:
        """If lanes differ, LLVM wraps each use in a loop that serves one descriptor at a time."""
        offset = self.slot.offset + self.offset
        return self.shader.table_entry(f"set{self.slot.set}", f"<{dwords} x i32>", offset, self.index, self.slot.stride)


def lay_out_descriptors(shader: Shader) -> None:
    """Gives a slot to each resource that the code uses, in the order of their bindings."""
    variables = [
        inst
        for inst in shader.module.globals
        if inst.op == Op.Variable and inst.words[0] in RESOURCE_CLASSES and inst in shader.users
    ]
    ends: dict[int, int] = {}
    for variable in sorted(variables, key=lambda inst: inst.decoration(Decoration.Binding)):
        whole = element = variable.result_type.args[0]
        count = 1
        while is_sequence(element):
            count, element = count * (length(element) or UNSIZED_ARRAY_ROOM), element.args[0]
        if variable.words[0] == StorageClass.UniformConstant and element.op not in (*_SIZES, Op.TypeSampler):
            continue  # refused where it is used
        number = variable.decoration(Decoration.DescriptorSet, default=0)
        slot = DescriptorSlot(variable, number, ends.get(number, 0), _SIZES.get(element.op, 16), count)
        ends[number] = slot.offset + count * slot.stride
        shader.interface.descriptors.append(slot)
        shader.descriptors[variable] = [Descriptor(shader, slot, whole)]


def is_nonuniform(shader: Shader, chain: Inst) -> bool:
    """Compilers differ in where they say so: on the index, the access chain, or something made from it."""
    work = [chain]
    for inst in work:
        work += [user for user in shader.users.get(inst, []) if user.op in _CARRIERS]
    return any(inst.has(Decoration.NonUniform) for inst in work + chain.args[1:])
