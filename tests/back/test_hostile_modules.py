"""Odd names, huge modules and many threads give ordinary text or a clear error."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import reference
from targets import ENV, TARGETS, assert_translates

import shadewright as sw
from shadewright.spirv.graph import NAME
from shadewright.spirv.words import string_words

WRITERS = {
    "hlsl": sw.to_hlsl,
    "glsl": lambda module: sw.to_glsl(module, version="460", vulkan=True),
    "essl": lambda module: sw.to_glsl(module, version="310es"),
    "wgsl": sw.to_wgsl,
}
NAMED = """#version 450
struct Light { vec3 way; float power; };
layout(binding = 0) uniform Scene { Light light; mat2 turn; float weights[2]; } scene;
layout(binding = 1) uniform sampler2D picture;
layout(constant_id = 0) const int steps = 2;
layout(location = 0) in vec4 first; layout(location = 1) in vec4 second; layout(location = 2) in vec4 third;
layout(location = 0) out vec4 colour;
float total = 1.0;
float shade(Light light, inout float seen) { seen += 1.0; return mod(light.power, seen) + light.way.x; }
void main() {
    for (int i = 0; i < steps; i++) { float part = shade(scene.light, total); total += part * scene.weights[i]; }
    colour = texture(picture, scene.turn * first.xy) * total + second * third;
}"""
ODD_NAMES = [
    ['a"; }', "*/ b /*", "c\n#error", "d\\", "e\0f", "\u00e9\u4e16", "\udcff", "// g", "$name", "@mod", "{}", " ", "9"],
    ["float", "struct", "main", "texture", "input", "floor", "mod", "gl_Position", "SPEC_CONSTANT_0", "VK", "_", "__x"],
    ["x"],
    ["a", "a_5", "a_4", "_1", "a_", "_pad0", "a_sampler", "webgl_a", "average", "a" * 1500],
]


@pytest.mark.parametrize("names", ODD_NAMES, ids=["punctuation", "reserved", "all alike", "like ours"])
@pytest.mark.parametrize("target", TARGETS)
def test_names_stay_names(runner, target, names):
    binary = reference.glslang(NAMED, "frag", env=ENV)
    module = sw.Module.from_bytes(binary)
    notes = [note for inst in module.instructions() for note in inst.notes if note.kind == NAME]
    for at, note in enumerate(notes):
        note.text = names[at % len(names)]
    reference.assert_same_behaviour(runner, binary, TARGETS[target](module, "frag"))


@pytest.mark.parametrize("name", ['a"*/\n#error\\', "struct", "\u00e9", ""])
@pytest.mark.parametrize("target", ["hlsl", "wgsl"])
def test_the_entry_point_s_name_stays_a_name(target, name):
    module = sw.compile(NAMED, stage="frag")
    module.entry_points[0].words[1:] = string_words(name)
    text = WRITERS[target](module)
    assert text.isascii() and "#error" not in text and "*/" not in text and '"' not in text and " struct(" not in text


def fragment(body, declarations=""):
    head = "#version 450\nlayout(location = 0) in vec4 v; layout(location = 0) out vec4 o;"
    return f"{head} {declarations}\nvoid main() {{ {body} }}"


@pytest.mark.parametrize("default", [5, 11])
@pytest.mark.parametrize("target", TARGETS)
def test_a_long_fall_through(runner, target, default):
    cases = [
        f"{'default' if n == default else f'case {n}'}: o.x += {1 << n}.0; if (v.y > 0.{n}9) break;" for n in range(12)
    ]
    source = fragment(f"o = v; switch (int(gl_FragCoord.x) % 14) {{ {' '.join(cases)} }}")
    assert_translates(runner, target, source, "frag")


def test_the_text_of_a_fall_through_grows_in_step():
    def size(count):
        cases = " ".join(f"case {n}: o.x += 1.0;" for n in range(count))
        return len(sw.to_hlsl(sw.compile(fragment(f"switch (int(v.x)) {{ {cases} }}"), stage="frag")))

    assert size(300) < 12 * size(30)


HUGE_ZERO = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%function = OpTypeFunction %void
%uint = OpTypeInt 32 0
%many = OpConstant %uint 60000
%row = OpTypeArray %uint %many
%table = OpTypeArray %row %many
%pointer = OpTypePointer Function %table
%zero = OpConstantNull %table
%main = OpFunction %void None %function
%entry = OpLabel
%local = OpVariable %pointer Function
OpStore %local %zero
OpReturn
OpFunctionEnd"""


@pytest.mark.parametrize("writer", ["hlsl", "glsl"])
def test_a_value_too_large_to_list_is_refused(writer):
    with pytest.raises(sw.CompileError, match="one by one"):
        WRITERS[writer](sw.Module.from_bytes(reference.assemble(HUGE_ZERO)))


def test_a_constant_that_doubles_at_each_level_is_refused():
    levels = [f"%v{n + 1} = OpSpecConstantOp %pair IAdd %v{n} %v{n}" for n in range(40)]
    constants = ["%pair = OpTypeVector %uint 2", "%v0 = OpSpecConstantComposite %pair %many %many", *levels]
    text = HUGE_ZERO.replace("%row =", "\n".join([*constants, "%row ="])).replace("Function %table", "Function %pair")
    with pytest.raises(sw.CompileError, match="one by one"):
        sw.to_wgsl(sw.Module.from_bytes(reference.assemble(text.replace("%local %zero", "%local %v40"))))


@pytest.mark.parametrize(
    ("writer", "declarations", "body", "message"),
    [
        ("hlsl", "in float gl_ClipDistance[7];", "o.x = gl_ClipDistance[1];", "clip or cull distances"),
        ("hlsl", "layout(binding = 0) buffer B { float a[7], b[7]; };", "a = b;", "copied at once"),
        ("wgsl", "layout(binding = 0, std140) buffer B { float a[7]; };", "float b[7]; a = b;", "repacked values"),
    ],
)
def test_a_huge_array_is_refused_before_it_is_listed(writer, declarations, body, message):
    text = reference.disassemble(reference.glslang(fragment(body, declarations), "frag"))
    text = text.replace("%uint 7\n", "%uint 50000000\n")
    with pytest.raises(sw.CompileError, match=message):
        WRITERS[writer](sw.Module.from_bytes(reference.assemble(text)))


def test_the_deepest_nesting_fits_a_small_stack():
    branches = "".join(f"if (v.x < {n}.0) o.x = {n}.0; else " for n in range(1020)) + "o = v;"
    module = sw.Module.from_bytes(reference.glslang(fragment(branches), "frag"))
    before = threading.stack_size(512 << 10)
    try:
        with ThreadPoolExecutor(1) as pool:
            texts = list(pool.map(lambda write: write(module), WRITERS.values()))
    finally:
        threading.stack_size(before)
    assert [text.count("} else if (") for text in texts] == [1019] * len(WRITERS)


SHARED = """#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint count; layout(row_major) mat3x2 turn; float values[]; };
layout(binding = 1) uniform Settings { float weights[3]; };
void main() {
    uint at = atomicAdd(count, 1u);
    for (int i = 0; i < 3; i++) values[at] += at > 2u && values[0] > 0.0 ? weights[i] : turn[i].x;
    barrier();
}"""


def test_threads_may_write_one_module_at_once():
    binary = reference.glslang(SHARED, "comp", env=ENV)
    expected = [write(sw.Module.from_bytes(binary)) for write in WRITERS.values()]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            for _ in range(10):
                module = sw.Module.from_bytes(binary)
                jobs = [pool.submit(write, module) for write in [*WRITERS.values(), sw.Module.to_bytes] * 2]
                assert [job.result() for job in jobs] == [*expected, binary] * 2
    finally:
        sys.setswitchinterval(interval)
