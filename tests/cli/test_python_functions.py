import gc
import os
import pickle
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from reference import assert_same_behaviour, glslang, validate
from running import EXAMPLES, FRAGMENT, VERTEX, write

import shadewright as sw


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


def test_the_manual_s_examples_run():
    os.symlink(EXAMPLES, "examples")
    blocks = re.findall(r"```python\n(.*?)```", (EXAMPLES.parent / "docs/python.md").read_text(), re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})
