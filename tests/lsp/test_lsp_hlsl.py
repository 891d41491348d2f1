import json

import pytest
from lsp_editor import eventually
from lsprotocol import types as lsp

pytestmark = pytest.mark.asyncio(loop_scope="module")

MAIN = """\
struct Base { float3 origin; };
struct Ray : Base {
    float3 direction;
    // The point at a distance.
    float3 at(float t) { return origin + t * direction; }
};
namespace maths {
    static const float TAU = 6.25;
    template <typename T> T twice(T value) { return value + value; }
    enum class Mode { Fast, Exact = 4 };
}
typedef Ray Beam;
cbuffer Frame : register(b0) {
    float2 size;
    float3 sun;
    float4x4 view;
};
struct Material { float gloss; float4 tint; };
ConstantBuffer<Material> material;
StructuredBuffer<Ray> rays;
RWByteAddressBuffer counts;
Texture2D<float4> albedo;
SamplerState linearSampler;
RWTexture2D<float4> output;

[numthreads(8, 8, 1)]
void main(uint3 id : SV_DispatchThreadID) {
    Beam ray = rays[id.x];
    float3 p = ray.at(maths::twice(maths::TAU)) * sun * material.gloss + ray.origin;
    int mode = (int)maths::Mode::Exact;
    output[id.xy] = albedo.SampleLevel(linearSampler, p.xy, 0) * saturate(p.z);
    // here
}
"""
EFFECT = """\
float4x4 WorldViewProjection : WORLDVIEWPROJECTION;
float3 LightDirection < string UIName = "Light"; float UIMin = -1.0; > = {0.0f, 1.0f, 0.0f};
texture MeshTexture;
sampler MeshSampler = sampler_state { Texture = <MeshTexture>; MipFilter = LINEAR; };
SamplerState Linear { Filter = MIN_MAG_MIP_LINEAR; AddressU = Wrap; };
BlendState Additive { BlendEnable[0] = TRUE; };
struct Output { float4 Position : POSITION; float4 Diffuse : COLOR0; float2 UV : TEXCOORD0; };

Output Transform(float4 position : POSITION, float3 normal : NORMAL, float2 uv : TEXCOORD0, uniform int lights) {
    Output output = (Output)0;
    output.Position = mul(position, WorldViewProjection);
    for (int i = 0; i < lights; i++)
        output.Diffuse.rgb += max(0, dot(normal, LightDirection));
    output.Diffuse.a = i;
    output.UV = uv > 0.5 ? uv : 1 - uv;
    return output;
}
half4 Shade(Output input, uniform bool textured) : COLOR {
    return textured ? tex2D(MeshSampler, input.UV) * input.Diffuse : input.Diffuse;
}
technique Lit {
    pass P0 { VertexShader = compile vs_2_0 Transform(1); PixelShader = compile ps_2_0 Shade(true); ZEnable = TRUE; }
}
technique10 Lit10 {
    pass P0 { SetVertexShader(CompileShader(vs_4_0, Transform(1))); SetGeometryShader(NULL); }
}
"""


async def opened(editor, typed=""):
    return await editor.open("main.hlsl", MAIN.replace("// here", typed))


async def test_diagnostics_and_a_fix(editor):
    main = await opened(editor, "albedo.SampleLevl(linearSampler, p.xy, 0);")
    assert [editor.covered("main.hlsl", each.range) for each in main.errors] == ["SampleLevl"]
    await main.change((await main.fixes())["Change to 'SampleLevel'"])
    assert main.errors == []


@pytest.mark.parametrize("suffix", "hlsl hlsli fx fxh vsh psh cginc compute usf ush".split())
async def test_effect_code_has_no_false_errors(editor, suffix):
    effect = await editor.open(f"old.{suffix}", EFFECT)
    assert effect.errors == []
    assert await effect.definition("vs_2_0 $Transform") == [f"old.{suffix}:9:Transform"]


@pytest.mark.parametrize(
    ("typed", "wanted", "unwanted"),
    [
        ("$", "ray id sun maths Beam albedo", "TAU origin t"),
        ("satu$", "saturate", ""),
        ("ray.$", "origin direction at", "sun Base"),
        ("rays[0].$", "origin at", "Load"),
        ("rays.$", "Load GetDimensions", "origin IncrementCounter"),
        ("counts.$", "Load4 Store InterlockedAdd", "Sample"),
        ("material.$", "gloss tint", ""),
        ("albedo.$", "Sample SampleLevel Load Gather", "Store SubpassLoad"),
        ("output.$", "Load GetDimensions", "Sample"),
        ("albedo.Load(0).$", "x w rgba", ""),
        ("view.$", "_m00 _44", "x"),
        ("maths::$", "TAU twice Mode", "sun"),
        ("maths::Mode::$", "Fast Exact", "TAU"),
        ("vk::Raw$", "RawBufferLoad", ""),
        ("[$", "unroll loop branch", "ray"),
        ("p[$", "ray", "unroll"),
        ("p = mode ? p : $", "ray", "SV_Target"),
        ("}\n[[vk::$", "vk::binding vk::push_constant", "unroll"),
        ('}\n[domain("$', "tri quad isoline", "ray"),
        ("}\n[domain($", '"tri"', ""),
        ("}\nfloat4 f(float4 p : SV_$", "SV_Position SV_Target", "sun"),
        ("}\nstruct V { float2 uv : $", "TEXCOORD", "sun"),
    ],
)
async def test_completion(editor, typed, wanted, unwanted):
    main = await opened(editor, typed.replace("$", ""))
    labels = set(await main.labels("(p.z);\n    " + typed))
    assert set(wanted.split()) <= labels
    assert labels.isdisjoint(unwanted.split())


async def test_a_method_sees_its_struct(editor):
    assert {"t", "origin", "direction", "at"} <= set(await (await opened(editor)).labels("return $origin"))


async def test_signature_help(editor):
    main = await opened(editor, "lerp(p, ")
    assert await main.signatures("numthreads(8, $8") == (["[numthreads(uint x, uint y, uint z)]"], "uint y")
    assert await main.signatures("ray.at($") == (["float3 at(float t)"], "float t")
    assert (await main.signatures("lerp(p, $"))[1] == "T y"
    labels, active = await main.signatures("p.xy, $0")
    assert labels[0] == "float4 SampleLevel(SamplerState sampler, float2 P, float lod)" and active == "float lod"


@pytest.mark.parametrize(
    ("snippet", "parts"),
    [
        ("ray.$at", ["float3 at(float t)", "The point at a distance."]),
        ("* $sun", ["float3 sun", "In Frame: offset 16, size 12, 8 bytes of padding before"]),
        ("material.$gloss", ["In ConstantBuffer<Material>: offset 0, size 4, 12 bytes of padding after."]),
        ("maths::$TAU", ["static const float TAU = 6.25"]),
        ("Mode::$Exact", ["Exact = 4"]),
        ("$saturate", ["T saturate(T x)", "0"]),
        ("$SampleLevel", ["float4 SampleLevel(", "at a given level"]),
        ("$SV_Dispatch", ["uint3 : SV_DispatchThreadID"]),
        ("$numthreads", ["[numthreads(uint x, uint y, uint z)]", "- `uint z`: "]),
        ("numthreads(8, $8", ["`uint y` of `numthreads`"]),
        ("$maxvertexcount", ["[maxvertexcount(uint ", "It stands on a function."]),
        ("$albedo.Sample", ["Texture2D<float4> albedo"]),
        ("$register", ["register space"]),
    ],
)
async def test_hover(editor, snippet, parts):
    text = await (await opened(editor, "[maxvertexcount] mode++;")).hover(snippet)
    assert all(part in text for part in parts), text


async def test_navigation(editor):
    main = await opened(editor)
    assert await main.definition("$Beam ray") == ["main.hlsl:12:Beam"]
    assert await main.definition("maths::$twice") == ["main.hlsl:9:twice"]
    assert await main.definition("twice($T value") == ["main.hlsl:9:T"]
    assert await main.definition("<$Material>") == ["main.hlsl:18:Material"]
    assert await main.references("ray.$origin") == [f"main.hlsl:{line}:origin" for line in (1, 29, 5)]
    assert await main.rename("namespace $maths", "m") == {"main.hlsl": main.text.replace("maths", "m")}
    symbols = await editor.client.text_document_document_symbol_async(lsp.DocumentSymbolParams(main.id))
    assert [each.name for each in symbols[2].children] == ["TAU", "twice", "Mode"]


async def test_code_lens_for_each_entry_point(editor):
    main = await editor.open(
        "a.hlsl", "float4 vs(float4 p : P) : SV_Position { return p; }\nfloat4 ps() : SV_Target { return 1; }\n"
    )
    lenses = await editor.client.text_document_code_lens_async(lsp.CodeLensParams(main.id))
    assert [editor.covered("a.hlsl", lens.range) for lens in lenses] == ["vs", "ps"]
    assert "VGPRs" in (await editor.client.code_lens_resolve_async(lenses[1])).command.title


async def test_code_lens_for_the_entry_point_of_a_named_stage(editor):
    main = await editor.open("a.ps.hlsl", "float4 main() : SV_Target { return 1; }\n")
    (lens,) = await editor.client.text_document_code_lens_async(lsp.CodeLensParams(main.id))
    assert "VGPRs" in (await editor.client.code_lens_resolve_async(lens)).command.title


@pytest.mark.parametrize(
    "text",
    ["float4 main(float4 p : POSITION) : POSITION { return p; }", "attribute vec4 p; void main() { gl_Position = p; }"],
)
async def test_the_text_tells_the_language_of_a_vsh_file(editor, text):
    assert (await editor.open("a.vsh", text)).errors == []


USER = '#include "/Engine/Private/a.ush"\n#include <b.hlsli>\nstatic const int sum = A + B + OUTER + NEAR;\n'


async def test_shadertoolsconfig_is_merged_and_reloaded(editor):
    editor.write("shadertoolsconfig.json", json.dumps({"hlsl.preprocessorDefinitions": {"ABOVE_ROOT": "1"}}))
    top = {
        "root": True,
        "hlsl.preprocessorDefinitions": {"OUTER": 100, "NEAR": "0"},
        "hlsl.virtualDirectoryMappings": {"/Engine": "engine\\shaders"},
    }
    editor.write("game/shadertoolsconfig.json", json.dumps(top))
    near = '{ // a comment\n"hlsl.preprocessorDefinitions": {"NEAR": "1000"}, "hlsl.additionalIncludeDirectories": ["../lib"], }'
    editor.write("game/fx/shadertoolsconfig.json", near)
    editor.write("game/engine/shaders/Private/a.ush", "#define A 1\n")
    editor.write("game/lib/b.hlsli", "#define B 10\n#ifdef ABOVE_ROOT\n#error\n#endif\n")
    main = await editor.open("game/fx/main.usf", USER)
    assert main.errors == []
    assert "sum = 1111" in await main.hover("$sum")
    assert await main.definition("$A +") == ["game/engine/shaders/Private/a.ush:1:A"]
    assert await main.labels('"/$Engine') == ["Engine/"]
    assert await main.labels("Private/$a") == ["a.ush"]
    editor.write("game/fx/shadertoolsconfig.json", '{\n"root": tru }')
    await eventually(lambda: main.errors)
    assert (await eventually(lambda: editor.diagnostics("game/fx/shadertoolsconfig.json")))[0].range.start.line == 1


async def test_shaders_toml_is_read_and_reloaded(editor):
    project = 'format = 1\ninclude_dirs = ["lib"]\nvirtual_dirs = { "/Engine" = "engine" }\ndefines = { OUTER = 100, NEAR = 1000 }\n'
    editor.write("shaders.toml", project)
    editor.write("engine/Private/a.ush", "#define A 1\n")
    editor.write("lib/b.hlsli", "#define B 10\n")
    main = await editor.open("src/main.hlsl", USER)
    assert "sum = 1111" in await main.hover("$sum")
    editor.write("shaders.toml", project.replace(", NEAR = 1000", ""))
    assert "'NEAR'" in (await eventually(lambda: main.errors))[0].message
    editor.write("shaders.toml", project + "colour = 1\n")
    assert (await eventually(lambda: editor.diagnostics("shaders.toml")))[0].range.start.line == 4


@pytest.mark.parametrize(
    "marked",
    [
        "template <int N> struct @ { int a; }; template <> struct @<0> { int b; }; static @<1> x;",
        "template <int N> struct S { static const int @ = N; }; static int x = S<1>::@;",
        "struct S { static const int @; }; const int S::@ = 1;",
        "template <typename @> using Pair = vector<@, 2>;",
        "struct @ { int a; }; static ::@ x;",
        "#define GET(s) s.@\nstruct A { int @; }; struct B { int @; }; int f(A a, B b) { return GET(a) + GET(b); }",
        'void @() {} [patchconstantfunc("@")] void hull() {}',
        "Texture2D @ : register(t0); struct S { float2 uv : t0; }; float4 f() { return @[uint2(0, 0)]; }",
    ],
)
async def test_rename_finds_every_use_and_nothing_else(editor, marked):
    main = await editor.open("a.hlsl", marked.replace("@", "t0"))
    assert main.errors == []
    assert await main.rename(marked[: marked.index("@")] + "$t0", "fresh") == {"a.hlsl": marked.replace("@", "fresh")}


async def test_completion_in_a_template_that_nothing_uses(editor):
    main = await editor.open("a.hlsl", "struct S { float2 uv; };\ntemplate <typename T> T f(S s) { return s.uv. }")
    assert await main.labels("s.$uv") == ["uv"]
    assert (await main.labels("uv.$ }"))[:2] == ["x", "y"]
