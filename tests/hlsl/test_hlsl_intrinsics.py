"""Each intrinsic is run, and compared with NumPy or with GLSL."""

import re
from pathlib import Path

import numpy as np
import pytest
from hlsl_cases import assert_twins, assert_values, valid

from shadewright.front.hlsl.checker import signatures
from shadewright.front.hlsl.tables.intrinsics import INTRINSICS
from shadewright.front.hlsl.tables.methods import METHODS, TEXTURE_METHODS

X = np.array([0.25, -0.75, 0.5, -0.125])
P = np.array([0.5, 1.5, 2.5, 7.25])
Y = np.array([1.5, -2.5, 3.5, -0.4])
PRELUDE = """
#define X (float4(0.25, -0.75, 0.5, -0.125) * f)
#define P (float4(0.5, 1.5, 2.5, 7.25) * f)
#define Y (float4(1.5, -2.5, 3.5, -0.4) * f)
#define BYTES(x) (uint4(x, (x) >> 8, (x) >> 16, (x) >> 24) & 255)
"""
UNARY = {
    "abs(X)": abs(X), "acos(X)": np.arccos(X), "asin(X)": np.arcsin(X), "atan(Y)": np.arctan(Y), "cos(Y)": np.cos(Y),
    "sin(Y)": np.sin(Y), "tan(X)": np.tan(X), "cosh(X)": np.cosh(X), "sinh(X)": np.sinh(X), "tanh(Y)": np.tanh(Y),
    "degrees(X)": np.degrees(X), "radians(Y)": np.radians(Y), "exp(X)": np.exp(X), "exp2(Y)": np.exp2(Y),
    "log(P)": np.log(P), "log2(P)": np.log2(P), "log10(P)": np.log10(P), "sqrt(P)": np.sqrt(P), "rsqrt(P)": P**-0.5,
    "rcp(Y)": 1 / Y, "ceil(Y)": np.ceil(Y), "floor(Y)": np.floor(Y), "round(Y)": np.round(Y), "trunc(Y)": np.trunc(Y),
    "frac(Y)": Y - np.floor(Y), "sign(Y)": np.sign(Y), "saturate(Y * X)": np.clip(Y * X, 0, 1),
}  # fmt: skip


def test_functions_of_one_argument_on_vectors_and_on_matrices(runner):
    on_matrices = [(re.sub(r"\((.*)\)", r"((float2x2)(\1))", text), value) for text, value in UNARY.items()]
    assert_values(runner, [*UNARY.items(), *on_matrices], PRELUDE, tolerance=1e-3)


def test_arithmetic(runner):
    t = np.clip((X + 1) / 2, 0, 1)
    cases = [
        ("atan2(Y, X)", np.arctan2(Y, X)),
        ("pow(P, X)", P**X),
        ("fmod(Y, P)", np.fmod(Y, P)),
        ("ldexp(X, Y)", X * 2**Y),
        ("min(X, Y)", np.minimum(X, Y)),
        ("max(X, 0)", np.maximum(X, 0)),
        ("min(int2(-1, 5) * one, 2)", [-1, 2]),
        ("max(-one, 2u) > 9", 1),
        ("max(one, 2.5)", 2.5),
        ("abs(int2(-3, 4) * one)", [3, 4]),
        ("abs(3u * one)", 3),
        ("sign(int3(-3, 0, 4) * one)", [-1, 0, 1]),
        ("sign(uint2(0, 0x80000000) * one)", [0, 1]),
        ("clamp(Y, -1, P)", np.clip(Y, -1, P)),
        ("clamp(int3(-5, 1, 9) * one, -2, 3)", [-2, 1, 3]),
        ("lerp(X, Y, P)", X + P * (Y - X)),
        ("lerp(0, 5, one) / 2", 2.5),
        ("step(X, Y)", Y >= X),
        ("smoothstep(-1, 1, X)", t * t * (3 - 2 * t)),
        ("mad(X, Y, P)", X * Y + P),
        ("mad(7 * one, 3, 2) / 2", 11),
        ("fma((double)f, 2.0, 0.5)", 2.5),
        ("sqrt(16 * one)", 4),
        ("float4 s, c; sincos(X, s, c); s + 2 * c", np.sin(X) + 2 * np.cos(X)),
        ("float2x2 s, c; sincos((float2x2)X, s, c); s", np.sin(X)),
        ("float4 whole; modf(Y, whole) + 10 * whole", np.modf(Y)[0] + 10 * np.modf(Y)[1]),
        ("int4 whole; modf(Y, whole); whole", np.trunc(Y)),
        ("float4 e; frexp(P, e) + 10 * e", np.frexp(P)[0] + 10 * np.frexp(P)[1]),
        ("float3 v = asfloat(uint3(0x7fc00000, 0x7f800000, 0) * one); isnan(v)", [1, 0, 0]),
        ("float3 v = asfloat(uint3(0x7fc00000, 0x7f800000, 0) * one); isinf(v)", [0, 1, 0]),
        ("float3 v = asfloat(uint3(0x7fc00000, 0x7f800000, 0) * one); isfinite(v)", [0, 0, 1]),
        ("isnormal(asfloat(uint4(0x7f800000, 0, 1, 0x00800000) * one))", [0, 0, 0, 1]),
        ("lit(0.5 * f, 0.25, 2)", [1, 0.5, 0.0625, 1]),
        ("lit(-f, 0.25, 2)", [1, 0, 0, 1]),
        ("dst(X, Y)", [1, X[1] * Y[1], X[2], Y[3]]),
        ("select(X > 0, Y, 9)", np.where(X > 0, Y, 9)),
        ("select((float2x2)X > 0, (float2x2)Y, 9)", np.where(X > 0, Y, 9)),
        ("and(X > 0, P > 1)", (X > 0) & (P > 1)),
        ("or(X > 0, P > 5)", (X > 0) | (P > 5)),
        ("bool4(all(X), all(X * float4(1, 0, 1, 1)), any(int2x2(0, 0, 0, one)), any(0 * f))", [1, 0, 1, 0]),
    ]
    assert_values(runner, cases, PRELUDE, tolerance=1e-3)


def test_geometry(runner):
    n = Y[:3] / np.linalg.norm(Y[:3])
    i = X[:3] / np.linalg.norm(X[:3])
    k = 1 - 0.25 * (1 - (n @ i) ** 2)
    cases = [
        ("dot(X, Y)", X @ Y),
        ("dot(X.xyz, Y)", X[:3] @ Y[:3]),
        ("dot(int3(1, -2, 3) * one, 7)", 14),
        ("dot(f, 3)", 3),
        ("cross(X.xyz, Y.xyz)", np.cross(X[:3], Y[:3])),
        ("length(Y)", np.linalg.norm(Y)),
        ("distance(X, Y)", np.linalg.norm(X - Y)),
        ("normalize(Y.xyz)", n),
        ("reflect(X.xyz, normalize(Y.xyz))", X[:3] - 2 * (n @ X[:3]) * n),
        ("refract(normalize(X.xyz), normalize(Y.xyz), 0.5)", 0.5 * i - (0.5 * (n @ i) + k**0.5) * n),
        ("faceforward(P, X, Y)", -P),
        ("determinant((float2x2)Y)", np.linalg.det(Y.reshape(2, 2))),
    ]
    assert_values(runner, cases, PRELUDE)


@pytest.mark.parametrize("scalar", ["float", "int"])
def test_mul_and_transpose_for_every_shape(runner, scalar):
    def matrix(height, width, seed):
        values = (np.arange(height * width).reshape(height, width) * seed) % 7 - 2
        return f"({scalar}{height}x{width}({', '.join(map(str, values.ravel()))}) * one)", values

    cases = []
    for height, inner, width in [(1, 3, 1), (3, 1, 2), (1, 2, 4), (2, 3, 1), (2, 4, 3), (4, 4, 4), (1, 1, 1)]:
        (a, left), (b, right) = matrix(height, inner, 3), matrix(inner, width, 5)
        cases += [
            (f"mul({a}, {b})[{height - 1}]", (left @ right)[-1]),
            (f"mul({a}[0], {b})", left[0] @ right),
            (f"mul({a}, transpose({b})[0])", left @ right[:, 0]),
            (f"mul(2, {a})[0]", 2 * left[0]),
        ]
    a, left = matrix(4, 4, 3)
    cases += [(f"mul({a}, {scalar}3(1, 2, 3))", left[:, :3] @ [1, 2, 3])]
    assert_values(runner, cases)


def test_bits(runner):
    cases = [
        ("asfloat(0x40200000 * one)", 2.5),
        ("asint(-2.0 * f) >> 24", -64),
        ("asuint(float2x2(1, 2, 4, 8) * f) >> 23", [127, 128, 129, 130]),
        ("uint low, high; asuint(1.5L * one, low, high); uint2(low, high >> 16)", [0, 0x3FF8]),
        ("asdouble(uint2(0, 0), uint2(0x3ff80000, 0x40000000) * one)", [1.5, 2]),
        ("f16tof32(uint2(0xffff3e00, 0xc000) * one)", [1.5, -2]),
        ("f32tof16(float2(1.5, -2) * f)", [0x3E00, 0xC000]),
        ("D3DCOLORtoUBYTE4(float4(1, 0.5, 0, 0.25) * f)", [0, 127, 255, 63]),
        ("countbits(int2(-1, 0x505) * one)", [32, 4]),
        ("countbits(0xf0000000full * one)", 8),
        ("(int3)firstbitlow(uint3(0, 8, 0x80000000) * one)", [-1, 3, 31]),
        ("(int2)firstbitlow(uint64_t2(0, 1ull << 40) * one)", [-1, 40]),
        ("(int4)firstbithigh(int4(0, -1, -9, 256) * one)", [-1, -1, 3, 8]),
        ("firstbithigh(0x80000000u * one)", 31),
        ("(int3)firstbithigh(uint64_t3(0, 5, 1ull << 40) * one)", [-1, 2, 40]),
        ("firstbithigh(-(1ll << 40) * one)", 39),
        ("reversebits(0x60000000u * one)", 6),
        ("reversebits((3ull << 61) * one)", 6),
        ("BYTES(pack_u8(uint4(1, 2, 259, 4) * one))", [1, 2, 3, 4]),
        ("BYTES(pack_s8(int4(-1, 2, -3, 4) * one))", [255, 2, 253, 4]),
        ("BYTES(pack_clamp_u8(int4(-1, 2, 300, 4) * one))", [0, 2, 255, 4]),
        ("BYTES(pack_clamp_s8(int4(-300, -2, 300, 4) * one))", [128, 254, 127, 4]),
        ("unpack_u8u32(0x80ff0201 * one)", [1, 2, 255, 128]),
        ("unpack_s8s32(0x80ff0201 * one)", [1, 2, -1, -128]),
        ("dot4add_u8packed(0xff030201 * one, 0x02020202, 5)", 527),
        ("dot4add_i8packed(0xff030201 * one, 0x02020202, 5)", 15),
        ("dot2add(half2(1, 2) * f, half2(3, 4), 0.5)", 11.5),
        ("msad4(0x00030201 * one, uint2(0x04030201, 0x08070605), uint4(10, 20, 30, 40))", [10, 23, 36, 49]),
        ("AddUint64(uint2(0xffffffff, 1) * one, uint2(3, 4))", [2, 6]),
        ("AddUint64(uint4(1, 2, 0xffffffff, 1) * one, uint4(1, 1, 3, 4))", [2, 3, 2, 6]),
    ]
    assert_values(runner, cases, PRELUDE)


def test_sixteen_bits(runner):
    cases = [
        ("asfloat16((uint16_t)(0x3e00 * one))", 1.5),
        ("asuint16((half)f)", 0x3C00),
        ("asint16((half)-f)", -0x4400),
        ("unpack_u8u16(0x80ff0201 * one)", [1, 2, 255, 128]),
        ("unpack_s8s16(0x80ff0201 * one)", [1, 2, -1, -128]),
        ("countbits((int16_t)-one)", 16),
        ("firstbithigh((int16_t)(-9 * one))", 3),
        ("reversebits((uint16_t)(0x6000 * one))", 6),
        ("(uint16_t)(65535 * one) + 2", 1),
        ("sizeof((half)f * 2.0)", 2),
    ]
    assert_values(runner, cases, flags="-enable-16bit-types")


def test_derivatives_and_clip(runner):
    hlsl = """float4 main(float4 v : A) : SV_Target { clip(v.xy - 0.3);
        return ddx(v) + 2 * ddy(v) + 3 * ddx_fine(v) + 4 * ddy_fine(v) + 5 * ddx_coarse(v) + 6 * ddy_coarse(v)
            + fwidth(v) + IsHelperLane() + EvaluateAttributeCentroid(v) + EvaluateAttributeAtSample(v.x, 0)
            + EvaluateAttributeSnapped(v, int2(4, -2)); }"""
    glsl = """#extension GL_EXT_demote_to_helper_invocation : require
        layout(location = 0) in vec4 v; layout(location = 0) out vec4 o;
        void main() { if (v.x < 0.3 || v.y < 0.3) demote;
            o = dFdx(v) + 2 * dFdy(v) + 3 * dFdxFine(v) + 4 * dFdyFine(v) + 5 * dFdxCoarse(v) + 6 * dFdyCoarse(v)
                + fwidth(v) + interpolateAtCentroid(v) + interpolateAtSample(v, 0).x
                + interpolateAtOffset(v, vec2(0.25, -0.125)); }"""
    assert_twins(runner, hlsl, glsl)


WAVES = {
    "WaveGetLaneCount()": "gl_SubgroupSize",
    "WaveGetLaneIndex()": "gl_SubgroupInvocationID",
    "WaveIsFirstLane()": "subgroupElect()",
    "WaveActiveAnyTrue(x > 4)": "subgroupAny(x > 4)",
    "WaveActiveAllTrue(x > 4)": "subgroupAll(x > 4)",
    "WaveActiveAllEqual(int2(x, 1)).y": "true",
    "WaveActiveBallot(x > 0).x": "subgroupBallot(x > 0).x",
    "WaveActiveCountBits(x > 0)": "subgroupAdd(int(x > 0))",
    "WavePrefixCountBits(x > 0)": "subgroupExclusiveAdd(int(x > 0))",
    "WaveActiveSum(x * 0.5)": "subgroupAdd(x * 0.5)",
    "WaveActiveProduct(x | 1)": "subgroupMul(x | 1)",
    "WaveActiveMin(x)": "subgroupMin(x)",
    "WaveActiveMax((uint)x)": "subgroupMax(uint(x))",
    "WavePrefixSum(x)": "subgroupExclusiveAdd(x)",
    "WavePrefixProduct(x | 1)": "subgroupExclusiveMul(x | 1)",
    "WaveActiveBitAnd(x | 6)": "subgroupAnd(x | 6)",
    "WaveActiveBitOr(x & 6)": "subgroupOr(x & 6)",
    "WaveActiveBitXor(x)": "subgroupXor(x)",
    "WaveReadLaneFirst(x)": "subgroupBroadcastFirst(x)",
    "WaveReadLaneAt(x, i & 3)": "subgroupShuffle(x, i & 3)",
    "QuadReadAcrossX(x)": "subgroupQuadSwapHorizontal(x)",
    "QuadReadAcrossY(x)": "subgroupQuadSwapVertical(x)",
    "QuadReadAcrossDiagonal(x)": "subgroupQuadSwapDiagonal(x)",
    "QuadReadLaneAt(x, 2)": "subgroupQuadBroadcast(x, 2)",
    "QuadReadLaneAt(x, i / 100 + 1)": "subgroupQuadBroadcast(x, 1)",
    "QuadAny(x > 4)": "subgroupClusteredOr(x > 4, 4)",
    "QuadAll(x > -3)": "subgroupClusteredAnd(x > -3, 4)",
}


def test_waves(runner):
    def body(calls):
        sums = "".join([f"o[{n} * 8 + i] = float({call});\n" for n, call in enumerate(calls)])
        return f"int x = int(i * 5 % 11) - 4;\n{sums}}}"

    size = len(WAVES) * 8
    hlsl = f"""struct S {{ float o[{size}]; }}; RWStructuredBuffer<S> b;\n#define o b[0].o
        [numthreads(8, 1, 1)] void main(uint i : SV_GroupIndex) {{ {body(WAVES)}"""
    kinds = "vote ballot arithmetic shuffle quad clustered".split()
    glsl = "".join([f"#extension GL_KHR_shader_subgroup_{kind} : require\n" for kind in kinds])
    glsl += f"""layout(local_size_x = 8) in; struct S {{ float o[{size}]; }}; layout(binding = 0) buffer B {{ S b[]; }};
        \n#define o b[0].o\nvoid main() {{ uint i = gl_LocalInvocationIndex; {body(WAVES.values())}"""
    assert_twins(runner, hlsl, glsl, "comp")


def test_atomics_and_barriers(runner):
    hlsl = """RWStructuredBuffer<int> b; RWTexture2D<uint> t; groupshared int shared_sum;
        void add(inout int to, int n) { InterlockedAdd(to, n); }
        [numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex, uint3 group : SV_GroupID) {
            if (any(group)) return;
            if (i == 0) shared_sum = 0;
            GroupMemoryBarrierWithGroupSync();
            add(shared_sum, i + 1);
            AllMemoryBarrierWithGroupSync(); DeviceMemoryBarrierWithGroupSync(); Barrier(ALL_MEMORY, GROUP_SYNC);
            GroupMemoryBarrier(); DeviceMemoryBarrier(); AllMemoryBarrier();
            InterlockedAdd(b[0], shared_sum); InterlockedMin(b[1], -(int)i); InterlockedMax(b[2], i + 7);
            InterlockedAnd(b[3], 6); InterlockedOr(b[4], 8 << i); InterlockedXor(b[5], 1 << i);
            InterlockedAdd(t[uint2(1, 2)], i); InterlockedMax(t[uint2(2, 2)], -1);
            if (i > 0) return;
            InterlockedExchange(b[6], 50, b[7]);
            InterlockedCompareExchange(b[6], 50, 60, b[8]);
            InterlockedCompareStore(b[6], 61, 70); }"""
    glsl = """layout(local_size_x = 4) in; layout(binding = 0) buffer B { int b[]; };
        layout(binding = 1, r32ui) uniform uimage2D t;
        void main() { if (gl_GlobalInvocationID != uvec3(0)) return;
            b[0] += 40; b[1] = -3; b[2] = 10; b[3] &= 6; b[4] |= 120; b[5] ^= 15; b[7] = b[6]; b[8] = 50; b[6] = 60;
            imageAtomicAdd(t, ivec2(1, 2), 6u); imageStore(t, ivec2(2, 2), uvec4(~0u)); }"""
    assert_twins(runner, hlsl, glsl, "comp")


def test_what_the_software_driver_cannot_run_is_valid():
    valid(
        """struct S { float x; }; struct D : S { float y; }; Texture2D all[]; SamplerState s;
        float4 main(nointerpolation float4 v : A, uint i : B, uint64_t address : C) : SV_Target {
            uint4 m = WaveMatch(i); printf("%u", i); DebugBreak();
            vk::RawBufferStore<float>(address, vk::RawBufferLoad<float>(address + 4));
            vk::BufferPointer<D> p = vk::reinterpret_pointer_cast<D>(vk::BufferPointer<S>(address));
            return WaveMultiPrefixSum(i, m) + WaveMultiPrefixProduct(v, m) + WaveMultiPrefixBitAnd(i, m)
                + WaveMultiPrefixBitOr(i, m) + WaveMultiPrefixBitXor(i, m) + WaveMultiPrefixCountBits(i, m)
                + GetAttributeAtVertex(v, 2) + vk::ReadClock(vk::SubgroupScope) + vk::static_pointer_cast<S>(p).Get().x
                + all[NonUniformResourceIndex(i)].Sample(s, 0); }"""
    )


def test_every_intrinsic_and_method_is_described_and_tested():
    tests = "".join([path.read_text() for path in Path(__file__).parent.glob("test_*.py")])
    for table in [INTRINSICS, TEXTURE_METHODS, *METHODS.values()]:
        for name, entry in table.items():
            if not name.startswith("__"):
                assert entry[0].endswith(".") and signatures(name, entry)
                is_generated = name.startswith(("tex", "Gather", "Candidate", "Committed"))
                assert is_generated or re.search(rf"\b{name}[(<]", tests), name
