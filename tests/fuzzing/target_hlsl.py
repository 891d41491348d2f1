"""HLSL to SPIR-V. The first line of an input is a comment with flags of `shadewright dxc`."""

import re

import shadewright as sw
from fuzzing import checks, hlsl_mixtures, mutators, sources
from shadewright._guard import WORKING
from shadewright.api.pipeline import Unit, compile_or_raise, options_for
from shadewright.cli import dxc
from shadewright.front.hlsl.tables import attributes, intrinsics, methods, semantics, words
from shadewright.source.diagnostics import UsageError

LATEST = "-fspv-target-env=vulkan1.3"
MORE_FLAGS = (
    "-HV 2018,-HV 2016,-Gec,-Zpr,-Zi,-O0,-Gis,-enable-16bit-types,-pack-optimized,-fvk-use-dx-layout,-fvk-use-gl-layout,"
    "-fvk-use-scalar-layout,-fvk-invert-y,-fvk-use-dx-position-w,-fspv-reflect,-fspv-preserve-bindings,"
    "-fspv-flatten-resource-arrays,-fspv-use-vulkan-memory-model,-fspv-target-env=vulkan1.0,-fspv-target-env=vulkan1.1,"
    "-fspv-target-env=vulkan1.2,-fvk-support-nonzero-base-instance,-T vs_6_0,-T ps_3_0,-T cs_6_6,-T lib_6_3"
).split(",")
VALIDATOR_ENVIRONMENTS = {"spv1.4": "vulkan1.1spv1.4", "spv1.5": "vulkan1.2"}
# Such a shader spells instructions out, so whether they are valid is its author's business.
INLINE_SPIRV = re.compile(rb"ext_[a-z]|Spirv|spvexecutionmode")

_mutate_tokens = mutators.token_mutator(
    " ".join(words.QUALIFIERS),
    "float int uint bool double half min16float int64_t uint16_t float1 void",
    "float2 int2 uint2 bool2 double2 half2 float3 float1x2 float2x2",
    "float3 int3 uint3 bool3 double3 float4 float3x1 float3x3",
    "float4 int4 uint4 bool4 double4 half4 uint64_t4 float float2x2 float4x4",
    "float2x2 float3x3 float4x4 float2x3 float3x4 int2x2 bool3x3 float1x1 float1x4 matrix",
    " ".join(sorted(name.removeprefix("vk::") for name in words.IMAGES)),
    " ".join([*words.BUFFERS, *words.SAMPLERS, *words.STREAMS, *words.PATCHES, "RayQuery", "BufferPointer", "string"]),
    " ".join(intrinsics.INTRINSICS),
    " ".join(methods.TEXTURE_METHODS),
    " ".join(name for family in methods.METHODS.values() for name in family),
    " ".join([*semantics.SEMANTICS, *semantics.CONVENTIONS, "SV_Target1", "SV_TARGET", "VPOS", "VFACE", "DEPTH"]),
    " ".join(name.removeprefix("vk::") for name in attributes.ATTRIBUTES),
    "0 1 2 0u 1u 0.0 1.0 0.5 1e39 1.0h 1.0l 1ull true false",
    "+ - * / %",
    "= += -= *= /= %= |= <<=",
    "== != < <= > >=",
    "x y z w xy yx xx xyz rgb xyzw _m00 _11_22",
    "t0 t1 s0 u0 u1 b0 c0 c1 space1",
    "struct class interface enum namespace cbuffer tbuffer typedef using template typename operator this sizeof",
    "return break continue discard if else for while do switch case default",
)


def _seed(flags, text):
    return f"// {flags}\n".encode() + re.sub(r"\s*\n\s*", "\n", re.sub(r"//.*|(?s:/\*.*?\*/)", "", text)).encode()


def _flags(path, text):
    """From a line of DXC's tests, or from a name such as a.ps.hlsl."""
    stated = re.match(r"// (?:RUN: %dxc )?(-[^%|\n]*)", text)
    return stated[1] if stated else f"-T {path.stem.rpartition('.')[2]}_6_8 {LATEST}"


def seeds(folder):
    texts = {path: path.read_text(errors="replace") for path in sources.files(folder, "*.hlsl")}
    found = [(_flags(path, text), text) for path, text in texts.items()]
    if folder is None:
        found += [(f"-T ps_6_8 {LATEST}", text) for text in sources.strings_in_tests("hlsl/*.py") if " main(" in text]
        found += [(f"{LATEST} {flags}", text) for flags, text in hlsl_mixtures.corners()]
    return [_seed(flags, text) for flags, text in found if "#include" not in text]


def _swap_name(text, rng, seeds):
    """One use of a variable or type becomes another of the same shader, so that it still parses."""
    kind = rng.choice([rb"(?<=[\w>] )\w+(?= ?[;=,:)\[])", rb"\b\w+(?= \w+ ?[;=,:)\[])"])
    names = re.findall(kind, text)
    uses = [use for use in re.finditer(rb"\w+", text) if use[0] in names]
    if not uses:
        return text
    use = rng.choice(uses[len(uses) // 2 :])
    return text[: use.start()] + rng.choice(names) + text[use.end() :]


def mutate(data, rng, seeds):
    if rng.random() < 0.25:
        flags, text = hlsl_mixtures.mixture(rng)
        return _seed(f"{LATEST} {flags}", text)
    flags, _, text = data.partition(b"\n")
    return flags + b"\n" + rng.choice([_mutate_tokens, _swap_name])(text, rng, seeds)


def arguments_of(data):
    rng = checks.chooser(data)
    flags = data.partition(b"\n")[0][3:].decode("latin-1").split()
    flags += " ".join(rng.sample(MORE_FLAGS, rng.choice([0, 0, 0, 1, 1, 2]))).split()
    return dxc.COMMAND.parse(["-T", "ps_6_0", *[flag for flag in flags if not flag.startswith(("@", "-h", "--"))]])


def run(data):
    try:
        arguments = arguments_of(data)
        env = dxc.environment_of(arguments)
        options = options_for("a.hlsl", "hlsl", "", arguments.get("-T"), env)
        dxc.configure(options, arguments)
    except UsageError:
        return False
    options.loader = {}.get
    try:
        with WORKING:
            (module,) = compile_or_raise([Unit("a.hlsl", data, options)])
    except sw.CompileError as error:
        return checks.check_refusal(error)
    if INLINE_SPIRV.search(data):
        module.to_bytes()
        return True
    env = VALIDATOR_ENVIRONMENTS.get(env, env)
    env = f"spv1.{options.spirv_version >> 8 & 255}" if b"export" in data or not module.entry_points else env
    layout = {"": "relaxed", "gl": ""}.get(options.hlsl.layout, "scalar")
    checks.check_valid(module, env, layout=layout)
    if checks.chooser(data + b"-O").random() < 0.5:
        checks.check_valid(sw.optimize(module), env, "invalid once optimised", layout)
    return True
