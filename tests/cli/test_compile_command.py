import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from reference import assert_same_behaviour, disassemble, glslang, validate
from running import EXAMPLES, FRAGMENT, PROGRAM, VERTEX, listing, shadewright, write

from shadewright.cli.arguments import Command, Flag


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SHADEWRIGHT_TRACEBACK", "1")
    write({"a.vert": VERTEX, "a.frag": FRAGMENT})


@pytest.mark.parametrize(
    "path", [p for p in sorted(EXAMPLES.iterdir()) if p.suffix in (".vert", ".frag", ".comp")], ids=lambda p: p.name
)
def test_examples_compile(path):
    assert shadewright(["compile", path, "-o", "out.spv"]) == 0
    validate(Path("out.spv").read_bytes(), env="vulkan1.0")


@pytest.mark.parametrize("flags", ["-DGAIN=3.0", "-D GAIN=3.0 -O", "-DGAIN=3.0 -g --target-env=vulkan1.2"])
def test_computes_what_glslang_does(runner, flags):
    assert shadewright(f"compile a.frag {flags}") == 0
    assert_same_behaviour(runner, glslang(FRAGMENT, "frag", "-DGAIN=3.0"), validate(Path("a.frag.spv").read_bytes()))


@pytest.mark.parametrize(
    ("output", "sign"),
    [
        ("o.spvasm", "OpEntryPoint"),
        ("o.hlsl", "float4"),
        ("o.glsl", "#version"),
        ("o.frag", "#version"),
        ("o.wgsl", "@fragment"),
        ("o.h", "uint32_t"),
    ],
)
def test_target_comes_from_the_output_name(output, sign):
    assert shadewright(f"compile a.frag -o {output}") == 0
    assert sign in Path(output).read_text()


@pytest.mark.parametrize("name", ["b.frag.glsl", "b.fs", "b.ps.glsl", "B.FRAG", "café b.frag"])
def test_stage_comes_from_the_input_name(name, capsys):
    write({name: FRAGMENT})
    assert shadewright(["compile", name, "--to", "spvasm"]) == 0
    assert "OpEntryPoint Fragment" in capsys.readouterr().out


def test_standard_input_to_standard_output():
    done = subprocess.run(
        [*PROGRAM, "compile", "-", "--stage", "vert", "-E", "go"],
        input=VERTEX.encode(),
        capture_output=True,
        check=True,
    )
    assert '"go"' in disassemble(validate(done.stdout))


def test_c_array_holds_the_binary():
    write(
        {
            "3 */x.frag": FRAGMENT,
            "use.c": '#include <stdio.h>\n#include "x.h"\nint main() { fwrite(x_frag_spv, sizeof x_frag_spv, 1, stdout); }',
        }
    )
    assert shadewright(["compile", "3 */x.frag", "-o", "x.h"]) == shadewright("compile a.frag") == 0
    subprocess.run(["gcc", "use.c"], check=True)
    assert subprocess.run(["./a.out"], capture_output=True).stdout == Path("a.frag.spv").read_bytes()


def test_several_inputs_go_to_a_folder():
    assert shadewright("compile a.vert a.frag --to hlsl -o out --depfile d") == 0
    assert listing() == {"a.vert", "a.frag", "out/a.vert.hlsl", "out/a.frag.hlsl", "d"}
    assert Path("d").read_text() == "out/a.vert.hlsl: a.vert\nout/a.frag.hlsl: a.frag\n"


def test_check_fits_stages_together(capsys):
    write({"b.vert": VERTEX.replace("vec2", "ivec2"), "b.frag": FRAGMENT})
    assert shadewright("check a.vert a.frag") == shadewright("check b.vert") == 0
    assert shadewright("check a.vert b.vert a.frag b.frag") == 1
    assert capsys.readouterr().err.startswith("b.")
    assert len(listing()) == 4


def test_errors_leave_the_output_alone(capsys):
    write({"bad.frag": "#version 450\nvoid main() {\n  x = 1;\n  y = 2;\n}\n", "out.spv": "old"})
    assert shadewright("compile bad.frag -o out.spv") == 1
    lines = capsys.readouterr().err.splitlines()
    assert lines[0].startswith("bad.frag:3:3: error: ") and lines[1:3] == ["      x = 1;", "      ^"]
    assert lines[3].startswith("bad.frag:4:3: error: ")
    assert Path("out.spv").read_text() == "old"


def test_a_write_that_fails_halfway_leaves_the_old_file():
    def allow_only_small_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64))

    write({"out.spv": "old"})
    command = [sys.executable, "-B", *PROGRAM[1:], "compile", "a.frag", "-o", "out.spv"]
    done = subprocess.run(command, preexec_fn=allow_only_small_files, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "out.spv: error: File too large\n")
    assert Path("out.spv").read_text() == "old" and len(listing()) == 3


def test_output_through_a_link_keeps_the_link():
    write({"real.spv": "old"})
    os.symlink("real.spv", "link.spv")
    assert shadewright("compile a.frag -o link.spv") == 0
    assert Path("link.spv").is_symlink() and validate(Path("real.spv").read_bytes())


def test_damaged_binary_is_named(capsys):
    write({"x.spv": "this is not a module"})
    assert shadewright("compile x.spv --to hlsl") == 1
    assert capsys.readouterr().err.startswith("x.spv: error: word 0")


def test_include_in_the_wrong_letter_case(capsys):
    write({"Lib/Noise.glsl": "", "b.frag": '#include "lib/noise.glsl"'})
    assert shadewright("check b.frag") == 1
    assert "'Lib/Noise.glsl' differs only in letter case" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("compiel a.frag", "did you mean 'compile'"),
        ("a.frag", "did you mean 'compile a.frag'"),
        ("compile", "no input file"),
        ("compile none.frag", "cannot read 'none.frag'"),
        ("compile a.frag --stgae frag", "did you mean '--stage'"),
        ("compile a.frag --stage pixels", "unknown stage"),
        ("compile a.frag --to msl", "takes one of"),
        ("compile a.frag -o", "needs a value"),
        ("compile a.frag -D1=2", "NAME=VALUE"),
        ("compile a.frag --target-env vulkan9", "unknown target environment"),
        ("compile a.frag -T ps6", "unknown profile"),
        ("compile a.frag --flip-y", "is for --to"),
        ("compile a.frag --to hlsl --shader-model 9", "9"),
        ("compile a.frag --to glsl --glsl-version 9", "9"),
        ("compile a.frag -o a.frag", "overwrite the source"),
        ("compile a.frag a.vert -o x.spv", "must name a folder"),
        ("compile a.frag ./a.frag", "both be written"),
        ("compile plain.glsl", "does not tell the stage"),
    ],
)
def test_wrong_calls(line, message, capsys):
    write({"plain.glsl": FRAGMENT})
    assert shadewright(line) == 2
    assert message in capsys.readouterr().err
    assert len(listing()) == 3 and Path("a.frag").read_text() == FRAGMENT


def test_argument_forms():
    flags = [
        Flag("-Fo", "FILE", "", joined=True),
        Flag("-F", "X", ""),
        Flag("-shift", "N SPACE", ""),
        Flag("-x=", "V", ""),
    ]
    absolute = str(Path("a.frag").absolute())
    arguments = Command("t", "", "", flags, slashes=True).parse(
        ["/Foa", "-F=b", absolute, "-shift", "1", "-2", "-x=", "--", "-F"]
    )
    assert arguments.values == {"-Fo": ["a"], "-F": ["b"], "-shift": ["1", "-2"], "-x": [""]}
    assert arguments.files == [absolute, "-F"]


def test_a_plain_compile_imports_nothing_slow():
    script = "import sys; before = set(sys.modules); from shadewright.cli.main import main\n"
    script += "assert main(['compile', 'a.frag']) == 0; print(*set(sys.modules) - before)"
    imported = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    slow = "typing re enum dataclasses collections functools pathlib json argparse shadewright.back shadewright.reflect"
    assert not set(slow.split()) & set(imported)
