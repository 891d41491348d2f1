"""Each host language fills a block with 1, 2, 3..., and the shader reads the same places back."""

import runpy
import subprocess

import numpy as np
import pytest
import reference
from generators.routes import webgpu

import shadewright as sw
from shadewright.cli.main import main

MEMBERS = """float a; vec3 b; int c; float d[3]; Light sun; uvec2 e; Light lights[2][2]; mat3 f;
    mat2x3 g; vec3 h[2]; float class_;"""
LIGHT = "struct Light { vec2 cone; float power; };"
# As the shader says it, and as C does under each layout: std140, then std430.
PLACES = [
    ("a", "a", "a"),
    ("b.z", "b[2]", "b[2]"),
    ("c", "c", "c"),
    ("d[2]", "d[2].value", "d[2]"),
    ("sun.power", "sun.power", "sun.power"),
    ("e.y", "e[1]", "e[1]"),
    ("lights[1][0].cone.y", "lights[1][0].cone[1]", "lights[1][0].cone[1]"),
    ("f[2][1]", "f[2].value[1]", "f[2].value[1]"),
    ("g[1][2]", "g[1].value[2]", "g[1].value[2]"),
    ("h[1].x", "h[1].value[0]", "h[1].value[0]"),
    ("class_", "class_", "class_"),
]


def shader(layout):
    reads = "".join(f"results[{index}] = float(data.{place[0]});" for index, place in enumerate(PLACES))
    source = f"""#version 450
        {LIGHT}
        layout(binding = 0, {layout}) buffer Data {{ {MEMBERS} }} data;
        layout(binding = 1) buffer Results {{ float results[]; }};
        void main() {{ {reads} }}"""
    return sw.Module.from_bytes(reference.glslang(source, "comp", env="vulkan1.0"))


def run(*command, folder):
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout


def load(text, folder):
    (folder / "blocks.py").write_text(text)
    return runpy.run_path(str(folder / "blocks.py"))


def fill_numpy(module, places, folder):
    data = np.zeros(1, load(sw.host_structs(module, "numpy"), folder)["Data"]).view(np.recarray)
    exec("".join(f"data[0].{place} = {index + 1}\n" for index, place in enumerate(places)), {"data": data})
    return data.tobytes()


def fill_c(module, places, folder, compiler=("gcc", "-std=c11")):
    (folder / "blocks.h").write_text(sw.host_structs(module, "c"))
    stores = "".join(f"data.{place} = {index + 1};" for index, place in enumerate(places))
    body = f"static Data data; int main(void) {{ {stores} fwrite(&data, sizeof data, 1, stdout); }}"
    (folder / "fill.c").write_text(f'#include <stdio.h>\n#include "blocks.h"\n{body}\n')
    run(*compiler, "-Wall", "-Wextra", "-pedantic", "-Werror", "fill.c", "-o", "fill", folder=folder)
    return run("./fill", folder=folder)


def fill_cpp(module, places, folder):
    return fill_c(module, places, folder, ("g++", "-std=c++11"))


def fill_csharp(module, places, folder):
    (folder / "blocks.cs").write_text(sw.host_structs(module, "csharp"))
    stores = "".join(f"data.{place} = {index + 1};" for index, place in enumerate(places))
    (folder / "fill.cs").write_text(f"""class Program {{ static unsafe void Main() {{
        Data data = new Data(); {stores}
        var output = System.Console.OpenStandardOutput();
        for (int i = 0; i < sizeof(Data); i++) output.WriteByte(((byte*)&data)[i]);
    }} }}""")
    run("mcs", "-unsafe", "fill.cs", "blocks.cs", folder=folder)
    return run("mono", "fill.exe", folder=folder)


@pytest.mark.parametrize("fill", [fill_numpy, fill_c, fill_cpp, fill_csharp])
@pytest.mark.parametrize(("layout", "column"), [("std140", 1), ("std430", 2)])
def test_the_shader_reads_what_the_host_wrote(tmp_path, fill, layout, column):
    module = shader(layout)
    data = fill(module, [place[column] for place in PLACES], tmp_path)
    padded = np.frombuffer(data + bytes(16), np.uint32).copy()
    results = webgpu()({0: padded}, {0: (len(padded), "I"), 1: (len(PLACES), "f")}, module.to_bytes(), n=1)
    assert list(results[1]) == list(range(1, len(PLACES) + 1))


def test_a_row_major_matrix_is_stored_row_by_row(runner, tmp_path):
    """wgpu has no such matrices, so here the host reads back the bytes that the shader was given."""
    source = """#version 450
        layout(binding = 0) buffer Data { layout(row_major) mat3x2 m; vec2 columns[3]; };
        void main() { columns = vec2[](m[0], m[1], m[2]); }"""
    binary = reference.glslang(source, "comp")
    dtype = load(sw.host_structs(sw.Module.from_bytes(binary), "numpy"), tmp_path)["Data"]
    (memory,) = runner.run(binary).memories.values()
    data = np.frombuffer(memory.after, dtype, 1)[0]
    assert np.array_equal(data["m"]["value"].T, data["columns"]) and len(np.unique(data["columns"])) == 6


def awkward():
    """Names that no host language accepts, HLSL's packing, an unaligned size, an empty struct and a runtime array."""
    b = sw.Builder()
    real = b.float_type()

    def struct(name, *members):
        type = b.OpTypeStruct([each[1] for each in members]).with_name(name)
        for index, (label, _, offset) in enumerate(members):
            type.with_name(label, member=index).with_decoration("Offset", offset, member=index)
        return type

    odd = struct("class", ("class", b.float_type(64), 0), ("1 */ x\n", real, 8))
    block = struct(
        '"; a\\',
        ("taps", b.array_type(real, 3, stride=16), 0),
        ("int", real, 36),
        ("odd", odd, 40),
        ("int", b.float_type(16), 52),
        ("nothing", struct("np"), 56),
        ("rest", b.array_type(b.OpTypeVector(real, 3), stride=16), 64),
    )
    b.variable("StorageBuffer", block.with_decoration("Block")).with_decoration("Binding", 0)
    return b.module


def test_awkward_blocks_in_numpy(tmp_path):
    dtype = load(sw.host_structs(awkward(), "numpy"), tmp_path)["m___a_"](5)
    offsets = {name: field[1] for name, field in dtype.fields.items()}
    assert offsets == {"taps": 0, "taps_last": 32, "int": 36, "odd": 40, "int_": 52, "rest": 64}
    assert (dtype.itemsize, dtype["taps"].shape, dtype["odd"].names) == (64 + 5 * 16, (2,), ("class", "1 */ x\n"))


@pytest.mark.parametrize(
    ("output", "compiler"),
    [("a.h", "gcc -std=c11 -pedantic -c -x c"), ("a.h", "g++ -pedantic -c -x c++"), ("a.cs", "mcs -unsafe -t:library")],
)
def test_awkward_blocks_compile(tmp_path, output, compiler):
    path = tmp_path / "a.spv"
    path.write_bytes(awkward().to_bytes())
    assert main(["structs", str(path), str(path), "-o", str(tmp_path / output)]) == 0
    assert (tmp_path / output).read_text().count("struct class_ {" if output == "a.h" else "struct class_\n") == 1
    run(*compiler.split(), output, folder=tmp_path)


def test_members_that_overlap_are_refused():
    module = shader("std430")
    module.edit().find("Data").with_decoration("Offset", 20, member=2)
    with pytest.raises(sw.CompileError, match="'b' of 'Data' overlaps"):
        sw.host_structs(module, "c")
