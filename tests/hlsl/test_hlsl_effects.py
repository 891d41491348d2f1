"""Effect files and Direct3D 9's code."""

import pytest
from hlsl_cases import assert_twins, assert_values, errors_of, valid

import shadewright as sw

EFFECT = """
float Script : STANDARDSGLOBAL < string UIWidget = "none"; string Order = "a" "b"; >= 0.8;
const int TAPS = 3;
float4 weights[TAPS + 1] : register(c0);
float4x4 world : WORLD : register(c0);
BOOL lit = TRUE; INT steps = 2; string names[2] = {"a", "b"};
texture picture < string ResourceName = "a.dds"; float2 Dimensions = {256, 256}; > = NULL;
sampler any : register(s0) = sampler_state { Texture = <picture>; MinFilter = Linear; };
Sampler2D flat[2] = { sampler_state { Texture = (picture); }, sampler_state { } };
SamplerState clamped = { Filter = MIN_MAG_MIP_POINT; };
cbuffer Frame : register(cb1) { float time; };
struct Material { texture source; float4 tint; };
interface ILight { float3 shine(); };
class Sun : ILight { float3 colour; float3 shine() { return colour; } };
Sun sun;

float3 light(ILight source) { return source.shine(); }
float4 twice(sampler s, float2 uv) { return tex2D(s, tex2D(s, uv).xy); }
float4 Fill(float3 p : POSITION) : COLOR { return noise(p) + float4(light(sun), 1); }
float4 Move(uniform float gain = 1, float4 p : POSITION) : POSITION { time += 1; return mul(p, world) * gain * time; }
float4 Flat(float2 uv : TEXCOORD0) : COLOR { return twice(any, uv) * weights[TAPS] + tex2D(flat[1], uv); }
float4 Sky(float3 d : TEXCOORD0) : COLOR { return texCUBE(any, d) + tex2D(clamped, d); }

VertexShader old = decl { stream 0; float v0[3]; } asm { vs.1.1 mov oPos, v0 };
PixelShader all[2] = { compile ps_2_0 Flat(), compile ps_2_0 Sky() };
TECHNIQUE Main < string Script = "Pass=P;"; > { pass P { PixelShader = (all[steps]); } }
"""


@pytest.mark.parametrize(("entry", "profile"), [("Move", "vs_2_0"), ("Flat", "ps_2_0"), ("Sky", "ps_2_0")])
def test_each_shader_of_an_effect_compiles(entry, profile):
    valid(EFFECT, profile, f"-E {entry}")


def test_what_spirv_lacks_is_an_error_only_where_it_is_reached():
    assert errors_of(EFFECT, "ps_2_0", "-E Fill")[:2] == [
        "'noise' has no form in SPIR-V",
        "an object cannot be used through an interface in SPIR-V",
    ]


def test_a_plain_sampler_keeps_its_binding_in_every_shape(runner):
    hlsl = """sampler s : register(s3); float4 unused(float2 p) { return tex2D(s, p); }
        float4 main(float4 v : TEXCOORD0) : COLOR { return texCUBE(s, v); }"""
    glsl = """layout(binding = 3) uniform samplerCube s; layout(location = 0) in vec4 v; layout(location = 0) out vec4 o;
        void main() { o = texture(s, v.xyz); }"""
    assert_twins(runner, hlsl, glsl)


@pytest.mark.parametrize(("entry", "profile", "name"), [("Move", "vs_2_0", "world"), ("Flat", "ps_2_0", "weights")])
def test_shaders_may_give_one_register_to_different_globals(entry, profile, name):
    text = sw.disassemble(sw.Module.from_bytes(valid(EFFECT, profile, f"-E {entry}")))
    index = text.partition(f' "{name}"')[0].rpartition(" ")[2]
    assert f"OpMemberDecorate %type__Globals {index} Offset 0\n" in text


def test_a_const_that_gives_a_size_has_that_value_everywhere(runner):
    prelude = "const int N = 3; int early() { return N; } static float a[N] = {1, 2, 3};"
    assert_values(runner, [("float2(early(), a[N - one])", [3, 3])], prelude, "-HV 2018")
