"""Each shader must compute what glslang's module computes, under old and new SPIR-V."""

import pytest
import reference

import shadewright as sw

HEAD = """#version 450
layout(local_size_x = 2) in;
layout(binding = 0) uniform Given { vec4 f; ivec4 i; uvec4 u; mat3 m; } given;
layout(binding = 1) buffer Results { float reals[64]; int whole[64]; };
int nextReal = 0, nextWhole = 0;
void put(float x) { reals[nextReal++] = x; }
void put(int x) { whole[nextWhole++] = x + 100; }
void put(bool x) { put(int(x)); }
void put(vec2 v) { put(v.x); put(v.y); }
void put(vec3 v) { put(v.xy); put(v.z); }
void put(vec4 v) { put(v.xyz); put(v.w); }
"""

SHADERS = {
    "short circuits skip their other side": """
        int calls = 0;
        bool bump() { calls++; return calls > 1; }
        void main() { bool a = given.i.x > 9 && bump(); bool b = given.i.x < 9 || bump(); bool c = bump() ^^ bump();
                      put(a); put(b); put(c); put(given.i.y < 9 ? calls++ : calls--); put(calls); }""",
    "inout copies in and out": """
        int shared_ = 1;
        void twice(inout int a, inout int b) { a += 10; b += 100; put(shared_); }
        void swap(inout vec2 v, out float old) { old = v.x; v = v.yx; }
        void main() { int x = given.i.x; twice(shared_, x); put(shared_); put(x);
                      vec4 v = given.f; float list[3] = float[](1, 2, 3); int at = 0;
                      swap(v.wy, list[at++]); put(v); put(list[0]); put(at); }""",
    "out arguments convert": """
        void give(out int x) { x = given.i.z - 7; }
        void main() { float y; give(y); put(y); }""",
    "a parameter that is written is a copy": """
        float grow(float x, vec2 v) { x *= 2.0; v.y = x; return x + v.y + v.x; }
        void main() { float x = given.f.x; vec2 v = given.f.zw; put(grow(x, v)); put(x); put(v); }""",
    "a named value keeps what it was given": """
        void main() { int a = given.i.x; int b = a; a += 5; int c = a++; int d = (a, b); put(b); put(c); put(d); put(a); }""",
    "swizzles write": """
        void main() { vec4 v = given.f; v.zx = v.xy; v.wzy.yx += vec2(1, 2); v.yzw[given.i.x % 3] = 9.0; v.wxyz = v;
                      put(v); put(v.x.xx); put(v.zyx[given.i.y % 3]); }""",
    "switch falls through and shares its variables": """
        void main() { for (int k = 0; k < 6; k++) { switch (k) {
            case 0: put(1); case 1: int late = k; put(late); break; default: put(7); continue;
            case 3: late = 4; put(late); case 4: { if (k == 4) break; put(5); } } put(-k); } }""",
    "loops": """
        void main() { int k = 0; do { if (++k == 2) continue; put(k); } while (k < 4);
                      while (bool going = k < 7) { k++; put(going); }
                      for (;;) { if (k-- < 3) break; } put(k); do { return; } while (true); }""",
    "matrix constructors and products": """
        void main() { mat4 big = mat4(given.m); mat2x3 thin = mat2x3(big); mat3x2 wide = mat3x2(given.f, given.f.yx);
                      put(big[3]); put(big[1]); put(thin * given.f.xy); put(given.f.xyz * thin); put((wide * thin)[1]);
                      put(mat2(given.f.x)[1]); put((1.0 / wide - 2.0)[2]); put((-thin)[0]); put(vec4(wide));
                      mat3 n = given.m; n *= n; n++; put(n[2]); put(matrixCompMult(n, given.m)[1]); put(n == given.m); }""",
    "constants fold as they would run": """
        struct P { vec2 a; int b[2]; };
        const P p = P(vec2(1.5, -2), int[](7, -7));
        const mat2 turn = mat2(0, 1, -1, 0) * mat2(2);
        const float sized[int(floor(p.a.x)) + p.b.length()] = {mod(-5.5, 2.0), smoothstep(0.0, 2.0, 0.5), length(p.a)};
        void main() { put(sized[given.i.x % 3]); put(sized[0]); put(inverse(turn)[0]); put(p.b[1] / 2); put(p.b[1] >> 1);
                      put(int(uint(p.b[1]) >> 28)); put(0x7fffffff + 1 < 0); put(p == p); put(int(-2.9)); }""",
    "structs and arrays move between layouts": """
        struct S { bool flag; mat2x3 m; vec3 v[2]; };
        layout(binding = 2, row_major) uniform A { S source[2]; };
        layout(binding = 3) buffer B { S copy[2]; bvec2 pair; float rest[]; };
        void main() { S local[2] = source; local[1].v[0].y = 4.0; copy = local; S same[2] = source; pair = bvec2(local == same, local[0] == same[0]);
                      put(local[given.i.x % 2].m[1]); put(rest.length() > 0); }""",
    "overloads prefer the nearest conversion": """
        int which(float x) { return 1; } int which(double x) { return 2; } int which(uint x, float y) { return 3; }
        int which(int x, float y) { return 4; }
        void main() { put(which(1)); put(which(1.0lf)); put(which(1u, 1)); put(which(1, 1)); put(max(given.i.x, 0.5)); put(given.i.x + given.u.y > 2); }""",
    "built-ins with several results": """
        void main() { vec2 top; put(modf(given.f.xy * 5.0, top)); put(top); ivec2 e; put(frexp(given.f.zw, e)); put(e.y);
                      uint carry, high, low; put(int(uaddCarry(~given.u.x, 9u, carry))); put(int(carry));
                      umulExtended(given.u.x + 0x90000000u, 7u, high, low); put(int(high)); put(int(low >> 8)); }""",
    "specialisation constants": """
        layout(constant_id = 0) const int n = 3; layout(constant_id = 1) const float scale = 1.5;
        const uint doubled = uint(n) * 2u; const ivec2 both = ivec2(n, -n).yx;
        void main() { int list[doubled]; list[doubled - 1u] = n; put(int(list.length())); put(list[doubled - 1u]); put(both.x); put(scale * 2.0); put(int(gl_WorkGroupSize.x)); }""",
    "functions are kept however they are reached": """
        float late(); float viaPrototype() { return late(); } float late() { return given.f.x; }
        float viaBraces() { return 2.0; } float viaCondition() { return 3.0; } float[2] viaArray() { return float[](4, 5); }
        float unused() { return viaBraces(); } float list[2] = {viaBraces(), given.f.y > viaCondition() ? 0.0 : 1.0};
        struct S { float x[int(abs(2.0))]; } made = S(viaArray());
        void main() { put(viaPrototype()); put(list[0]); put(list[1]); put(made.x[1]); }""",
    "globals are initialized in order": """
        float first = given.f.x * 2.0; float second = first + 1.0; vec2 fixedPair = vec2(3, 4);
        void main() { put(second); put(fixedPair); }""",
}


@pytest.mark.parametrize("env", ["vulkan1.0", "vulkan1.3"])
@pytest.mark.parametrize("name", SHADERS)
def test_agrees_with_glslang(runner, name, env):
    source = HEAD + SHADERS[name]
    ours = reference.validate(sw.compile(source, "glsl", "comp", target_env=env).to_bytes(), env=env)
    reference.assert_same_behaviour(runner, reference.glslang(source, "comp"), ours)


def test_debug_information_changes_no_result(runner):
    source = HEAD + SHADERS["inout copies in and out"]
    ours = reference.validate(sw.compile(source, "glsl", "comp", debug=True).to_bytes(), env="vulkan1.0")
    assert "void swap(inout vec2 v" in reference.disassemble(ours)
    reference.assert_same_behaviour(runner, reference.glslang(source, "comp"), ours)


TEXTURES = """#version 450
layout(binding = 0) uniform sampler2D plane; layout(binding = 1) uniform sampler2DArray layers;
layout(binding = 2) uniform samplerCube cube; layout(binding = 3) uniform sampler2DShadow depth;
layout(binding = 4) uniform sampler1DShadow line; layout(binding = 5) uniform samplerCubeArrayShadow cubes;
layout(binding = 6) uniform usamplerBuffer texels; layout(binding = 7) uniform texture3D volume;
layout(binding = 8) uniform sampler filtering; layout(binding = 9) uniform sampler2DMS samples;
layout(binding = 10, rgba32f) uniform readonly image2DArray stored;
layout(location = 0) in vec4 p; layout(location = 0) out vec4 colour;
vec4 through(sampler2D given) { return texture(given, p.yx); }
"""


@pytest.mark.parametrize(
    "call",
    [
        "through(plane) + textureProj(plane, p, 0.5) + textureProjLodOffset(plane, p.xyw, 1.0, ivec2(1, -2))",
        "textureGradOffset(layers, p.xyz, p.zw, p.wz, ivec2(1)) + textureLod(cube, p.xyz, p.w)",
        "texture(depth, p.xyz), textureProj(depth, p), texture(line, p.xyz), texture(cubes, p, 0.5)",
        "textureGather(plane, p.xy, 2) + textureGatherOffset(depth, p.xy, p.z, ivec2(p.zw * 3.0))",
        "texelFetch(texels, int(p.x * 9.0)) + texelFetchOffset(plane, ivec2(2), 1, ivec2(1)) + texelFetch(samples, ivec2(1), 2)",
        "texture(sampler3D(volume, filtering), p.xyz) + imageLoad(stored, ivec3(1, 2, 1))",
        "textureSize(layers, 1).xz * imageSize(stored).yz, textureQueryLod(plane, p.xy).y, textureQueryLevels(cube)",
    ],
)
def test_texture_functions(runner, call):
    source = TEXTURES + f"void main() {{ colour = vec4({call}); }}"
    ours = reference.validate(sw.compile(source, "glsl", "frag", target_env="vulkan1.3").to_bytes())
    reference.assert_same_behaviour(runner, reference.glslang(source, "frag"), ours)


def test_narrow_integers_have_bit_functions(runner):
    source = """#version 450
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(location = 0) out vec4 verdict;
        void main() {
            int8_t v = int8_t(-108 + int(gl_FragCoord.x));  // 0b10010100
            verdict = vec4(bitCount(v) == 3 && findMSB(v) == 6 && findMSB(uint8_t(v)) == 7 && findLSB(v) == 2
                && bitfieldReverse(v) == 0x29 && bitfieldExtract(v, 2, 3) == -3 && bitfieldInsert(v, int8_t(3), 0, 2) == -105);
        }"""
    ours = reference.validate(sw.compile(source, "glsl", "frag", target_env="vulkan1.3").to_bytes())
    assert runner.pixels(ours, 1)[0, 0] == 1


def test_precise_reaches_the_arithmetic_that_feeds_it():
    source = """#version 450
        layout(location = 0) in vec4 p; layout(location = 0) out float loose;
        float product(float a, float b) { return a * b; }
        void main() { float t = 0.0; t += product(p.x, p.y); precise float sum = t - p.z; loose = p.w / p.x; gl_Position = vec4(sum); }"""
    module = sw.compile(source, "glsl", "vert")
    marked = {inst.op for inst in module.instructions() if inst.has(sw.Decoration.NoContraction)}
    assert marked == {sw.Op.FMul, sw.Op.FAdd, sw.Op.FSub}


def test_a_mediump_variable_does_not_lower_a_highp_operation():
    source = """#version 310 es
        precision mediump float; layout(location = 0) in highp float time; layout(location = 0) out float colour;
        void main() { float phase = fract(time); colour = phase * phase; }"""
    relaxed = {
        inst.op
        for inst in sw.compile(source, "glsl", "frag").instructions()
        if inst.has(sw.Decoration.RelaxedPrecision)
    }
    assert sw.Op.FMul in relaxed
    assert sw.Op.ExtInst not in relaxed
