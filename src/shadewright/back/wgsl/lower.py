"""Rewrites the graph into what WGSL can say, in order."""

from __future__ import annotations

from shadewright._shim import EMPTY, final
from shadewright.back.atomics import is_atomic
from shadewright.back.images import ImageType, handle_roots
from shadewright.back.program import Program
from shadewright.back.types import is_opaque, pointee, value_type
from shadewright.back.wgsl.constants import Evaluation, fix_array_lengths
from shadewright.back.wgsl.facts import Facts, lacks
from shadewright.back.wgsl.repack import repack
from shadewright.passes.copying import derived
from shadewright.passes.effects import is_std450, root_of
from shadewright.passes.target.raw import is_buffer_pointer
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import integer_value, is_array
from shadewright.spirv.spec import Decoration, ExecutionModel, MemoryModel, Op, Scope, Std450, StorageClass


def lower(program: Program) -> Facts:
    facts = Facts()
    arrays = [variable for variable in program.variables if is_resource_array(variable)]
    _inline(program)
    fix_array_lengths(program)
    if arrays:
        from shadewright.back.wgsl.arrays import split_arrays

        split_arrays(program, arrays, facts)
    survey = _Survey(program, facts)
    for function in program.functions:
        for label in function.body:
            survey.block(label)
    if facts.orders or (program.loops and _is_any_coherent(program)):
        from shadewright.back.wgsl.ordering import keep_ordering

        keep_ordering(program, facts)
    if facts.barriers and program.stage == ExecutionModel.GLCompute:
        from shadewright.back.wgsl.uniformity import prove_uniformity

        prove_uniformity(program)
    repack(program, facts)
    return facts


def is_resource_array(variable: Inst) -> bool:
    storage = variable.words[0]
    if storage == StorageClass.UniformConstant:
        return is_array(pointee(variable)) and is_opaque(pointee(variable))
    return is_array(pointee(variable)) and (storage == StorageClass.Uniform or storage == StorageClass.StorageBuffer)


def _is_any_coherent(program: Program) -> bool:
    for variable in program.variables:
        for note in variable.notes + pointee(variable).notes:
            if note.kind == Decoration.Coherent or note.kind == Decoration.Volatile:
                return True
    return program.module.memory_model[0].words[1] == MemoryModel.Vulkan


def _inline(program: Program) -> None:
    while any(_cannot_pass(call, call) for call in program.calls):
        from shadewright.passes.inline import inline_calls

        program.overlay.own()
        before = {call for call in program.calls if _cannot_pass(call, call)}
        inline_calls(program.module, _cannot_pass)
        program.scan()
        for call in program.calls:
            if call in before:
                raise lacks("the arguments of this call", call)


def _cannot_pass(_caller: Inst, call: Inst) -> bool:
    """Pointers must be to whole and distinct variables, and a texture must have one type wherever it goes."""
    pointers: list[Inst] = []
    for arg in call.args[1:]:
        type = value_type(arg)
        if is_opaque(type):
            if is_array(type) or (type.op == Op.TypeImage and ImageType(type).storage) or _is_chosen(arg):
                return True
        elif arg.result_type.op == Op.TypePointer:
            if arg in pointers or (arg.op != Op.Variable and arg.op != Op.FunctionParameter):
                return True
            pointers.append(arg)
    return False


def _is_chosen(handle: Inst) -> bool:
    """Whether it comes from an array, at an index that is not constant."""
    while handle.op != Op.Variable and handle.op != Op.FunctionParameter and handle.args:
        if handle.op == Op.SampledImage:
            return _is_chosen(handle.args[0]) or _is_chosen(handle.args[1])
        if any(index.op != Op.Constant for index in handle.args[1:]):
            return True
        handle = handle.args[0]
    return False


@final
class _Survey:
    """One walk, which notes the facts and leaves loads, stores and atomics as the only users of pointers."""

    def __init__(self, program: Program, facts: Facts) -> None:
        self.program = program
        self.facts = facts
        self.evaluation = Evaluation(program)
        self.out: list[Inst] = []

    def block(self, label: Inst) -> None:
        facts = self.facts
        out = self.out = []
        for inst in label.body:
            op = inst.op
            if op == Op.CopyMemory:
                self.program.overlay.own()
                out.append(derived(inst, Op.Load, pointee(inst.args[1]), [inst.args[1]], EMPTY))
                op, inst.op, inst.args, inst.words = Op.Store, Op.Store, [inst.args[0], out[-1]], EMPTY
            if op == Op.Store:
                if is_buffer_pointer(inst.args[0]):
                    facts.written.add(root_of(inst.args[0]))
            elif op == Op.ExtInst and inst.words[0] in (Std450.Modf, Std450.Frexp) and is_std450(inst):
                self.return_both(inst)
            elif is_atomic(op):
                root = root_of(inst.args[0])
                if root.op != Op.Variable:
                    raise lacks("atomics on an image" if root.op == Op.ImageTexelPointer else "buffer addresses", inst)
                facts.written.add(root)
                facts.atomics.setdefault(root, []).append(inst.args[0])
                facts.orders = facts.orders or integer_value(inst.args[2]) != 0
            elif op == Op.ImageRead or op == Op.ImageWrite:
                (facts.read if op == Op.ImageRead else facts.written).add(handle_roots(inst.args[0])[0])
            elif op == Op.ControlBarrier:
                facts.barriers = True
                facts.orders = facts.orders or integer_value(inst.args[-2]) != Scope.Workgroup
            elif op == Op.MemoryBarrier:
                facts.fenced |= integer_value(inst.args[-1])
                facts.orders = True
            elif op == Op.Kill or op == Op.TerminateInvocation or op == Op.DemoteToHelperInvocation:
                facts.discards = True
            elif op != Op.Load:
                inst = self.evaluation.check(inst, out)
            out.append(inst)
        if len(out) > len(label.body):
            self.program.overlay.set_body(label, out)

    def return_both(self, inst: Inst) -> None:
        """`modf` and `frexp` give a struct in WGSL, as their other forms in SPIR-V do."""
        self.program.overlay.own()
        pointer = inst.args[2]
        type = Inst(Op.TypeStruct, None, [inst.result_type, pointee(pointer)], EMPTY)
        type.add_name("Parts")
        type.add_name("fraction", 0)
        type.add_name("whole" if inst.words[0] == Std450.Modf else "exponent", 1)
        number = Std450.ModfStruct if inst.words[0] == Std450.Modf else Std450.FrexpStruct
        both = derived(inst, Op.ExtInst, type, inst.args[:2], [number])
        second = derived(inst, Op.CompositeExtract, pointee(pointer), [both], [1])
        self.out += [both, second, derived(inst, Op.Store, None, [pointer, second], EMPTY)]
        self.facts.written.add(root_of(pointer))
        inst.op, inst.args, inst.words = Op.CompositeExtract, [both], [0]
