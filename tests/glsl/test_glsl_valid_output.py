"""Shaders that parse well but have no valid SPIR-V are refused, and odd ones that do have it get it."""

import pytest
import reference

import shadewright as sw

SCOPES = "KHR_memory_scope_semantics"
ATOMIC = "buffer B { int a; };"


def compiled(stage, extensions, declarations, body, env="vulkan1.1"):
    lines = "".join(f"#extension GL_{name} : require\n" for name in extensions.split())
    source = f"#version 460\n{lines}{declarations}\nvoid main() {{ {body}; }}"
    return sw.compile(source, "glsl", stage, target_env=env)


# part of the message: (stage, extensions, declarations, body)
REFUSED = {
    "32-bit floats only": ("frag", "AMD_gpu_shader_half_float", "in f16vec2 v;", "interpolateAtCentroid(v)"),
    "needs derivatives": ("comp", "", "shared float x;", "dFdx(x)"),
    "with a bias": ("comp", "", "uniform sampler2D s;", "texture(s, vec2(0), 1.0)"),
    "must be even": ("comp", "NV_compute_shader_derivatives", "layout(derivative_group_quadsNV) in;", ""),
    "be a gl_Scope": ("frag", SCOPES, ATOMIC, "atomicLoad(a, gl_ScopeWorkgroup, 0, 0)"),
    "not release": ("comp", SCOPES, ATOMIC, "atomicLoad(a, 1, gl_StorageSemanticsBuffer, gl_SemanticsRelease)"),
    "no kind of storage": ("comp", SCOPES, "", "memoryBarrier(gl_ScopeDevice, 0, gl_SemanticsAcquire)"),
    "power of two": ("comp", "KHR_shader_subgroup_clustered", "", "subgroupClusteredAdd(1, 3)"),
    "before SPIR-V 1.5": ("comp", "KHR_shader_subgroup_ballot", "", "subgroupBroadcast(1, gl_SubgroupID)"),
    "cannot be applied to bfloat16_t": ("comp", "EXT_bfloat16", "bfloat16_t x;", "x == x"),
    "cannot be or hold bfloat16_t": ("frag", "EXT_bfloat16", "in bfloat16_t x;", ""),
    "rank": ("comp", "ARM_tensors", "uniform tensorARM<int, 2> t;", "tensorSizeARM(t, 2)"),
    "cannot be used on a block": ("vert", "", "layout(location = 0) uniform U { float x; };", ""),
    "put it on the members": ("vert", "", "flat out V { int x; };", ""),
    "has no 'location'": ("frag", "", "layout(location = 0) out float gl_FragDepth;", ""),
    "is for gl_FragDepth": ("frag", "", "layout(depth_less) out float depth;", ""),
    "cannot be used on a variable": ("comp", "", "void f(layout(std430) int x) {}", ""),
    "cannot be read whole": ("comp", "", "buffer B { int a[]; };", "a, 1"),
    "must be positive": ("comp", "", "layout(constant_id = 0) const int n = 0; float a[n];", ""),
    "one resource at a time": ("frag", "", "uniform sampler2D s[2][2];", "s[1], 1"),
    "undeclared name 'size'": ("geom", "", "in V { vec3 n; } v[size];", ""),
}


@pytest.mark.parametrize("words", REFUSED)
def test_refused(words):
    with pytest.raises(sw.CompileError) as raised:
        compiled(*REFUSED[words])
    assert words in raised.value.diagnostics[0].message
    assert raised.value.diagnostics[0].line


VALID = {
    "a double is the same everywhere": ("frag", "", "flat in dvec2 v;", "interpolateAtSample(v, 1)"),
    "a relaxed atomic that names storage": ("comp", SCOPES, ATOMIC, "atomicAdd(a, 1, 1, gl_StorageSemanticsBuffer, 0)"),
    "an unsized array as a statement": ("comp", "", "buffer B { int a[]; };", "a"),
    "the default interlock": (
        "frag",
        "ARB_fragment_shader_interlock",
        "",
        "beginInvocationInterlockARB(); endInvocationInterlockARB()",
    ),
    "a depth that is only read": ("frag", "", "out float c;", "c = gl_FragDepth"),
    "the instance's older name": ("vert", "ARB_draw_instanced", "", "gl_Position = vec4(gl_InstanceIDARB)"),
    "a least level in a vertex shader": (
        "vert",
        "ARB_sparse_texture_clamp",
        "uniform sampler2D s;",
        "gl_Position = textureClampARB(s, vec2(0), 2.0)",
    ),
    "one of several ray queries as an argument": (
        "comp",
        "EXT_ray_query",
        "rayQueryEXT all[2]; void step(rayQueryEXT one) { rayQueryProceedEXT(one); }",
        "step(all[1])",
    ),
}


@pytest.mark.parametrize("name", VALID)
def test_valid(name):
    reference.validate(compiled(*VALID[name]).to_bytes(), env="vulkan1.1")


def test_arrays_of_arrays_of_resources_get_one_dimension(runner):
    source = """#version 450
        layout(binding = 0) uniform sampler2D pictures%s; layout(binding = 1) uniform U { vec4 tint; } tints%s;
        layout(binding = 2) uniform V { int n; }; layout(location = 0) out vec4 colour;
        void main() { uint i = uint(n) %% 2 | 1; colour = texture(pictures%s, vec2(0.3)) + tints%s.tint * tints%s.tint; }"""
    nested = source % ("[2][3]", "[3][2]", "[i][2]", "[2][i]", "[1][0]")
    flat = source % ("[6]", "[6]", "[i * 3 + 2]", "[4 + i]", "[2]")
    ours = reference.validate(sw.compile(nested, "glsl", "frag", target_env="vulkan1.3").to_bytes())
    reference.assert_same_behaviour(runner, reference.glslang(flat, "frag"), ours)


@pytest.mark.parametrize(
    ("matrix", "array", "is_right"),
    [
        ("float16_t, gl_ScopeSubgroup, 8, 16, gl_MatrixUseA", "float16_t v[16]", True),
        ("float16_t, gl_ScopeSubgroup, 16, 32, gl_MatrixUseB", "uint v[8]", True),
        ("float16_t, gl_ScopeSubgroup, 8, 32, gl_MatrixUseAccumulator", "uint v[16]", True),
        ("float16_t, gl_ScopeSubgroup, 16, 8, gl_MatrixUseA", "float16_t v[8]", False),
        ("float, gl_ScopeSubgroup, 8, 32, gl_MatrixUseAccumulator", "float v[8]", False),
        ("double, gl_ScopeSubgroup, 8, 4, gl_MatrixUseA", "double v[4]", False),
    ],
)
def test_an_array_must_fit_its_cooperative_matrix(matrix, array, is_right):
    extensions = "KHR_cooperative_matrix KHR_memory_scope_semantics QCOM_cooperative_matrix_conversion"
    lines = [f"#extension GL_{name} : enable" for name in [*extensions.split(), "EXT_shader_explicit_arithmetic_types"]]
    body = f"void main() {{ coopmat<{matrix}> m; {array}; vectorToCoopmatQCOM(v, m); coopmatToVectorQCOM(m, v); }}"
    text = "\n".join(["#version 450", *lines, body])
    if is_right:
        reference.validate(sw.compile(text, "glsl", "comp", target_env="vulkan1.3").to_bytes())
    else:
        with pytest.raises(sw.CompileError, match="QCOM' must"):
            sw.compile(text, "glsl", "comp", target_env="vulkan1.3")
