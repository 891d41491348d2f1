"""What is particular to HLSL: registers, signatures, FXC's limits, textures, wide types and waves."""

import re

import pytest
import reference
from slang import slang
from targets import ORIGINS, assert_translates, glslang

import shadewright as sw


def to_hlsl(source, stage="frag", model="5.1"):
    return sw.to_hlsl(sw.compile("#version 460\n" + source, stage=stage, target_env="vulkan1.2"), shader_model=model)


IO = "layout(location = 0) in vec4 v; layout(location = 0) out vec4 o;\n"


@pytest.mark.parametrize("origin", ["ours", "glslang"])
def test_code_reads_as_it_was_written(origin):
    source = f"""#version 450\n{IO}
        float ramp(float x, float edge) {{ return x > edge && edge > 0.0 ? (x - edge) * 2.0 : 0.0; }}
        void main() {{
            vec3 sum = v.xyz;
            for (int i = 0; i < 4; i++) {{
                if (sum.x > 2.0) {{ break; }} else if (sum.y > 2.0) {{ continue; }}
                sum += ramp(v.w, sum.z) * -(v.x + v.y);
            }}
            o = vec4(sum, 1.0);
        }}"""
    text = sw.to_hlsl(ORIGINS[origin](source, "frag"))
    assert "    return (x > edge && edge > 0.0f) ? (x - edge) * 2.0f : 0.0f;\n" in text
    assert "    float3 sum = v.xyz;\n    for (int i = 0; i < 4; i++) {\n" in text
    assert "        } else if (sum.y > 2.0f) {\n            continue;\n" in text
    assert "sum += (float3)(ramp(v.w, sum.z) * -(v.x + v.y));" in text and "o = float4(sum, 1.0f);" in text


def test_a_supplied_function_appears_once_and_only_when_used():
    text = to_hlsl(IO + "float mod_1; void main() { o = mod(v, v.yzwx) + mod(v, 2.0) + mod(v.x, 2.0); }")
    assert len(re.findall(r"^float4? mod\(", text, re.M)) == 2 and "asinh" not in text


def test_fxc_is_spared_what_it_cannot_take():
    source = f"""{IO} layout(binding = 0) uniform sampler2D t;
        void main() {{ o = v; for (int i = 0; i < int(v.x); i++) {{
            switch (i) {{ case 0: o += texture(t, o.xy); case 1: o[i] = 1.0; break; default: continue; }} o *= 2.0; }} }}"""
    text = to_hlsl(source)
    switch = text[text.index("switch (") : text.index("if (next_turn)")]
    assert "[loop] for" in text and "continue" not in switch and "o[" not in text
    assert switch.count("break;") == 2
    assert "o[i] = 1.0f;" in to_hlsl(source, model="6.0")


def test_hints_become_attributes():
    source = f"""#extension GL_EXT_control_flow_attributes : require\n{IO} void main() {{ o = v;
        [[unroll]] for (int i = 0; i < 2; i++) [[flatten]] if (o.x > 1.0) o *= o;
        [[dont_unroll]] for (int j = 0; j < 2; j++) [[dont_flatten]] if (o.y > 1.0) o += v; }}"""
    assert re.findall(r"\[\w+\] \w+", to_hlsl(source)) == ["[unroll] for", "[flatten] if", "[loop] for", "[branch] if"]


def test_registers_never_overlap(runner):
    source = f"""{IO} layout(binding = 0) uniform sampler2D many[3]; layout(binding = 1) uniform sampler2D one;
        layout(set = 1, binding = 1) uniform sampler2D other;
        void main() {{ o = texture(many[2], v.xy) + 2.0 * texture(one, v.xy) - texture(other, v.zw); }}"""
    places = r"> (\w+)\S* : register\((.*)\)"
    assert dict(re.findall(places, to_hlsl(source))) == {"many": "t2", "one": "t1", "other": "t1, space1"}
    assert dict(re.findall(places, to_hlsl(source, model="5.0"))) == {"many": "t2", "one": "t1", "other": "t0"}
    assert_translates(runner, "hlsl", "#version 450\n" + source, "frag")


def test_two_stages_agree_on_their_registers(runner):
    vertex = """layout(location = 0) out vec2 a; layout(location = 1) out vec2 b; layout(location = 1, component = 3) out float c;
        layout(location = 2) out Block { mat2 m; flat int n; }; layout(location = 5) in mat2 given;
        void main() { a = given[0]; b = given[1]; c = 3.0; m = given; n = gl_VertexIndex; gl_Position = vec4(1.0); }"""
    fragment = (
        "layout(location = 1, component = 3) in float c; layout(location = 0) out vec4 o; void main() { o = vec4(c); }"
    )
    fields = r"(\w+) \w+ : (\w+);"
    outputs = re.findall(fields, to_hlsl(vertex, "vert").partition("struct VertexOutput")[2])
    inputs = re.findall(fields, to_hlsl(fragment).partition("struct PixelOutput")[0])
    assert len(inputs) == 3 and inputs == outputs[:3]
    assert_translates(runner, "hlsl", "#version 450\n" + vertex, "vert")
    assert_translates(runner, "hlsl", "#version 450\n" + fragment, "frag")


def test_specialisation_constants_are_set_by_macros(runner):
    source = """layout(local_size_x_id = 0) in; layout(constant_id = 1) const int n = SIZE; const int m = n % 4 + 1;
        layout(binding = 0) buffer B { int results[]; };
        void main() { int a[m]; a[m - 1] = n; results[gl_LocalInvocationIndex] = a[m - 1] * a.length(); }"""
    text = to_hlsl(source.replace("SIZE", "2"), "comp")
    expected = glslang("#version 450\n" + source.replace("SIZE", "7").replace("x_id = 0", "x = 3"), "comp")
    actual = reference.glslang_hlsl(text, "comp", "-DSPEC_CONSTANT_0=3", "-DSPEC_CONSTANT_1=7")
    reference.assert_same_behaviour(runner, expected, actual)


def test_a_member_that_cannot_be_packed_keeps_its_name(runner):
    source = f"""#extension GL_EXT_scalar_block_layout : require\n{IO}
        layout(binding = 0, std430) uniform U {{ vec4 tint; float weights[8]; float gain; }};
        void main() {{ o = tint * weights[int(abs(v.x) * 3.0)] * gain; }}"""
    assert "    uint4 weights[2] : packoffset(c1);\n    float gain : packoffset(c3);\n" in to_hlsl(source)
    assert_translates(runner, "hlsl", "#version 450\n" + source, "frag")


TEXTURES = """#version 450
    layout(location = 0) in vec4 v; layout(location = 0) out vec4 o[6];
    layout(binding = 0) uniform sampler2D flat2; layout(binding = 1) uniform sampler2DArrayShadow shadow;
    layout(binding = 2) uniform samplerCube cube; layout(binding = 3) uniform texture3D volume;
    layout(binding = 4) uniform sampler linear; layout(binding = 5) uniform isampler2DArray numbers;
    layout(binding = 6, r32f) readonly uniform image2D stored;
    vec4 look(sampler2D s, vec2 at) { return textureOffset(s, at, ivec2(1, -2), 1.0); }
    void main() {
        o[0] = look(flat2, v.xy) + textureProj(flat2, v.xyz + 1.0) + textureGrad(flat2, v.xy, v.zw, v.wz);
        o[1] = textureLod(cube, v.xyz, 1.0) + texture(sampler3D(volume, linear), v.xyz) + texture(shadow, v);
        o[2] = textureGather(flat2, v.xy, 2) + textureGatherOffset(flat2, v.xy, ivec2(2, 1));
        o[3] = textureGatherOffsets(flat2, v.xy, ivec2[4](ivec2(0), ivec2(3, 1), ivec2(-2, 2), ivec2(1, 5)));
        o[4] = vec4(texelFetchOffset(numbers, ivec3(3, 2, 1), 1, ivec2(1))) + imageLoad(stored, ivec2(abs(v.xy) * 4.0));
        o[5] = vec4(textureSize(numbers, 1), textureQueryLevels(cube)) + vec4(imageSize(stored), 0, 0);
    }"""


@pytest.mark.parametrize("target", ["hlsl", "hlsl-slang"])
def test_textures(runner, target):
    assert_translates(runner, target, TEXTURES, "frag")


def compute(declarations, body, size=8):
    extensions = ["EXT_shader_explicit_arithmetic_types"]
    extensions += [
        f"KHR_shader_subgroup_{name}" for name in ("arithmetic", "ballot", "clustered", "quad", "shuffle", "vote")
    ]
    return f"""#version 450\n{"".join(f"#extension GL_{name} : require{chr(10)}" for name in extensions)}
        layout(local_size_x = {size}) in; layout(binding = 0, std430) buffer Results {{ vec4 results[]; }};
        {declarations}
        void main() {{ uint x = gl_LocalInvocationIndex, at = 8u * x + 64u * (gl_WorkGroupID.x + 2u * gl_WorkGroupID.y); {body} }}"""


def test_atomics_and_shared_memory(runner):
    declarations = "layout(binding = 1) buffer B { int low; uint counts[]; }; shared uint total;"
    body = """if (x == 0u) total = 0u; barrier(); atomicAdd(total, x); barrier();
        atomicMax(low, int(x)); atomicAdd(counts[x], uint(counts.length())); atomicCompSwap(counts[9], counts[10], 7u);
        results[at] = vec4(total);"""
    assert_translates(runner, "hlsl-slang", compute(declarations, body), "comp")  # glslang gets the length wrong
    # FXC and DXC take a raw atomic's signedness from its operands; the readers here always take it as unsigned.
    assert re.search(
        r"int (_\d);\n +B.InterlockedMax\(0u, int\(x\), \1\)",
        sw.to_hlsl(ORIGINS["ours"](compute(declarations, body), "comp")),
    )


def run_through_slang(runner, source, model):
    text = sw.to_hlsl(ORIGINS["glslang"](source, "comp"), shader_model=model)
    reference.assert_same_behaviour(runner, glslang(source, "comp"), slang(text, "comp"))


def test_doubles_keep_their_precision(runner):
    declarations = "layout(binding = 1) uniform U { dvec3 d; dmat4 m; };"
    body = """dvec3 big = d * double(x + 1u) * 1e12LF + 0.25LF; int e; double mantissa = frexp(big.x, e);
        results[at] = vec4(floor(big) - big, ceil(big.x) - big.x) + vec4(mod(big.y, 7.0LF));
        results[at + 1u] = vec4(sqrt(abs(big.x)) * sqrt(abs(big.x)) / abs(big.x) - 1.0LF < 1e-14LF, length(d), mantissa, e);
        results[at + 2u] = vec4(inverse(m)[x & 3u] * determinant(m));
        results[at + 3u] = vec4(normalize(cross(d, d.zxy + 1.0LF)), ldexp(mantissa, 3));"""
    run_through_slang(runner, compute(declarations, body), "6.0")


def test_doubles_are_rounded_exactly(runner):
    """The software driver's own trunc and roundEven are wrong for large doubles, so the values are given here."""
    body = """double big = double(x + 1u) * 1e12LF; if (at == 0u) results[0] = vec4(trunc(-big - 0.75LF) + big,
        roundEven(big + 0.5LF) - big, roundEven(big + 1.5LF) - big, roundEven(-big - 0.75LF) + big);"""
    text = sw.to_hlsl(ORIGINS["glslang"](compute("", body), "comp"), shader_model="6.0")
    (memory,) = runner.run(slang(text, "comp")).memories.values()
    assert memory.after[:16].view("f4").tolist() == [0, 0, 2, -1]


def test_16_and_64_bit_integers(runner):
    declarations = """layout(binding = 1) buffer B { uint64_t wide; i16vec2 narrow; f16vec4 halves; };
        layout(binding = 2) uniform U { float16_t a; uint16_t b; f16vec3 c; int64_t d; };"""
    body = """uint64_t n = (wide << 33) + uint64_t(x); uvec2 words = unpackUint2x32(n * uint64_t(d + 1));
        results[at] = vec4(words, narrow * int16_t(x)); results[at + 1u] = vec4(halves) + vec4(c, a) * float(b);
        results[at + 2u] = vec4(unpackFloat2x16(packFloat2x16(halves.wx)), packInt2x16(narrow), 0.0);"""
    run_through_slang(runner, compute(declarations, body), "6.2")


def test_waves(runner):
    body = """uvec4 ballot = subgroupBallot(x % 3u == 1u); int n = 5 - int(x * x) % 7;
        results[at] = vec4(subgroupAdd(n), subgroupInclusiveAdd(n), subgroupExclusiveMul(n), subgroupInclusiveMin(n));
        results[at + 1u] = vec4(subgroupClusteredAdd(n, 2), subgroupExclusiveOr(x), subgroupXor(n > 2), subgroupElect());
        results[at + 2u] = vec4(subgroupBallotBitCount(ballot), subgroupBallotExclusiveBitCount(ballot),
            subgroupBallotFindMSB(ballot), subgroupBallotFindLSB(ballot));
        results[at + 3u] = vec4(subgroupShuffleXor(n, 1u), subgroupQuadSwapVertical(n), subgroupAllEqual(ivec2(1, n)),
            subgroupInverseBallot(ballot));
        results[at + 4u] = vec4(gl_SubgroupLtMask.x, gl_SubgroupGeMask.x, gl_SubgroupEqMask.x, gl_SubgroupInvocationID);"""
    run_through_slang(runner, compute("", body), "6.0")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("o = vec4(subgroupAdd(v.x));", "subgroup operations; that takes shader model 6.0"),
        ("o = vec4(float(int64_t(v.x) << 40));", "64-bit integers; that takes shader model 6.0"),
        (
            "o = vec4(textureLod(shadow, v.xyz, v.w));",
            "a depth comparison with a level operand; that takes shader model 6.7",
        ),
        ("o = vec4(texture(numbers, v.xy));", "sampling a texture of integers"),
        ("o = gl_PointCoord.xyxy;", "the built-in PointCoord"),
    ],
)
def test_what_cannot_be_expressed_is_refused_at_its_line(line, message):
    source = f"""#extension GL_KHR_shader_subgroup_arithmetic : require\n#extension GL_ARB_gpu_shader_int64 : require
        {IO} layout(binding = 0) uniform sampler2DShadow shadow; layout(binding = 1) uniform isampler2D numbers;
        void main() {{\n{line}\n}}"""
    with pytest.raises(sw.CompileError, match=f":7:\\d+: error: HLSL shader model 5.1 cannot express {message}"):
        to_hlsl(source)


@pytest.mark.parametrize("options", [{"shader_model": "4.0"}, {"entry": "absent"}, {"clip_space": "metal"}])
def test_a_wrong_option_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options.values()))):
        sw.to_hlsl(sw.compile(f"#version 450\n{IO} void main() {{ o = v; }}", stage="frag"), **options)
