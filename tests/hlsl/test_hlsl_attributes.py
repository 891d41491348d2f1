"""Every attribute: its effect in SPIR-V, its way back to HLSL, and its mistakes."""

import re

import pytest
from hlsl_cases import assembly, errors_of, module_of

import shadewright as sw
from shadewright.front.hlsl.tables.attributes import ATTRIBUTES

BODIES = {
    "loop": "for (int i = 0; i < v.x; i++) v.y *= 2;",
    "if": "if (v.x > 0) v.y = 2;",
    "switch": "switch ((int)v.x) { case 1: v.y = 2; }",
}
HULL = """struct P {{ float4 p : SV_Position; }};
struct K {{ float edges[{edges}] : SV_TessFactor; }}; K constants() {{ return (K)1; }}
[domain("{domain}")] [partitioning("{scheme}")] [outputtopology("{topology}")] [outputcontrolpoints(3)]
[patchconstantfunc("{function}")] [maxtessfactor({factor})]
P main(InputPatch<P, 3> patch, uint i : SV_OutputControlPointID) {{ return patch[i]; }}"""


def statement(attributes, kind):
    return f"float4 main(float4 v : A) : SV_Target {{ {attributes} {BODIES[kind]} return v; }}", "ps_6_8"


def pixel(attributes="", before="", parameters="", value="1"):
    return f"{before}\n{attributes} float4 main({parameters}) : SV_Target {{ return {value}; }}", "ps_6_8"


def compute(attributes):
    return f"{attributes} void main() {{}}", "cs_6_8"


def hull(domain="tri", scheme="integer", topology="triangle_cw", function="constants", factor=8.5):
    edges = {"quad": 4, "isoline": 2}.get(domain, 3)
    return HULL.format(**locals()), "hs_6_8"


def geometry(attributes):
    source = (
        "struct V { float4 p : SV_Position; }; %s void main(point V v[1], inout PointStream<V> s) { s.Append(v[0]); }"
    )
    return source % attributes, "gs_6_8"


def clipped(planes):
    return f"float4 a, b; [clipplanes({planes})] float4 main(float4 p : P) : SV_Position {{ return p; }}", "vs_6_8"


def signed(signature):
    resources = "Texture2D t[2] : register(t1, space1); SamplerState s : register(s0); Texture2D idle : register(t9);"
    return pixel(f'[RootSignature("{signature}")]', resources, value="t[1].Sample(s, 0)")


BLOCK = "struct S { float4 v; };"
STENCIL = "out uint r : SV_StencilRef"
RAW = (
    "[[vk::ext_instruction(61)]] float load([[vk::ext_reference]] float p, [[vk::ext_literal]] int m); static float x;"
)
RECORD = BLOCK + '[[vk::%s]] ConstantBuffer<S> r; [shader("miss")] void m(inout S s) { s = r; }'
SIGNATURE = "RootFlags(0), DescriptorTable(SRV(t0, numDescriptors = 3, space = 1)), StaticSampler(s0, minLOD = -1.5f)"
# The shader, what its SPIR-V has, and what the HLSL that is made from that has.
EFFECTS = [
    (statement("[unroll]", "loop"), " Unroll", "[unroll]"),
    (statement("[unroll(4)]", "loop"), "Unroll|PartialCount 4", "[unroll"),
    (statement("[loop] [allow_uav_condition]", "loop"), "DontUnroll", "[loop]"),
    (statement("[fastopt]", "loop"), "DontUnroll", "[loop]"),
    (statement("[branch]", "if"), "DontFlatten", "[branch]"),
    (statement("[FLATTEN]", "if"), " Flatten", "[flatten]"),
    (statement("[flatten]", "switch"), " Flatten", "[flatten]"),
    (statement("[forcecase]", "switch"), "OpSwitch", "switch"),
    (statement("[call]", "switch"), "OpSwitch", "switch"),
    (compute("[numthreads(2, 3, 2 * 2)] [WaveSize(16, 64, 32)]"), "LocalSize 2 3 4", "[numthreads(2, 3, 4)]"),
    (("[[vk::constant_id(3)]] const uint N = 8; [numthreads(N, 1, 1)] void main() {}", "cs_6_8"), "LocalSizeId", ""),
    (pixel("[earlydepthstencil]"), "EarlyFragmentTests", "[earlydepthstencil]"),
    (pixel("[WaveOpsIncludeHelperLanes]"), "RequireFullQuadsKHR", ""),
    (pixel(before="[noinline] float f() { return 1; }", value="f()"), "DontInline", ""),
    (pixel(before='[intrinsic("op", 3)] float f(float x);'), "OpReturnValue", ""),
    (hull(), "Triangles", '[domain("tri")]'),
    (hull("quad", "fractional_odd", "triangle_ccw"), "SpacingFractionalOdd", '[partitioning("fractional_odd")]'),
    (hull("quad", "fractional_even", "triangle_ccw"), "VertexOrderCcw", '[outputtopology("triangle_ccw")]'),
    (hull("isoline", "pow2", "line"), "OutputVertices 3", "[outputcontrolpoints(3)]"),
    (hull(topology="point"), "PointMode", "[patchconstantfunc("),
    (geometry("[maxvertexcount(5)]"), "OutputVertices 5", "[maxvertexcount(5)]"),
    (geometry("[maxvertexcount(5)] [instance(3)]"), "Invocations 3", "[instance(3)]"),
    (clipped("a, b"), "BuiltIn ClipDistance", "SV_ClipDistance"),
    (signed(SIGNATURE), "Binding 1", "register(t1, space1)"),
    (
        ('struct [raypayload] P { float x; }; [shader("miss")] void m(inout P p) { p.x = 1; }', "lib_6_8"),
        "MissKHR",
        '[shader("miss")]',
    ),
    (pixel(before="[[vk::binding(3, 4)]] Texture2D t;", value="t[0]"), "DescriptorSet 4", "register(t3, space4)"),
    (
        pixel(before="[[vk::counter_binding(7)]] RWStructuredBuffer<int> b;", value="b.IncrementCounter()"),
        "Binding 7",
        "",
    ),
    (pixel(parameters="[[vk::location(5)]] float4 v : A", value="v"), "Location 5", "TEXCOORD5"),
    (pixel("[[vk::location(0), vk::index(1)]]"), "Index 1", ""),
    (pixel(parameters='[[vk::builtin("DeviceIndex")]] int d : D', value="d"), "BuiltIn DeviceIndex", ""),
    (
        pixel(before="struct S { [[vk::offset(32)]] float4 v; }; [[vk::push_constant]] S s;", value="s.v"),
        "Offset 32",
        "packoffset(c2)",
    ),
    ((RECORD % "shader_record_ext", "lib_6_8"), "ShaderRecordBufferKHR", ""),
    ((RECORD % "shader_record_nv", "lib_6_8"), "ShaderRecordBufferKHR", ""),
    (
        pixel(before="[[vk::input_attachment_index(2)]] SubpassInput i;", value="i.SubpassLoad()"),
        "AttachmentIndex 2",
        "",
    ),
    (pixel(before='[[vk::image_format("rgba8")]] RWTexture2D<float4> t;', value="t[0]"), "Rgba8", "unorm"),
    (pixel(before="[[vk::combinedImageSampler]] Texture2D t;", value="t[0]"), "OpTypeSampledImage", ""),
    (
        pixel(before=BLOCK, parameters="[[vk::aliased_pointer]] uint a : A", value="vk::BufferPointer<S>(a).Get().v"),
        "Aligned",
        "",
    ),
    (pixel("[earlydepthstencil] [[vk::post_depth_coverage]]"), "PostDepthCoverage", ""),
    (pixel("[[vk::early_and_late_tests, vk::depth_unchanged]]"), "DepthUnchanged", ""),
    *[
        (
            pixel(f"[[vk::early_and_late_tests, vk::stencil_ref_{name}_{face}]]", parameters=STENCIL),
            f"{mode}{face.title()}AMD",
            "",
        )
        for name, mode in (("unchanged", "Unchanged"), ("greater_equal", "Greater"), ("less_equal", "Less"))
        for face in ("front", "back")
    ],
    (pixel("[[vk::spvexecutionmode(15)]]"), "DepthLess", ""),
    (pixel('[[vk::ext_capability(11), vk::ext_extension("SPV_KHR_shader_clock")]]'), "Capability Int64", ""),
    (pixel(parameters="[[vk::ext_decorate(31, 2)]] float v : A", value="v"), "Component 2", ""),
    (pixel(parameters='[[vk::ext_decorate_string(5635, "N")]] float v : A', value="v"), 'UserSemantic "N"', ""),
    (pixel(before="[[vk::ext_decorate_id(27, 3u)]] static float x;"), "OpReturnValue", ""),
    (pixel(before=RAW, value="load(x, 1)"), "%x Volatile", ""),
    (pixel(before="[[vk::ext_storage_class(6)]] float x;", value="x"), "%x = OpVariable %_ptr_Private", ""),
    (pixel(before="[[vk::ext_builtin_input(18)]] static const int id;", value="id"), "BuiltIn SampleId", ""),
    (pixel(before="[[vk::ext_builtin_output(20)]] static int mask[1];", value="mask[0] = 1"), "BuiltIn SampleMask", ""),
]
MISTAKES = [
    (statement("[loop] [unroll]", "loop"), "'unroll' cannot be combined with 'loop'"),
    (statement("[branch] [flatten]", "if"), "'flatten' cannot be combined with 'branch'"),
    (statement("[forcecase] [call]", "switch"), "'call' cannot be combined with 'forcecase'"),
    (statement("[unroll(-1)]", "loop"), "'count' of 'unroll' must be from 0 to"),
    (statement("[unroll(v.x)]", "loop"), "'count' of 'unroll' must be a constant integer"),
    (statement("[loop(2)]", "loop"), "'loop' takes no arguments, not 1"),
    (statement("[numthreads(1, 1, 1)]", "loop"), "'numthreads' belongs on a function, not on a loop"),
    (pixel("[unroll]"), "'unroll' belongs on a loop, not on a function"),
    (compute(""), "a compute shader needs the attribute 'numthreads'"),
    (compute("[numthreads(8, 8)]"), "'numthreads' takes 3 arguments, not 2: numthreads(x, y, z)"),
    (compute("[numthreads(0, 1, 1)]"), "'x' of 'numthreads' must be from 1 to 1024, not 0"),
    (compute("[numthreads(1, 1, 65)]"), "'z' of 'numthreads' must be from 1 to 64, not 65"),
    (compute("[numthreads(64, 64, 1)]"), "at most 1024 threads, not 4096"),
    (compute("[numthreads(1, 1, 1)] [WaveSize(24)]"), "'size' of 'WaveSize' must be one of 4, 8, 16"),
    (compute("[numthreads(1, 1, 1)] [WaveSize(32, 16)]"), "the least size, the largest"),
    (hull(domain="square"), 'must be one of tri, quad, isoline, not "square"'),
    (hull(scheme="odd"), "'scheme' of 'partitioning' must be one of"),
    (hull(topology="fan"), "'topology' of 'outputtopology' must be one of"),
    (hull(topology="triangle"), "a hull shader's 'outputtopology' is one of"),
    (hull(topology="line"), 'the domain "tri" cannot make the topology "line"'),
    (hull(function="absent"), "the patch-constant function 'absent' is not defined"),
    (hull(factor=65), "'factor' of 'maxtessfactor' must be from 1 to 64"),
    (geometry(""), "a geometry shader needs the attribute 'maxvertexcount'"),
    (geometry("[maxvertexcount(1)] [instance(33)]"), "'count' of 'instance' must be from 1 to 32"),
    (clipped("a, a, a, a, a, a, a"), "'clipplanes' takes 1 to 6 arguments, not 7"),
    (clipped("a.xy"), "cannot convert float2 to float4"),
    (pixel('[shader("pixels")]'), "'stage' of 'shader' must be one of"),
    (pixel("[intrinsic(1, 2)]"), "'group' of 'intrinsic' must be a string"),
    (pixel(before="[[vk::binding(1)]] float4 v;"), "cannot have 'vk::binding'"),
    (pixel(before=BLOCK + "[[vk::push_constant, vk::binding(1)]] S s;"), "cannot be combined with 'vk::push_constant'"),
    (pixel(before="[[vk::constant_id(1)]] const float2 c = 1;"), "must be a scalar"),
    (pixel(parameters="[[vk::location(0)]] float a : A, float b : B"), "'b' needs 'vk::location' too"),
    (
        pixel(parameters="[[vk::location(0)]] float2x2 a : A, [[vk::location(1)]] float b : B"),
        "location 1 is used twice",
    ),
    (signed("StaticSampler(s0)"), "does not give this shader 't' (t1 in space 1)"),
    (signed(SIGNATURE.replace("= 3", "= 2")), "does not give this shader 't'"),
    (signed(SIGNATURE.replace("1)),", "1), visibility = SHADER_VISIBILITY_VERTEX),")), "does not give this shader 't'"),
    (signed(SIGNATURE.replace("(0)", "(DENY_PIXEL_SHADER_ROOT_ACCESS)")), "does not give this shader"),
    (signed(SIGNATURE + ", SRV(t2, space = 1)"), "t2 in space 1 is bound twice"),
    (signed("CBV(t0)"), "expected a register such as b0, found 't0'"),
    (signed("CVB(b0"), "expected a clause such as CBV(b0), found 'CVB'"),
    (signed("CBV(b0"), "expected ',', found its end"),
    (signed("SRV(t0, spaec = 1)"), "did you mean 'SPACE'?"),
    (signed("RootConstants(b0)"), "RootConstants needs its num32bitconstants"),
    (signed("RootConstants(num32BitConstants = 65, b0)"), "the limit is 64"),
    (signed("DescriptorTable(Sampler(s0), UAV(u0))"), "both samplers and other resources"),
    (signed("StaticSampler(s0, filter = FILTER_BEST)"), "expected a word such as FILTER_"),
]


@pytest.mark.parametrize(("shader", "in_spirv", "in_hlsl"), EFFECTS)
def test_effect(shader, in_spirv, in_hlsl):
    module = module_of(*shader)
    assert not module.warnings
    assert in_spirv in assembly(*shader)
    assert not in_hlsl or in_hlsl in sw.to_hlsl(module, shader_model="6.6")


@pytest.mark.parametrize(("shader", "message"), MISTAKES)
def test_mistake(shader, message):
    assert message in errors_of(*shader)[0]


def test_unknown_and_idle_attributes_only_warn():
    shaders = [statement("[unrol]", "loop"), statement("[branch]", "loop"), pixel("[numthreads(1, 1, 1)]")]
    assert [module_of(*shader).warnings[0].message for shader in shaders] == [
        "unknown attribute 'unrol'; did you mean 'unroll'?",
        "'branch' belongs on an if statement or a switch, not on a loop",
        "'numthreads' means nothing to a pixel shader",
    ]


def test_every_attribute_is_described_and_has_a_case():
    sources = "".join([shader[0] for shader, _, _ in EFFECTS])
    for name, row in ATTRIBUTES.items():
        assert row["description"] and all(description for _, description in row["parameters"])
        assert re.search(rf"[\[ ]{name}[\](,]", sources), name
