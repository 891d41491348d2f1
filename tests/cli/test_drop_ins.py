"""`shadewright glslc` and `shadewright glslang`, beside the tools that they stand in for."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from reference import REFS, assert_same_behaviour, disassemble, glslang, validate
from running import FRAGMENT, PROGRAM, VERTEX, listing, shadewright, write

INCLUDING = FRAGMENT.replace("\n", '\n#extension GL_GOOGLE_include_directive : require\n#include "gain.glsl"\n', 1)
FILES = {
    "a.vert": VERTEX,
    "plain.glsl": VERTEX,
    "pragma.glsl": VERTEX.replace("\n", "\n#pragma shader_stage(vertex)\n", 1),
    "src/b.frag": INCLUDING,
    "lib/gain.glsl": "#define GAIN 5.0\n",
    "no-location.frag": FRAGMENT.replace("layout(location = 0) in", "in"),
    "no-binding.vert": VERTEX.replace("void", "uniform sampler2D image;\nvoid").replace(
        "vec4(1)", "texture(image, uv)"
    ),
    "loose.vert": VERTEX.replace("void", "uniform vec4 place;\nvoid").replace("vec4(1)", "place"),
    "no-version.vert": VERTEX.replace("#version 450", ""),
    "empty-macro.vert": VERTEX.replace("vec4(1)", "vec4(1 EMPTY)"),
    "warns.vert": VERTEX.replace("\n", "\n#extension GL_no_such_thing : warn\n", 1),
    "old.frag": "precision mediump float;\nuniform vec4 c;\nvoid main() { gl_FragColor = c; }\n",
    "not-vulkan.vert": "#version 450\n#if defined VULKAN || defined GL_SPIRV\n#error\n#endif\nvoid main() {}\n",
}
CALLS = """
glslc a.vert
glslc -c a.vert src/b.frag -Ilib
glslc a.vert src/b.frag -Ilib
glslc -c src/b.frag
glslc -S src/b.frag -I lib
glslc -c plain.glsl
glslc -c -fshader-stage=vertex plain.glsl
glslc -c plain.glsl -fshader-stage=vertex
glslc -c pragma.glsl
glslc -c -x glsl a.vert -O -g -fentry-point=other
glslc -c a.vert --target-env=vulkan1.1
glslc -c a.vert --target-env=vulkan1.1 --target-spv=spv1.4
glslc -c a.vert --target-env=vulkan1.3 -Os
glslc -c a.vert --target-env=opengl -O0
glslc -c src/b.frag -Ilib -MD
glslc src/b.frag -Ilib -MD -o src/out.spv
glslc src/b.frag -Ilib -MD -MF rule.d -MT named
glslc src/b.frag -Ilib -M -o rule.d
glslc -c no-location.frag
glslc -c no-location.frag -fauto-map-locations
glslc -c no-binding.vert
glslc -c no-binding.vert -fauto-bind-uniforms
glslc -c loose.vert
glslc -c no-version.vert
glslc -c no-version.vert -std=450core
glslc -c empty-macro.vert -DEMPTY
glslc -c warns.vert
glslc -c warns.vert -Werror
glslc -c warns.vert -Werror -w
glslc -c a.vert -fno-such-flag
glslang a.vert
glslang old.frag
glslang not-vulkan.vert
glslang a.vert -o out.spv
glslang -V not-vulkan.vert
glslang -V a.vert src/b.frag -Ilib
glslang -G a.vert -o out.spv -g
glslang -V -S vert plain.glsl -e other --source-entrypoint main
glslang --target-env vulkan1.2 a.vert
glslang --target-env vulkan1.1 --target-env spirv1.4 a.vert
glslang --target-env spirv1.4 a.vert
glslang -V src/b.frag -Ilib --depfile rule.d --quiet -o out.spv
glslang -V no-location.frag
glslang -V no-location.frag --auto-map-locations
glslang -V no-binding.vert
glslang -V no-binding.vert --auto-map-bindings
glslang -V loose.vert
glslang -V loose.vert -R --amb
glslang -V no-version.vert --glsl-version 450
glslang -V empty-macro.vert -DEMPTY
glslang -V empty-macro.vert -DEMPTY -UEMPTY
glslang -V a.vert -g0 -Os
""".strip().splitlines()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SHADEWRIGHT_TRACEBACK", "1")
    write(FILES)


def take_outputs():
    """Removes each new file, and returns what must be the same in both compilers' files."""
    outputs = {}
    for name in listing() - set(FILES):
        data = Path(name).read_bytes()
        os.remove(name)
        if name.endswith(".spv"):
            outputs[name] = (data[4:8], re.findall(r'OpEntryPoint (\w+) \S+ "(\w+)"', disassemble(data)))
        else:
            outputs[name] = data.split() if name.endswith(".d") else b"OpEntryPoint" in data
    return outputs


@pytest.mark.parametrize("call", CALLS)
def test_same_outcome_and_files_as_the_real_tool(call):
    tool, *flags = call.split()
    real = subprocess.run([REFS / "bin" / tool, *flags], capture_output=True)
    expected = (real.returncode == 0, take_outputs())
    assert (shadewright(call) == 0, take_outputs()) == expected


@pytest.mark.parametrize("call", ["glslc -E src/b.frag -Ilib", "glslang -E src/b.frag -Ilib"])
def test_preprocessed_text_is_the_same_shader(call, capsys, runner):
    assert shadewright(call) == 0
    assert_same_behaviour(runner, glslang(INCLUDING, "frag", "-Ilib"), glslang(capsys.readouterr().out, "frag"))


@pytest.mark.parametrize("call", ["glslc a.vert -finvert-y", "glslang -V a.vert --invert-y"])
def test_invert_y(call, runner):
    assert shadewright(call + " -o out.spv") == 0
    negated = glslang(VERTEX.replace("vec4(1)", "vec4(1, -1, 1, 1)"), "vert")
    assert_same_behaviour(runner, negated, validate(Path("out.spv").read_bytes()))


@pytest.mark.parametrize(
    ("call", "declaration"),
    [
        ("glslc a.vert -mfmt=c", 'uint32_t words[] =\n#include "out"\n;'),
        ("glslc a.vert -mfmt=num", 'uint32_t words[] = {\n#include "out"\n};'),
        ("glslang -V a.vert -x", 'uint32_t words[] = {\n#include "out"\n};'),
        ("glslang -V a.vert --vn words", '#include "out"'),
    ],
)
def test_text_forms_compile_as_c(call, declaration):
    assert shadewright(call + " -o out") == 0
    write(
        {
            "use.c": f"#include <stdint.h>\n#include <stdio.h>\n{declaration}\nint main() {{ fwrite(words, sizeof words, 1, stdout); }}"
        }
    )
    subprocess.run(["gcc", "use.c"], check=True)
    validate(subprocess.run(["./a.out"], capture_output=True).stdout)


def test_standard_input_and_output():
    command = [*PROGRAM, "glslc", "-fshader-stage=vert", "-", "-o", "-"]
    validate(subprocess.run(command, input=VERTEX.encode(), capture_output=True, check=True).stdout)
    subprocess.run([*PROGRAM, "glslang", "-V", "--stdin", "-S", "vert"], input=VERTEX.encode(), check=True)
    validate(Path("vert.spv").read_bytes())


def test_a_link_with_the_tool_s_name():
    os.symlink(Path(PROGRAM[0]).with_name("shadewright"), "glslangValidator")
    subprocess.run(["./glslangValidator", "-V", "a.vert"], check=True)
    validate(Path("vert.spv").read_bytes())


def test_ninja_reads_odd_paths_in_depfiles():
    rule = f"rule c\n  command = {shlex.join(PROGRAM)} glslc -MD $in -o $out\n  depfile = $out.d\nbuild o.spv: c odd.vert\n"
    write({"build.ninja": rule, "odd.vert": VERTEX + '#include "a $b #é.h"\n', "a $b #é.h": ""})
    subprocess.run(["ninja"], capture_output=True, check=True)
    assert b"no work to do" in subprocess.run(["ninja"], capture_output=True).stdout


def test_cmake_and_ninja_rebuild_when_a_header_changes(runner):
    header = Path("lib/my gain.glsl")
    program = shlex.join(PROGRAM).replace("'", '"')
    rules = {
        "one": "glslc -MD -MF one.d -I${CMAKE_SOURCE_DIR}/lib",
        "two": "glslang -V --quiet --depfile two.d -I${CMAKE_SOURCE_DIR}/lib",
        "three": "compile --depfile three.d -I${CMAKE_SOURCE_DIR}/lib",
    }
    project = "cmake_minimum_required(VERSION 3.20)\nproject(shaders NONE)\n"
    for name, rule in rules.items():
        project += f"add_custom_command(OUTPUT {name}.spv DEPFILE {name}.d DEPENDS src/b.frag VERBATIM\n"
        project += f"  COMMAND {program} {rule} ${{CMAKE_SOURCE_DIR}}/src/b.frag -o {name}.spv)\n"
    project += "add_custom_target(shaders ALL DEPENDS one.spv two.spv three.spv)\n"
    write({"CMakeLists.txt": project, "lib/gain.glsl": f'#include "{header.name}"\n', header: "#define GAIN 5.0\n"})

    def ninja():
        return subprocess.run(["ninja", "-C", "out"], capture_output=True, text=True, check=True).stdout

    subprocess.run(["cmake", "-G", "Ninja", "-B", "out"], capture_output=True, check=True)
    assert ninja().count("Generating") == 3
    assert "no work to do" in ninja()
    header.write_text("#define GAIN 7.0\n")
    assert ninja().count("Generating") == 3
    for name in rules:
        assert_same_behaviour(runner, glslang(FRAGMENT, "frag", "-DGAIN=7.0"), Path(f"out/{name}.spv").read_bytes())
