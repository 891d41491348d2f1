"""SPIR-V assembly."""

import re

import shadewright as sw
from fuzzing import checks, mutators, target_spirv
from fuzzing.driver import Fault

mutate = mutators.token_mutator(
    'OpUnknown( OpUnknown(1,1) ! !0 !65536 !0x10000 % = " "a" "\\"" ; | None OpLine OpNop OpLabel OpFunctionEnd',
    "OpTypeInt OpTypeFloat OpTypeVector OpTypeMatrix OpTypeArray OpTypeStruct OpTypePointer OpTypeForwardPointer",
    "OpConstant OpSpecConstant OpConstantComposite OpSpecConstantOp OpConstantNull OpUndef OpVariable OpSwitch",
    "OpFAdd OpFMul OpIAdd OpSDiv OpDot OpLoad OpExtInst OpPhi OpAccessChain OpCompositeExtract OpSelect",
    "OpName OpMemberName OpDecorate OpMemberDecorate OpDecorateId OpDecorateString OpGroupDecorate OpString",
    "Function Private Input Output Uniform UniformConstant StorageBuffer PushConstant Workgroup",
    "Location Binding Offset BuiltIn SpecId ArrayStride MatrixStride Block Flat LinkageAttributes UniformId",
    "None Lod Bias Grad|Offset Aligned Volatile|Aligned Unroll DependencyLength",
    "0 1 8 16 32 64 4096 -0 1.5 .5 1e39 1e-50 1e99999999999 0x1p128 0x1.8p+128 0x1p-9999999999 0x 0x.p 08 1_0 +1 inf",
)


def seeds(folder):
    texts = [sw.disassemble(sw.Module.from_bytes(data)) for data in target_spirv.seeds(folder) if len(data) < 1600]
    return [re.sub("(?m)^ +", "", text).encode(errors="replace") for text in texts]


def run(data):
    rng = checks.chooser(data)
    try:
        module = sw.compile(data, "spvasm")
    except sw.CompileError as error:
        return checks.check_refusal(error)
    if rng.random() < 0.15:
        again = sw.assemble(sw.disassemble(module, raw_ids=True))
        if again.to_bytes()[20:] != module.to_bytes()[20:]:
            raise Fault("its text does not give the same words")
    try:
        module.verify(True)
    except sw.CompileError as error:
        return checks.check_refusal(error)
    if rng.random() < 0.2:
        target_spirv.consume(module, rng)
    return True
