"""Modules that have the right form and still make no sense. spirv-val confirms that each is damaged."""

import struct
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import reference
import spirv_giants as giants
from fuzzing.checks import spirv_val
from spirv_samples import FRAGMENT

import shadewright as sw
from shadewright.cli.main import main
from shadewright.spirv.picture import to_dot
from shadewright.spirv.spec import Op

SOUND = """OpCapability Shader
%std = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %out
OpExecutionMode %main OriginUpperLeft
OpDecorate %out Location 0
OpMemberDecorate %s 1 RelaxedPrecision
%void = OpTypeVoid
%bool = OpTypeBool
%f = OpTypeFloat 32
%u = OpTypeInt 32 0
%v2 = OpTypeVector %f 2
%v4 = OpTypeVector %f 4
%one = OpConstant %u 1
%two = OpConstant %u 2
%none = OpConstant %u 0
%half = OpConstant %f 0.5
%uv = OpConstantComposite %v2 %half %half
%array = OpTypeArray %f %two
%s = OpTypeStruct %f %array
%ps = OpTypePointer Function %s
%pf = OpTypePointer Function %f
%po = OpTypePointer Output %f
%image = OpTypeImage %f 2D 0 0 0 1 Unknown
%sampled = OpTypeSampledImage %image
%pt = OpTypePointer UniformConstant %sampled
%fn = OpTypeFunction %void
%ffn = OpTypeFunction %f %f
%out = OpVariable %po Output
%texture = OpVariable %pt UniformConstant
%main = OpFunction %void None %fn
%start = OpLabel
%x = OpVariable %ps Function
%p = OpAccessChain %pf %x %one %one
%a = OpLoad %f %p
%t = OpLoad %sampled %texture
%texel = OpImageSampleExplicitLod %v4 %t %uv Lod %half
%pair = OpVectorShuffle %v2 %texel %uv 0 5
%b = OpCompositeExtract %f %pair 1
%c = OpFOrdLessThan %bool %a %b
OpBranch %loop
%loop = OpLabel
%i = OpPhi %f %a %start %j %latch
OpLoopMerge %done %latch None
OpBranchConditional %c %body %done
%body = OpLabel
OpSelectionMerge %joined None
OpBranchConditional %c %then %joined
%then = OpLabel
%root = OpExtInst %f %std Sqrt %i
OpBranch %joined
%joined = OpLabel
%sum = OpFAdd %f %i %half
OpBranch %latch
%latch = OpLabel
%j = OpFunctionCall %f %g %sum
OpBranch %loop
%done = OpLabel
OpStore %out %i
OpReturn
OpFunctionEnd
%g = OpFunction %f None %ffn
%n = OpFunctionParameter %f
%first = OpLabel
OpReturnValue %n
OpFunctionEnd"""
# What is replaced, by what, and the start of the message about that line.
DAMAGE = [
    ('%main "main" %out', '%g "main" %out', "OpEntryPoint needs a function with no parameters"),
    ("OpMemberDecorate %s 1", "OpMemberDecorate %s 2", "OpMemberDecorate names a member that its target lacks"),
    ("%v2 = OpTypeVector %f", "%v2 = OpTypeVector %void", "OpTypeVector cannot be made of that type"),
    ("OpTypeArray %f %two", "OpTypeArray %f %none", "OpTypeArray needs a length of at least 1"),
    ("OpTypeArray %f %two", "OpTypeArray %f %half", "OpTypeArray needs an integer that is constant as operand 2"),
    ("%ps = OpTypePointer Function %s", "%ps = OpTypePointer Function %ps", "OpTypePointer needs a type that is"),
    ("%v2 %half %half", "%v2 %half", "OpConstantComposite has operands that do not fit"),
    ("%v2 %half %half", "%v2 %half %uv", "OpConstantComposite has no value as operand 2"),
    ("%ps Function", "%ps Private", "OpVariable and its type have different storage classes"),
    ("%x %one %one", "%x %two %one", "OpAccessChain needs the constant number of a member"),
    ("%x %one %one", "%x %one %one %one", "OpAccessChain has too many indices"),
    ("%a = OpLoad %f", "%a = OpLoad %u", "OpLoad needs a value of the type that operand 1 holds"),
    ("%a = OpLoad %f", "%a = OpLoad %half", "OpLoad needs a type"),
    ("%t %uv Lod", "%t %half Lod", "OpImageSampleExplicitLod needs a coordinate of 2 components"),
    ("Lod %half", "Lod %uv", "OpImageSampleExplicitLod has the wrong type for operand 3"),
    ("%uv 0 5", "%uv 0 6", "OpVectorShuffle has an index that is out of range"),
    ("%pair 1", "%pair 2", "OpCompositeExtract has an index that is out of range"),
    ("%a %start %j %latch", "%a %start", "OpPhi must name each block"),
    ("%a %start %j %latch", "%j %start %j %latch", "OpPhi needs as operand 1 a value"),
    ("OpLoopMerge %done", "OpLoopMerge %loop", "OpLoopMerge needs a merge block of its own"),
    (
        "OpBranch %loop",
        "OpBranchConditional %c %loop %other\n%other = OpLabel OpKill",
        "OpBranchConditional has no OpSelectionMerge before it",
    ),
    ("%c %then %joined", "%a %then %joined", "OpBranchConditional needs a boolean as operand 1"),
    ("Sqrt %i", "Sqrt %one", "OpExtInst needs a value of the same type as the result as operand 2"),
    ("OpBranch %joined", "OpBranch %body", "OpBranch enters or leaves a construct"),
    ("OpBranch %joined", "OpBranch %first", "OpBranch must name a block of its function"),
    ("OpFAdd %f %i %half", "OpFAdd %f %root %half", "OpFAdd has no value as operand 1"),
    ("OpFAdd %f %i %half", "OpFAdd %f %i %sum", "OpFAdd has no value as operand 2"),
    ("%g %sum", "%g", "OpFunctionCall does not fit"),
    ("OpStore %out %i", "OpKill", "OpKill is out of place"),
    ("%f None %ffn", "%f None %fn", "OpFunction has a result or parameters that differ"),
    ("OpReturnValue %n", "OpReturnValue %a", "OpReturnValue has no value as operand 1"),
    ("OpReturnValue %n", "OpReturnValue %one", "OpReturnValue does not fit"),
]
FUNCTIONS = [sw.optimize, sw.reflect, sw.to_hlsl, sw.to_glsl, sw.to_wgsl, sw.to_amdgpu, to_dot]
FUNCTIONS += [lambda module: sw.host_structs(module, "c")]


def offset_of_line(binary, line):
    at = 5
    for _ in range(line - 1):
        at += struct.unpack_from("<I", binary, 4 * at)[0] >> 16
    return at


def test_the_sound_module_passes():
    module = sw.assemble(SOUND, target_env="spv1.0")
    assert spirv_val(module.to_bytes(), "spv1.0") == ""
    assert all(function(module) for function in FUNCTIONS if function is not sw.to_amdgpu)


@pytest.mark.parametrize(("old", "new", "message"), DAMAGE)
def test_damage_is_refused_at_its_word_or_line(old, new, message):
    line = SOUND[: SOUND.index(old)].count("\n") + 1
    module = sw.assemble(SOUND.replace(old, new, 1), target_env="spv1.0")
    binary = module.to_bytes()
    assert spirv_val(binary, "spv1.0")
    damaged = sw.Module.from_bytes(binary)
    for function in FUNCTIONS:
        with pytest.raises(sw.CompileError, match=f"word {offset_of_line(binary, line)}: {message}"):
            function(damaged)
    assert damaged.to_bytes() == binary and sw.disassemble(damaged)
    with pytest.raises(sw.CompileError, match=message) as raised:
        module.verify()
    assert raised.value.diagnostics[0].line == line


@pytest.mark.parametrize(
    "command",
    ["check", "reflect", "structs", "graph", "isa", "spirv-cross", "compile -O --to spvasm"]
    + [f"compile --to {target}" for target in ("hlsl", "glsl", "wgsl")],
)
def test_every_command_names_the_file_and_the_word(command, tmp_path, capfd):
    path = tmp_path / "bad.spv"
    path.write_bytes(sw.assemble(SOUND.replace("%pair 1", "%pair 2")).to_bytes())
    assert main([*command.split(), str(path)]) == 1
    assert "bad.spv: error: word " in capfd.readouterr().err


def test_an_unknown_instruction_can_be_reflected_but_not_translated():
    module = sw.assemble(SOUND.replace("OpStore %out %i", "OpUnknown(9999, 2) 7"))
    assert sw.reflect(module).entry_points[0].name == "main"
    with pytest.raises(sw.CompileError, match="opcode 9999 is no instruction that we know"):
        sw.to_glsl(module)


def test_debug_lines_may_follow_a_terminator():
    binary = reference.assemble(SOUND.replace("OpReturn\n", "OpReturn\nOpNoLine\n"), "spv1.0")
    module = sw.Module.from_bytes(reference.validate(binary, env="spv1.0"))
    assert module.to_bytes() == binary and len(module.clone().to_bytes()) == len(binary)
    assert "texture" in sw.to_glsl(module)
    reference.validate(sw.optimize(module).to_bytes(), env="spv1.0")


def test_an_edit_is_checked_again():
    module = sw.assemble(SOUND)
    sw.reflect(module)
    editor = module.edit()
    (total,) = editor.walk(Op.FAdd)
    (total.operand_2,) = editor.walk(Op.ConstantComposite)
    with pytest.raises(sw.CompileError, match="OpFAdd needs"):
        sw.to_glsl(module)


def test_threads_may_share_a_module_that_is_yet_to_be_checked():
    binary = reference.glslang(FRAGMENT, "frag")
    functions = [sw.to_glsl, sw.to_hlsl, sw.reflect, sw.disassemble, lambda module: sw.optimize(module).to_bytes()] * 2
    expected = [function(sw.Module.from_bytes(binary)) for function in functions]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(10) as pool:
            for module in [sw.Module.from_bytes(binary) for _ in range(5)]:
                assert [job.result() for job in [pool.submit(each, module) for each in functions]] == expected
    finally:
        sys.setswitchinterval(interval)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (giants.deep_types(300), "nests types more than 255 deep"),
        (giants.else_ifs(1100), "nests control flow more than 1023 deep"),
        (giants.many_notes(200), "more than 128 names and decorations"),
        (giants.huge_groups(1500), "more than 2000000 instructions"),
    ],
    ids=["types", "branches", "notes", "groups"],
)
def test_limits_are_named(text, message):
    with pytest.raises(sw.CompileError, match=message):
        sw.assemble(text).verify()


@pytest.mark.parametrize(
    "text",
    [giants.doubling_types(60), giants.huge_arrays(8), giants.call_chain(270)],
    ids=["structs", "arrays", "calls"],
)
def test_the_optimiser_takes_extreme_modules(text):
    optimised = sw.optimize(sw.assemble(text, target_env="spv1.0"))
    assert spirv_val(optimised.to_bytes(), "spv1.0") == ""
    assert "OpStore" in sw.disassemble(optimised)
