"""What Vulkan does not allow of resources and pointers, and the errors for what `legalize` cannot resolve."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.passes.effects import is_chain
from shadewright.passes.resources import is_handle, resource_types
from shadewright.source.diagnostics import Diagnostic, failure
from shadewright.source.token import Token
from shadewright.spirv.forms import form_of
from shadewright.spirv.graph import Inst, Module
from shadewright.spirv.layout import without_arrays
from shadewright.spirv.spec import ImageOperands, Op, StorageClass

_PASSABLE: Final = (
    StorageClass.Function,
    StorageClass.Private,
    StorageClass.Workgroup,
    StorageClass.UniformConstant,
    StorageClass.AtomicCounter,
)
_GATHERS: Final = (Op.ImageGather, Op.ImageDrefGather, Op.ImageSparseGather, Op.ImageSparseDrefGather)
# What may give a resource, or a pointer, only as long as it is yet to be resolved.
_CARRIERS: Final = (Op.Phi, Op.Select, Op.CompositeConstruct, Op.CompositeExtract, Op.CompositeInsert, Op.CopyLogical)


@final
class Rules:
    def __init__(self, module: Module) -> None:
        self.resources = resource_types(module)
        self.statics: set[Inst] = set()  # Private variables that hold resources, and uniform structs of them
        for inst in module.globals:
            if inst.op == Op.Variable and inst.result_type.args[0] in self.resources:
                if inst.words[0] == StorageClass.Private or is_resource_struct(inst):
                    self.statics.add(inst)

    def bars_calls(self, function: Inst) -> bool:
        """Whether the function's own signature is illegal."""
        for parameter in function.params:
            type = parameter.result_type
            if type in self.resources and (type.op != Op.TypePointer or not self.is_passable(type)):
                return True
        return function.type in self.resources

    def is_passable(self, pointer: Inst) -> bool:
        held = pointer.args[0]
        if pointer.words[0] == StorageClass.UniformConstant:
            return held.op != Op.TypeRuntimeArray and without_arrays(held).op != Op.TypeStruct
        return pointer.words[0] in _PASSABLE and held not in self.resources

    def offences(self, function: Inst) -> list[Inst]:
        return [inst for label in function.body for inst in label.body if self.offends(inst)]

    def offends(self, inst: Inst) -> bool:
        op = inst.op
        if op == Op.Load:
            if inst.type not in self.resources:
                return inst.args[0].op == Op.Undef
            return not is_handle(inst.result_type) or is_held_locally(inst.args[0])
        if op == Op.Store:
            return inst.args[1].type in self.resources or inst.args[0].op == Op.Undef
        if op == Op.Variable:
            return inst.result_type.args[0] in self.resources
        if is_chain(inst) or op == Op.ArrayLength:
            base = inst.args[0]
            if base.op == Op.Undef or base in self.statics:
                return True
            return base.result_type.words[0] == StorageClass.Function and base.result_type.args[0] in self.resources
        if op == Op.FunctionCall:
            return self.is_illegal_call(inst)
        if op == Op.ImageTexelPointer:
            return inst.args[0].result_type.op != Op.TypePointer or is_held_locally(inst.args[0])
        if (
            Op.ImageSampleImplicitLod <= op <= Op.ImageWrite
            or Op.ImageSparseSampleImplicitLod <= op <= Op.ImageSparseRead
        ):
            return has_varying_offset(inst) or _has_varying_component(inst)
        return op in _CARRIERS and inst.type in self.resources

    def is_illegal_call(self, call: Inst) -> bool:
        callee = call.args[0]
        for index, parameter in enumerate(callee.params):
            argument = call.args[index + 1]
            type = parameter.result_type
            if type.op == Op.TypePointer and type in self.resources:
                declared = argument.op == Op.Variable or argument.op == Op.FunctionParameter
                if argument.type is not type or not (declared or type.words[0] == StorageClass.UniformConstant):
                    return True
        return self.bars_calls(callee)

    def report(self, module: Module) -> None:
        """Raises the error for the most telling offence that is left. A gather may take an offset that varies."""
        left: list[Inst] = []
        for function in module.functions:
            for inst in self.offences(function):
                if inst.op in _GATHERS and has_varying_offset(inst) and inst.words[0] & ImageOperands.ConstOffset:
                    inst.words = [inst.words[0] ^ ImageOperands.ConstOffset | ImageOperands.Offset]
                if self.offends(inst):
                    left.append(inst)
            if self.bars_calls(function):
                left.append(function)
            for label in function.body:
                for inst in label.body:
                    if any(arg.op == Op.Undef and is_handle(arg.result_type) for arg in inst.args):
                        module.warnings.append(
                            Diagnostic("warning", "this uses a resource that was never set", inst.origin)
                        )
        if left:
            telling = [inst for inst in left if inst.op != Op.Variable and inst.op != Op.Store]
            worst = ([inst for inst in left if _has_varying_index(inst)] or telling or left)[0]
            raise failure(_explain(worst), _place(worst))


def is_resource_struct(inst: Inst) -> bool:
    if inst.op != Op.Variable or inst.words[0] != StorageClass.UniformConstant:
        return False
    return without_arrays(inst.result_type.args[0]).op == Op.TypeStruct


def is_held_locally(pointer: Inst) -> bool:
    return pointer.result_type.words[0] in (StorageClass.Function, StorageClass.Private)


def _has_varying_index(inst: Inst) -> bool:
    return is_chain(inst) and not all(_is_fixed(arg) for arg in inst.args[1:])


def has_varying_offset(inst: Inst) -> bool:
    mask = inst.words[0] if inst.words else 0
    if not mask & (ImageOperands.ConstOffset | ImageOperands.ConstOffsets):
        return False
    earlier = (mask & (ImageOperands.Bias | ImageOperands.Lod)).bit_count() + (2 if mask & ImageOperands.Grad else 0)
    return not _is_fixed(inst.args[form_of(inst.op).ids + earlier])


def _has_varying_component(inst: Inst) -> bool:
    return (inst.op == Op.ImageGather or inst.op == Op.ImageSparseGather) and not _is_fixed(inst.args[2])


def _is_fixed(value: Inst) -> bool:
    return Op.ConstantTrue <= value.op <= Op.SpecConstantOp


def _place(inst: Inst) -> Token | None:
    """A phi may have no origin of its own."""
    return next((each.origin for each in [inst] + inst.args if each.origin is not None), None)


def _explain(inst: Inst) -> str:
    if inst.op == Op.Function:
        return f"'{inst.name}' takes or returns a resource, so it must be inlined, and cannot be exported or recursive"
    if inst.op == Op.FunctionCall:
        return "this call passes a resource or a reference, so it must be inlined, which cannot be done here"
    if inst.args and inst.args[0].op == Op.Undef and inst.op not in _CARRIERS:
        return "this uses a buffer that was never set"
    if _has_varying_index(inst):
        return "the index must be a constant: this array of resources is too large, or used too freely, for it to vary"
    if inst.op >= Op.ImageSampleImplicitLod and inst.op not in _CARRIERS:
        return f"the {'offset' if has_varying_offset(inst) else 'component'} of this texture access must be a constant"
    return "which resource this is cannot be told before the shader runs; index one global array of resources instead"
