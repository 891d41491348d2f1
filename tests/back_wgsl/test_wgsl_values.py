"""Shaders that lean on what WGSL does otherwise. wgpu must compute glslang's values, and Chromium must accept them."""

import functools

import pytest
import reference
from back_wgsl.wgsl_readers import tint_errors
from back_wgsl.wgsl_runner import Wgsl

import shadewright as sw

ENV = "vulkan1.1"


def compute(declarations, body, size=4):
    return (
        f"""#version 450
        #extension GL_EXT_scalar_block_layout : require
        #extension GL_EXT_shader_atomic_float : require
        #extension GL_KHR_shader_subgroup_arithmetic : require
        #extension GL_KHR_shader_subgroup_vote : require
        #extension GL_KHR_shader_subgroup_quad : require
        layout(local_size_x = {size}) in;
        layout(binding = 0, std430) buffer Results {{ vec4 results[]; }};
        {declarations}
        void main() {{
            uint id = gl_LocalInvocationIndex, at = (gl_WorkGroupID.y * 2u + gl_WorkGroupID.x) * {size}u + id;
            vec4 r = vec4(0);
            {body}
            results[at] = r;
        }}""",
        "comp",
    )


def fragment(declarations, body):
    return (
        f"""#version 450
        layout(location = 0) in vec4 v; layout(location = 1) flat in ivec2 n; layout(location = 0) out vec4 o;
        {declarations}
        void main() {{ o = vec4(0); {body} }}""",
        "frag",
    )


SHADERS = {
    "constants that WGSL would refuse": fragment(
        "const float INF[2] = float[](1.0 / 0.0, 2.0); float huge = -1.0 / 0.0; layout(constant_id = 1) const int N = 0;",
        """int zero = 0, far = 40; float a[2] = float[](v.x, v.y), big = 3e38;
        o = vec4(isinf(INF[n.x & 1]), huge < v.x, int(0x80000000) / (n.x + 1), smoothstep(1.0, 0.0, 0.25 + 0.0 * v.x) * 0.0);
        if (N != 0) o.x = float(n.x / N) + 1.0 / float(N);
        if (n.y > 9) o = vec4(n.x / zero + (n.x << far) + bitfieldExtract(n.x, far, 3), a[far], clamp(v.x, 2.0, 1.0), ldexp(v.x, 200));
        if (n.y > 8) o = vec4(big * big, sqrt(-big), normalize(vec2(zero)));""",
    ),
    "comparisons that look like templates": fragment(
        "float pick(bool a, bool b) { return a && !b ? 1.0 : 2.0; }",
        """o.x = pick(v.x < v.y, v.z > v.w); o.yz = vec2(bvec2(v.x < v.y, v.z >= v.w));
        o.w = float(mix(v.x > v.y, v.z < v.w, n.x > 1)) + float(n.x << 1 & n.y | n.x >> 1);""",
    ),
    "names that WGSL keeps": fragment(
        "struct vec2f { float distance, type, f32; }; float select(float var) { return var * 2.0; }",
        "vec2f loop = vec2f(v.x, v.y, v.z); float let = select(loop.distance), _ = loop.type; o = mix(v, vec4(let, _, loop.f32, 1), lessThan(v, v.wzyx));",
    ),
    "one variable for two parameters": fragment(
        "float g = 1.0; void add(inout float a, inout float b) { a += b + g; } void both(inout vec2 p) { add(p.x, p.y); }",
        "float a = v.x; add(g, a); vec2 p = v.zw; both(p); add(p[n.x & 1], a); o = vec4(a, g, p);",
    ),
    "results through pointers": fragment(
        "",
        """ivec2 e; o.xy = modf(v.xy * 3.0, o.zw); o.x += frexp(v.z, e.y) + float(e.y);
        uint high, low, carry; umulExtended(uint(n.x) + 0xF0000000u, 77u, high, low);
        o.y += float(high + (uaddCarry(low, 0xF0000000u, carry) >> 20) + carry);""",
    ),
    "halves that overflow": fragment(
        "", "uint p = packHalf2x16(vec2(1e9, -1e9) * (abs(v.x) + 1.0)); o = vec4(p & 0xFFFFu, p >> 16, 0, 0);"
    ),
    "derivatives in a branch": fragment(
        "layout(binding = 0) uniform sampler2D t;",
        "if (n.x > 0) o = texture(t, v.xy) + dFdxFine(v); if (n.y == 3) discard; o += fwidthFine(v);",
    ),
    "sampling": fragment(
        """layout(binding = 0) uniform sampler2D t; layout(binding = 1) uniform sampler2DArray layers;
        layout(binding = 2) uniform samplerCube cube; layout(set = 1, binding = 0) uniform texture3D volume;
        layout(set = 1, binding = 1) uniform sampler s; layout(binding = 3) uniform usampler2D counts;
        vec4 twice(sampler2D from, vec2 p) { return textureLod(from, p, 1.5) + textureOffset(from, p, ivec2(-8, 7), 0.5); }""",
        """o = twice(t, v.xy) + textureProj(t, v) + textureGrad(layers, v.xyz * 2.0, v.zw * 0.1, v.xy * 0.1) + texture(cube, v.xyz);
        o += texture(sampler3D(volume, s), v.xyz) + texelFetchOffset(t, n, 1, ivec2(2, 1)) + vec4(texelFetch(counts, n, 0));
        o += vec4(textureSize(layers, 1), textureQueryLevels(t)) / 8.0;""",
    ),
    "gathers": fragment(
        "layout(binding = 0) uniform sampler2D t;",
        """o = textureGather(t, v.xy, 2) + 2.0 * textureGatherOffset(t, v.xy, n) + 3.0 * textureGatherOffset(t, v.zw, ivec2(12, -9), 1);
        o += 5.0 * textureGatherOffsets(t, v.xy, ivec2[](ivec2(1, 2), ivec2(-3, 0), ivec2(0, 5), ivec2(4, 4)), 3);""",
    ),
    "depth textures": fragment(
        """layout(binding = 0) uniform sampler2DShadow t; layout(binding = 1) uniform texture2DArray layers;
        layout(binding = 2) uniform samplerShadow s; float lit(sampler2DShadow map) { return textureProj(map, v); }""",
        """o = vec4(lit(t), textureLod(t, v.xyz, 0.0), texture(sampler2DArrayShadow(layers, s), v), textureSize(t, 0).x);
        o += textureGather(t, v.xy, v.z);""",
    ),
    "1D arrays and depth textures": fragment(
        "layout(binding = 0) uniform sampler1DArray t; layout(binding = 1) uniform sampler1DShadow map;",
        """o = texture(t, v.xy * 2.0) + textureLodOffset(t, v.zw, 1.0, -3) + textureGrad(t, v.yx, v.z * 0.1, 0.0);
        o += texelFetch(t, n & 1, 1) + vec4(textureSize(t, 1), textureSize(map, 0), texture(map, v.xyz));""",
    ),
    "integers at level 0": fragment(
        "layout(binding = 0) uniform isampler2D t; layout(binding = 1) uniform usampler2DArray layers;",
        "o = vec4(textureLod(t, v.xy * 3.0, 0.0)) + vec4(textureLodOffset(layers, v.xyz, 0.0, ivec2(2, -1)));",
    ),
    "writes through a variable index": compute(
        """layout(binding = 1, std430) buffer Bin { uint count; float items[]; } bins[2];
        layout(binding = 2, r32f) uniform image2D pictures[2];""",
        """uint which = gl_WorkGroupID.x & 1u; r.x = bins[which].items[at]; bins[which].items[at] = r.x * 2.0 + float(id);
        atomicAdd(bins[1u - which].count, at); r.y = float(atomicOr(bins[which].count, 0u) != 0xABCDEFu);
        imageStore(pictures[which], ivec2(at % 16u, at / 16u), vec4(r.x + 1.0));""",
    ),
    "arrays of resources": fragment(
        """layout(binding = 0) uniform sampler2D t[4]; layout(binding = 1) uniform Item { vec4 tint; float w[2]; } items[3];
        layout(push_constant) uniform Push { int which; }; vec4 look(sampler2D from) { return texture(from, v.xy); }""",
        "o = look(t[2]) + look(t[which]) * items[which % 3].tint; for (int i = 0; i < 3; i++) o += items[i].w[1] * texture(t[i], v.zw);",
    ),
    "push constants": fragment(
        "layout(push_constant) uniform Push { layout(offset = 20) float a; mat2 m; vec3 b; float c; } p;",
        "o = vec4(p.m * v.xy, p.a, p.c) + p.b.xyzz;",
    ),
    "push constants with a close array": fragment(
        "layout(push_constant) uniform Push { int i; float a[4]; vec2 b[2]; } p;",
        "o = vec4(p.a[n.x], p.b[n.y & 1], p.i);",
    ),
    "varyings that share a location": (
        """#version 450
        layout(location = 0) in mat2 m; layout(location = 2) in ivec3 n;
        layout(location = 0, component = 0) out float a; layout(location = 0, component = 1) out vec2 b;
        layout(location = 1) out Block { flat ivec2 i; noperspective centroid vec3 list[2]; } block;
        invariant gl_Position; out float gl_ClipDistance[2];
        void main() {
            a = float(gl_VertexIndex - gl_InstanceIndex); b = m[1]; block.i = n.zx; gl_PointSize = 1.0;
            block.list[0] = m[0].xyx; block.list[1] = vec3(n); gl_Position = vec4(m); gl_ClipDistance[0] = a; gl_ClipDistance[1] = b.x;
        }""",
        "vert",
    ),
    "a fragment's built-ins": fragment(
        "", "o = gl_FrontFacing ? gl_FragCoord : -gl_FragCoord; gl_FragDepth = fract(v.x); gl_SampleMask[0] = n.x | 1;"
    ),
    "row-major matrices, written": compute(
        """struct S { mat2 square; mat3x2 wide[2]; float f; };
        layout(binding = 1, std140, row_major) buffer A { S s[24]; } a; layout(binding = 2, std430, row_major) buffer B { S s[]; } b;""",
        """S s = a.s[at]; b.s[at] = s; b.s[at].wide[id & 1u][id % 3u] = s.square[1]; b.s[at].square[id & 1u][1] = 7.0;
        a.s[at].square = inverse(s.square); r = vec4(b.s[at].wide[1][id % 3u], b.s[at].square[0]);""",
    ),
    "atomics beside plain accesses": compute(
        """struct Bin { int low; uvec2 pair; float plain; };
        layout(binding = 1, std430) buffer B { float total; uint count; Bin bins[24]; } b; shared Bin mine; shared uint claimed;""",
        """if (id == 0u) { mine = Bin(5, uvec2(1), 2.0); claimed = 0u; }
        barrier();
        atomicMin(mine.low, -int(id)); atomicAdd(mine.pair.y, id); atomicOr(b.count, 1u << at); atomicAdd(b.total, 0.5);
        if (atomicCompSwap(claimed, 0u, 9u) == 0u) atomicAdd(mine.pair.x, 10u);
        barrier();
        Bin copy = mine; b.bins[at] = copy; r = vec4(atomicExchange(b.bins[at].low, 3), b.bins[at].pair, claimed);""",
    ),
    "barriers that depend on the workgroup's number": compute(
        "shared uint s[4]; void meet() { if (gl_WorkGroupID.x == 0u) return; memoryBarrierShared(); barrier(); }",
        "s[id] = id; meet(); for (uint i = 0u; i < gl_NumWorkGroups.y; i++) barrier(); r.x = float(s[3u - id]);",
    ),
    "barriers that depend on memory": compute(
        "layout(binding = 1) buffer B { uint turns; }; shared uint left, s[4]; uint extra = 1u;",
        """if (id == 0u) left = gl_WorkGroupID.y + 1u;
        s[id] = id; barrier();
        for (uint i = 0u; i < turns + extra; i++) { uint next = s[(id + 1u) & 3u]; barrier(); s[id] += next; barrier(); }
        while (true) {
            bool done = false;
            if (left == 0u) done = true;
            if (done) break;
            barrier(); if (id == 2u) left--; r.y++; barrier();
        }
        switch (turns) { case 2u: barrier(); r.z = 1.0; break; default: r.z = 2.0; }
        r.x = float(s[id]);""",
    ),
    "images": compute(
        """layout(binding = 1, rgba32f) uniform readonly image2DArray from; layout(binding = 2, r32i) uniform iimage2D both;
        layout(binding = 3, rgba32ui) uniform writeonly uimage3D to;""",
        """ivec2 p = ivec2(at, 1); r = imageLoad(from, ivec3(p, id)) + vec4(imageSize(from), 0);
        imageStore(both, p, imageLoad(both, p) - 7); imageStore(to, ivec3(at % 16u, at / 16u, 2), uvec4(at));""",
    ),
    "specialisation constants": compute(
        """layout(constant_id = 3) const int N = 2; layout(constant_id = 4) const bool ON = true; layout(constant_id = 5) const float K = 0.5;
        layout(constant_id = 6) const uint LENGTH = 3u; const ivec2 PAIR = ivec2(N, 7) * 2; shared float s[N * 2];""",
        """float a[LENGTH]; for (uint i = 0u; i < LENGTH; i++) a[i] = K * float(i);
        s[id] = a[id % LENGTH]; barrier(); r = vec4(PAIR, ON ? s[3u - id] : K, N % 3);""",
    ),
    "subgroups": compute(
        "",
        "r = vec4(subgroupInclusiveAdd(id), subgroupMax(int(id) - 2), subgroupAllEqual(id > 1u), subgroupQuadSwapHorizontal(at));",
    ),
}


@functools.cache
def binaries(name):
    source, stage = SHADERS[name]
    glslang = reference.glslang(source, stage, env=ENV)
    return {
        "glslang": glslang,
        "ours": sw.compile(source, stage=stage, target_env=ENV).to_bytes(),
        "spirv-opt": reference.tool("spirv-opt", glslang, "-O", "-o", "OUT"),
    }


@pytest.mark.parametrize("name", SHADERS)
def test_wgpu_computes_the_same(runner, name):
    expected = runner.run(binaries(name)["glslang"])
    assert not expected.trivial
    for origin, binary in binaries(name).items():
        assert expected.differs(Wgsl(sw.Module.from_bytes(binary)).run(expected)) is None, origin


def test_chromium_accepts_them_all():
    texts = {
        (name, origin): sw.to_wgsl(sw.Module.from_bytes(binary))
        for name in SHADERS
        for origin, binary in binaries(name).items()
    }
    *errors, control = tint_errors([*texts.values(), "const x = 1 / 0;"])
    assert "division by zero" in control
    assert {key: error for key, error in zip(texts, errors, strict=True) if error} == {}
