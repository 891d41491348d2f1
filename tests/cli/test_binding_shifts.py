"""The binding bases of `glslc` and `glslang`, beside the real tools."""

import re
import subprocess
from pathlib import Path

import pytest
from reference import REFS, disassemble, validate
from running import shadewright, write

FILES = {
    "a.frag.hlsl": """
Texture2D t : register(t1); SamplerState s : register(s2); cbuffer C : register(b3) { float4 c; };
RWTexture2D<float4> rw : register(u4); StructuredBuffer<float4> sb : register(t5);
RWStructuredBuffer<float4> rsb : register(u6); Buffer<float4> tb : register(t7); RWBuffer<float4> rtb : register(u8);
[[vk::binding(9, 1)]] Texture2D vk; ByteAddressBuffer ba : register(t10, space1); tbuffer T : register(t11) { float4 q; };
#ifdef LOOSE
Texture2D unused; Texture2D loose; SamplerState loose_sampler; float4 global;
#define MORE + loose.Sample(loose_sampler, 0) + global
#else
#define MORE
#endif
float4 main() : SV_Target {
    return t.Sample(s, 0) + c + rw[uint2(0, 0)] + sb[0] + rsb[0] + tb[0] + rtb[0] + vk.Sample(s, 0) + ba.Load(0) + q MORE;
}""",
    "a.frag": """#version 450
layout(binding = 1) uniform texture2D t; layout(binding = 2) uniform sampler s; layout(binding = 3) uniform C { vec4 c; };
layout(binding = 4, rgba8) uniform image2D rw; layout(binding = 5) readonly buffer B { vec4 b; };
layout(binding = 6) buffer D { vec4 d; }; layout(binding = 7, set = 1) uniform sampler2D both;
layout(binding = 8, input_attachment_index = 0) uniform subpassInput si; layout(binding = 9) uniform samplerBuffer tb;
layout(binding = 10) uniform textureBuffer plain;
#ifdef LOOSE
uniform texture2D first; uniform texture2D second; uniform U { vec4 u; };
#define MORE + texture(sampler2D(first, s), vec2(0)) + texture(sampler2D(second, s), vec2(0)) + u
#else
#define MORE
#endif
layout(location = 0) out vec4 o;
void main() {
    o = texture(sampler2D(t, s), vec2(0)) + c + imageLoad(rw, ivec2(0)) + b + d + texture(both, vec2(0))
        + subpassLoad(si) + texelFetch(tb, 0) + texelFetch(plain, 0) MORE;
}""",
}
GLSLANG = "glslang -V --stb 100 --ssb 200 --shift-cbuffer-binding 300 --sib 400 --sbb 500 --suavb 600 -o out.spv"
GLSLC = (
    "glslc -ftexture-binding-base 100 -fsampler-binding-base 200 -fcbuffer-binding-base 300 -fimage-binding-base 400 "
    "-fssbo-binding-base 500 -fuav-binding-base 600 -o out.spv -fshader-stage=frag"
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(FILES)


def bindings(path="out.spv"):
    """Block variables have other names in the two compilers. Each stated binding tells its resource by itself."""
    text = disassemble(validate(Path(path).read_bytes()))
    sets = dict(re.findall(r"(%\w+) DescriptorSet (\d+)", text))
    return sorted((int(sets[name]), int(number)) for name, number in re.findall(r"(%\w+) Binding (\d+)", text))


@pytest.mark.parametrize(
    "call",
    [
        f"{GLSLANG} a.frag",
        f"{GLSLANG} a.frag --scsb 700 --stb vert 900 --ssb frag 800",
        f"{GLSLANG} a.frag --amb -DLOOSE",
        f"{GLSLANG} a.frag --hlsl-iomap --scsb 700",
        f"{GLSLANG} -e main a.frag.hlsl",
        f"{GLSLANG} -e main a.frag.hlsl --stb 1000 1 --sbb frag 2000 0 3000 1",
        f"{GLSLANG} -e main a.frag.hlsl --hlsl-iomap --hlsl-offsets --amb -DLOOSE",
        f"{GLSLC} a.frag -fauto-bind-uniforms -DLOOSE",
        f"{GLSLC} a.frag.hlsl -fubo-binding-base vert 900 -fsampler-binding-base fragment 800",
        f"{GLSLC} a.frag.hlsl -fhlsl-iomap -fauto-bind-uniforms -DLOOSE",
    ],
    ids=lambda call: call.split()[0] + call.partition(".spv")[2],
)
def test_same_bindings_as_the_real_tool(call):
    tool, *flags = call.split()
    subprocess.run([REFS / "bin" / tool, *flags], capture_output=True, check=True)
    expected = bindings()
    assert shadewright(call) == 0
    assert bindings() == expected


def test_stages_agree_on_an_assigned_binding():
    write({
        "b.vert": "#version 450\nuniform U { vec4 u; }; uniform V { vec4 v; }; void main() { gl_Position = u + v; }",
        "b.frag": "#version 450\nuniform V { vec4 v; }; void main() { gl_FragDepth = v.x; }",
    })  # fmt: skip
    assert shadewright("glslang -V --amb --sub 10 b.vert b.frag") == 0
    assert (bindings("vert.spv"), bindings("frag.spv")) == ([(0, 10), (0, 11)], [(0, 11)])


@pytest.mark.parametrize("words", ["", "frag", "pixels 1", "-1", "1 2 3", "99999999999"])
def test_wrong_shifts(words, capsys):
    assert shadewright(f"glslang -V a.frag --stb {words}") == 2
    assert "error: --s" in capsys.readouterr().err
