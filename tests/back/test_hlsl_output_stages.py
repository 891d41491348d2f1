"""The stages that the software driver cannot run: Slang must accept them, with the right attributes."""

import numpy as np
import pytest
import reference
from slang import slang

import shadewright as sw

RAYS = "#extension GL_EXT_ray_tracing : require\n"
MESH = "#extension GL_EXT_mesh_shader : require\nstruct Work { uint first; }; taskPayloadSharedEXT Work work;\n"
SCENE = "layout(binding = 0) uniform accelerationStructureEXT scene;\n"
CONTROL = """layout(vertices = 3) out;
    layout(location = 0) in float given[]; layout(location = 0) out float own[]; layout(location = 1) out float next[];
    layout(location = 2) patch out float total;
    void main() {
        float kept = given[gl_InvocationID] * 2.0;
        own[gl_InvocationID] = kept;
        barrier();
        next[gl_InvocationID] = own[(gl_InvocationID + 1) % 3];
        if (gl_InvocationID == 2) total = own[0] + own[1] + own[2];
        barrier();
        own[gl_InvocationID] = total - kept;
        gl_TessLevelOuter[gl_InvocationID] = next[2 - gl_InvocationID];
        gl_TessLevelInner[0] = 1.0;
    }"""
STAGES = {
    "geom": (
        """layout(triangles, invocations = 2) in; layout(line_strip, max_vertices = 4) out;
        layout(location = 0) in vec2 uv[]; layout(location = 0) out vec2 st;
        void corner(int i) { gl_Position = gl_in[i].gl_Position; st = uv[i]; gl_Layer = gl_InvocationID; EmitVertex(); }
        void main() { corner(0); corner(gl_PrimitiveIDIn & 1); EndPrimitive(); }""",
        [
            "[maxvertexcount(4)]",
            "[instance(2)]",
            "triangle GeometryInput input[3]",
            "inout LineStream<",
            ".RestartStrip()",
        ],
    ),
    "tesc": (CONTROL, ["[outputcontrolpoints(3)]", '[patchconstantfunc("patch_main")]', "#define TESS_EDGES 3"]),
    "tese": (
        """layout(quads, fractional_odd_spacing, cw) in; layout(location = 2) patch in float total;
        void main() { gl_Position = mix(gl_in[0].gl_Position, gl_in[3].gl_Position, gl_TessCoord.x) * total * gl_TessLevelInner[1]; }""",
        [
            '[domain("quad")]',
            "float outer[4] : SV_TessFactor",
            "float2 domain_location : SV_DomainLocation",
            ": PATCH2",
        ],
    ),
    "task": (
        MESH + "void launch() { EmitMeshTasksEXT(2, 1, 1); } void main() { work.first = gl_WorkGroupID.x; launch(); }",
        ["groupshared Work work;", "DispatchMesh(mesh_groups.x, mesh_groups.y, mesh_groups.z, work);"],
    ),
    "mesh": (
        MESH
        + """layout(local_size_x = 3) in; layout(triangles, max_vertices = 3, max_primitives = 1) out;
        layout(location = 0) perprimitiveEXT out vec3 tint[];
        void main() { SetMeshOutputsEXT(3, 1); gl_MeshVerticesEXT[gl_LocalInvocationIndex].gl_Position = vec4(work.first);
            gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2); tint[0] = vec3(1.0); }""",
        ['[outputtopology("triangle")]', "in payload Work work", "out indices uint3 corners[1]", "out primitives"],
    ),
    "rgen": (
        RAYS
        + SCENE
        + """layout(location = 0) rayPayloadEXT vec3 seen; layout(location = 1) callableDataEXT float data;
        void main() { traceRayEXT(scene, 0, 255, 0, 0, 0, vec3(gl_LaunchIDEXT), 0.0, vec3(1.0), 9.0, 0); executeCallableEXT(0, 1); }""",
        ['[shader("raygeneration")]', "TraceRay(scene, ", "CallShader(0u, data)", "DispatchRaysIndex()"],
    ),
    "rahit": (
        RAYS
        + """layout(location = 0) rayPayloadInEXT vec3 seen; hitAttributeEXT vec2 at;
        void test() { if (at.x > 0.5) ignoreIntersectionEXT; }
        void main() { seen = gl_ObjectToWorldEXT * vec4(gl_InstanceCustomIndexEXT); test(); terminateRayEXT; }""",
        [
            "    incoming = seen;\n    if (",
            "IgnoreHit();",
            "AcceptHitAndEndSearch();",
            "InstanceID()",
            "ObjectToWorld4x3()",
        ],
    ),
    "rint": (
        RAYS + "hitAttributeEXT vec2 at; void main() { at = vec2(gl_RayTmaxEXT); reportIntersectionEXT(1.0, 0); }",
        ['[shader("intersection")]', "ReportHit(1.0f, 0u, at)"],
    ),
    "rmiss": (
        RAYS + "layout(location = 0) rayPayloadInEXT vec3 seen; void main() { seen = gl_WorldRayDirectionEXT; }",
        ["inout"],
    ),
    "comp": (
        "#extension GL_EXT_ray_query : require\n"
        + SCENE
        + """layout(binding = 1) buffer B { float t; };
        void main() { rayQueryEXT q; rayQueryInitializeEXT(q, scene, 0, 255, vec3(0.0), 0.0, vec3(1.0), 9.0);
            while (rayQueryProceedEXT(q)) rayQueryConfirmIntersectionEXT(q); t = rayQueryGetIntersectionTEXT(q, true); }""",
        ["q.TraceRayInline(scene, ", "q.Proceed()", "q.CommittedRayT()"],
    ),
}


def translated(source, stage):
    module = sw.Module.from_bytes(reference.glslang("#version 460\n" + source, stage))
    return sw.to_hlsl(module, shader_model="6.5")


@pytest.mark.parametrize("stage", STAGES)
def test_stage(stage):
    source, expected = STAGES[stage]
    text = translated(source, stage)
    assert [part for part in expected if part not in text] == []
    slang(text, stage, target="hlsl")


@pytest.mark.parametrize("stage", ["geom", "tesc", "tese"])
def test_glslang_reads_the_older_stages(stage):
    reference.glslang_hlsl(translated(STAGES[stage][0], stage), stage)


def test_a_hull_shader_sees_the_other_invocations_as_of_the_last_barrier(runner):
    text = translated(CONTROL, "tesc").partition("PatchData patch_main(")[0]
    text += """RWByteAddressBuffer results : register(u0);
        [numthreads(1, 1, 1)] void main() {
            given[0] = 1.0f; given[1] = 10.0f; given[2] = 100.0f;
            run_invocations();
            for (int i = 0; i < 3; i++) results.Store3(12 * i, asuint(float3(own[i], next[i], gl_TessLevelOuter[i])));
        }"""
    (memory,) = runner.run(reference.glslang_hlsl(text, "comp")).memories.values()
    assert memory.after[:36].view(np.float32).tolist() == [220, 20, 2, 202, 200, 200, 22, 2, 20]


def test_a_hull_shader_may_not_write_buffers():
    source = "layout(vertices = 1) out; layout(binding = 0) buffer B { uint n; }; void main() { atomicAdd(n, 1u); }"
    with pytest.raises(sw.CompileError, match="a write to a buffer or image in a tessellation control shader"):
        translated(source, "tesc")
