"""GLSL to SPIR-V. The stage is named by a comment in the input."""

import re

import shadewright as sw
from fuzzing import checks, mutators, sources
from shadewright.front.options import STAGES

ENVIRONMENTS = ["vulkan1.0", "vulkan1.1", "vulkan1.1spv1.4", "vulkan1.2", "vulkan1.3", "vulkan1.3", "opengl"]

mutate = mutators.token_mutator(
    "in out inout uniform buffer shared const flat smooth noperspective centroid sample patch invariant precise "
    "readonly writeonly coherent volatile restrict highp mediump attribute varying nonuniformEXT perprimitiveEXT",
    "float int uint bool double float16_t int64_t uint8_t int16_t void",
    "vec2 ivec2 uvec2 bvec2 dvec2 f16vec2 vec3 mat2",
    "vec3 ivec3 uvec3 bvec3 dvec3 vec4 mat3",
    "vec4 ivec4 uvec4 bvec4 dvec4 f16vec4 i64vec4 float mat4",
    "mat2 mat3 mat4 mat3x2 mat2x4 dmat4",
    "sampler2D isampler2D sampler2DShadow sampler2DArray sampler3D samplerCube sampler2DMS samplerBuffer sampler2DRect "
    "texture2D sampler image2D uimage2D iimage2D image2DMS subpassInput atomic_uint",
    "texture textureLod textureProj textureGrad textureOffset textureGather texelFetch textureSize imageLoad",
    "abs sign floor length normalize sqrt dFdx inverse transpose any not bitCount findMSB interpolateAtCentroid",
    "min max mod pow dot cross step atan modf frexp ldexp equal lessThan atomicAdd atomicExchange outerProduct",
    "0 1 2 0u 1u 0.0 1.0 0.5 1e39 1.0lf 1ul true false",
    "+ - * / %",
    "= += -= *= /= %= |= <<=",
    "== != < <= > >=",
    "x y z w xy yx xx xyz rgb xyzw",
    "location binding set component offset index align constant_id xfb_offset xfb_buffer input_attachment_index",
    "std140 std430 scalar row_major column_major push_constant buffer_reference rgba8 r32ui r32f",
    "return break continue discard if else for while do switch case default struct",
    "110 120 140 150 330 400 420 430 450 460",
    "100 300 310 320",
)


def _seed(text, stage):
    return f"// {stage}\n".encode() + re.sub(r"[ \t]+", " ", re.sub(r"//.*|(?s:/\*.*?\*/)", "", text)).encode()


def seeds(folder):
    paths = sources.files(folder, *[f"*.{stage}" for stage in STAGES])
    found = [(path.read_text(errors="replace"), path.suffix[1:]) for path in paths]
    if folder is None:
        head = sources.table_in_tests("glsl/test_glsl_semantics.py", "HEAD")
        for body in sources.table_in_tests("glsl/test_glsl_semantics.py", "SHADERS").values():
            found.append((head + body, "comp"))
        for stage, extensions, body in sources.table_in_tests("glsl/test_glsl_stages.py", "SHADERS"):
            lines = "".join(f"#extension GL_{name} : require\n" for name in extensions.split())
            found.append((f"#version 460\n{lines}{body}", stage))
        for stage, *twins in sources.table_in_tests("glsl/test_glsl_opengl_rules.py", "TWINS").values():
            found += [(text, stage) for text in twins]
        for version, line, _ in sources.table_in_tests("glsl/test_glsl_errors.py", "FAULTS"):
            found.append((f"#version {version}\n{line}\nvoid main() {{}}", "frag"))
    return [_seed(text, stage) for text, stage in found if "#include" not in text]


def stage_of(data):
    named = data[3:9].decode("latin-1").partition("\n")[0]
    return named if named in STAGES else "frag"


def run(data):
    rng = checks.chooser(data)
    env = rng.choice(ENVIRONMENTS)
    try:
        module = sw.compile(data, "glsl", stage_of(data), target_env=env, debug=rng.random() < 0.1)
    except sw.CompileError as error:
        return checks.check_refusal(error)
    if b"spirv_" in data:  # such a shader spells out its own instructions, and answers for them
        return bool(module.to_bytes())
    checks.check_valid(module, env)
    if rng.random() < 0.5:
        checks.check_consumers(module, rng, env)
    return True
