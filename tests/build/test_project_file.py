import re
from pathlib import Path

import pytest
from projects import LIT, write

import shadewright as sw
from shadewright.build import project as reader
from shadewright.build.project import find_project, load_project

SHADER = 'format = 1\n[shaders.a]\nsources = "a.frag"\n'
# Every key of format 1. This text must load in every later release: add to the tests, but never change it.
FORMAT_1 = """format = 1
output = "out"
defines = { A = 1, B = "x + 1", C = true, D = 0.5 }
include_dirs = ["common"]
target_env = "vulkan1.1"
optimize = true
debug = false
virtual_dirs = { "/Engine/" = "..\\\\engine" }
[targets]
spirv = {}
d3d = { to = "hlsl", shader_model = "6.0", flip_y = true, clip_space = "opengl" }
gl = { to = "glsl", glsl_version = "450", glsl_vulkan = true }
[shaders.post]
sources = [{ file = "post.fx", profile = "vs_6_0", entry = "VS" }, { file = "p.txt", lang = "hlsl", stage = "frag" }]
defines = { A = 2, C = false }
include_dirs = "own"
target_env = "vulkan1.2"
optimize = false
debug = true
targets = ["gl"]
matrix = { X = [false, true], Y = [1, 2, "many"] }
exclude = [{ X = true, Y = [2, "many"] }, { X = false, Y = 1 }]
"""


def test_format_1_keeps_its_meaning():
    project = load_project("shaders.toml", FORMAT_1)
    (shader,) = project.shaders
    variants = list(shader.variants())
    assert variants == [{"X": False, "Y": 2}, {"X": False, "Y": "many"}, {"X": True, "Y": 1}]
    first, second = [shader.options(source, variants[2]) for source in shader.sources]
    assert (first.lang, first.stage, first.entry, second.lang, second.stage) == ("hlsl", "vert", "VS", "hlsl", "frag")
    assert first.defines == {"A": "2", "B": "x + 1", "D": "0.5", "X": "1", "Y": "1"}
    assert (first.include_dirs, first.virtual_dirs) == (["own", "common"], {"/Engine": "../engine"})
    assert (first.spirv_version, first.debug, shader.optimize, project.output) == (0x10500, True, False, "out")
    assert shader.targets == {"gl": {"to": "glsl", "glsl_version": "450", "glsl_vulkan": True}}


def test_every_key_is_documented():
    manual = (Path(__file__).parents[2] / "docs/builds.md").read_text()
    keys = [*reader.PROJECT_KEYS, *reader.SHADER_KEYS, *reader.SOURCE_KEYS, *reader.TARGET_OPTIONS, "to"]
    assert [key for key in keys if not re.search(rf"(?m)^\| `{key}` \|", manual)] == []


@pytest.mark.parametrize(
    "text, line, message",
    [
        ("", 1, "must start with 'format = 1'"),
        ("fromat = 1", 1, "did you mean 'format'"),
        ("# later\nformat = 2\nnovelty = 1", 2, "upgrade Shadewright"),
        ("format = true", 1, "takes a whole number"),
        ("format = 1\n\noutput = [", 3, "not valid TOML"),
        ("format = 1\nformat = 1\n", 2, "not valid TOML"),
        ("format = 1\nx = " + "[" * 5000, 2, "nested too deeply"),
        ("format = 1\n" + "x." * 100_000 + "x = 1", 2, "nested too deeply"),
        ("format = 1\ndefines.A = " + "9" * 5000, 2, "too many digits"),
        ("format = 1\ndefines.A = 0x" + "f" * 5000, 2, "too many digits"),
        ('format = 1\noutput = "out\\shaders"', 2, "not valid TOML"),
        ('format = 1\noutput = "out\\textures"', 2, "write a path with /"),
        ('format = 1\n"\\u006Futput" = 3', 2, "takes a string"),
        (SHADER + '[targets.hlsl]\n\nshader_model = "7.3"', 6, "unknown shader model '7.3'"),
        (SHADER + '[targets.glsl]\nglsl_vulkan = true\nglsl_version = "100"', 6, "Vulkan does not take"),
        (SHADER + '[shaders.b]\nsources = [\n"a.vert", # "b.vert",\n"b.vert"]', 7, "both 'vert'"),
        (SHADER + '[[shaders.b.sources]]\nfile = "a.vert"\n[[shaders.b.sources]]\nentry = "f"', 6, "key 'file'"),
        (SHADER + '[shaders.b]\nsources = { file = "a.hlsl", profile = "ps_²_0" }', 5, "unknown profile"),
        ("format = 1\n# optimise = true\noptimise = true", 3, "unknown key 'optimise'; did you mean 'optimize'?"),
        ("format = 1\n[shader.a]", 2, "did you mean 'shaders'"),
        ('format = 1\ntarget_env = "vulkan13"', 2, "did you mean 'vulkan1.3'"),
        ('format = 1\n[shaders."../a"]', 2, "letters, digits"),
        ("format = 1\n[targets.web]", 2, "needs the key 'to'"),
        ('format = 1\n[targets.wgsl]\nshader_model = "6.0"', 3, "is for hlsl"),
        ("format = 1\n[targets.hlsl]\nshader_model = 6.0", 3, "takes a string"),
        ('format = 1\nvirtual_dirs = { "/" = "a" }', 2, "virtual folder"),
        ('format = 1\ndefines = { "A B" = 1 }', 2, "not the name of a macro"),
        ("format = 1\ndefines = { A = nan }", 2, "finite"),
        (SHADER + "[shaders.b]\n\nsources = 3", 6, "a string or a table"),
        (SHADER + "[shaders.A]", 4, "only in letter case"),
        (SHADER + "[shaders.b]", 4, "needs the key 'sources'"),
        (SHADER + '[shaders.b]\nsources = [\n{ file = "a.vert" },\n{ file = "b", entri = "x" }]', 7, "'entry'?"),
        (SHADER + '[shaders.b]\nsources = ["a.frag", "b.frag"]', 5, "both 'frag'"),
        (SHADER + '[shaders.b]\nsources = "a.glsl"', 5, "does not tell the stage"),
        (SHADER + '[shaders.b]\nsources = { file = "a.hlsl", profile = "ps6" }', 5, "unknown profile"),
        (SHADER + 'targets = ["spriv"]', 4, "did you mean 'spirv'"),
        (SHADER + "matrix.A = []", 4, "must not be empty"),
        (SHADER + "matrix.A = [1, true]", 4, "same value twice"),
        (SHADER + "".join(f"matrix.A{n} = [0, 1]\n" for n in range(40)), 4, "more than the limit"),
        (SHADER + "matrix.FOG = [0, 1]\nexclude = [{ FOGG = 1 }]", 5, "did you mean 'FOG'"),
        (SHADER + "matrix.FOG = [0, 1]\nexclude = [{ FOG = false }]", 5, "never gives"),
        (SHADER + "matrix.FOG = [0, 1]\nexclude = [{ FOG = [0, 1] }]", 5, "every variant"),
        (SHADER, 3, "there is no file 'a.frag'"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_mistakes_are_placed(text, line, message):
    write({"shaders.toml": text})
    with pytest.raises(sw.CompileError) as raised:
        sw.build_project()
    (diagnostic,) = raised.value.diagnostics
    assert (diagnostic.file, diagnostic.line) == ("shaders.toml", line) and message in diagnostic.message


def test_a_target_that_no_shader_uses_may_have_any_version():
    text = SHADER + 'targets = "spirv"\n[targets.spirv]\n[targets.hlsl]\nshader_model = "7.3"'
    assert list(load_project("shaders.toml", text).shaders[0].targets) == ["spirv"]


def test_an_editor_gets_the_settings_of_a_file():
    write(LIT)
    project = load_project(find_project("second"))
    listed, header = project.options_for_file("lit.frag"), project.options_for_file("second/tint.glsl")
    assert (listed.defines, header.defines) == ({"SOFT": "0", "LIGHTS": "1"}, {})
    assert listed.include_dirs == header.include_dirs == [str(Path(name).absolute()) for name in ("first", "second")]
