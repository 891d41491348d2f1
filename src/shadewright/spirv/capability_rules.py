"""The capabilities that the specifications ask for in prose, which the grammar does not show."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.spirv.declarations import Declarations
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import is_array, scalar_of, without_arrays
from shadewright.spirv.spec import (
    BuiltIn,
    Capability,
    CooperativeMatrixLayout,
    Decoration,
    Dim,
    ExecutionModel,
    FPEncoding,
    GroupOperation,
    ImageFormat,
    ImageOperands,
    Op,
    RayFlags,
    Scope,
    Std450,
    StorageClass,
)

_NONE: Final = -1

# Dimension: the capability when sampled, and when used for storage.
_DIMENSIONS: Final = {
    Dim.Dim1D: (Capability.Sampled1D, Capability.Image1D),
    Dim.Rect: (Capability.SampledRect, Capability.ImageRect),
    Dim.Buffer: (Capability.SampledBuffer, Capability.ImageBuffer),
}
# Width: the capability to add atomically, and to take a minimum or maximum.
_FLOAT_ATOMICS: Final = {
    16: (Capability.AtomicFloat16AddEXT, Capability.AtomicFloat16MinMaxEXT),
    32: (Capability.AtomicFloat32AddEXT, Capability.AtomicFloat32MinMaxEXT),
    64: (Capability.AtomicFloat64AddEXT, Capability.AtomicFloat64MinMaxEXT),
}
# Drivers and other compilers take dynamic indexing of the remaining kinds of descriptor for granted.
_DYNAMIC_INDEXING: Final = {
    Capability.InputAttachmentArrayNonUniformIndexing: Capability.InputAttachmentArrayDynamicIndexing,
    Capability.UniformTexelBufferArrayNonUniformIndexing: Capability.UniformTexelBufferArrayDynamicIndexing,
    Capability.StorageTexelBufferArrayNonUniformIndexing: Capability.StorageTexelBufferArrayDynamicIndexing,
    Capability.StorageTensorArrayNonUniformIndexingARM: Capability.StorageTensorArrayDynamicIndexingARM,
}
_RAY_FLAGS_OPERAND: Final = {
    Op.TraceRayKHR: 1,
    Op.TraceRayMotionNV: 1,
    Op.RayQueryInitializeKHR: 2,
    Op.HitObjectTraceRayNV: 2,
    Op.HitObjectTraceRayEXT: 2,
}
_UNUSUAL_RAY_FLAGS: Final = RayFlags.SkipTrianglesKHR | RayFlags.SkipAABBsKHR | RayFlags.ForceOpacityMicromap2StateEXT

RULED_OPS: Final = [
    *[Op.TypeInt, Op.TypeFloat, Op.TypeVector, Op.TypeImage, Op.TypeCooperativeMatrixKHR, Op.Variable, Op.ExtInst],
    *[Op.ImageRead, Op.ImageSparseRead, Op.ImageWrite, Op.ImageGather, Op.ImageSparseGather, Op.Dot],
    *[Op.Select, Op.Phi, Op.FunctionCall, Op.FunctionParameter, Op.ConstantNull, Op.PtrAccessChain],
    *[Op.PtrEqual, Op.PtrNotEqual, Op.PtrDiff, Op.SpecConstantOp],
    *[Op.CooperativeMatrixLoadKHR, Op.CooperativeMatrixStoreKHR],
    *range(Op.AtomicLoad, Op.AtomicXor + 1),
    *[Op.AtomicFAddEXT, Op.AtomicFMinEXT, Op.AtomicFMaxEXT],
    *range(Op.ConvertFToU, Op.FConvert + 1),
    *range(Op.GroupIAdd, Op.GroupSMax + 1),
    *range(Op.GroupIAddNonUniformAMD, Op.GroupSMaxNonUniformAMD + 1),
    *range(Op.GroupNonUniformIAdd, Op.GroupNonUniformLogicalXor + 1),
    *range(Op.SDot, Op.SUDotAccSat + 1),
    *_RAY_FLAGS_OPERAND,
]


def apply(needs: Declarations, inst: Inst) -> bool:
    """Applies the rule for one of RULED_OPS. True if that leaves nothing for the grammar to add."""
    op = inst.op
    if op == Op.ExtInst:
        if Std450.InterpolateAtCentroid <= inst.words[0] <= Std450.InterpolateAtOffset:
            if inst.args[0].string() == "GLSL.std.450":
                needs.capability(Capability.InterpolationFunction, inst)
        elif inst.words[0] == Std450.FrexpStruct and inst.args[0].string() == "GLSL.std.450":
            if scalar_of(inst.result_type.args[1]).words[0] == 16:
                needs.extension("SPV_AMD_gpu_shader_int16")
    elif op == Op.Variable:
        _variable(needs, inst)
    elif op in (Op.FunctionCall, Op.FunctionParameter, Op.Select, Op.Phi, Op.ConstantNull, Op.PtrAccessChain):
        if inst.result_type.op == Op.TypePointer:
            variable_pointer(needs, inst.result_type, inst)
    elif op == Op.Dot:
        if _encoding(inst.result_type) == FPEncoding.BFloat16KHR:
            needs.capability(Capability.BFloat16DotProductKHR, inst)
    elif Op.ConvertFToU <= op <= Op.FConvert:
        result = inst.result_type
        if result.op == Op.TypeCooperativeMatrixKHR and result.args[4].words != inst.args[0].result_type.args[4].words:
            needs.capability(Capability.CooperativeMatrixConversionsNV, inst)
    elif op in (Op.TypeInt, Op.TypeFloat, Op.TypeVector, Op.TypeCooperativeMatrixKHR):
        _numeric_type(needs, inst)
    elif op == Op.TypeImage:
        _image_type(needs, inst)
    elif op in (Op.ImageRead, Op.ImageSparseRead, Op.ImageWrite):
        _image_access(needs, inst)
    elif op == Op.ImageGather or op == Op.ImageSparseGather:
        if inst.words and inst.words[0] & (ImageOperands.Bias | ImageOperands.Lod):
            needs.capability(Capability.ImageGatherBiasLodAMD, inst)
    elif Op.AtomicLoad <= op <= Op.AtomicXor or op in (Op.AtomicFAddEXT, Op.AtomicFMinEXT, Op.AtomicFMaxEXT):
        _atomic(needs, inst)
    elif Op.GroupNonUniformIAdd <= op <= Op.GroupNonUniformLogicalXor:
        if inst.words[0] <= GroupOperation.ExclusiveScan:
            needs.capability(Capability.GroupNonUniformArithmetic, inst)
    elif Op.SDot <= op <= Op.SUDotAccSat:
        needs.capability(_dot_product_input(inst.args[0].result_type), inst)
    elif Op.PtrEqual <= op <= Op.PtrDiff:
        variable_pointer(needs, inst.args[0].result_type, inst)
    elif op == Op.CooperativeMatrixLoadKHR or op == Op.CooperativeMatrixStoreKHR:
        layout = inst.args[1 if op == Op.CooperativeMatrixLoadKHR else 2]
        if layout.words and layout.words[0] > CooperativeMatrixLayout.ColumnMajorKHR:
            needs.capability(Capability.CooperativeMatrixLayoutsARM, inst)
    elif op == Op.SpecConstantOp:
        if inst.words[0] == Op.UConvert and needs.module.version < 0x10400 and Capability.Shader in needs.capabilities:
            needs.extension("SPV_AMD_gpu_shader_int16")
    elif op in _RAY_FLAGS_OPERAND:
        flags = inst.args[_RAY_FLAGS_OPERAND[op]]
        if flags.op == Op.Constant:
            needs.enumerant("RayFlags", flags.words[0] & _UNUSUAL_RAY_FLAGS, inst)
    elif Capability.Shader in needs.capabilities:  # a kernel's group operation, which AMD lends to shaders
        needs.capability(Capability.Groups, inst)
        needs.extension("SPV_AMD_shader_ballot")
        return True
    return False


def _encoding(type: Inst) -> int:
    return type.words[1] if type.op == Op.TypeFloat and len(type.words) > 1 else _NONE


def _numeric_type(needs: Declarations, type: Inst) -> None:
    if type.op == Op.TypeVector:
        if type.words[0] > 4:
            shader = Capability.Shader in needs.capabilities
            needs.capability(Capability.LongVectorEXT if shader else Capability.Vector16, type)
    elif type.op == Op.TypeCooperativeMatrixKHR:
        encoding = _encoding(type.args[0])
        if encoding == FPEncoding.BFloat16KHR:
            needs.capability(Capability.BFloat16CooperativeMatrixKHR, type)
        elif encoding != _NONE:
            needs.capability(Capability.Float8CooperativeMatrixEXT, type)
    elif type.words[0] == 64:
        needs.capability(Capability.Int64 if type.op == Op.TypeInt else Capability.Float64, type)


def _image_type(needs: Declarations, image: Inst) -> None:
    dim, _, arrayed, multisampled, sampled = image.words[:5]
    storage = sampled == 2
    texel = image.args[0]
    if Capability.Kernel in needs.capabilities:
        needs.capability(Capability.ImageBasic, image)
    if dim in _DIMENSIONS:
        needs.capability(_DIMENSIONS[dim][1] if storage else _DIMENSIONS[dim][0], image)
    elif dim == Dim.Cube and arrayed:
        needs.capability(Capability.ImageCubeArray if storage else Capability.SampledCubeArray, image)
    if multisampled and storage and dim != Dim.SubpassData and dim != Dim.TileImageDataEXT:
        needs.capability(Capability.StorageImageMultisample, image)
        if arrayed:
            needs.capability(Capability.ImageMSArray, image)
    if texel.op == Op.TypeInt and texel.words[0] == 64:
        needs.capability(Capability.Int64ImageEXT, image)
    elif texel.op == Op.TypeFloat and texel.words[0] == 16:
        needs.capability(Capability.Float16ImageAMD, image)


def _image_access(needs: Declarations, inst: Inst) -> None:
    image = inst.args[0].result_type
    shader = Capability.Shader in needs.capabilities
    if shader and image.words[5] == ImageFormat.Unknown and image.words[0] != Dim.SubpassData:
        if inst.op == Op.ImageWrite:
            needs.capability(Capability.StorageImageWriteWithoutFormat, inst)
        else:
            needs.capability(Capability.StorageImageReadWithoutFormat, inst)
    if inst.words and inst.words[0] & ImageOperands.Lod:
        needs.capability(Capability.ImageReadWriteLodAMD if shader else Capability.ImageMipmap, inst)


def _atomic(needs: Declarations, inst: Inst) -> None:
    type = inst.args[3].result_type if inst.op == Op.AtomicStore else inst.result_type
    if type.op == Op.TypeVector:
        needs.capability(Capability.AtomicFloat16VectorNV, inst)
    elif type.op == Op.TypeInt and type.words[0] == 64:
        needs.capability(Capability.Int64Atomics, inst)
    elif inst.op > Op.AtomicXor and type.words[0] in _FLOAT_ATOMICS:
        add, min_max = _FLOAT_ATOMICS[type.words[0]]
        needs.capability(add if inst.op == Op.AtomicFAddEXT else min_max, inst)


def _dot_product_input(type: Inst) -> int:
    if type.op != Op.TypeVector:
        return Capability.DotProductInput4x8BitPacked
    if type.words[0] == 4 and scalar_of(type).words[0] == 8:
        return Capability.DotProductInput4x8Bit
    return Capability.DotProductInputAll


def _variable(needs: Declarations, variable: Inst) -> None:
    storage = variable.words[0]
    pointee = variable.result_type.args[0]
    if storage == StorageClass.Workgroup:
        if pointee.has(Decoration.Block):
            needs.capability(Capability.WorkgroupMemoryExplicitLayoutKHR, variable)
    elif pointee.op == Op.TypeRuntimeArray:
        needs.capability(Capability.RuntimeDescriptorArray, variable)


def variable_pointer(needs: Declarations, type: Inst, inst: Inst) -> None:
    """For a pointer that is chosen, compared, loaded or passed, where logical addressing would not allow it."""
    storage = type.words[0]
    if storage == StorageClass.StorageBuffer:
        choices = inst.args[1:] if inst.op == Op.Select else inst.args[::2] if inst.op == Op.Phi else []
        several = len({_base(pointer) for pointer in choices if pointer.op != Op.ConstantNull} - {inst}) > 1
        needs.capability(Capability.VariablePointers if several else Capability.VariablePointersStorageBuffer, inst)
    elif storage == StorageClass.Workgroup and inst.op != Op.FunctionParameter:
        if Capability.Shader in needs.capabilities:
            needs.capability(Capability.VariablePointers, inst)


def _base(pointer: Inst) -> Inst:
    while Op.AccessChain <= pointer.op <= Op.PtrAccessChain:
        pointer = pointer.args[0]
    return pointer


def _indexing_capability(pointer: Inst) -> int:
    """What non-uniform indexing of the descriptors that a pointer type leads to needs."""
    if pointer.op != Op.TypePointer or not is_array(pointer.args[0]):
        return _NONE
    storage = pointer.words[0]
    if storage not in (StorageClass.UniformConstant, StorageClass.Uniform, StorageClass.StorageBuffer):
        return _NONE
    type = without_arrays(pointer.args[0])
    if type.has(Decoration.Block) and storage == StorageClass.Uniform:
        return Capability.UniformBufferArrayNonUniformIndexing
    if type.has(Decoration.Block) or type.has(Decoration.BufferBlock):
        return Capability.StorageBufferArrayNonUniformIndexing
    if type.op == Op.TypeTensorARM:
        return Capability.StorageTensorArrayNonUniformIndexingARM
    if type.op == Op.TypeSampler:
        return Capability.SampledImageArrayNonUniformIndexing
    image = type.args[0] if type.op == Op.TypeSampledImage else type
    if image.op != Op.TypeImage:
        return _NONE
    if image.words[0] == Dim.SubpassData:
        return Capability.InputAttachmentArrayNonUniformIndexing
    if image.words[0] == Dim.Buffer:
        if image.words[4] == 2:
            return Capability.StorageTexelBufferArrayNonUniformIndexing
        return Capability.UniformTexelBufferArrayNonUniformIndexing
    if image.words[4] == 2:
        return Capability.StorageImageArrayNonUniformIndexing
    return Capability.SampledImageArrayNonUniformIndexing


def dynamic_index(needs: Declarations, chain: Inst) -> None:
    """For an access chain whose first index is not a constant."""
    pointer = chain.args[0].result_type
    if pointer.words[0] != StorageClass.Function:
        capability = _indexing_capability(pointer)
        if capability != _NONE and chain.args[1].has(Decoration.NonUniform):
            needs.capability(capability, chain)
        elif capability in _DYNAMIC_INDEXING and not chain.has(Decoration.NonUniform):
            needs.capability(_DYNAMIC_INDEXING[capability], chain)


def non_uniform(needs: Declarations, inst: Inst) -> None:
    """Follows a NonUniform value back to the arrays of descriptors that it was taken from."""
    pending = [inst]
    for value in pending:  # grows as it goes
        if value.op == Op.AccessChain or value.op == Op.InBoundsAccessChain:
            capability = _indexing_capability(value.args[0].result_type)
            if capability != _NONE and len(value.args) > 1 and value.args[1].op != Op.Constant:
                needs.capability(capability, inst)
        elif value.op not in (Op.Load, Op.CopyObject, Op.Image, Op.SampledImage, Op.ImageTexelPointer):
            continue
        for source in value.args[: 2 if value.op == Op.SampledImage else 1]:
            if not source.has(Decoration.NonUniform) and source not in pending:
                pending.append(source)


def built_in(needs: Declarations, which: int, stages: list[int], user: Inst) -> None:
    needs.enumerant("BuiltIn", which, user)
    if which == BuiltIn.PrimitiveId and ExecutionModel.Fragment in stages and len(stages) > 1:
        needs.any_capability((Capability.Geometry, Capability.Tessellation, Capability.MeshShadingEXT), user)
    if which != BuiltIn.PointSize and which != BuiltIn.Layer and which != BuiltIn.ViewportIndex:
        return
    for stage in stages:
        if which == BuiltIn.PointSize:
            if stage == ExecutionModel.Geometry:
                needs.capability(Capability.GeometryPointSize, user)
            elif stage == ExecutionModel.TessellationControl or stage == ExecutionModel.TessellationEvaluation:
                needs.capability(Capability.TessellationPointSize, user)
        elif stage <= ExecutionModel.TessellationEvaluation:
            if needs.module.version < 0x10500:
                needs.capability(Capability.ShaderViewportIndexLayerEXT, user)
            else:
                layer = which == BuiltIn.Layer
                needs.capability(Capability.ShaderLayer if layer else Capability.ShaderViewportIndex, user)


def imported_set(needs: Declarations, imported: Inst) -> None:
    name = imported.string()
    if name.startswith("SPV_"):
        needs.extension(name)
    elif name.startswith("NonSemantic.") and needs.module.version < 0x10600:
        needs.extension("SPV_KHR_non_semantic_info")


def device_scope(needs: Declarations) -> None:
    """For a module under the Vulkan memory model."""
    from shadewright.spirv.operands import describe

    for inst in needs.module.instructions():
        scopes = [arg for arg in inst.args if arg.op == Op.Constant and arg.words == [Scope.Device]]
        if scopes and inst.op != Op.ReadClockKHR:
            if any(slot.kind == "IdScope" and inst.args[slot.index] in scopes for slot in describe(inst).slots):
                needs.capability(Capability.VulkanMemoryModelDeviceScope, inst)
                return
