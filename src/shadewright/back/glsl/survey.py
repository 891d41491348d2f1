"""What the declarations must know of the code, gathered in one walk."""

from __future__ import annotations

from shadewright._shim import final
from shadewright.back.images import compared, handle_roots, is_image_access
from shadewright.back.program import Program, is_depth_comparison
from shadewright.back.types import is_address, is_storage_buffer, pointee
from shadewright.passes.effects import DERIVATIVE, effect_of, is_chain, root_of
from shadewright.source.diagnostics import failure
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import without_arrays
from shadewright.spirv.spec import AddressingModel, BuiltIn, Decoration, MemoryAccess, Op, StorageClass


@final
class Survey:
    def __init__(self, program: Program) -> None:
        self.compared = compared(program)
        self.writable = {without_arrays(pointee(each)) for each in program.variables if is_storage_buffer(each)}
        self.read: set[Inst] = set()  # storage images
        self.written: set[Inst] = set()
        self.indexed: set[Inst] = set()  # the outputs that are reached by a computed index
        self.samplings: list[Inst] = []  # the instructions that read a texture; any of its samplers serves for its size
        self.alignments: dict[Inst, int] = {}  # the least that any access through a type of address counts on
        self.is_relaxed = _any_relaxed(program.module.globals) or _any_relaxed(program.functions)
        self.has_wide_switch = False
        self.demotes = False
        self.asks_if_helper = False
        self.derives = False  # only looked for where it demotes
        for function in program.functions:
            self.is_relaxed = self.is_relaxed or _any_relaxed(function.params)
            for label in function.body:
                self._block(label)
        if self.demotes:
            builtins = [variable.decoration(Decoration.BuiltIn) for variable in program.used]
            self.asks_if_helper = self.asks_if_helper or BuiltIn.HelperInvocation in builtins
            self.derives = any(effect_of(inst) == DERIVATIVE for inst in program.instructions())
        if program.module.memory_model[0].words[0] == AddressingModel.PhysicalStorageBuffer64:
            for inst in program.instructions():
                self._addresses(inst)

    def _block(self, label: Inst) -> None:
        self.is_relaxed = self.is_relaxed or _any_relaxed(label.body)
        for inst in label.body:
            op = inst.op
            if op == Op.AccessChain:
                if inst.result_type.words[0] == StorageClass.Output:
                    if any(index.op != Op.Constant for index in inst.args[1:]):
                        self.indexed.add(root_of(inst))
            elif is_image_access(op) or op == Op.ImageQueryLod:
                self.samplings.append(inst)
                if op == Op.ImageWrite or op == Op.ImageRead or op == Op.ImageSparseRead:
                    (self.written if op == Op.ImageWrite else self.read).add(handle_roots(inst.args[0])[0])
            elif op == Op.ImageTexelPointer:
                self.written.add(root_of(inst.args[0]))
                self.read.add(root_of(inst.args[0]))
            elif op == Op.DemoteToHelperInvocation:
                self.demotes = True
            elif op == Op.IsHelperInvocationEXT:
                self.asks_if_helper = True
            elif op == Op.Switch and inst.args[0].result_type.words[0] != 32:
                self.has_wide_switch = True

    def _addresses(self, inst: Inst) -> None:
        op = inst.op
        accesses = op == Op.Load or op == Op.Store or Op.AtomicLoad <= op <= Op.AtomicXor or op >= Op.AtomicFMinEXT
        for position, arg in enumerate(inst.args):
            if not is_chain(arg) or not is_address(arg.result_type) or op == Op.ExtInst or op == Op.CopyMemory:
                continue
            if position or not (accesses or is_chain(inst) or op == Op.CopyObject):
                raise failure("GLSL cannot express the address of a buffer's member", inst.origin)
        if (op == Op.Load or op == Op.Store) and inst.words and inst.words[0] & MemoryAccess.Aligned:
            type = root_of(inst.args[0]).result_type
            self.alignments[type] = min(inst.words[1], self.alignments.get(type, inst.words[1]))

    def pairs(self) -> list[tuple[Inst, Inst | None, bool]]:
        """For each use of a separate texture: its variable, the sampler's handle if any, and whether it compares."""
        found: list[tuple[Inst, Inst | None, bool]] = []
        for inst in self.samplings:
            handle = inst.args[0]
            texture = handle_roots(handle)[0]
            type = without_arrays(texture.result_type.args[0]) if texture.op == Op.Variable else texture
            if type.op == Op.TypeImage and type.words[4] != 2:
                while handle.op == Op.CopyObject or handle.op == Op.Image:
                    handle = handle.args[0]
                sampler = handle.args[1] if handle.op == Op.SampledImage else None
                found.append((texture, sampler, is_depth_comparison(inst.op)))
        return found


def _any_relaxed(insts: list[Inst]) -> bool:
    for inst in insts:
        for note in inst.notes:
            if note.kind == Decoration.RelaxedPrecision:
                return True
    return False
