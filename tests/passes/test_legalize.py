"""Illegal modules come from glslang's HLSL front end with its own legalisation off, or from assembly."""

import pytest
import reference

from shadewright.passes.legalize import legalize
from shadewright.source.diagnostics import CompileError
from shadewright.spirv.graph import Module
from shadewright.spirv.requirements import declare_requirements
from shadewright.spirv.spec import Decoration, Op

RESOURCES = """
[[vk::binding(0)]] Texture2D first;
[[vk::binding(1)]] Texture2D second;
[[vk::binding(2)]] SamplerState linear_;
[[vk::binding(3)]] Texture2D many[4];
struct Bundle { Texture2D image; SamplerState how; float scale; };
float4 plain(float4 colour) { return colour * colour + 1; }
"""
# name: (functions, the body of main, a legal body that does the same)
SAME = {
    "struct through a call and a result": (
        "Bundle make(Texture2D t) { Bundle b; b.image = t; b.how = linear_; b.scale = 2; return b; }"
        "float4 use(Bundle b, float2 at) { if (at.x > 1) return 0; return b.image.Sample(b.how, at) * b.scale; }",
        "c = use(make(first), uv) - use(make(second), uv.yx);",
        "c = (uv.x > 1 ? 0 : 2) * first.Sample(linear_, uv) - (uv.y > 1 ? 0 : 2) * second.Sample(linear_, uv.yx);",
    ),
    "static set in one function and read in another": (
        "static Texture2D current; void set() { current = second; } float4 get(int2 p) { return current[p]; }"
        "float4 outer() { set(); return get(int2(1, 2)); }",
        "c = outer();",
        "c = second[int2(1, 2)];",
    ),
    "constant condition": (
        "Texture2D pick(bool which) { if (which) return first; return second; }",
        "c = pick(false)[int2(1, 1)] * 3 + pick(true)[int2(0, 1)];",
        "c = second[int2(1, 1)] * 3 + first[int2(0, 1)];",
    ),
    "local array in a loop": (
        "",
        "Texture2D two[2]; two[0] = first; two[1] = second; for (int i = 0; i < 2; i++) c = c * 3 + two[i][int2(i, 1)];",
        "c = first[int2(0, 1)] * 3 + second[int2(1, 1)];",
    ),
    "local array with indices that vary": (
        "",
        "Texture2D two[2]; two[0] = first; two[1] = second; int i = uv.x > 0.5; Texture2D t = two[i]; two[1] = first;"
        "c = t[int2(0, 1)] * 3 + t.Sample(linear_, uv) + two[n & 1][int2(1, 1)];",
        "float4 a = first.Sample(linear_, uv), b = second.Sample(linear_, uv);"
        "c = (uv.x > 0.5 ? second[int2(0, 1)] * 3 + b : first[int2(0, 1)] * 3 + a) + first[int2(1, 1)];",
    ),
    "copy of a global array": (
        "float4 at(Texture2D all[4], int i) { return all[i][int2(1, 1)] + all[3][int2(0, 0)]; }",
        "c = at(many, n & 3);",
        "c = many[n & 3][int2(1, 1)] + many[3][int2(0, 0)];",
    ),
    "choice within one global array": (
        "",
        "Texture2D t = many[0]; for (int i = 0; i < n; i++) if (i & 1) t = many[uint(i)]; c = t[int2(1, 1)];",
        "c = many[n > 1 ? 1 : 0][int2(1, 1)];",
    ),
    "set on one path only": (
        "",
        "Texture2D t; if (uv.x > 0) t = second; if (uv.x > 0) c = t[int2(2, 1)];",
        "if (uv.x > 0) c = second[int2(2, 1)];",
    ),
}
HEADER = """
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpName %pair "pair"
OpName %Pair "Pair"
OpMemberName %Pair 0 "counts"
OpMemberName %Pair 1 "data"
OpDecorate %Buffer Block
OpMemberDecorate %Buffer 0 Offset 0
OpMemberDecorate %Buffer 1 Offset 4
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
OpDecorate %image DescriptorSet 0
OpDecorate %image Binding 1
OpDecorate %pair DescriptorSet 1
OpDecorate %pair Binding 4
%void = OpTypeVoid
%uint = OpTypeInt 32 0
%u0 = OpConstant %uint 0
%u1 = OpConstant %uint 1
%u3 = OpConstant %uint 3
%Buffer = OpTypeStruct %uint %uint
%Alias = OpTypePointer StorageBuffer %Buffer
%Image = OpTypeImage %uint Buffer 0 0 0 2 R32ui
%Images = OpTypeArray %Image %u3
%Pair = OpTypeStruct %Images %Alias
%in_buffer = OpTypePointer StorageBuffer %uint
%in_image = OpTypePointer Image %uint
%local_uint = OpTypePointer Function %uint
%local_alias = OpTypePointer Function %Alias
%local_image = OpTypePointer Function %Image
%global_image = OpTypePointer UniformConstant %Image
%global_alias = OpTypePointer UniformConstant %Alias
%global_pair = OpTypePointer UniformConstant %Pair
%Main = OpTypeFunction %void
%Set = OpTypeFunction %void %local_uint
%buffer = OpVariable %Alias StorageBuffer
%image = OpVariable %global_image UniformConstant
%pair = OpVariable %global_pair UniformConstant
%set = OpFunction %void None %Set
%target = OpFunctionParameter %local_uint
%set_entry = OpLabel
OpStore %target %u3
OpReturn
OpFunctionEnd
%forward = OpFunction %void None %Set
%passed = OpFunctionParameter %local_uint
%forward_entry = OpLabel
%forwarded = OpFunctionCall %void %set %passed
OpReturn
OpFunctionEnd
%main = OpFunction %void None %Main
%entry = OpLabel
"""


def hlsl(functions, body, *flags):
    main = "float4 main(float2 uv : A) : SV_Target { float4 c = 0; int n = count; " + body + " return plain(c); }"
    source = RESOURCES + "[[vk::binding(4)]] cbuffer U { int count; };" + functions + main
    return reference.glslang_hlsl(source, "frag", *flags, env="vulkan1.1")


def assembled(body):
    return reference.assemble(HEADER + body + "\nOpReturn\nOpFunctionEnd", env="vulkan1.1")


def legalized(binary):
    module = Module.from_bytes(binary)
    legalize(module)
    declare_requirements(module)
    reference.validate(module.to_bytes(), env="vulkan1.1")
    return module


@pytest.mark.parametrize("name", SAME)
def test_resources_are_resolved_and_other_functions_stay(runner, name):
    functions, body, legal_body = SAME[name]
    module = legalized(hlsl(functions, body, "-Od"))
    assert any(function.name.startswith("plain(") for function in module.functions)
    for seed in range(4):
        expected = runner.run(hlsl("", legal_body), seed=seed)
        assert expected.differs(runner.run(module.to_bytes(), like=expected)) is None
        assert not expected.trivial


def test_an_offset_becomes_constant_by_inlining_and_unrolling(runner):
    functions = "float4 tap(float2 at, int i) { return first.Sample(linear_, at, int2(i, 1)); }"
    module = Module.from_bytes(hlsl(functions, "for (int i = 0; i < 2; i++) c += tap(uv, i);", "-Od"))
    for inst in module.instructions():
        if inst.op == Op.ImageSampleImplicitLod:
            inst.words = [8]  # glslang chose Offset; DXC would say ConstOffset
    expected = hlsl("", "c = first.Sample(linear_, uv, int2(0, 1)) + first.Sample(linear_, uv, int2(1, 1));")
    reference.assert_same_behaviour(runner, expected, legalized(module.to_bytes()).to_bytes())


def test_a_legal_module_is_left_word_for_word():
    source = """#version 450
    layout(binding = 0) uniform sampler2D images[2]; layout(location = 0) out vec4 colour;
    void tap(sampler2D image, out vec4 c) { c = textureOffset(image, vec2(0.5), ivec2(1)); }
    void main() { tap(images[1], colour); }"""
    binary = reference.glslang(source, "frag")
    module = Module.from_bytes(binary)
    legalize(module)
    assert module.to_bytes() == binary


def test_a_buffer_member_is_passed_by_reference_through_an_alias(runner):
    body = """%alias = OpVariable %local_alias Function
    OpStore %alias %buffer
    %held = OpLoad %Alias %alias
    %member = OpAccessChain %in_buffer %held %u1
    %done = OpFunctionCall %void %forward %member"""
    (memory,) = runner.run(legalized(assembled(body)).to_bytes()).memories.values()
    assert list(memory.after[:8].view("u4")) == [memory.before[:4].view("u4")[0], 3]


def test_an_atomic_reaches_the_image_that_a_variable_holds():
    body = """%held = OpVariable %local_image Function
    %loaded = OpLoad %Image %image
    OpStore %held %loaded
    %texel = OpImageTexelPointer %in_image %held %u0 %u0
    %old = OpAtomicIAdd %uint %texel %u1 %u0 %u3"""
    (texel,) = [inst for inst in legalized(assembled(body)).instructions() if inst.op == Op.ImageTexelPointer]
    assert texel.args[0].decoration(Decoration.Binding) == 1


def test_a_uniform_struct_becomes_one_variable_for_each_resource():
    body = """%which = OpAccessChain %global_alias %pair %u1
    %data = OpLoad %Alias %which
    %member = OpAccessChain %in_buffer %data %u0
    %index = OpLoad %uint %member
    %element = OpAccessChain %global_image %pair %u0 %index
    %texel = OpImageTexelPointer %in_image %element %u0 %u0
    %old = OpAtomicIAdd %uint %texel %u1 %u0 %u3"""
    variables = [inst for inst in legalized(assembled(body)).globals if inst.decoration(Decoration.DescriptorSet) == 1]
    assert {inst.name: inst.decoration(Decoration.Binding) for inst in variables} == {"pair.counts": 4, "pair.data": 7}


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("Texture2D t = first; if (n > 1) t = second; c = t[int2(0, 0)];", "which resource this is cannot be told"),
        (
            "Texture2D all[300]; all[0] = first; all[1] = second; c = all[n][int2(0, 0)];",
            "the index must be a constant",
        ),
    ],
)
def test_what_cannot_be_resolved_is_an_error(body, message):
    with pytest.raises(CompileError, match=message):
        legalized(hlsl("", body, "-Od"))


def test_a_resource_that_was_never_set_is_reported():
    module = legalized(hlsl("", "Texture2D t; c = t[int2(0, 0)];", "-Od"))
    assert [warning.message for warning in module.warnings] == ["this uses a resource that was never set"]
    with pytest.raises(CompileError, match="a buffer that was never set"):
        body = """%alias = OpVariable %local_alias Function
        %held = OpLoad %Alias %alias
        %member = OpAccessChain %in_buffer %held %u1
        OpStore %member %u3"""
        legalized(assembled(body))
