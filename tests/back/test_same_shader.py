"""Each promise about "the same shader", run on every target. Byte offsets are in test_layouts.py."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import reference
from targets import ORIGINS, TARGETS, assert_assembly_translates, assert_translates, glslang, pixel
from test_control_flow import ASSEMBLY

import shadewright as sw
from shadewright.back.bindings import target_bindings
from shadewright.back.hlsl import translate

every_target = pytest.mark.parametrize("target", TARGETS)


def glsl_pixel(runner, target, body, before=""):
    """`one` is 1.0, which no compiler can know."""
    source = f"#version 450\nlayout(location = 0) out vec4 o;\n{before}\nvoid main() {{ float one = gl_FragCoord.x + 0.5; {body} }}"
    return pixel(runner, target, sw.compile(source, stage="frag"))


@every_target
def test_mod_floors(runner, target):
    colour = glsl_pixel(runner, target, "o = mod(vec4(-1, 1, -7, 7) * one, vec4(3, -3, -4, 4));")
    assert colour == pytest.approx([2, -2, -3, 3])


@every_target
def test_remainders_keep_their_signs(runner, target):
    constants = "\n".join(f"%c{number} = OpConstant %uint {number}" for number in range(8))
    constants += "\n%float = OpTypeFloat 32\n%three = OpConstant %float 3"
    body = """%n = OpISub %int %x %c5
        %truncated = OpSRem %int %n %c3
        %floored = OpSMod %int %n %c3
        %real = OpConvertSToF %float %n
        %fmod = OpFRem %float %real %three
        %whole = OpConvertFToS %int %fmod
        %a = OpIMul %int %truncated %c7
        %b = OpIAdd %int %a %floored
        %c = OpIMul %int %b %c7
        %result = OpIAdd %uint %c %whole"""
    assert_assembly_translates(runner, target, ASSEMBLY.format(constants=constants, body=body))


@every_target
def test_inout_copies_in_and_out(runner, target):
    before = "float g; float f(inout float a) { a += 1.0; return g; }"
    assert glsl_pixel(runner, target, "g = one; float seen = f(g); o = vec4(seen, g, 0, 0);", before)[:2].tolist() == [
        1,
        2,
    ]


@every_target
def test_logic_skips_its_other_side(runner, target):
    before = "float calls = 0.0; bool f() { calls += 1.0; return true; }"
    body = "bool no = one < 0.0; bool a = no && f(), b = !no || f(), c = no ? f() : true; o = vec4(calls, a, b, c);"
    assert glsl_pixel(runner, target, body, before).tolist() == [0, 0, 1, 1]


@every_target
def test_discard_ends_a_loop_and_the_fragment(runner, target):
    source = """#version 450
        layout(location = 0) in vec4 v; layout(location = 0) out vec4 o;
        void main() { o = v; while (o.x < 0.6) { if (o.y < 0.5) discard; o.x += 0.25; } }"""
    assert_translates(runner, target, source, "frag")


@every_target
def test_built_ins_at_their_edges(runner, target):
    colour = glsl_pixel(
        runner,
        target,
        "o = vec4(atan(one - 1.0, one - 1.0), tanh(one * 200.0), asinh(one * -1e30), roundEven(one * 2.5));",
    )
    if not target.startswith(("glsl", "essl")):  # there these are the driver's own functions, as in the source
        assert colour == pytest.approx([0, 1, -69.7707, 2], rel=1e-4)
    body = """int all = int(one) * 32, none = all - 32; int e; float m = frexp(one * -6.0, e);
        o = vec4(bitfieldExtract(-5, none, all), bitfieldExtract(-5, all, none), bitfieldInsert(1, 7, none, all), ldexp(m, e + 1));"""
    assert glsl_pixel(runner, target, body).tolist() == [-5, 0, 7, -12]


def test_direct3d_gives_w_where_glsl_has_its_reciprocal(runner):
    source = "#version 450\nlayout(location = 0) out vec4 o;\nvoid main() { o = gl_FragCoord; }"
    text = sw.to_hlsl(sw.compile(source, stage="frag"))
    as_direct3d = reference.glslang_hlsl(text, "frag", "--hlsl-dx-position-w")
    reference.assert_same_behaviour(runner, glslang(source, "frag"), as_direct3d)


VERTEX = """#version 450
    layout(location = 2) in vec4 p;
    void main() {{ gl_Position = p; if (p.x > 1.0) {{ {0} return; }} gl_Position.x = 3.0; {0} }}"""


@every_target
@pytest.mark.parametrize(
    ("options", "change"),
    [
        ({}, ""),
        ({"flip_y": True}, "gl_Position.y = -gl_Position.y;"),
        ({"clip_space": "opengl"}, "gl_Position.z = (gl_Position.z + gl_Position.w) / 2.0;"),
    ],
)
def test_coordinates_change_only_on_request(runner, target, options, change):
    if target.endswith("opengl") and "clip_space" in options:
        change = ""  # it is the target's own
    translated = TARGETS[target](sw.compile(VERTEX.format(""), stage="vert"), "vert", **options)
    reference.assert_same_behaviour(runner, glslang(VERTEX.format(change), "vert"), translated)


NAMED = """#version 450
    layout(set = 1, binding = 2) uniform Material { vec4 tint; float lerp; } material;
    layout(binding = 3) uniform sampler2D albedo;
    layout(push_constant) uniform Push { float fade; };
    layout(location = 1) in vec2 uv; layout(location = 0) out vec4 colour;
    vec4 shade(vec4 texel) { vec4 lit = texel * material.tint; return lit * lit; }
    void main() { colour = shade(texture(albedo, uv)) * material.lerp * fade; }"""


def test_names_are_kept_and_changes_are_reported(runner):
    module = sw.compile(NAMED, stage="frag")
    text = sw.to_hlsl(module)
    assert "float4 shade(float4 texel) {\n    float4 lit = texel * tint;\n    return lit * lit;\n}" in text
    found = {binding.name: binding for binding in target_bindings(module, "hlsl")}
    assert (found["Material"].place, found["Material"].members) == ("b2, space1", ["tint", "lerp_"])
    assert [(found[name].place, found[name].role) for name in ("albedo", "albedo_sampler")] == [
        ("t3", "texture"),
        ("s3", "sampler"),
    ]
    assert found["albedo_sampler"].source in module.globals and found["albedo_sampler"].source.name == "albedo"
    assert (found["Push"].place, found["uv"].place, found["colour"].place) == ("b0", "TEXCOORD1", "SV_Target0")
    assert_translates(runner, "hlsl", NAMED, "frag")


@pytest.mark.parametrize("options", [{}, {"flip_y": True}])
@pytest.mark.parametrize("origin", ORIGINS)
def test_the_module_is_left_as_it_was(origin, options):
    source = """#version 450
        struct S { vec4 a; float b; }; layout(binding = 0) buffer B { uint n; S s[]; };
        layout(location = 0) in vec4 p;
        float f(S given) { return given.b > 0.0 ? given.b * 2.0 : modf(given.a.x, s[0].b); }
        void main() { gl_Position = p * f(s[atomicAdd(n, 1u)]) * float(s.length()); }"""
    module = ORIGINS[origin](source, "vert")
    before = module.to_bytes()
    with ThreadPoolExecutor(4) as pool:
        texts = set(pool.map(lambda _: sw.to_hlsl(module, **options), range(16)))
    assert texts == {translate(module.clone(), **options).text}
    assert module.to_bytes() == before


def test_literals_read_back_exactly():
    from shadewright.back.numbers import decimal

    random = np.random.default_rng(0)
    everyday = (random.random(2000) * 10.0 ** random.integers(-4, 8, 2000)).astype(np.float32).view(np.uint32)
    patterns = [
        *everyday,
        *random.integers(0, 0x7F800000, 2000),
        *(exponent << 23 for exponent in range(255)),
        0x7F7FFFFF,
    ]
    for bits in patterns:
        assert np.float32(decimal(int(bits), 32)).view(np.uint32) == bits
    assert [decimal(int(np.float32(x).view(np.uint32)), 32) for x in (0.1, -2, 1e-8, 0.05)] == [
        "0.1",
        "-2.0",
        "1e-08",
        "0.05",
    ]
