"""glslang's declarations are taken away, worked out again, validated and compared."""

import pytest
import reference

import shadewright as sw
from shadewright import Capability, Module, Op
from shadewright.spirv.declarations import declare_extension
from shadewright.spirv.requirements import declare_requirements

TYPES = "EXT_shader_explicit_arithmetic_types"
FRAGMENT = "layout(location = 0) out vec4 o; layout(location = 0) flat in int i;"
BUFFER = "layout(binding = 0) buffer B {{ {} }};".format
BARE = "layout(triangles) in; layout(points, max_vertices = 1) out;"


def compiled(stage, version, extensions, declarations, body):
    lines = ["#version 460", *[f"#extension GL_{name} : require" for name in extensions.split()]]
    return reference.glslang(
        "\n".join([*lines, declarations, f"void main() {{ {body} }}"]), stage, env=f"vulkan{version}"
    )


def stripped(binary):
    module = Module.from_bytes(binary)
    module.capabilities, module.extensions = [], []
    module.entry_points[0].args = module.entry_points[0].args[:1]
    return module


def declared(module):
    reflection = sw.reflect(module)
    return {*reflection.capabilities, *reflection.extensions} - {"Shader"}


# Stage, Vulkan version, extensions, declarations, body, and the names that only one of the two compilers declares.
CASES = [
    ("vert", "1.0", "", "", "gl_Position = vec4(1);", ""),
    ("vert", "1.0", "", "", "gl_ClipDistance[0] = gl_BaseVertex;", ""),
    ("vert", "1.1", "ARB_shader_viewport_layer_array", "", "gl_Layer = 1;", ""),
    ("vert", "1.2", "ARB_shader_viewport_layer_array", "", "gl_Layer = gl_ViewportIndex = 1;", ""),
    ("geom", "1.0", "", BARE, "gl_Position = gl_in[0].gl_Position; gl_Layer = 1; EmitVertex();", ""),
    ("geom", "1.0", "", BARE, "gl_ViewportIndex = int(gl_in[1].gl_PointSize + gl_in[0].gl_CullDistance[0]);", ""),
    ("tese", "1.0", "", "layout(quads) in;", "gl_PointSize = gl_PrimitiveID;", ""),
    ("frag", "1.0", "", FRAGMENT, "o = vec4(gl_PrimitiveID, gl_SampleID, gl_ViewportIndex, dFdxFine(float(i)));", ""),
    ("frag", "1.0", "", FRAGMENT + "layout(location = 1) in vec4 v;", "o = interpolateAtSample(v, 1);", ""),
    ("frag", "1.2", "EXT_demote_to_helper_invocation EXT_terminate_invocation", "", "demote; terminateInvocation;", ""),
    ("frag", "1.0", "", FRAGMENT + "layout(binding = 0) uniform sampler1D a; layout(binding = 1) uniform samplerCubeArray b;",
     "o = texture(a, 0.5) + textureGather(b, vec4(1)) * textureSize(a, 0);", ""),
    ("frag", "1.0", "", FRAGMENT + "layout(binding = 0) uniform sampler2D a;", "o = textureGatherOffset(a, vec2(1), ivec2(i));", ""),
    ("comp", "1.0", "", "layout(binding = 0) writeonly uniform image2DMSArray a; layout(binding = 1, rg16f) uniform imageCubeArray b;",
     "imageStore(a, ivec3(0), 0, imageLoad(b, ivec3(0)));", ""),
    ("frag", "1.1", "EXT_nonuniform_qualifier", FRAGMENT + "layout(binding = 0) uniform sampler2D a[]; layout(binding = 1) uniform U { vec4 v; } u[2];",
     "o = texture(a[nonuniformEXT(i)], vec2(0)) + u[nonuniformEXT(i)].v;", ""),
    ("frag", "1.2", "", FRAGMENT + "layout(binding = 0) uniform samplerBuffer a[2];", "o = texelFetch(a[i], 0);", ""),
    ("comp", "1.0", "EXT_shader_16bit_storage", BUFFER("float16_t h; float f;"), "f = float(h); h = float16_t(f);", ""),
    ("comp", "1.1", "EXT_shader_8bit_storage", BUFFER("uint u;") + "layout(push_constant) uniform P { uint8_t b; };", "u = uint(b);", ""),
    ("comp", "1.1", TYPES, BUFFER("float16_t h; int16_t s; int8_t b;"), "h *= h; b += b; s = int16_t(b);", "Int16"),
    ("comp", "1.1", TYPES, "shared int16_t s; shared double d;", "d = double(s);", ""),
    ("comp", "1.1", f"{TYPES} EXT_shader_atomic_int64 EXT_shader_atomic_float EXT_shader_atomic_float2", BUFFER("int64_t l; float f;"),
     "atomicAdd(l, 1l); atomicMin(f, 1.0); atomicAdd(f, 1.0);", ""),
    ("comp", "1.1", "KHR_shader_subgroup_arithmetic KHR_shader_subgroup_clustered", BUFFER("uint u;"),
     "u = subgroupClusteredAdd(u, 4) + subgroupAdd(gl_SubgroupSize);", "GroupNonUniform"),
    ("comp", "1.0", "ARB_shader_ballot", BUFFER("uint u;"), "u = gl_SubGroupSizeARB;", ""),
    ("comp", "1.1", "KHR_memory_scope_semantics", "\n#pragma use_vulkan_memory_model\n" + BUFFER("uint u;"),
     "atomicAdd(u, 1u, gl_ScopeDevice, 0, 0);", ""),
    ("comp", "1.1", "EXT_buffer_reference", "layout(buffer_reference) buffer R { int v; };" + BUFFER("R r;"), "r.v = 1;", ""),
    ("comp", "1.2", f"EXT_shared_memory_block {TYPES}", "shared S { uint8_t b; uint u; };", "b += b;", ""),
    ("comp", "1.0", "EXT_debug_printf", "", 'debugPrintfEXT("hello");', ""),
    ("comp", "1.2", "EXT_ray_query", "layout(binding = 0) uniform accelerationStructureEXT a;",
     "rayQueryEXT q; rayQueryInitializeEXT(q, a, 0, 1, vec3(0), 0, vec3(1), 1);", ""),
    ("comp", "1.3", f"KHR_cooperative_matrix KHR_memory_scope_semantics {TYPES}", BUFFER("float f[256];"),
     "coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseA> m; coopMatLoad(m, f, 0, 16, 0);", ""),
    ("rgen", "1.2", "EXT_ray_tracing", BUFFER("uvec3 u;"), "u = gl_LaunchIDEXT;", ""),
    ("mesh", "1.2", "EXT_mesh_shader", "layout(triangles, max_vertices = 3, max_primitives = 1) out;",
     "SetMeshOutputsEXT(3, 1); gl_MeshPrimitivesEXT[0].gl_Layer = gl_DrawID;", "DrawParameters"),
]  # fmt: skip


@pytest.mark.parametrize("case", CASES, ids=[f"{case[0]}-{index}" for index, case in enumerate(CASES)])
def test_declares_what_glslang_does(case):
    binary = compiled(*case[:5])
    module = stripped(binary)
    declare_requirements(module)
    ours = reference.validate(module.to_bytes(), "--workgroup-scalar-block-layout", env=f"vulkan{case[1]}")
    assert declared(module) ^ declared(Module.from_bytes(binary)) <= set(case[5].split())
    declare_requirements(module)
    assert module.to_bytes() == ours


@pytest.mark.parametrize(("version", "names"), [("1.0", {"i", "o"}), ("1.2", {"i", "o", "s"})])
def test_the_interface_has_what_the_call_tree_uses(version, names):
    declarations = FRAGMENT + "layout(location = 1) in float spare; int s; int f() { return s + i; }"
    module = stripped(compiled("frag", version, "", declarations, "o = vec4(f());"))
    declare_requirements(module)
    assert {variable.name for variable in module.entry_points[0].args[1:]} == names


def test_an_extension_that_the_version_lacks_is_refused():
    source = "#version 460\n#extension GL_EXT_mesh_shader : require\nvoid main() {}"
    with pytest.raises(sw.CompileError, match="SPV_EXT_mesh_shader needs SPIR-V 1.4 or later"):
        sw.compile(source, stage="task")


def test_a_declared_extension_chooses_between_alternatives():
    module = stripped(compiled("rgen", "1.2", "NV_ray_tracing", BUFFER("uvec3 u;"), "u = gl_LaunchIDNV;"))
    declare_extension(module, "SPV_NV_ray_tracing")
    declare_requirements(module)
    assert declared(module) == {"RayTracingNV", "SPV_NV_ray_tracing"}


def test_what_the_version_lacks_is_an_error():
    module = stripped(compiled("comp", "1.1", "KHR_shader_subgroup_basic", BUFFER("bool b;"), "b = subgroupElect();"))
    module.version = 0x10000
    with pytest.raises(
        sw.CompileError, match="GroupNonUniform needs SPIR-V 1.3 or later, and the target is SPIR-V 1.0"
    ):
        declare_requirements(module)


def test_a_kernel_gets_no_shader_capability():
    b = sw.Builder(version=0x10000)
    b.OpMemoryModel("Physical64", "OpenCL")
    kernel = b.function("k", b.void_type(), b.OpTypePointer("CrossWorkgroup", b.OpTypeVector(b.uint_type(8), 16)))
    b.OpReturn()
    b.OpEntryPoint("Kernel", kernel, "k")
    reference.validate(b.module.to_bytes(), env="opencl2.0")
    found = {node.capability for node in b.editor.walk(Op.Capability)}
    assert found == {Capability.Kernel, Capability.Addresses, Capability.Int8, Capability.Vector16}
