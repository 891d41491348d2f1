"""Files as people save them give the clean file's result, in every command and function."""

import os
import shutil
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
from reference import validate
from running import FRAGMENT, PROGRAM, listing, shadewright, write

import shadewright as sw

# NOTE stands for the text of a comment. The line after each one matters.
FILES = {
    "a.frag": """// NOTE
/* NOTE */
#version 450
#include "inc/gain.h"
// NOTE
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform Block { vec4 tint; }; // NOTE
void main() { colour = tint * GAIN; }
""",
    "a.ps.hlsl": """// NOTE
#include <inc/gain.h>
float4 tint; // NOTE
float4 main() : SV_Target { return tint * GAIN; }
""",
    "inc/gain.h": "// NOTE\n#define GAIN \\\n  2.0\n",
    "a.spvasm": '; NOTE\n; Version: 1.0\nOpCapability Shader ; NOTE\nOpCapability Linkage\nOpMemoryModel Logical GLSL450\n%1 = OpString "x"\n',
    "flags.txt": '# NOTE\n-I . "-DUNUSED=a b"\n--to wgsl\n',
    "shaders.toml": """# NOTE
format = 1
include_dirs = "."  # NOTE
shaders.one.sources = "a.frag"
shaders.two.sources = "a.ps.hlsl"
""",
}
SAVED = {
    "byte-order mark": lambda data: b"\xef\xbb\xbf" + data,
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "CR": lambda data: data.replace(b"\n", b"\r"),
    "no final newline": lambda data: data.rstrip(),
    "Latin-1": lambda data: data.replace(b"NOTE", "© café\x85 ÿ".encode("latin-1")),
    "Shift-JIS": lambda data: data.replace(b"NOTE", "ソースの表".encode("shift_jis")),  # it ends in 0x5C
    "Shift-JIS with CRLF": lambda data: SAVED["CRLF"](SAVED["Shift-JIS"](data)),
    "Unicode line separators": lambda data: data.replace(b"NOTE", "a\u2028b\x85c".encode()),
    "backslashes": lambda data: data.replace(b"inc/", b"inc\\"),
    "doubled backslashes": lambda data: data.replace(b"inc/", b".\\\\inc\\\\"),
}
CALLS = [
    "compile a.frag -o -",
    "compile a.ps.hlsl @flags.txt",
    "compile a.spvasm -o -",
    "check a.frag",
    "reflect a.frag",
    "structs a.ps.hlsl -I .",
    "graph a.frag",
    "glslc a.frag -E",
    "glslc a.frag -M",
    "glslang -V a.frag -o -",
    "dxc -spirv -T ps_6_0 a.ps.hlsl -I .",
    "build -q -j 1 --no-cache -o built",
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(FILES)


def results(capsysbinary):
    found = {call: (shadewright(call), *capsysbinary.readouterr()) for call in CALLS}
    assert {call: (status, said) for call, (status, _, said) in found.items() if status or said} == {}
    found |= {path: path.read_bytes() for path in Path("built").rglob("*.spv")}
    shutil.rmtree("built")
    for name, lang in [("a.frag", "glsl"), ("a.ps.hlsl", "hlsl"), ("a.spvasm", "spvasm")]:
        data = Path(name).read_bytes()
        found[name] = sw.compile_file(name, include_dirs=".").to_bytes()
        for text in (data, data.decode(errors="replace"), data.decode(errors="surrogateescape")):
            assert sw.compile(text, lang, include_dirs=".").to_bytes() == found[name]
    return found


@pytest.mark.parametrize("way", SAVED)
def test_same_result_as_the_clean_files(way, capsysbinary):
    clean = results(capsysbinary)
    for name, text in FILES.items():
        Path(name).write_bytes(SAVED[way](text.encode()))
    assert results(capsysbinary) == clean


@pytest.mark.parametrize("way", ["byte-order mark", "CRLF", "CR", "Shift-JIS"])
def test_errors_keep_their_line_and_column(way):
    with pytest.raises(sw.CompileError) as caught:
        sw.compile(SAVED[way](b"#version 450\n// NOTE\nvoid main() { oops; }\n"))
    assert [(error.line, error.column) for error in caught.value.diagnostics] == [(3, 15)]


@pytest.mark.parametrize("way", SAVED)
def test_formatting_keeps_the_way_a_file_was_saved(way):
    Path("b.frag").write_bytes(SAVED[way](b"void main() { // NOTE\nint a=1; // NOTE\n}\n"))
    assert shadewright("format b.frag") == 0
    assert (
        Path("b.frag").read_bytes().rstrip() == SAVED[way](b"void main() { // NOTE\n    int a = 1; // NOTE\n}").rstrip()
    )


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize(
    "name, call",
    [
        ("a.frag", "compile a.frag"),
        ("a.frag", "glslc -E a.frag"),
        ("a.frag", "format a.frag"),
        ("a.frag", "build -j 1 --no-cache"),
        ("inc/gain.h", "dxc -spirv -T ps_6_0 a.ps.hlsl -I ."),
        ("a.spvasm", "compile a.spvasm"),
        ("flags.txt", "compile a.frag @flags.txt"),
        ("shaders.toml", "build"),
    ],
)
def test_utf_16_is_named(name, call, encoding, capsys):
    Path(name).write_bytes(FILES[name].encode(encoding))
    assert shadewright(call) in (1, 2)
    said = capsys.readouterr().err
    assert "UTF-16" in said and name in said


@pytest.mark.parametrize(
    "old, new, call",
    [
        ("inc/gain.h", "inc/Gain.h", "compile a.frag"),
        ("inc", "INC", "dxc -spirv -T ps_6_0 a.ps.hlsl -I ."),
        ("a.frag", "A.frag", "compile a.frag"),
        ("a.frag", "A.frag", "build -j 1 --no-cache"),
        ("inc/gain.h", "inc/Gain.h", "build -j 1 --no-cache"),
    ],
)
def test_letter_case_is_named(old, new, call, capsys):
    os.rename(old, new)
    assert shadewright(call) in (1, 2)
    said = capsys.readouterr().err
    assert "differs only in letter case" in said and new in said


def test_other_causes_of_a_missing_header_are_named():
    write({"café.h": "", unicodedata.normalize("NFD", "thé.h"): ""})
    os.mkfifo("pipe.h")
    for name, cause in [
        ("café.h".encode("latin-1"), "not UTF-8"),
        ("thé.h".encode(), "accents"),
        (os.path.abspath("INC/gain.h").encode(), "letter case"),
        (b"inc", "is a folder"),
        (b"pipe.h", "not a regular file"),
        (b"/dev/zero", "not a regular file"),
    ]:
        Path("b.frag").write_bytes(b'#include "%s"' % name)
        with pytest.raises(sw.CompileError, match=cause):
            sw.compile_file("b.frag")


@pytest.mark.parametrize("name", ["mon été", "日本\u3000語", "a (2) & b"])
def test_spaces_and_accents_in_names(name, capsysbinary):
    source = f"{name}/{name}.frag"
    write({
        source: f'#version 450\n#include "{name}.h"\n#include <{name}.h>\n' + FRAGMENT.partition("\n")[2],
        f"{name}/{name}.h": "#define GAIN 2.0",
        f"{name}/shaders.toml": f'format = 1\ninclude_dirs = "../{name}"\nshaders.a.sources = "{name}.frag"',
        "flags.txt": f'"{source}" -I "{name}"',
    })  # fmt: skip
    clean = sw.compile(FRAGMENT).to_bytes()
    assert shadewright(["compile", "@flags.txt"]) == shadewright(["build", "--no-cache", name]) == 0
    assert Path(f"{name}.frag.spv").read_bytes() == Path(name, "build/shaders/spirv/a.frag.spv").read_bytes() == clean
    assert source.encode() in validate(sw.compile_file(source, include_dirs=name, debug=True).to_bytes())


@pytest.mark.parametrize(
    "call",
    [
        "compile NAME -g --depfile d",
        "compile NAME -g --to spvasm",
        "compile NAME --to c",
        "glslc NAME -M",
        "glslang -V NAME",
        "dxc -spirv -T ps_6_0 -M NAME",
        "format --check NAME",
        "graph -g NAME",
    ],
)
def test_a_name_that_is_not_utf_8(call, capsysbinary):
    name = os.fsdecode(b"caf\xe9.frag")
    Path(name).write_text("float4  main();" if "dxc" in call else FRAGMENT + "int  a ;")
    assert shadewright(call.replace("NAME", name)) == int("--check" in call)
    assert capsysbinary.readouterr().err == b""


ODD_NAMES = ["$(touch pwned).h", "${shell touch pwned}.h", "a #b.h", "a:b.h", "x=y.h", "50%.h", "é.h"]


@pytest.mark.parametrize("name", ODD_NAMES)
def test_make_takes_names_in_a_depfile_as_names(name):
    write({"b.frag": FRAGMENT + f'#include "{name}"\n', name: "", "Makefile": "include b.d\nb.spv:\n\t@echo stale\n"})
    assert shadewright("compile b.frag -o b.spv --depfile b.d") == 0
    answers = []
    for _ in range(2):
        answers.append(subprocess.run(["make", "-s", "b.spv"], capture_output=True, text=True, check=True).stdout)
        os.utime(name, (2**32, 2**32))
    assert answers == ["", "stale\n"] and not Path("pwned").exists()


def test_a_name_that_no_depfile_can_hold_is_refused_before_anything_is_written(capsys):
    write({"b.frag": FRAGMENT + '#include "a;touch pwned"\n', "a;touch pwned": ""})
    before = listing()
    assert shadewright("compile b.frag --depfile b.d") == shadewright("glslc b.frag -MD") == 2
    assert "cannot be written in a depfile" in capsys.readouterr().err and listing() == before


@pytest.mark.parametrize("name", ['* #error "x', "1 é\n#error", "a[1]={0};int b"])
def test_a_file_s_name_stays_inert_in_a_c_array(name):
    write({f"{name}.frag": FRAGMENT})
    assert shadewright(["compile", f"{name}.frag", "-o", "out.h"]) == 0
    subprocess.run(["g++", "-fsyntax-only", "-x", "c", "out.h"], check=True, capture_output=True)


@pytest.mark.parametrize(
    "call",
    [
        "compile a.frag -o inc/gain.h",
        "compile a.frag --depfile a.frag",
        "compile a.frag -o x --depfile x",
        "glslc a.frag -MD -MF inc/gain.h",
        "glslang -V a.frag --vn a -o inc/gain.h",
        "dxc -spirv -T ps_6_0 a.ps.hlsl -I . -Fh inc/gain.h",
    ],
)
def test_no_output_replaces_a_file_that_was_read(call):
    assert shadewright(call) == 2
    assert {name: Path(name).read_text() for name in listing()} == FILES


def test_a_kill_before_the_write_is_complete_leaves_the_old_file():
    Path("out.spv").write_text("old")
    script = "import os, sys; sys.addaudithook(lambda event, _: event == 'os.rename' and os.kill(os.getpid(), 9))\n"
    script += "from shadewright.cli.main import main; main('compile a.frag -o out.spv'.split())"
    assert subprocess.run([sys.executable, "-B", "-c", script], check=False).returncode == -9
    assert Path("out.spv").read_text() == "old"


def test_standard_output_by_name_and_on_a_full_disk():
    call = [*PROGRAM, "compile", "a.frag", "--to", "wgsl"]
    Path("log").write_text("earlier\n")
    with open("log", "ab") as log:
        subprocess.run([*call, "-o", "/dev/stdout"], stdout=log, check=True)
    assert Path("log").read_text() == "earlier\n" + sw.to_wgsl(sw.compile_file("a.frag"))
    with open("/dev/full", "wb") as full:
        done = subprocess.run(call, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert (done.returncode, done.stderr) == (1, "shadewright: error: No space left on device\n")


@pytest.mark.parametrize(
    "text, message", [("@flags.txt", "name itself"), ("\n-I 'a", "line 2 of 'flags.txt'"), ("@none", "cannot read")]
)
def test_wrong_response_files(text, message, capsys):
    write({"flags.txt": text})
    assert shadewright("compile a.frag @flags.txt") == 2
    assert message in capsys.readouterr().err
