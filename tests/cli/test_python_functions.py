import gc
import os
import pickle
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from reference import assert_same_behaviour, glslang, validate
from running import EXAMPLES, FRAGMENT, VERTEX, write

import shadewright as sw
from shadewright.source.files import MAX_FILE_BYTES


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_compile_with_options(runner):
    module = sw.compile(
        FRAGMENT, lang="glsl", stage="frag", defines={"GAIN": 0.25}, target_env="vulkan1.2", optimize=True
    )
    assert module.version == 0x10500
    assert_same_behaviour(runner, glslang(FRAGMENT, "frag", "-DGAIN=0.25"), validate(module.to_bytes()))


def test_every_public_name_resolves():
    import shadewright.reflect  # noqa: F401  (a package with a public function's name)

    assert all(getattr(sw, name) for name in sw.__all__) and callable(sw.reflect)
    declared = re.findall(r"import (\w+) as \1", Path(sw.__file__).read_text())
    assert sorted(declared) == sw.__all__


def test_no_function_changes_its_module():
    module = sw.compile_file(EXAMPLES / "vignette.frag")
    before = module.to_bytes()
    for function in (sw.optimize, sw.disassemble, sw.reflect, sw.to_hlsl, sw.to_glsl, sw.to_wgsl):
        assert function(module)
        assert module.to_bytes() == before, function.__name__
    validate(sw.assemble(sw.disassemble(module), target_env="vulkan1.0").to_bytes(), env="vulkan1.0")


def test_errors_and_warnings_are_data():
    with pytest.raises(sw.CompileError) as caught:
        sw.compile("#version 450\nvoid main() { missing = 1; }", path="x.frag")
    (error,) = caught.value.diagnostics
    assert (error.severity, error.file, error.line, error.column) == ("error", "x.frag", 2, 15)
    assert "missing" in error.message and str(caught.value) == str(error)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(error)
    (warning,) = sw.compile(FRAGMENT + "#warning mind this\n").warnings
    assert (warning.severity, warning.line) == ("warning", 8)
    with pytest.raises(ValueError, match="unknown stage"):
        sw.compile(FRAGMENT, stage="pixels")


def test_files_compiled_together_agree():
    write({
        "a.vert": "attribute vec2 p; varying vec2 a; varying vec3 b; void main() { a = p; b = p.xyx; gl_Position = p.xyxy; }",
        "a.frag": "varying mediump vec3 b; varying mediump vec2 a; void main() { gl_FragColor = vec4(b, a.x); }",
    })  # fmt: skip
    places = [
        dict(re.findall(r"%(a|b) Location (\d+)", sw.disassemble(m))) for m in sw.compile_files(["a.vert", "a.frag"])
    ]
    assert places[0] == places[1] and len(places[0]) == 2


@pytest.mark.parametrize("name", ["../secret.glsl", "ABSOLUTE", "link.glsl", "../library-too/x.glsl"])
def test_text_includes_only_from_the_folders_named(name):
    write({"secret.glsl": "", "library/ok.glsl": "", "library-too/x.glsl": ""})
    os.symlink("../secret.glsl", "library/link.glsl")
    text = FRAGMENT + f'#include "{name.replace("ABSOLUTE", os.path.abspath("secret.glsl"))}"\n'
    write({"library/main.frag": text})
    assert sw.compile(FRAGMENT + '#include "ok.glsl"\n', include_dirs=["library"])
    assert sw.compile_file("library/main.frag")
    for attempt in (
        lambda: sw.compile(text, include_dirs=["library"]),
        lambda: sw.compile(FRAGMENT + '#include "secret.glsl"\n', path="main.frag"),
        lambda: sw.compile_file("library/main.frag", include_dirs=["library"], confine=True),
    ):
        with pytest.raises(sw.CompileError, match="cannot find"):
            attempt()


def test_includes_through_a_loader():
    headers = {"lib/a.glsl": '#include "b.glsl"', "lib/b.glsl": "#define GAIN 2.0"}
    text = FRAGMENT.replace("#ifndef", '#include "lib/a.glsl"\n#ifndef')
    assert sw.compile(text, loader=headers.get).to_bytes() == sw.compile(FRAGMENT).to_bytes()


@pytest.mark.parametrize("collecting", [True, False])
def test_threads_agree_and_leave_the_interpreter_as_it_was(collecting):
    def attempt(n):
        try:
            return sw.compile(VERTEX if n % 2 else "nonsense", stage="vert").to_bytes()
        except sw.CompileError:
            return None

    limit, interval = sys.getrecursionlimit(), sys.getswitchinterval()
    (gc.enable if collecting else gc.disable)()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            results = list(pool.map(attempt, range(64)))
        assert (gc.isenabled(), sys.getrecursionlimit()) == (collecting, limit)
    finally:
        gc.enable()
        sys.setswitchinterval(interval)
    assert results == [None, attempt(1)] * 32


def test_deep_nesting_compiles_or_is_refused():
    def nested(depth):
        return FRAGMENT.replace("uv * GAIN", "abs(" * depth + "uv" + ")" * depth)

    validate(sw.compile(nested(60)).to_bytes())
    with pytest.raises(sw.CompileError, match="nested"):
        sw.compile(nested(5000))


def test_a_profile_implies_hlsl_and_any_bytes_are_text():
    text = b"float4 main() : SV_Target { return 1; }"
    assert (
        sw.compile(bytearray(text), profile="ps_6_0").to_bytes()
        == sw.compile(text.decode(), "hlsl", profile="ps_6_0").to_bytes()
    )


def test_any_true_value_is_a_switch():
    module = sw.compile(VERTEX, stage="vert", entry=None, include_dirs=None, optimize=1, debug=0)
    assert sw.to_glsl(module, vulkan=1, flip_y=1) == sw.to_glsl(module, vulkan=True, flip_y=True) != sw.to_glsl(module)


def test_the_content_settles_what_a_name_leaves_open():
    write({"a.psh": "float4 main() : SV_Target { return 1; }", "a.vsh": VERTEX})
    Path("a.bin").write_bytes(sw.compile(FRAGMENT).to_bytes())
    assert [sw.reflect(sw.compile_file(name)).entry_points[0].stage for name in ("a.psh", "a.vsh", "a.bin")] == [
        "frag",
        "vert",
        "frag",
    ]


def test_a_confined_compile_tells_nothing_of_what_lies_outside():
    write({"Secret/Plans.h": "", "library/ok.h": ""})
    for name in ("../secret/plans.h", "../Secret", "../secret/../library/OK.h"):
        with pytest.raises(sw.CompileError) as caught:
            sw.compile(f'#include "{name}"', include_dirs=["library"])
        notes = " ".join(note.message for note in caught.value.diagnostics[0].notes)
        assert "Secret" not in notes and ("only files below" in notes or "'library/ok.h' differs" in notes)


def test_files_past_the_limit_are_refused():
    with open("huge.h", "wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(sw.CompileError, match="1:10: error: .* limit of 64 MB"):
        sw.compile('#include "huge.h"', include_dirs=".")
    with pytest.raises(OSError, match="limit of 64 MB"):
        sw.compile_file("/dev/zero", stage="frag")


def test_threads_may_share_a_module_and_the_first_imports():
    script = f"""
import sys, shadewright as sw
from concurrent.futures import ThreadPoolExecutor
sys.setswitchinterval(1e-5)
names = "to_hlsl to_glsl to_wgsl disassemble reflect".split() * 3
with ThreadPoolExecutor(5) as pool:
    module, *_ = pool.map(lambda path: sw.compile_file(path), [{str(EXAMPLES / "vignette.frag")!r}] * 5)
    results = list(pool.map(lambda name: getattr(sw, name)(module), names))
assert results == [getattr(sw, name)(module) for name in names]
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=300)
