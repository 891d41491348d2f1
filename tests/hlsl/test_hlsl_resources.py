"""Textures and buffers, run beside GLSL that does the same."""

import numpy as np
import pytest
from hlsl_cases import assembly, assert_twins, valid

from shadewright.front.hlsl.tables.intrinsics import INTRINSICS

# HLSL's type, GLSL's suffix, and pairs of equal expressions. `t` is the texture, `T` the same with its sampler.
TEXTURES = [
    (
        "Texture1D",
        "1D",
        {"t.Sample(s, v.x, 1)": "textureOffset(T, v.x, 1)", "t.Load(int2(1, 1))": "texelFetch(T, 1, 1)"},
    ),
    (
        "Texture2D",
        "2D",
        {
            "t.Sample(s, v.xy)": "texture(T, v.xy)",
            "t.SampleBias(s, v.xy, 1, int2(1, -1))": "textureOffset(T, v.xy, ivec2(1, -1), 1)",
            "t.SampleLevel(s, v.xy, 1.5)": "textureLod(T, v.xy, 1.5)",
            "t.SampleGrad(s, v.xy, v.zw, 0.1)": "textureGrad(T, v.xy, v.zw, vec2(0.1))",
            "t.Load(int3(1, 2, 1), int2(1, 0))": "texelFetch(T, ivec2(2, 2), 1)",
            "t.Load(int3(1, 2, 0), int2(v.x > 1, 0))": "texelFetch(T, ivec2(1 + int(v.x > 1), 2), 0)",
            "t[uint2(3, 1)] + t.mips[1][uint2(0, 1)]": "texelFetch(T, ivec2(3, 1), 0) + texelFetch(T, ivec2(0, 1), 1)",
            "t.Gather(s, v.xy) + t.GatherRed(s, v.zw)": "textureGather(T, v.xy) + textureGather(T, v.zw)",
            "t.GatherGreen(s, v.xy, int2(1, 2))": "textureGatherOffset(T, v.xy, ivec2(1, 2), 1)",
            "t.GatherBlue(s, v.xy, int2(v.zw))": "textureGatherOffset(T, v.xy, ivec2(v.zw), 2)",
            "t.GatherAlpha(s, v.xy, 0, 1, 2, 3)": "textureGatherOffsets(T, v.xy, FOUR, 3)",
            "t.GatherAlpha(s, v.xy, 0, 1, 2, v.x < 99 ? 3 : 0).zw.xyxy": "vec2(ALPHA(2).z, ALPHA(3).w).xyxy",
            "t.CalculateLevelOfDetail(s, v.xy)": "textureQueryLod(T, v.xy).x",
            "t.CalculateLevelOfDetailUnclamped(s, v.xy)": "textureQueryLod(T, v.xy).y",
            "(t.GetDimensions(1, d.x, d.y, d.z), d)": "vec4(textureSize(T, 1), textureQueryLevels(T), 0)",
        },
    ),
    ("Texture2D<float2>", "2D", {"t.Sample(s, v.xy).xyyx": "texture(T, v.xy).xyyx"}),
    (
        "Texture2DArray",
        "2DArray",
        {
            "t.Sample(s, v.xyz, 1)": "textureOffset(T, v.xyz, ivec2(1))",
            "t.Load(int4(1, 2, 1, 1))": "texelFetch(T, ivec3(1, 2, 1), 1)",
            "(t.GetDimensions(d.x, d.y, d.z), d)": "vec4(textureSize(T, 0), 0)",
        },
    ),
    (
        "Texture3D",
        "3D",
        {"t.SampleLevel(s, v.xyz, 1)": "textureLod(T, v.xyz, 1)", "t[1]": "texelFetch(T, ivec3(1), 0)"},
    ),
    (
        "TextureCube",
        "Cube",
        {"t.Sample(s, v.xyz)": "texture(T, v.xyz)", "t.Gather(s, v.xyz)": "textureGather(T, v.xyz)"},
    ),
    (
        "TextureCubeArray",
        "CubeArray",
        {
            "t.SampleLevel(s, v, 0)": "textureLod(T, v, 0)",
            "(t.GetDimensions(d.x, d.y, d.z), d)": "vec4(textureSize(T, 0), 0)",
        },
    ),
    (
        "Texture2D<float>",
        "2DShadow",
        {
            "t.SampleCmp(s, v.xy, v.z)": "texture(T, v.xyz)",
            "t.SampleCmpBias(s, v.xy, v.z, 1)": "texture(T, v.xyz, 1)",
            "t.SampleCmpLevelZero(s, v.xy, v.z, 1)": "textureLodOffset(T, v.xyz, 0, ivec2(1))",
            "t.SampleCmpLevel(s, v.xy, v.z, 1)": "textureLod(T, v.xyz, 1)",
            "t.SampleCmpGrad(s, v.xy, v.z, 0.2, 0.1)": "textureGrad(T, v.xyz, vec2(0.2), vec2(0.1))",
            "t.GatherCmp(s, v.xy, v.z) + t.GatherCmpRed(s, v.xy, v.w)": "textureGather(T, v.xy, v.z) + textureGather(T, v.xy, v.w)",
        },
    ),
]
PIXEL = "layout(location = 0) in vec4 v; layout(location = 0) out vec4 o;"


def weighted(terms, vector):
    return "".join([f"o += {vector}({term}) * {n + 1}.0;\n" for n, term in enumerate(terms)])


@pytest.mark.parametrize(("type", "suffix", "pairs"), TEXTURES)
def test_texture_methods(runner, type, suffix, pairs):
    shadow = "Shadow" * suffix.endswith("Shadow")
    hlsl = f"""{type} t; Sampler{"Comparison" * bool(shadow)}State s;
        float4 main(float4 v : A) : SV_Target {{ float4 o = 0, d = 0; {weighted(pairs, "(float4)")} return o; }}"""
    glsl = f"""layout(binding = 0) uniform texture{suffix.removesuffix("Shadow")} t;
        layout(binding = 1) uniform sampler{shadow} s; {PIXEL}
        const ivec2 FOUR[4] = {{ivec2(0), ivec2(1), ivec2(2), ivec2(3)}};\n#define T sampler{suffix}(t, s)
        #define ALPHA(n) textureGatherOffset(T, v.xy, ivec2(n), 3)
        void main() {{ o = vec4(0); {weighted(pairs.values(), "vec4")} }}"""
    assert_twins(runner, hlsl, glsl)


@pytest.mark.parametrize(("shape", "axes"), [("1D", "x"), ("2D", "xy"), ("3D", "xyz"), ("CUBE", "xyz")])
def test_direct3d_9_sampling(runner, shape, axes):
    p = f"v.{axes}"
    pairs = {
        f"tex{shape}(t, {p})": f"texture(t, {p})",
        f"tex{shape}lod(t, v)": f"textureLod(t, {p}, v.w)",
        f"tex{shape}bias(t, v)": f"texture(t, {p}, v.w)",
        f"tex{shape}proj(t, v)": f"texture(t, {p} / v.w)",
        f"tex{shape}grad(t, {p}, {p} / 4, {p} / 8)": f"textureGrad(t, {p}, {p} / 4, {p} / 8)",
    }
    assert {text.partition("(")[0] for text in pairs} == {name for name in INTRINSICS if name.startswith(f"tex{shape}")}
    hlsl = f"""texture picture; sampler t = sampler_state {{ Texture = <picture>; MinFilter = Linear; }};
        float4 main(float4 v : TEXCOORD0) : COLOR {{ float4 o = 0; {weighted(pairs, "")} return o; }}"""
    glsl = f"""layout(binding = 0) uniform sampler{shape.replace("CUBE", "Cube")} t; {PIXEL}
        void main() {{ o = vec4(0); {weighted(pairs.values(), "")} }}"""
    assert_twins(runner, hlsl, glsl)


def compute(hlsl, glsl):
    """Both run once."""
    head, _, body = hlsl.rpartition("main:")
    hlsl = f"{head} [numthreads(1, 1, 1)] void main(uint3 id : SV_DispatchThreadID) {{ if (any(id)) return; {body} }}"
    head, _, body = glsl.rpartition("main:")
    glsl = (
        f"{head} layout(local_size_x = 1) in; void main() {{ if (gl_GlobalInvocationID != uvec3(0)) return; {body} }}"
    )
    return hlsl, glsl, "comp"


def test_writable_textures(runner):
    hlsl = """RWTexture2D<float4> a; RWBuffer<int2> b; Buffer<float4> c; void halve(inout float2 v) { v /= 2; } main:
        uint2 p = uint2(1, 2); a[p++] = c[3].x + c.Load(1).x; a[p].yx += 5; halve(a[p].zw); a[0][b[0].x] = a.Load(1).w;
        uint n; b.GetDimensions(n); b[1] = n; b[2]++;"""
    glsl = """layout(binding = 0, rgba32f) uniform image2D a; layout(binding = 1, rg32i) uniform iimageBuffer b;
        layout(binding = 2) uniform textureBuffer c; main:
        imageStore(a, ivec2(1, 2), vec4(texelFetch(c, 3).x + texelFetch(c, 1).x));
        imageStore(a, ivec2(2, 3), (imageLoad(a, ivec2(2, 3)) + vec4(5, 5, 0, 0)) / vec4(1, 1, 2, 2));
        vec4 t = imageLoad(a, ivec2(0)); t[imageLoad(b, 0).x] = imageLoad(a, ivec2(1)).w; imageStore(a, ivec2(0), t);
        imageStore(b, 1, ivec4(imageSize(b))); imageStore(b, 2, imageLoad(b, 2) + 1);"""
    assert_twins(runner, *compute(hlsl, glsl))


@pytest.mark.parametrize("environment", ["vulkan1.1", "vulkan1.3"])
def test_structured_buffers_and_their_counters_through_locals_and_parameters(runner, environment):
    hlsl = """struct S { float4 v; bool b; void grow() { v *= 2; } };
        RWStructuredBuffer<S> rw : register(u0); StructuredBuffer<float> ro : register(t1);
        [[vk::counter_binding(5)]] AppendStructuredBuffer<float> added : register(u2);
        [[vk::counter_binding(6)]] ConsumeStructuredBuffer<float> taken : register(u3);
        struct Bundle { AppendStructuredBuffer<float> to; RWStructuredBuffer<S> items; };
        Bundle bundle() { Bundle b = {added, rw}; return b; }
        void push(Bundle b, float x) { b.to.Append(x); b.items[b.items.IncrementCounter() + 8].v = x; }
        main: uint count, stride; ro.GetDimensions(count, stride); rw[0] = rw.Load(1); rw[2].grow(); rw[3].b = ro[0];
        rw[4].v.x = count * stride; push(bundle(), ro.Load(2)); rw[5].v.x = rw.DecrementCounter();
        added.Append(taken.Consume());"""
    glsl = """struct S { vec4 v; uint b; }; layout(binding = 0) buffer A { S rw[]; };
        layout(binding = 1) buffer B { float ro[]; }; layout(binding = 2) buffer C { float added[]; };
        layout(binding = 3) buffer D { float taken[]; }; layout(binding = 4) buffer E { int n; };
        layout(binding = 5) buffer F { int end; }; layout(binding = 6) buffer G { int left; };
        main: rw[0] = S(rw[1].v, uint(rw[1].b != 0)); rw[2] = S(rw[2].v * 2, uint(rw[2].b != 0)); rw[3].b = 1;
        rw[4].v.x = ro.length() * 4; added[end++] = ro[2]; rw[n + 8].v = vec4(ro[2]); rw[5].v.x = n;
        added[end++] = taken[--left];"""
    assert_twins(runner, *compute(hlsl, glsl), flags=f"-fspv-target-env={environment}")


def test_byte_address_buffers(runner):
    hlsl = """RWByteAddressBuffer b; struct S { half h; uint16_t u; float2x2 m; double d; row_major int2x2 r; bool t; };
        [numthreads(1, 1, 1)] void main(uint3 id : SV_DispatchThreadID) { if (any(id)) return;
            S s = {1.5, 7, 1, 2, 3, 4, 2.5, 5, 6, 7, 8, true}; b.Store(0, s);
            S t = b.Load<S>(0); b.Store<float4>(56, float4(t.h + t.u, t.m._12, t.d, t.r._12 + t.t));
            b.Store2(72, b.Load2(32)); b.Store3(80, b.Load3(36)); b.Store4(92, b.Load4(32) + b.Load(48));
            uint size; b.GetDimensions(size); b.Store(108, size);
            b.Store4(112, 5); int old; float real;
            b.InterlockedMin(112, -2); b.InterlockedMax(116, 9u, old); b.InterlockedAdd(120, old);
            b.InterlockedAnd(124, 6); b.InterlockedOr(124, 8); b.InterlockedXor(124, 1);
            b.InterlockedExchange(128, 3, old); b.InterlockedCompareExchange(128, 3, 4, old);
            b.InterlockedCompareStore(128, 4, old + 10); b.InterlockedExchangeFloat(132, 1.5, real);
            b.InterlockedCompareExchangeFloatBitwise(132, 1.5, 2.5, real);
            b.InterlockedCompareStoreFloatBitwise(132, 2.5, real * 4); }"""
    (memory,) = runner.run(valid(hlsl, "cs_6_8", "-enable-16bit-types")).memories.values()
    words, reals = memory.after.view(np.int32), memory.after.view(np.float32)
    assert (
        words[0] == 0x00073E00 and reals[1:5].tolist() == [1, 3, 2, 4] and memory.after[24:32].view(np.float64) == 2.5
    )
    assert words[8:13].tolist() == [5, 6, 7, 8, 1] and reals[14:18].tolist() == [8.5, 2, 2.5, 7]
    assert words[18:33].tolist() == [5, 6, 6, 7, 8, 6, 7, 8, 9, len(memory.after), -2, 9, 10, 13, 13] and reals[33] == 6


def test_constants_reach_the_shader_in_every_orientation(runner):
    hlsl = """struct S { float2x3 m; row_major float2x3 r[2]; bool2 b; int2x2 i; float at() { return m._12; } };
        ConstantBuffer<S> c; float4 loose; float whole(S s) { return s.r[1]._21 + s.i._21; }
        float4 main() : SV_Target { return float4(c.m[1] + c.r[0][1], c.at() + whole(c) + c.b.y) + loose; }"""
    glsl = """layout(binding = 0) uniform C { mat3x2 m; mat2x3 r[2]; bvec2 b; ivec2 i[2]; };
        layout(binding = 1) uniform G { vec4 loose; }; layout(location = 0) out vec4 o;
        void main() { o = vec4(transpose(m)[1] + r[0][1], m[1][0] + r[1][1][0] + i[1][0] + float(b.y)) + loose; }"""
    assert_twins(runner, hlsl, glsl)


def test_old_code_may_assign_to_its_uniforms(runner):
    hlsl = """float4 tint; float4 main(float4 v : TEXCOORD0, uniform float gain) : COLOR { tint *= gain; return tint + v; }
        DWORD clear = 1; VECTOR spare; technique T < string note = "x"; int w = 4, h = 4; > { pass P { PixelShader = compile ps_2_0 main(2); ZEnable = true; } }"""
    glsl = f"layout(binding = 0) uniform G {{ vec4 tint; float gain; }}; {PIXEL} void main() {{ o = tint * gain + v; }}"
    assert_twins(runner, hlsl, glsl, flags="-Gec")


def test_a_combined_sampler_is_one_descriptor(runner):
    hlsl = """[[vk::combinedImageSampler]] Texture2D t : register(t0); [[vk::combinedImageSampler]] SamplerState s : register(s0);
        vk::SampledTexture2D<float4> both : register(t1);
        float4 main(float4 v : A) : SV_Target { return t.Sample(s, v.xy) + both.SampleLevel(v.zw, 1) + t[1]; }"""
    glsl = f"""layout(binding = 0) uniform sampler2D t; layout(binding = 1) uniform sampler2D both; {PIXEL}
        void main() {{ o = texture(t, v.xy) + textureLod(both, v.zw, 1) + texelFetch(t, ivec2(1), 0); }}"""
    assert_twins(runner, hlsl, glsl)
    assert "OpTypeSampler" not in assembly(hlsl)


@pytest.mark.parametrize(
    ("flags", "sign"), [("", "%b Coherent"), ("-fspv-use-vulkan-memory-model", "MakePointerVisible")]
)
def test_globallycoherent(flags, sign):
    source = "globallycoherent RWStructuredBuffer<float> b; float4 main() : SV_Target { return b[0]; }"
    assert sign in assembly(source, flags=flags)


def test_samples_attachments_residency_heaps_and_ordered_views():
    text = assembly(
        """Texture2DMSArray<float4> ms; [[vk::input_attachment_index(2)]] SubpassInputMS<float2> input; Texture2D t;
        RasterizerOrderedTexture2D<uint> ordered;
        float4 main(uint i : I) : SV_Target { uint status, w, h, layers, n; ms.GetDimensions(w, h, layers, n);
            Texture2D chosen = ResourceDescriptorHeap[i]; ordered[i] += 1;
            float4 o = ms.Load(1, i) + ms.sample[i][1] + ms.GetSamplePosition(n - 1).xyxy + input.SubpassLoad(i).xyxy;
            [unroll] for (int k = 0; k < 2; k++) o += chosen.Sample(SamplerDescriptorHeap[0], 0, k, 1.0, status);
            return CheckAccessFullyMapped(status) ? o : 0; }"""
    )
    assert text.count("OpImageSparseSampleImplicitLod") == 2 and "PixelInterlockOrderedEXT" in text


def test_an_array_of_arrays_of_textures_is_one_long_array(runner):
    hlsl = "Texture2D t[2][3]; float4 main(float4 v : A) : SV_Target { return t[1][0][v.xy] - t[0][2][v.xy] / 2; }"
    glsl = f"""#extension GL_EXT_samplerless_texture_functions : require
        layout(binding = 0) uniform texture2D t[6]; {PIXEL}
        void main() {{ ivec2 p = ivec2(uvec2(v.xy)); o = texelFetch(t[3], p, 0) - texelFetch(t[2], p, 0) / 2; }}"""
    assert_twins(runner, hlsl, glsl)
