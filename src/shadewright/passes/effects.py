"""What an instruction may do besides giving its result. Whatever is not listed here has effects."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.passes.replace import REPLACED
from shadewright.spirv.graph import Inst
from shadewright.spirv.layout import without_arrays
from shadewright.spirv.spec import BuiltIn, Decoration, MemoryAccess, Op, Std450, StorageClass
from shadewright.spirv.words import string_words

# In order of strictness. All but EFFECT may be removed when their result is unused.
PURE: Final = 0  # the result depends on the operands alone
DERIVATIVE: Final = 1  # it depends on the neighbouring invocations' operands too: never move it across control flow
READS: Final = 2  # it reads memory that may be written: never move it across an EFFECT
PINNED: Final = 3  # it depends on where it stands, such as on which invocations are active: never move it
DEBUG: Final = 4  # it only describes the program
EFFECT: Final = 5

# Instructions of the debug information sets.
DEBUG_DECLARE: Final = 28
DEBUG_VALUE: Final = 29
_DEBUG_FUNCTION_DEFINITION: Final = 101

_GLSL_STD450: Final = string_words("GLSL.std.450")
_DEBUG_SETS: Final = ("NonSemantic.Shader.DebugInfo.", "OpenCL.DebugInfo.", "DebugInfo")
# (first opcode, last opcode, effect); a later row overrides an earlier one.
_RANGES: Final = [
    (Op.Nop, Op.Undef, PURE),
    (Op.Line, Op.Line, DEBUG),
    (Op.NoLine, Op.NoLine, DEBUG),
    (Op.Variable, Op.Variable, PINNED),
    (Op.ImageTexelPointer, Op.ImageTexelPointer, PURE),
    (Op.AccessChain, Op.InBoundsPtrAccessChain, PURE),
    (Op.VectorExtractDynamic, Op.BitCount, PURE),
    (Op.ImageSampleImplicitLod, Op.ImageSampleImplicitLod, DERIVATIVE),
    (Op.ImageSampleDrefImplicitLod, Op.ImageSampleDrefImplicitLod, DERIVATIVE),
    (Op.ImageSampleProjImplicitLod, Op.ImageSampleProjImplicitLod, DERIVATIVE),
    (Op.ImageSampleProjDrefImplicitLod, Op.ImageSampleProjDrefImplicitLod, DERIVATIVE),
    (Op.ImageGather, Op.ImageDrefGather, DERIVATIVE),  # with a bias, a gather takes derivatives
    (Op.ImageRead, Op.ImageRead, READS),
    (Op.ImageWrite, Op.ImageWrite, EFFECT),
    (Op.ImageQueryLod, Op.ImageQueryLod, DERIVATIVE),
    (Op.DPdx, Op.FwidthCoarse, DERIVATIVE),
    (Op.Phi, Op.Phi, PINNED),
    (Op.GroupAll, Op.GroupSMax, PINNED),
    (Op.ImageSparseSampleImplicitLod, Op.ImageSparseDrefGather, DERIVATIVE),
    (Op.ImageSparseTexelsResident, Op.ImageSparseTexelsResident, PURE),
    (Op.ImageSparseRead, Op.ImageSparseRead, READS),
    (Op.GroupNonUniformElect, Op.GroupNonUniformQuadSwap, PINNED),
    (Op.CopyLogical, Op.PtrDiff, PURE),
    (Op.SubgroupBallotKHR, Op.SubgroupFirstInvocationKHR, PINNED),
    (Op.SubgroupAllKHR, Op.SubgroupReadInvocationKHR, PINNED),
    (Op.ConvertUToAccelerationStructureKHR, Op.ConvertUToAccelerationStructureKHR, PURE),
    (Op.SDot, Op.SUDotAccSat, PURE),
    (Op.CompositeConstructReplicateEXT, Op.CompositeConstructReplicateEXT, PURE),
    (Op.IsHelperInvocationEXT, Op.IsHelperInvocationEXT, PINNED),
    (Op.RayQueryGetIntersectionTypeKHR, Op.RayQueryGetIntersectionTypeKHR, READS),
    (Op.RayQueryGetRayTMinKHR, Op.RayQueryGetIntersectionWorldToObjectKHR, READS),
]


def _effects_by_opcode() -> list[int]:
    effects = [EFFECT] * (max([last for _, last, _ in _RANGES]) + 1)
    for first, last, effect in _RANGES:
        for op in range(first, last + 1):
            effects[op] = effect
    return effects


_BY_OPCODE: Final = _effects_by_opcode()


def effect_of(inst: Inst) -> int:
    op = inst.op
    if op == Op.Load:
        return EFFECT if inst.words and not is_plain_access(inst) else load_effect(inst.args[0])
    if op == Op.ExtInst:
        if not is_std450(inst):
            return DEBUG if inst.args[0].string().startswith(_DEBUG_SETS) else EFFECT
        number = inst.words[0]
        if number == Std450.Modf or number == Std450.Frexp:
            return EFFECT
        return DERIVATIVE if Std450.InterpolateAtCentroid <= number <= Std450.InterpolateAtOffset else PURE
    return _BY_OPCODE[op] if op < len(_BY_OPCODE) else EFFECT


def is_std450(inst: Inst) -> bool:
    """Whether an OpExtInst is of GLSL.std.450."""
    words = inst.args[0].words
    return words[0] == _GLSL_STD450[0] and words == _GLSL_STD450


def defines_function(inst: Inst) -> bool:
    """Whether it is the debug instruction that names its own function, and must stay in the first block."""
    return inst.op == Op.ExtInst and inst.words[0] == _DEBUG_FUNCTION_DEFINITION and effect_of(inst) == DEBUG


def is_plain_access(inst: Inst) -> bool:
    """Whether a load or store is neither volatile nor part of the Vulkan memory model's ordering."""
    return not inst.words or inst.words[0] & ~(MemoryAccess.Aligned | MemoryAccess.Nontemporal) == 0


def is_chain(inst: Inst) -> bool:
    return inst.op == Op.AccessChain or inst.op == Op.InBoundsAccessChain


def root_of(pointer: Inst) -> Inst:
    """The variable, parameter or other pointer that a chain of accesses starts from."""
    while is_chain(pointer) or pointer.op == Op.CopyObject or pointer.op == REPLACED:
        pointer = pointer.args[0]
    return pointer


def load_effect(pointer: Inst) -> int:
    """PURE for memory that no shader writes, EFFECT where every load counts, else READS."""
    root = root_of(pointer)
    storage = root.result_type.words[0]
    if storage == StorageClass.UniformConstant or storage == StorageClass.PushConstant:
        return PURE
    if storage == StorageClass.Function or storage == StorageClass.Private or root.op == Op.Undef:
        return READS
    if root.op != Op.Variable or _is_volatile(root):
        return EFFECT
    if storage == StorageClass.Input:
        built_in = root.decoration(Decoration.BuiltIn)
        return READS if built_in == BuiltIn.HelperInvocation or built_in == BuiltIn.RayTmaxKHR else PURE
    block = without_arrays(root.result_type.args[0])
    if storage == StorageClass.Uniform and block.has(Decoration.Block):
        return PURE
    return EFFECT if _is_volatile(block) else READS


def _is_volatile(inst: Inst) -> bool:
    for note in inst.notes:
        if note.kind == Decoration.Volatile or note.kind == Decoration.Coherent:
            return True
    return False
