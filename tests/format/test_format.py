import random
import subprocess
import sys
from pathlib import Path

import pytest

import shadewright as sw
from shadewright.cli.main import main
from shadewright.format import format_source
from shadewright.format.scan import Scan

EXAMPLES = sorted(
    p for p in (Path(__file__).parents[2] / "examples").iterdir() if p.suffix in (".frag", ".vert", ".comp")
)

SPACING = [
    ("x=a+b*-c;", "x = a + b * -c;"),
    ("f ( a,b [ 1 ] . x ) ;", "f(a, b[1].x);"),
    ("for(int i=0;i<n;i ++){s+=- -i;}", "for (int i = 0; i < n; i++) { s += - -i; }"),
    ("for(;;)++i;", "for (;;) ++i;"),
    ("return-a?b:!c;", "return -a ? b : !c;"),
    ("x=a++-b;", "x = a++ - b;"),
    ("x=(float)-y+(a)-b;", "x = (float)-y + (a) - b;"),
    ("x=1 .x;", "x = 1 .x;"),
    ("f(. . . , a[ [0]]);", "f(. . ., a[ [0]]);"),
    ("layout(location=0)in vec2 uv;", "layout(location = 0) in vec2 uv;"),
    ("Texture2D< float4 >t:register(t0);", "Texture2D<float4> t : register(t0);"),
    ("Buffer<vector<int,2>> b;", "Buffer<vector<int, 2>> b;"),
    ("Texture=< t >;", "Texture = <t>;"),
    ("x=b.Load<float2>(0);", "x = b.Load<float2>(0);"),
    ("if(a<b&&c>d)x=a<<2;", "if (a < b && c > d) x = a << 2;"),
    ("[[vk::binding(0,1)]] T x;", "[[vk::binding(0, 1)]] T x;"),
    ("int a[]={1,2};   // two", "int a[] = {1, 2};   // two"),
    ("S operator+(S b);", "S operator+(S b);"),
    ('printf("a  +b",x);/*  c*/', 'printf("a  +b", x);/*  c*/'),
]

TIDY = """\
#version 450
#  define TWICE(x)   ((x) +\\
      (x))
struct Light
{
    vec3 colour;
};

/* A comment
 * of two lines. */
float f(float a,
        float b) {
    const float table[] = {
        1.0,  2.0,
        10.0, 20.0,
    };
    if (a > b)
        if (b > 0.0)
            return a;
        else
            return b;
    else if (a < 0.0) {
        a = g(
            a,
            b
        );
    }
    else
    {
        // Nothing.
    }
    do
        a -= 1.0;
    while (a > 0.0);
    switch (int(a)) {
        // The first.
        case 0:
            break;
        default: {
            a = a +
                b;
        }
    }
#if A
    if (a > 0.0) {
#else
    if (b > 0.0) {
#endif
        a = b
            * 2.0;
    }
    return a;
}
[numthreads(1, 1, 1)]
void main()
{
}
enum Kind {
    A,
    B
};
"""


def tokens(text):
    return [token.text for token in Scan("", text).tokens]


@pytest.mark.parametrize(("given", "wanted"), SPACING)
def test_spacing(given, wanted):
    assert format_source(given) == wanted + "\n"


def test_indentation_is_restored():
    flat = "".join(
        line if line.startswith(("      (x", " * of")) else line.lstrip(" ") for line in TIDY.splitlines(True)
    )
    assert format_source(flat) == TIDY
    assert format_source(TIDY) == TIDY


def test_a_comment_moves_as_a_whole():
    assert format_source("{\n/* a\n * b */\nx;\n}\n") == "{\n    /* a\n     * b */\n    x;\n}\n"


@pytest.mark.parametrize(
    "text",
    [
        "#if 0\n  not { code\n#endif\nint x;\n",
        "#define NAME(x) #x\nf(NAME(a+b  c));\n",
        "// a backslash and a space \\ \nint x;\n",
        "int a\\\nb=1;\n",
        "// no continuation in older GLSL \\\n/*\n*/\n",
        "#define NAME(x) #x\n#define EXPANDED(x) NAME(x)\nf(EXPANDED(a+b  c));\n",
        "\ufeffint x;\r\n\r\nint y;\r\n",
        "",
    ],
)
def test_left_alone(text):
    assert format_source(text) == text


def test_any_text_keeps_its_tokens_and_settles_at_once():
    words = 'a if else do while for case : ; { } ( ) [ ] < > >> + ++ - = , . 1 1. e ? :: / * # \\ " /* */ // é'.split()
    words += ["\n", "\n", "\r\n", " ", " ", "\t", "\n#if 0\n", "\n#else\n", "\n#endif\n"]
    rng = random.Random(1)
    for _ in range(2500):
        text = "".join(rng.choice(words) + rng.choice(["", " "]) for _ in range(rng.randrange(30)))
        once = format_source(text)
        assert tokens(once) == tokens(text), text
        assert format_source(once) == once, text


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_the_module_is_unchanged(path):
    text = path.read_text()
    ragged = "\n".join(line.strip() for line in text.split("\n"))
    options = {"lang": "glsl", "stage": path.suffix[1:], "include_dirs": [str(path.parent)]}
    assert sw.compile(format_source(ragged, "\t"), **options).to_bytes() == sw.compile(text, **options).to_bytes()


def test_a_folder_can_be_checked_for_changed_modules(tmp_path):
    def check(folder):
        command = [sys.executable, "-m", "bench.formatted", folder]
        return subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=False)

    assert check("examples").returncode == 0
    # The one known way to change a meaning: a macro that quotes its argument, from another file.
    (tmp_path / "quote.h").write_text("#define QUOTE(x) #x\n")
    (tmp_path / "a.hlsl").write_text('#include "quote.h"\nstring s = QUOTE(a+b);\n')
    assert "a.hlsl: formatting changes its meaning" in check(tmp_path).stdout


def test_command(tmp_path, capsys):
    path = tmp_path / "a.hlsl"
    path.write_bytes(b"void f(){\r\nx=1; // caf\xe9\r\n}\r\n")
    assert main(["format", "--check", str(path)]) == 1
    assert capsys.readouterr().out == f"{path}: would be reformatted\n"
    assert main(["format", "--indent", "2", str(path)]) == 0
    assert path.read_bytes() == b"void f() {\r\n  x = 1; // caf\xe9\r\n}\r\n"
    assert main(["format", "--check", "--indent", "2", str(path)]) == 0


def test_command_refuses_what_is_not_text(tmp_path, capsys):
    path = tmp_path / "a.hlsl"
    path.write_bytes("int  x;".encode("utf-16"))
    assert main(["format", str(path)]) == 1
    assert "UTF-16" in capsys.readouterr().err
    assert path.read_bytes() == "int  x;".encode("utf-16")
    assert main(["format"]) == 2


def test_a_refused_file_does_not_stop_the_others_but_a_wrong_name_does(tmp_path):
    binary, text = tmp_path / "a.hlsl", tmp_path / "b.hlsl"
    binary.write_bytes(b"\0")
    text.write_bytes(b"\xef\xbb\xbfint  x;\r")
    assert main(["format", str(text), str(tmp_path / "missing.hlsl")]) == 2
    assert text.read_bytes() == b"\xef\xbb\xbfint  x;\r"
    assert main(["format", str(binary), str(text)]) == 1
    assert text.read_bytes() == b"\xef\xbb\xbfint x;\r"
