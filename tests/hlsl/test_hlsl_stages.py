"""Entry points of every stage, and their semantics."""

import pytest
from hlsl_cases import assembly, assert_twins, module_of, valid

import shadewright as sw
from shadewright.front.hlsl.tables.methods import METHODS
from shadewright.front.hlsl.tables.semantics import SEMANTICS

VERTEX = """struct Base { float4 p : SV_Position; }; struct V : Base { float2 far : SV_ClipDistance1; float near : SV_ClipDistance0;
    bool odd : ODD; }; V main(float4 p : P, uint id : SV_VertexID, inout float2 uv : UV) { uv *= 2; V v = {p, uv, p.z, id & 1};
    return v; }"""


@pytest.mark.parametrize(("flags", "y"), [("", 1), ("-fvk-invert-y", -1)])
def test_vertex_outputs(runner, flags, y):
    glsl = f"""layout(location = 0) in vec4 p; layout(location = 1) in vec2 uv; out float gl_ClipDistance[3];
        layout(location = 0) out uint odd; layout(location = 1) out vec2 twice;
        void main() {{ twice = uv * 2; gl_Position = p * vec4(1, {y}, 1, 1); odd = gl_VertexIndex & 1;
            gl_ClipDistance = float[](p.z, twice.x, twice.y); }}"""
    assert_twins(runner, VERTEX, glsl, "vert", flags)


def test_clip_planes(runner):
    hlsl = "float4 a, b; [clipplanes(a, b)] float4 main(float4 p : P) : SV_Position { return p * 2; }"
    glsl = """layout(binding = 0) uniform G { vec4 a, b; }; layout(location = 0) in vec4 p; out float gl_ClipDistance[2];
        void main() { gl_Position = p * 2; gl_ClipDistance = float[](dot(p * 2, a), dot(p * 2, b)); }"""
    assert_twins(runner, hlsl, glsl, "vert")


@pytest.mark.parametrize(("flags", "w"), [("", "w"), ("-fvk-use-dx-position-w", "1 / w")])
def test_pixel_inputs_and_outputs(runner, flags, w):
    hlsl = """float4 main(float4 p : SV_Position, noperspective float a : A, int n : N, bool front : SV_IsFrontFace,
        uint covered : SV_Coverage, out float depth : SV_Depth) : SV_Target1 { depth = frac(a); return float4(p.xw, n, front + covered); }"""
    glsl = f"""layout(location = 0) noperspective in float a; layout(location = 1) flat in int n; layout(location = 1) out vec4 o;
        void main() {{ float w = gl_FragCoord.w; gl_FragDepth = fract(a);
            o = vec4(gl_FragCoord.x, {w}, n, int(gl_FrontFacing) + gl_SampleMaskIn[0]); }}"""
    assert_twins(runner, hlsl, glsl, "frag", flags)


def test_the_python_function_keeps_direct3d_meanings_and_the_dxc_command_keeps_dxcs():
    source = "float4 main(float4 p : SV_Position) : SV_Target { if (p.x > 1) discard; return p.w; }"
    own, dxc = sw.disassemble(sw.compile(source, "hlsl", "frag")), assembly(source, flags="-fspv-target-env=vulkan1.0")
    assert "OpDemoteToHelperInvocation" in own and "OpFDiv" in own
    assert "OpKill" in dxc and "OpFDiv" not in dxc


def test_position_is_a_system_value_only_in_old_code():
    source = "float4 main(float4 p : POSITION) : POSITION { return p; }"
    assert "BuiltIn Position" in assembly(source, "vs_3_0") and "BuiltIn" not in assembly(source, "vs_6_0")
    assert "BuiltIn Position" in sw.disassemble(sw.compile(source, "hlsl", "vert"))


PATCH = """struct P { float4 p : SV_Position; float z : Z; float a : A; };
struct K { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; float m : M; };
K constants(InputPatch<P, 4> given, OutputPatch<P, 3> made, uint id : SV_PrimitiveID) { K k = {1, 2, 3, given[3].a, made[id].z}; return k; }
[shader("hull")] [domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")] [outputcontrolpoints(3)]
[patchconstantfunc("constants")] P hull(InputPatch<P, 4> given, uint i : SV_OutputControlPointID) { return given[i]; }
[shader("domain")] [domain("tri")] float4 domain(K k, OutputPatch<P, 3> made, float3 at : SV_DomainLocation) : SV_Position {
    return made[1].p * at.x + k.m + k.inside; }"""


def test_hull_and_domain_agree_on_locations():
    hull, domain = sw.reflect(sw.Module.from_bytes(valid(PATCH, "lib_6_8"))).entry_points
    for variables in (hull.outputs, domain.inputs):
        assert {v.name[-1]: v.location for v in variables if v.location is not None} == {"A": 0, "M": 1, "Z": 2}
    assert "OpControlBarrier" in assembly(PATCH, "hs_6_0", "-E hull")


def test_geometry_streams():
    text = assembly(
        """struct V { float4 p : SV_Position; }; struct W { V v; uint layer : SV_RenderTargetArrayIndex; }; struct X { float x : X; };
        void put(inout PointStream<W> s, V v, uint i) { W w = {v, i}; s.Append(w); s.RestartStrip(); }
        [maxvertexcount(4)] void main(line V v[2], uint i : SV_GSInstanceID, inout PointStream<W> a, inout PointStream<X> b) {
            put(a, v[1], i); b.Append((X)1); }""",
        "gs_6_0",
    )
    assert "InputLines" in text and "OpEmitStreamVertex %uint_1" in text and "%out_var_X Stream 1" in text


MESH = """struct V { float4 p : SV_Position; float2 uv : UV; }; struct F { uint id : SV_PrimitiveID; float shade : SHADE; };
struct Load { uint n; }; groupshared Load load;
[numthreads(1, 1, 1)] void task() { load.n = 3; DispatchMesh(2, 1, 1, load); }
void fill(out vertices V v[3], uint i) { v[i].uv = 2; } void make(out V v) { v = (V)1; } void two(out float2 x) { x = 2; }
[numthreads(3, 1, 1)] [outputtopology("triangle")] void mesh(uint i : SV_GroupIndex, in payload Load given,
    out vertices V v[3], out indices uint3 t[2], out primitives F f[2]) {
    SetMeshOutputCounts(given.n, 1); v[i] = (V)0; v[i].p.xy = i; fill(v, i); make(v[i]); two(v[i].uv); t[0] = uint3(0, 1, 2); t[1].y = 1; f[0].shade = 1; }"""


@pytest.mark.parametrize(("environment", "suffix"), [("vulkan1.3", "EXT"), ("vulkan1.1", "NV")])
def test_amplification_and_mesh(environment, suffix):
    flags = f"-fspv-target-env={environment} -fvk-invert-y -E"
    assert f"OpEntryPoint Task{suffix}" in assembly(MESH, "as_6_5", f"{flags} task")
    text = assembly(MESH, "ms_6_5", f"{flags} mesh")
    assert f"OpEntryPoint Mesh{suffix}" in text and "OutputPrimitivesEXT 2" in text and "SHADE PerPrimitive" in text


def test_a_library_of_ray_shaders():
    hit = """ObjectRayOrigin() + ObjectRayDirection() + InstanceIndex() + InstanceID() + GeometryIndex() + PrimitiveIndex()
        + ObjectToWorld()[0].x + ObjectToWorld3x4()[0].x + ObjectToWorld4x3()[3] + WorldToObject()[0].x
        + WorldToObject3x4()[0].x + WorldToObject4x3()[3] + HitKind()"""
    text = assembly(
        f"""struct P {{ float3 c; }}; RaytracingAccelerationStructure scene;
        [shader("raygeneration")] void start() {{ RayDesc r = {{DispatchRaysIndex(), 0, DispatchRaysDimensions(), 9}};
            P p = (P)0; TraceRay(scene, RAY_FLAG_CULL_OPAQUE, 255, 0, 1, 0, r, p); CallShader(0, p); }}
        [shader("intersection")] void meet() {{ P p = {{WorldRayOrigin() + WorldRayDirection()}}; ReportHit(RayTMin(), 0, p); }}
        [shader("anyhit")] void maybe(inout P p, BuiltInTriangleIntersectionAttributes a) {{
            p.c = a.barycentrics.x; if (RayTCurrent() > 1) IgnoreHit(); AcceptHitAndEndSearch(); }}
        [shader("closesthit")] void near(inout P p, P a) {{ p.c = {hit}; }}
        [shader("miss")] void miss(inout P p) {{ p.c = RayFlags(); }}
        [shader("callable")] void called(inout P p) {{ p.c *= 2; }}""",
        "lib_6_5",
    )
    assert text.count("OpEntryPoint") == 6
    assert text.index("OpStore", text.index("%src_maybe = ")) < text.index("OpIgnoreIntersectionKHR")


def test_ray_queries():
    getters = "".join(
        [f"sum += any(q.{name}());" for name in METHODS["query"] if name.startswith(("Candidate", "Committed"))]
    )
    text = assembly(
        f"""RaytracingAccelerationStructure scene; float4 main(RayDesc r : R) : SV_Target {{
        RayQuery<RAY_FLAG_CULL_OPAQUE> q; q.TraceRayInline(scene, RAY_FLAG_FORCE_OPAQUE, 255, r); float sum = 0;
        while (q.Proceed()) {{ q.CommitNonOpaqueTriangleHit(); q.CommitProceduralPrimitiveHit(1); q.Abort(); }} {getters}
        return sum + q.RayFlags() + q.RayTMin() + q.WorldRayOrigin().x + q.WorldRayDirection().x; }}"""
    )
    assert "%uint_65 %uint_255" in text


@pytest.mark.parametrize(
    "name", [name for name, row in SEMANTICS.items() if row[1].split(":")[0].split()[0] in "vi fi fo ci"]
)
def test_system_values_of_the_plain_stages(name):
    type, uses, description = SEMANTICS[name]
    place, built_in = uses[:2], uses.split(";")[0].partition(":")[2]
    declared = f"{'out' * (place == 'fo')} {type.partition('[')[0] or 'float4'} x : {name}"
    head = "[numthreads(1, 1, 1)]" * (place == "ci")
    text = assembly(f"{head} void main({declared}) {{ x = 1; }}", {"v": "vs", "f": "ps", "c": "cs"}[place[0]] + "_6_8")
    assert description and (f"BuiltIn {built_in}" if built_in else "Location 0") in text


def test_a_pixel_shader_may_share_a_struct_that_has_a_point_size():
    source = """struct V { [[vk::builtin("PointSize")]] float size : PSIZE; float4 c : C; };
        float4 whole(V v) { return v.c; } float4 main(V v) : SV_Target { return whole(v); }"""
    assert "PointSize" not in assembly(source)


def test_an_exported_function_finds_the_globals_initialized():
    module = module_of("float gain; static float twice = gain * 2; export float f() { return twice; }", "lib_6_3")
    assert "OpStore %twice" in sw.disassemble(module)
