"""Offsets, bindings, locations and names. The expected ones follow from the rules in DXC's manual."""

import pytest
from hlsl_cases import assert_twins, module_of, valid

import shadewright as sw

MEMBERS = "float a; float3 b; float2 c; float3 d; float e[2]; float f; Inner g; float h; float2x3 m; float n;"


def reflected(source, profile="ps_6_8", flags=""):
    return sw.reflect(sw.Module.from_bytes(valid(source, profile, flags)))


def offsets(members):
    return [member.offset for member in members]


@pytest.mark.parametrize(
    ("flags", "constants", "structured", "stride"),
    [
        ("", [0, 4, 16, 32, 48, 80, 96, 112, 128, 176], [0, 4, 16, 32, 44, 52, 56, 72, 80, 104], 112),
        (
            "-fvk-use-gl-layout",
            [0, 16, 32, 48, 64, 96, 112, 128, 144, 192],
            [0, 16, 32, 48, 60, 68, 72, 88, 96, 120],
            128,
        ),
        ("-fvk-use-dx-layout", [0, 4, 16, 32, 48, 68, 80, 92, 96, 136], [0, 4, 16, 24, 36, 44, 48, 60, 64, 88], 92),
        ("-fvk-use-scalar-layout", [0, 4, 16, 24, 36, 44, 48, 60, 64, 88], [0, 4, 16, 24, 36, 44, 48, 60, 64, 88], 92),
    ],
)
def test_offsets_under_each_flag(flags, constants, structured, stride):
    source = f"""struct Inner {{ float2 x; float y; }}; struct S {{ {MEMBERS} }}; cbuffer C {{ {MEMBERS} }};
        StructuredBuffer<S> s; float4 main() : SV_Target {{ return a + s[0].a; }}"""
    module = module_of(source, flags=flags)
    block, buffer = sorted(sw.reflect(module).resources, key=lambda resource: resource.binding)
    assert offsets(block.members) == constants
    assert offsets(buffer.members[0].members) == structured and buffer.members[0].array_stride == stride


def test_packoffset_and_registers_of_globals():
    source = """cbuffer C { float a : packoffset(c2.y); float2 b : packoffset(c0.z); }
        float x; float4 y : register(c3); static float own; float z : register(c1);
        float4 main() : SV_Target { return a + x; }"""
    block, globals_ = sorted(reflected(source).resources, key=lambda resource: resource.binding)
    assert (block.name, offsets(block.members)) == ("C", [36, 8])
    assert (globals_.name, offsets(globals_.members)) == ("$Globals", [64, 48, 16])


@pytest.mark.parametrize(("flags", "first"), [("", True), ("-Zpr", False)])
def test_orientation_comes_from_the_declaration_then_the_typedef_then_the_pragma_then_the_flag(flags, first):
    source = """typedef row_major float4x4 Rows; cbuffer C { float4x4 a; Rows b;
        #pragma pack_matrix(row_major)
        float4x4 c; column_major float4x4 d; }; float4 main() : SV_Target { return a[0]; }"""
    # SPIR-V holds the transpose, so its RowMajor is HLSL's column_major.
    assert [m.row_major for m in reflected(source, flags=flags).resources[0].members] == [first, False, False, True]


def test_a_row_matrix_takes_a_register_for_each_column_in_direct3d_layout(runner):
    hlsl = "cbuffer C { float1x3 m; float4 end; }; float4 main() : SV_Target { return float4(m[0], m._13) + end; }"
    glsl = """layout(binding = 0) uniform C { float m[3]; vec4 end; }; layout(location = 0) out vec4 o;
        void main() { o = vec4(m[0], m[1], m[2], m[2]) + end; }"""
    assert_twins(runner, hlsl, glsl, flags="-fvk-use-dx-layout")


BOUND = """Texture2D unused; Texture2D a : register(t1); float4 loose; [[vk::binding(2)]] Texture2D b : register(t9);
    SamplerState s : register(s0, space1); Texture2D many[2] : register(space1); AppendStructuredBuffer<float> added;
    float4 main() : SV_Target { added.Append(1); return a.Sample(s, 0) + b[0] + many[0][0] + many[1][0] + loose; }"""


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("", "a 0 1, b 0 2, $Globals 0 3, added 0 4, counter.var.added 0 5, s 1 0, many 1 1"),
        (
            "-fvk-t-shift 10 all -fvk-s-shift 20 1 -fvk-bind-globals 7 3",
            "added 0 1, b 0 2, counter.var.added 0 3, a 0 11, many 1 0, s 1 20, $Globals 3 7",
        ),
        (
            "-fvk-u-shift 30 0 -fvk-auto-shift-bindings -fspv-flatten-resource-arrays",
            "a 0 1, b 0 2, $Globals 0 3, counter.var.added 0 4, added 0 30, s 1 0, many[0] 1 1, many[1] 1 2",
        ),
        ("-auto-binding-space 5", "s 1 0, many 1 1, a 5 1, b 5 2, $Globals 5 3, added 5 4, counter.var.added 5 5"),
    ],
)
def test_bindings(flags, expected):
    resources = sorted(reflected(BOUND, flags=flags).resources, key=lambda each: (each.set, each.binding))
    assert ", ".join([f"{each.name} {each.set} {each.binding}" for each in resources]) == expected


def locations(variables):
    return {each.name: each.location for each in variables if each.location is not None}


def test_locations_follow_the_declarations_or_the_semantics():
    source = """struct Pair { float2 x; float2 y; };
        float4 main(float3x3 m : Z, uint id : SV_VertexID, Pair p : UV3, double4 d : A, out bool b : B) : SV_Position {
            b = id; return m[0][0] + p.x.x + p.y.x + d.x; }"""
    (entry,) = reflected(source, "vs_6_0").entry_points
    assert locations(entry.inputs) == {"in.var.Z": 0, "in.var.UV3": 3, "in.var.UV4": 4, "in.var.A": 5}
    (entry,) = reflected(source, "vs_6_0", "-fvk-stage-io-order=alpha").entry_points
    assert locations(entry.inputs) == {"in.var.A": 0, "in.var.UV3": 2, "in.var.UV4": 3, "in.var.Z": 4}
    (entry,) = reflected("void main(out float4 a : SV_Target3, out float4 b : SV_Target1) { a = b = 1; }").entry_points
    assert locations(entry.outputs) == {"out.var.SV_Target3": 3, "out.var.SV_Target1": 1}


def test_unread_inputs_are_dropped_and_keep_their_turn():
    source = """struct V { float a : A; float b : B; }; float whole(V v) { return v.a; }
        float4 main(float idle : I, V v, V passed : P, sample float rate : R) : SV_Target { return v.b + whole(passed); }"""
    kept = {"in.var.B": 2, "in.var.P0": 3, "in.var.P1": 4, "in.var.R": 5}
    assert locations(reflected(source).entry_points[0].inputs) == kept
    assert len(reflected(source, flags="-fspv-preserve-interface").entry_points[0].inputs) == 6


def test_packed_locations_are_dxcs():
    source = """struct V { float4 p : SV_Position; float a : A; double b : B; float2 c[3] : C; float2x2 d : D; float e : E; };
        V main(float x : X, float y : Y) { return (V)(x + y); }"""
    (entry,) = reflected(source, "vs_6_0", "-pack-optimized").entry_points
    assert locations(entry.inputs) == {"in.var.X": 0, "in.var.Y": 1}
    places = [(each.name[-1], each.location, each.component) for each in entry.outputs if each.location is not None]
    assert sorted(places) == [
        *[("A", 0, 0), ("B", 0, 2), ("C", 1, 0), ("C", 2, 0), ("C", 3, 0)],
        *[("D", 1, 2), ("D", 2, 2), ("E", 3, 2)],
    ]


def test_packed_inputs_carry_their_values(runner):
    hlsl = """float4 main(float2 a[2] : A, float2x2 m : M) : SV_Target { return float4(a[0] - a[1], m._12, m._21); }"""
    glsl = """layout(location = 0) in vec2 a0; layout(location = 1) in vec2 a1; layout(location = 0) out vec4 o;
        layout(location = 0, component = 2) in vec2 m0; layout(location = 1, component = 2) in vec2 m1;
        void main() { o = vec4(a0 - a1, m0.y, m1.x); }"""
    assert_twins(runner, hlsl, glsl, flags="-pack-optimized")
