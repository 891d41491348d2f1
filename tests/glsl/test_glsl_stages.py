"""Every stage and the larger extensions give valid modules that ask for what glslang's ask for."""

import re

import pytest
import reference

import shadewright as sw

# stage, extensions, source
SHADERS = [
    ("tesc", "", """layout(vertices = 3) out; layout(location = 0) in vec2 a[]; layout(location = 0) out vec2 b[];
        layout(location = 1) patch out float c;
        void main() { b[gl_InvocationID] = a[gl_InvocationID]; barrier(); c = b.length(); gl_TessLevelOuter[0] = 2.0;
                      gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position; }"""),
    ("tese", "", """layout(quads, fractional_odd_spacing, cw) in; layout(location = 0) in Corner { vec3 n; } corners[];
        void main() { gl_Position = vec4(corners[3].n * gl_TessCoord, 1); gl_ClipDistance[1] = 0.5; }"""),
    ("geom", "", """layout(lines, invocations = 2) in; layout(points, max_vertices = 4) out;
        layout(location = 0, stream = 1, xfb_buffer = 1, xfb_offset = 16) out vec4 kept;
        void main() { for (int i = 0; i < gl_in.length(); i++) { kept = gl_in[i].gl_Position; gl_Layer = i; EmitStreamVertex(1); } }"""),
    ("task", "EXT_mesh_shader", """struct Work { uint ids[4]; }; taskPayloadSharedEXT Work work;
        void main() { work.ids[0] = gl_WorkGroupID.x; EmitMeshTasksEXT(1, 2, 3); work.ids[1] = 0; }"""),
    ("mesh", "EXT_mesh_shader", """layout(triangles, max_vertices = 3, max_primitives = 1) out;
        layout(location = 0) perprimitiveEXT out vec3 face[];
        void main() { SetMeshOutputsEXT(3, 1); gl_MeshVerticesEXT[2].gl_Position = vec4(1); face[0] = vec3(1);
                      gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2); gl_MeshPrimitivesEXT[0].gl_CullPrimitiveEXT = false; }"""),
    ("rgen", "EXT_ray_tracing", """layout(binding = 0) uniform accelerationStructureEXT scene;
        layout(location = 2) rayPayloadEXT vec3 light; layout(location = 0) callableDataEXT int job;
        layout(shaderRecordEXT) buffer Record { float reach; };
        void main() { traceRayEXT(scene, gl_RayFlagsOpaqueEXT, 255, 0, 0, 0, vec3(gl_LaunchIDEXT), 0, vec3(1), reach, 2); executeCallableEXT(1, 0); }"""),
    ("rint", "EXT_ray_tracing", "hitAttributeEXT vec2 at; void main() { at = gl_ObjectRayOriginEXT.xy; reportIntersectionEXT(gl_RayTmaxEXT, 1); }"),
    ("rahit", "EXT_ray_tracing", "void main() { if (gl_HitTEXT > 1.0) ignoreIntersectionEXT; terminateRayEXT; }"),
    ("rchit", "EXT_ray_tracing", "layout(location = 0) rayPayloadInEXT vec4 p; void main() { p = gl_ObjectToWorld3x4EXT[gl_InstanceID]; }"),
    ("rmiss", "NV_ray_tracing", "layout(location = 0) rayPayloadInNV vec3 p; void main() { p = gl_WorldRayDirectionNV; }"),
    ("rcall", "EXT_ray_tracing", "layout(location = 0) callableDataInEXT uint n; void main() { n = gl_LaunchSizeEXT.x; }"),
    ("frag", "EXT_ray_query", """layout(binding = 0) uniform accelerationStructureEXT scene; layout(location = 0) out float t;
        void finish(rayQueryEXT q) { while (rayQueryProceedEXT(q)) {} }
        void main() { rayQueryEXT q; rayQueryInitializeEXT(q, scene, 0, 255, vec3(0), 0, vec3(1), 9); finish(q); t = rayQueryGetIntersectionTEXT(q, true); }"""),
    ("comp", "EXT_buffer_reference2 EXT_scalar_block_layout ARB_gpu_shader_int64", """layout(buffer_reference) buffer Node;
        layout(buffer_reference, scalar, buffer_reference_align = 4) buffer Node { vec3 v; Node next; bool live; };
        layout(push_constant) uniform P { Node head; }; float padding[int(uint64_t(Node(0ul) + 1))];
        void main() { for (Node n = head; uint64_t(n) != 0; n = n.next) n[1].v.zx = vec2(n.live, padding.length()); }"""),
    ("frag", "EXT_nonuniform_qualifier", """layout(binding = 0) uniform texture2D all[]; layout(binding = 1) uniform sampler s;
        layout(location = 0) flat in int which; layout(location = 0) out vec4 c;
        void main() { c = texture(sampler2D(all[nonuniformEXT(which)], s), vec2(0.5)); }"""),
    ("comp", "KHR_shader_subgroup_arithmetic KHR_shader_subgroup_ballot KHR_shader_subgroup_clustered", """
        layout(binding = 0) buffer B { uvec4 u; vec2 f; };
        void main() { u = subgroupBallot(subgroupElect()) + subgroupClusteredMax(u, 4); f = subgroupExclusiveAdd(f); }"""),
    ("comp", "KHR_memory_scope_semantics", """#pragma use_vulkan_memory_model
        layout(binding = 0) workgroupcoherent buffer B { int a; }; shared int s; layout(binding = 1, r32i) coherent uniform iimage2D im;
        void main() { s = a; a = atomicLoad(s, gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsAcquire) + imageLoad(im, ivec2(0)).x; }"""),
    ("comp", "EXT_shader_16bit_storage", "layout(binding = 0) buffer B { float16_t h[2]; }; void main() { h[0] = float16_t(float(h[1]) + 1.0); h[1] = float16_t(2.0); }"),
    ("comp", "KHR_cooperative_matrix KHR_memory_scope_semantics", """layout(binding = 0) buffer B { float data[]; };
        #define M(use) coopmat<float, gl_ScopeSubgroup, 16, 16, use>
        void main() { M(gl_MatrixUseA) a; coopMatLoad(a, data, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
                      coopMatStore(coopMatMulAdd(a * 2.0, M(gl_MatrixUseB)(1.0), M(gl_MatrixUseAccumulator)(a[0])), data, 0, 16, 0); }"""),
    ("frag", "ARB_sparse_texture2 EXT_demote_to_helper_invocation EXT_debug_printf", """layout(binding = 0) uniform sampler2D t; layout(location = 0) out vec4 c;
        void main() { if (!sparseTexelsResidentARB(sparseTextureARB(t, vec2(0), c))) demote; debugPrintfEXT("%f\\n", c.x); }"""),
    ("comp", "EXT_descriptor_heap", """layout(descriptor_heap) buffer B { uint n; } all[];
        layout(descriptor_heap, descriptor_stride = 64, r32ui) uniform uimage2D images[];
        void main() { all[3].n = imageAtomicAdd(images[1], ivec2(0), all[4].n); }"""),
    ("vert", "EXT_spirv_intrinsics", """spirv_instruction(set = "GLSL.std.450", id = 10) float fraction(float x);
        void main() { gl_Position = vec4(fraction(float(gl_VertexIndex))); }"""),
]  # fmt: skip


def capabilities(binary):
    return set(re.findall(r"OpCapability (\w+)", reference.disassemble(binary)))


@pytest.mark.parametrize(("stage", "extensions", "body"), SHADERS, ids=[f"{s} {e}" for s, e, _ in SHADERS])
def test_is_valid_and_needs_no_more_than_glslang(stage, extensions, body):
    source = "#version 460\n" + "".join(f"#extension GL_{name} : require\n" for name in extensions.split()) + body
    ours = sw.compile(source, "glsl", stage, target_env="vulkan1.3").to_bytes()
    reference.validate(ours, "--scalar-block-layout")
    assert capabilities(ours) - {"Shader"} <= capabilities(reference.glslang(source, stage))
