"""Wrong and half-typed HLSL."""

import random
from pathlib import Path

import pytest
from hlsl_cases import errors_of

import shadewright as sw
from shadewright.api.pipeline import Unit, options_for, preprocess_unit
from shadewright.front.hlsl.checker import HlslChecker
from shadewright.front.hlsl.compiler import finish, parser_of
from shadewright.source.diagnostics import Diagnostics

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.hlsl"))
PRELUDE = """struct S { float x; float get() { return x; } }; Texture2D t; SamplerState s; StructuredBuffer<S> b;
RWByteAddressBuffer raw; cbuffer C { float4 c; }; enum E { A }; int two(int a, float b) { return 0; } int two(float a, int b) { return 1; }
template <typename T> T same(T x) { return x.y; } void give(out float x) { x = 1; }
"""
STATEMENTS = {
    "float3 v = float2(1, 2);": "cannot convert float2 to float3",
    "float3 v = float3(1, 2);": "float3 needs 3 values, but 2 are given",
    "S v = {1, 2};": "S needs 1 value, but 2 are given",
    "float4 v = (float4)b[0];": "cannot convert S to float4",
    "float2x3 m = 0; float3x2 n = m;": "cannot convert float2x3 to float3x2",
    "float2x2 m = 0; m._13;": "reaches past the end",
    "float2x2 m = 0; m._m00_22;": "no matrix swizzle",
    "float2x2 m = 0; m._11_11 = 1;": "cannot assign",
    "if (c > 0) {}": "use any() or all()",
    "c.xy && c.zw;": "use and(a, b)",
    "c ? 1 : 2;": "use select(c, a, b)",
    "c.x << 1;": "'<<' cannot be applied to float and int",
    "b[0] + 1;": "'+' cannot be applied to S and int",
    "c = 1;": "cannot assign to 'c': it is read-only",
    "b[0].x = 1;": "it is read-only",
    "t[0] = 1;": "it is a value, not a variable",
    "give(1);": "cannot let 'give' write to",
    "E e = 1;": "cannot convert int to E",
    "two(1, 1);": "is ambiguous",
    "lerp(1, 2);": "no overload of 'lerp' takes (int, int)",
    "saturat(1);": "did you mean 'saturate'?",
    "t.Sampel(s, 0);": "did you mean 'Sample'?",
    "t.Sample(0);": "no overload of 'Sample'",
    "t.GatherCmpBlue(s, 0, 0);": "Vulkan compares only the red part",
    "return t.Sample(s, 0, (int2)c.xy);": "must be a constant",
    "b.IncrementCounter();": "has no method 'IncrementCounter'",
    "raw[0];": "cannot be indexed",
    "S::get();": "no object here",
    "S::x;": "no object here",
    "same(b[0]);": "S has no member 'y'",
    "same<int, int>(1);": "no instance of the template 'same'",
    "int i = 0; InterlockedAdd(i, 1);": "works only on groupshared memory",
    "uint16_t n;": "-enable-16bit-types",
    "GroupMemoryBarrierWithGroupSync();": "cannot be used in a pixel shader",
    "GetAttributeAtVertex(c, 0);": "one of the pixel shader's own inputs",
    "__halves(1.0L);": "undeclared function",
    'static_assert(sizeof(S) == 8, "size");': "this assertion fails: size",
    "0x1ffffffffffffffff;": "is not a number",
    "abort();": "has no form in SPIR-V",
    "c.x" + " < c.y" * 300 + ";": "nested too deeply",
    "main();": "recursive",
    "t.mips[0];": "needs two subscripts",
    "auto x = ResourceDescriptorHeap[0];": "assigned to a resource at once",
    "float y; auto x = give(y);": "'auto' cannot stand for void",
    "float a[2][];": "only an array's first size",
    "GroupMemoryBarrier();": "cannot be used in a pixel shader",
    "(" * 300 + "1" + ")" * 300 + ";": "nested too deeply",
}
DECLARATIONS = {
    "float4 main(float4 v) : SV_Target { return v; }": "so it needs a semantic",
    "float4 main(float4 a : A, float4 b : A) : SV_Target { return a; }": "'A' is used twice",
    "float4 main(uint i : SV_VertexID) : SV_Target { return i; }": "cannot be a pixel shader's input",
    "float4 main(float4 v : SV_Positon) : SV_Target { return v; }": "did you mean 'SV_Position'?",
    "float4 main() : SV_Target8 { return 1; }": "only 8 render targets",
    "float4 mian() : SV_Target { return 1; }": "the entry point 'main' is not defined",
    "float4 main(float4 v : A) : SV_Target { return GetAttributeAtVertex(v, 0); }": "nointerpolation",
    "float f(); float4 main() : SV_Target { return f(); }": "declared but never defined",
    "struct S { S inner; };": "'S' is not defined yet",
    "struct S { uint a : 33; };": "from 1 to 32 bits",
    "struct S { float a = 1; };": "only a static member",
    "cbuffer C { float4 a : packoffset(c0); float b : packoffset(c0.w); };": "overlaps",
    "cbuffer C { float3 a : packoffset(c0.z); };": "does not fit",
    "Texture2D t : register(q1);": "expected a register",
    "Texture2D<float4x4> t;": "holds up to four numbers",
    "ConstantBuffer<float> c;": "holds a struct",
    "cbuffer C { [[vk::offset(6)]] float a; };": "not aligned",
    "struct S { float2 a; [[vk::offset(4)]] float b; }; StructuredBuffer<S> s;": "overlaps",
    "const int N = 2; float a[N];": "make it static",
    "groupshared float g; float4 main() : SV_Target { return g; }": "cannot be used in a pixel shader",
    '[[vk::image_format("rgba8")]] RWTexture2D<uint> t;': "cannot have the format rgba8",
    "void f(inout uint x) { InterlockedAdd(x, 1); } void g() { uint n = 0; f(n); }": "is used in place",
    "int g(); int f(int a = g()) { return a; } int g() { return f(); }": "recursive",
    "template <int64_t N> int f() { return N > 1e9 ? 0 : f<(2 * N + 1) % 999983>() + f<2 * N % 999983>(); } "
    "static int x = f<1>();": "levels deep",
    "struct E {}; static E e[1 << 27] = (E[1 << 27])1;": "at most 262144 values",
    "void f(int a = 1, int b) {}": "needs one too",
    "template <int N> struct R { static const int v = R<N + 1>::v; }; static int x = R<0>::v;": "64 levels",
    "template <int N> int f() { return f<N + 1>(); } static int x = f<0>();": "64 levels",
}


@pytest.mark.parametrize(("statement", "message"), STATEMENTS.items())
def test_wrong_statement(statement, message):
    (found,) = errors_of(f"{PRELUDE}float4 main() : SV_Target {{ {statement} return 0; }}")
    assert message in found


@pytest.mark.parametrize(("source", "message"), DECLARATIONS.items())
def test_wrong_declaration(source, message):
    assert message in errors_of(source)[0]


def checked_tree(text):
    """As an editor gets it."""
    diagnostics, options = Diagnostics(), options_for("a.ps.hlsl")
    unit = Unit("a.ps.hlsl", text, options)
    preprocess_unit(unit, diagnostics)
    checker = HlslChecker(unit.preprocessed, options, diagnostics)
    tree = parser_of(checker).file()
    for declaration in tree:
        checker.check_outer(declaration)
    finish(checker)
    return tree


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_half_typed_code_gives_a_tree_and_never_a_traceback(path):
    text, chance = path.read_text(), random.Random(4)
    start = text.index(";")
    for _ in range(60):
        cut = chance.randrange(start, len(text))
        for damaged in (text[:cut], text[:cut] + text[cut + chance.randrange(1, 12) :]):
            assert checked_tree(damaged)
            try:
                sw.compile(damaged, path=path.name)
            except sw.CompileError as error:
                assert error.diagnostics[0].line
