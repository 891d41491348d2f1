"""What real OpenGL, OpenGL ES and WebGL compute from our text."""

import functools

import numpy as np
import old_programs
import pytest
import reference
from consumers import CONSUMERS, job, mesa
from generators import programs, routes

import shadewright as sw
from shadewright.back.bindings import target_bindings

WIDTH = 8
VERTEX = "#version 450\nlayout(location = 0) in vec2 position;\nvoid main() { gl_Position = vec4(position, 0, 1); }"
OLD = "100"


def fragment(body, before=""):
    """`x` runs from -1.75 to 1.75 across the row, and `n` from 0 to 7."""
    return f"""#version 450
        layout(location = 0) out vec4 o;
        {before}
        void main() {{ float x = gl_FragCoord.x * 0.5 - 2.0; int n = int(gl_FragCoord.x); {body} }}"""


def matrix(size):
    cells = ", ".join(f"{(at * at) % 7 + 4 * (at % (size + 1) == 0)}.0 + x" for at in range(size * size))
    last = size - 1
    return fragment(
        f"""mat{size} m = mat{size}({cells}), i = inverse(m);
        o = vec4(determinant(m), dot(i[0], m[{last}].{"yxzw"[:size]}) + i[{last}][0], transpose(m)[0][1], outerProduct(m[0], m[1])[1][0]);"""
    )


# These are compared with what glslang's SPIR-V computes on Vulkan.
EVERYWHERE = {
    "rounding": fragment("o = vec4(trunc(x), roundEven(x * 2.0), 0, 0); o.z = modf(x, o.w);"),
    "hyperbolic": fragment("o = vec4(sinh(x) + cosh(x), tanh(x * 3.0), asinh(x) + acosh(x + 3.0), atanh(x * 0.5));"),
    "integers": fragment("ivec2 v = ivec2(n - 3, 5 - n); o = vec4(abs(v) * 10 + sign(v), clamp(v, -1, 2) + n % 3);"),
    "choices": fragment(
        "bvec2 c = lessThan(vec2(x), vec2(0, 1)); o = vec4(mix(vec2(1, 2), vec2(x), c), mix(ivec2(n), ivec2(9), not(c)));"
    ),
    "components": fragment(
        "vec4 v = vec4(1, 2, 3, 4); v[n / 2] = x; mat2 m = mat2(v); m[n % 2].y += v[3 - n / 2]; o = vec4(m);"
    ),
    "scaling": fragment("o = vec4(ldexp(x, n - 3), fma(x, x, 2.0), dFdx(x * 3.0), isnan(x) || isinf(x));"),
    **{f"mat{size}": matrix(size) for size in (2, 3, 4)},
    **{f"program {seed}": old_programs.generate(seed) for seed in range(9)},
}
HASH = "uint h = uint(n) * 0x9E3779B9u >> n; int s = int(h);"
SINCE_130 = {
    "bit counts": fragment(f"{HASH} o = vec4(bitCount(h), findLSB(h), findMSB(h), findMSB(-s));"),
    "bit fields": fragment(
        f"{HASH} o = vec4(bitfieldExtract(s, n, 9), bitfieldExtract(h, 3, n), bitfieldInsert(h, 21u, n, 4) & 4095u, bitfieldReverse(h) >> 20);"
    ),
    "carries": fragment(
        f"""{HASH} uint c, b, high, low; int top, bottom; uint sum = uaddCarry(h, h << 3, c) + usubBorrow(h, 99999999u, b);
        umulExtended(h, ~h, high, low); imulExtended(-s, 0x7654321, top, bottom);
        o = vec4(c + 2u * b, (sum ^ low) % 997u, high % 997u, (top ^ bottom) & 1023);"""
    ),
    "packing": fragment(
        """uint h = packHalf2x16(vec2(x * 1e-6, x * 20480.0)); int e;
        o = vec4(unpackHalf2x16(h) * vec2(1e6, 1), unpackSnorm4x8(packSnorm4x8(vec4(x * 0.7))).z, frexp(x * 9.0, e)); o.w += float(e);
        o.zw += unpackUnorm2x16(packUnorm2x16(vec2(x, 0.3))) + unpackSnorm2x16(packUnorm4x8(vec4(0.2, x * 0.9, 1, 0.6)));"""
    ),
}
ORIGINS = [routes.ORIGINS[name] for name in ("ours", "glslang", "spirv-opt")]


@functools.cache
def glslang(source):
    return reference.glslang(source, "frag", env="vulkan1.0")


@functools.cache
def module_of(source, origin):
    if origin == 0:
        return sw.compile(source, stage="frag")
    return sw.Module.from_bytes(
        glslang(source) if origin == 1 else reference.tool("spirv-opt", glslang(source), "-O", "-o", "OUT")
    )


def drawing(version, module, vertex=VERTEX, **bound):
    stages = {"vert": sw.compile(vertex, stage="vert"), "frag": module}
    return job({stage: sw.to_glsl(each, version=version) for stage, each in stages.items()}, WIDTH, **bound)


def counting(count):
    """Words that hold their own index, as a float."""
    return np.arange(count, dtype=np.float32).view(np.uint32).tolist()


SEPARATE = fragment(
    "o = vec4(look(ramp, plain), texture(sampler2D(ramp, other), vec2(0.9, 0.5)).y, texture(layers[n / 8], vec2(0.5)).xy);",
    """layout(binding = 0) uniform texture2D ramp; layout(binding = 1) uniform sampler plain; layout(binding = 2) uniform sampler other;
    layout(set = 1, binding = 0) uniform sampler2D layers[2];
    float look(texture2D t, sampler s) { return texture(sampler2D(t, s), vec2(0.1, 0.5)).x; }""",
)
TEXTURES = {
    "ramp_plain": [1, 2, 3, 4, 0, 0, 0, 0],
    "ramp_other": [0, 0, 0, 0, 5, 6, 7, 8],
    "layers[0]": [9, 10, 0, 0],
    "layers[1]": [0] * 4,
}
BLOCK_VERTEX = """#version 450
    layout(location = 0) in vec2 position;
    struct Inner { vec2 pair[2]; };
    layout(location = 0) out Data { float shade; mat2 turn; } given; layout(location = 3) out Inner inner;
    void main() { gl_Position = vec4(position, 0, 1); given.shade = 7.0; given.turn = mat2(1, 2, 3, 4); inner.pair[0] = inner.pair[1] = vec2(5, 6); }"""
BLOCK_FRAGMENT = fragment(
    "o = vec4(taken.shade, taken.turn[1], inner.pair[1].y);",
    "struct Inner { vec2 pair[2]; }; layout(location = 0) in Data { float shade; mat2 turn; } taken; layout(location = 3) in Inner inner;",
)
UNIFORMS = fragment(
    "o = scene.lights[n / 8 + 1].colour + tint;",
    """struct Light { vec4 colour; }; layout(binding = 0) uniform Scene { Light lights[2]; } scene;
    layout(push_constant) uniform Push { vec4 tint; };""",
)
PADDED = fragment(
    "o = vec4(u.a, u.m[1].z, u.s[1].y, u.last[n / 8 + 1]);",
    """struct S { float x; float y; };
    layout(binding = 0) uniform U { layout(offset = 20) float a; layout(offset = 160, row_major) mat2x3 m; S s[2]; layout(offset = 256) vec2 last; } u;""",
)
TIGHT = fragment(
    "o = vec4(u.a[n / 8 + 2], u.m[1], u.i.y != 0);",
    "layout(push_constant) uniform U { float a[3]; mat2 m; ivec2 i; } u;",
)
DEMOTED = fragment("if (n % 2 == 1) demote; o = vec4(dFdx(x * x) - x, 0, 0, 1);").replace(
    "450", "450\n#extension GL_EXT_demote_to_helper_invocation : require"
)


def with_resources(version):
    """Each job, with the colour that it must give; in every pixel, unless there are several."""
    old = version == OLD
    compiled = functools.partial(sw.compile, stage="frag")
    bound = {"blocks": {"Scene": counting(8), "Push": counting(4)}}
    if old:
        bound = {"uniforms": {"scene.lights[1].colour": [4, 5, 6, 7], "tint": [0, 1, 2, 3]}}
    cases = {
        "separate samplers": (drawing(version, compiled(SEPARATE), textures=TEXTURES), [1, 6, 9, 10]),
        "blocks between stages": (drawing(version, compiled(BLOCK_FRAGMENT), BLOCK_VERTEX), [7, 3, 4, 6]),
        "uniform blocks": (drawing(version, compiled(UNIFORMS), **bound), [4, 6, 8, 10]),
        "derivatives after demotion": (drawing(version, compiled(DEMOTED)), [0.25, 0, 0, 1, 0, 0, 0, 0]),
    }
    if not old:
        cases["padding"] = (drawing(version, compiled(PADDED), blocks={"U": counting(68)}), [5, 49, 57, 65])
        cases["std430 in a uniform block"] = (
            drawing(version, compiled(TIGHT), blocks={"U": counting(12)}),
            [2, 6, 7, 1],
        )
    return cases


@pytest.fixture(scope="module")
def on_vulkan(runner):
    return {name: np.ravel(runner.pixels(glslang(source), WIDTH)) for name, source in (EVERYWHERE | SINCE_130).items()}


@pytest.mark.parametrize("consumer", ["opengl-330", "opengl-450", "gles-310", "webgl-1", "webgl-2"])
def test_same_pixels(on_vulkan, consumer):
    version, run = CONSUMERS[consumer]
    cases = with_resources(version)
    for at, (name, source) in enumerate((EVERYWHERE | ({} if version == OLD else SINCE_130)).items()):
        if version == OLD or not name.startswith("program") or consumer == "webgl-2":
            cases[name] = (drawing(version, module_of(source, at % 3)), on_vulkan[name])
    results = dict(zip(cases, run([each for each, _ in cases.values()]), strict=True))
    wrong = {
        name: result
        for name, result in results.items()
        if isinstance(result, str)
        or not np.allclose(result, np.resize(cases[name][1], 4 * WIDTH), rtol=2e-3, atol=2e-3)
    }
    assert not wrong


GEOMETRY_STAGES = {
    "vert": VERTEX.replace("void main() {", "layout(location = 0) out float a;\nvoid main() { a = 2.0;"),
    "tesc": """#version 450
        layout(vertices = 3) out;
        layout(location = 0) in float a[]; layout(location = 0) out float b[]; layout(location = 1) patch out float p;
        void main() {
            gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
            b[gl_InvocationID] = a[gl_InvocationID] + 1.0; p = 5.0; barrier();
            gl_TessLevelOuter = float[4](1, 1, 1, 1); gl_TessLevelInner[0] = 1.0;
        }""",
    "tese": """#version 450
        layout(triangles, equal_spacing, ccw) in;
        layout(location = 0) in float b[]; layout(location = 1) patch in float p; layout(location = 0) out Both { vec2 c; } both;
        void main() { gl_Position = mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position) * gl_TessCoord; both.c = vec2(b[1], p); }""",
    "geom": """#version 450
        layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;
        layout(location = 0) in Both { vec2 c; } both[]; layout(location = 0) flat out vec4 d;
        void main() { for (int i = 0; i < 3; i++) { gl_Position = gl_in[i].gl_Position; d = vec4(both[i].c, gl_PrimitiveIDIn, 9); EmitVertex(); } }""",
    "frag": fragment("o = d;", "layout(location = 0) flat in vec4 d;"),
}


@pytest.mark.parametrize("versions", [("330", "400", "450"), ("310es", "320es")])
def test_every_graphics_stage(versions):
    modules = {stage: sw.compile(source, stage=stage) for stage, source in GEOMETRY_STAGES.items()}
    jobs = [job({stage: sw.to_glsl(each, version=version) for stage, each in modules.items()}) for version in versions]
    assert mesa(jobs, es="es" in versions[0]) == [[3, 5, 0, 9]] * len(versions)


@pytest.mark.parametrize("version", ["430", "310es"])
def test_random_compute_programs(runner, version):
    jobs, expected = [], []
    for seed, origin in enumerate(ORIGINS):
        source = programs.generate(seed)
        module = origin(source)
        (buffer,) = [binding.name for binding in target_bindings(module, "glsl", version=version) if binding.members]
        words = {buffer: [0] * programs.INVOCATIONS}
        jobs.append(job({"comp": sw.to_glsl(module, version=version)}, groups=programs.GROUPS, buffers=words))
        expected.append({buffer: routes.results(runner, routes.glslang(source)).tolist()})
    assert mesa(jobs, es="es" in version) == expected
