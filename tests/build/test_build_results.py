import json
import shutil
from pathlib import Path

import pytest
import reference
from projects import EXAMPLE, LIT, OUTPUT, edit, fresh_tree, tree, variants, write

import shadewright as sw
from shadewright.cli.main import main


def defined(variant):
    return {name: value for name, value in variant["defines"].items() if value is not False}


def test_variants_that_preprocess_alike_are_compiled_once():
    write(LIT)
    result = sw.build_project(jobs=1)
    assert (result.variants, result.distinct, result.compiled) == (12, 9, 9)
    assert result.manifest == json.loads(Path(result.manifest_path).read_text())
    for variant in variants():
        module = sw.compile_file("lit.frag", defines=defined(variant), include_dirs=["second"])
        files = variant["targets"]["spirv"]["frag"]
        assert (OUTPUT / files["file"]).read_bytes() == module.to_bytes()
        assert (OUTPUT / files["reflection"]).read_text() == sw.reflect(module).to_json()


def test_variants_compute_what_glslang_makes_of_them(runner):
    write(LIT)
    sw.build_project(jobs=1)
    for variant in variants()[::5]:
        text = LIT["lit.frag"].replace('#include "shadows.glsl"', LIT["shadows.glsl"])
        defines = "".join(f"#define {name} {int(value)}\n" for name, value in defined(variant).items())
        expected = reference.glslang(text.replace("#include <tint.glsl>", defines + LIT["second/tint.glsl"]), "frag")
        actual = (OUTPUT / variant["targets"]["spirv"]["frag"]["file"]).read_bytes()
        reference.assert_same_behaviour(runner, expected, actual)


def test_each_target_of_the_example_is_what_a_plain_compile_gives():
    shutil.copytree(EXAMPLE, ".", dirs_exist_ok=True, ignore=shutil.ignore_patterns("build"))
    edit("shaders.toml", "exclude = [", "exclude = [{ SKINNED = false }, { ALPHA_TEST = false }, { LIGHTS = 1 }, ")
    sw.build_project(jobs=1)
    for name in ("surface.vert", "surface.frag"):
        edit(name, "/Engine", "engine")
    texts = {
        "d3d12": ("hlsl", {"shader_model": "6.0"}),
        "webgl": ("glsl", {"version": "300es"}),
        "webgpu": ("wgsl", {}),
    }
    for variant in variants("surface", Path("build"))[::4]:
        defines = defined(variant) | {"MAX_JOINTS": 64}
        modules = sw.compile_files(["surface.vert", "surface.frag"], defines=defines, optimize=True)
        for stage, module in zip(("vert", "frag"), modules, strict=True):
            built = {name: stages[stage] for name, stages in variant["targets"].items()}
            for name, (language, options) in texts.items():
                assert Path("build", built[name]["file"]).read_text() == getattr(sw, f"to_{language}")(
                    module, **options
                )
                reflection = sw.reflect(module, target=language, **options).to_json()
                assert Path("build", built[name]["reflection"]).read_text() == reflection
            assert Path("build", built["vulkan"]["file"]).read_bytes() == module.to_bytes()
            reference.validate(module.to_bytes())
    assert Path("build/d3d12/exposure.comp.hlsl").exists() and not Path("build/webgl/exposure.comp.glsl").exists()


def test_hlsl_entry_points():
    write(
        {
            "post.hlsl": "float4 VS(float4 p : POSITION) : SV_Position { return p; }\n"
            "float4 PS() : SV_Target { return GAIN; }\n",
            "shaders.toml": "format = 1\n[shaders.post]\nmatrix.GAIN = [0.5, 2]\nsources = [\n"
            '{ file = "post.hlsl", profile = "vs_6_0", entry = "VS" },\n'
            '{ file = "post.hlsl", profile = "ps_6_0", entry = "PS" }]',
        }
    )
    sw.build_project()
    first, second = [variant["targets"]["spirv"] for variant in variants("post")]
    assert first["vert"] == second["vert"] and first["frag"]["file"] != second["frag"]["file"]
    module = sw.compile_file("post.hlsl", profile="ps_6_0", entry="PS", defines={"GAIN": 2})
    assert (OUTPUT / second["frag"]["file"]).read_bytes() == module.to_bytes()


def test_c_arrays_have_symbols_of_their_own():
    write(LIT | {"shaders.toml": LIT["shaders.toml"] + "[targets.c]\n[targets.spvasm]\n"})
    sw.build_project(jobs=1)
    entries = [variant["targets"]["c"]["frag"] for variant in variants()]
    assert len({entry["symbol"] for entry in entries}) == len({entry["file"] for entry in entries}) == 9
    assert all(f" {entry['symbol']}[]" in (OUTPUT / entry["file"]).read_text() for entry in entries)
    reference.assemble((OUTPUT / variants()[0]["targets"]["spvasm"]["frag"]["file"]).read_text())


def test_output_does_not_depend_on_jobs_cache_or_place(monkeypatch):
    write(LIT)
    edit("shaders.toml", "format = 1", "format = 1\ndebug = true")
    sw.build_project(jobs=3)
    expected = tree()
    assert expected == fresh_tree()
    shutil.copytree(".", "../moved/deeper", ignore=shutil.ignore_patterns("build"))
    monkeypatch.chdir("../moved")
    assert sw.build_project("deeper").compiled == 0
    assert tree("deeper" / OUTPUT) == expected == fresh_tree(Path("deeper").absolute())


def test_one_mistake_shows_once_and_leaves_the_last_build(capsys):
    write(LIT | {"shaders.toml": LIT["shaders.toml"] + '[shaders.one]\nsources = "lit.frag"\ndefines.LIGHTS = 1'})
    sw.build_project(jobs=1)
    before = tree()
    edit("shadows.glsl", "colour", "color")
    edit("second/tint.glsl", "0.25", "0.5")
    assert main(["build", "../project", "-j1"]) == 1
    shown = capsys.readouterr().err
    assert shown.count("error:") == 1 and shown.startswith("../project/shadows.glsl:1:1: error: undeclared")
    assert "\n../project/lit.frag:7:10: note: included from here" in shown
    assert "in 6 of 12 variants of 'lit', with SHADOWS=true\n" in shown
    assert tree().items() >= before.items()
    edit("shadows.glsl", "color", "colour")
    sw.build_project(jobs=1)
    assert tree() == fresh_tree()


def test_the_same_tokens_in_other_places_get_their_own_messages():
    write(LIT | {"shadows.glsl": "#if SOFT\nwrong();\n#else\nwrong();\n#endif\n"})
    with pytest.raises(sw.CompileError) as raised:
        sw.build_project(jobs=1)
    assert [(each.line, each.notes[0].message) for each in raised.value.diagnostics] == [
        (4, "in 3 of 12 variants of 'lit', with SHADOWS=true SOFT=0"),
        (2, "in 3 of 12 variants of 'lit', with SHADOWS=true SOFT=1"),
    ]


@pytest.mark.parametrize(
    "files, expected",
    [
        (
            {"shadows.glsl": "#if LIGHTS == 2\n#error two\n#endif\n"},
            "in 2 of 12 variants of 'lit', with SHADOWS=true LI",
        ),
        ({"shadows.glsl": '#include "gone.glsl"\n'}, "cannot find the included file 'gone.glsl'"),
        ({"shadows.glsl": "/* open"}, "never closed"),
        ({"shaders.toml": LIT["shaders.toml"].replace("SOFT", 'UNUSED = [1, "a ##"], SOFT')}, 'with UNUSED="a ##"'),
        ({"shaders.toml": LIT["shaders.toml"] + '[targets.glsl]\nglsl_version = "999"'}, "unknown GLSL version '999'"),
    ],
)
def test_failures(files, expected):
    write(LIT | files)
    with pytest.raises(sw.CompileError) as raised:
        sw.build_project(jobs=1)
    assert len(raised.value.diagnostics) == 1 and expected in str(raised.value)
    assert not (OUTPUT / "manifest.json").exists()


def test_only_our_own_files_are_removed_or_replaced():
    write(LIT | {"shaders.toml": LIT["shaders.toml"] + "[targets.spirv]\n[targets.spvasm]\n"})
    sw.build_project(jobs=1)
    mine = {"spirv/notes.txt": b"mine", "spirv/other.frag.spv": b"mine"}
    write({OUTPUT / name: "mine" for name in mine})
    write(LIT | {"shadows.glsl": "colour *= 0.125;\n"})
    sw.build_project(jobs=1)
    assert tree() == fresh_tree() | mine and not (OUTPUT / "spvasm").exists()
    write({"web/manifest.json": '{"name": "app"}'})
    with pytest.raises(sw.CompileError, match="did not write this file"):
        sw.build_project(output="web")
    project = 'format = 1\noutput = "."\ntargets.glsl = {}\nshaders.a.sources = "glsl/a.frag.glsl"'
    write({"shaders.toml": project, "glsl/a.frag.glsl": "#version 450\nvoid main() {} // mine"})
    with pytest.raises(sw.CompileError, match="is a source"):
        sw.build_project()
    assert Path("glsl/a.frag.glsl").read_text().endswith("mine")


def test_the_command(capsys, monkeypatch):
    assert main(["build"]) == 2 and "no project file" in capsys.readouterr().err
    write(LIT)
    monkeypatch.chdir("second")
    assert main(["build", "-j0"]) == 2
    assert main(["build", "-j1", "-o", "out", "--depfile", "out.d"]) == 0
    assert "12 variants, 9 distinct, 9 compiled, 10 files written" in capsys.readouterr().err
    read = "../lit.frag ../second/tint.glsl ../shaders.toml ../shadows.glsl"
    assert Path("out.d").read_text() == f"out/manifest.json: {read}\n"
    assert main(["build", "-q"]) == 0 and capsys.readouterr().err == ""
