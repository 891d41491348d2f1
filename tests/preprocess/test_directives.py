import os
import random
import subprocess
import sys

import pytest
from preprocessing import errors, expand, run

from shadewright.front.preprocess.text import preprocessed_text
from shadewright.source import location
from shadewright.source.files import decode
from shadewright.source.suggest import nearest

REFUSED = [
    ("#version 300", "write '#version 300 es'"),
    ("#version 301 es", "must be one of"),
    ("#version 100 es", "nothing may follow"),
    ("#version 450 es", "'core' or 'compatibility'"),
    ("#version 450 core x", "unexpected 'x'"),
    ("int a;\n#version 450", "must come before"),
    ("#version 450\n#version 450", "only once"),
    ("#define GL_MINE 1", "reserved"),
    ("#undef __LINE__", "built in"),
    ("#define A 1+1\n#define A 1 + 1", "defined again"),
    ("#define F(a, a)", "named twice"),
    ("#define F(a b)", "expected ')'"),
    ("#define F(a,)", "name of a macro parameter"),
    ("#define F(", "name of a macro parameter"),
    ("#define F(a) #b", "macro parameter"),
    ("#define F ## a", "each side"),
    ("#define F(a) a ## +\nF(x)", "one token"),
    ("#define F(a) a\nF(1, 2)", "takes 1 argument, not 2"),
    ("#define F(a) a\nF(1", "no closing"),
    ("#if MISSING\n#endif", "ESSL does not allow"),
    ("#if 1 ? 1 : 0\n#endif", "found '?'"),
    ("#if 1.5\n#endif", "integers only"),
    ("#if 09\n#endif", "integers only"),
    ("#if 1 % 0\n#endif", "division by zero"),
    ("#if (1\n#endif", "expected ')'"),
    ("#if\n#endif", "expected an integer"),
    ("#define OPEN defined(\n#if OPEN A)\n#endif", "same macro"),
    ("#ifdef A B\n#endif", "unexpected 'B'"),
    ("#if 1\n#else\n#elif 1\n#endif", "after #else"),
    ("#endif", "without #if"),
    ("#ifndef A\n#if 0\n#endif", "#ifndef has no #endif"),
    ("#defien A", "did you mean '#define'"),
    ("#error no  way", "#error no way"),
    ("#line 1 2 3", "found '3'"),
    ("#line -1", "not a line number"),
    ("#extension all : enable", "only warn or disable"),
    ("#extension GL_x enable", "name : behaviour"),
    ("#extension GL_x : on", "not 'on'"),
    ("#include nothing", "expected #include"),
    ("a /* b", "never closed"),
]


@pytest.mark.parametrize(("text", "message"), REFUSED)
def test_refused_once_with_a_place(text, message):
    (error,) = errors(text)
    assert message in error.message
    assert error.file == "main" and error.line >= 1


def test_rules_that_depend_on_the_language():
    assert expand("#if 0 && MISSING || 1 || MISSING\nyes\n#endif") == "yes"
    assert expand("#version 450\n#if MISSING == 0\nyes\n#endif") == "yes"
    assert expand("#define A 1\n#define A 2\nA", "hlsl") == "2"
    for version, expected in [("100", "a"), ("300 es", ""), ("410", "a"), ("420", "")]:
        assert expand(f"#version {version}\n// comment \\\na") == expected


def test_numbers_and_marks():
    assert (
        expand("0xE+1 1e+5f .5 1..2 a>>=b x...y a^^b 0x1p-3") == "0xE + 1 1e+5f .5 1. .2 a >>= b x ... y a ^^ b 0x1p-3"
    )


def test_version_and_handed_on_directives():
    result, _ = run("// c\n/* d */ #version 310 es\na b\n#extension GL_x : warn\nc\n#pragma p(1)\n")
    assert (result.version, result.profile, result.has_version) == (310, "es", True)
    seen = [(d.name.text, [t.text for t in d.arguments], d.position) for d in result.directives]
    assert seen == [("extension", ["GL_x", "warn"], 2), ("pragma", ["p", "(", "1", ")"], 3)]
    result, _ = run("a")
    assert (result.version, result.profile, result.has_version) == (100, "es", False)


def test_defines_stay_on_their_line():
    assert expand("A F(2)", defines={"A": "1\n#error x", "F(x)": "x*x"}) == "1 # error x 2 * 2"


def test_include_search_order():
    files = {
        "src/a.h": '#include "sub\\b.h"',
        "src/sub/b.h": 'near\n#include "../c.h"',
        "src/c.h": "up",
        "lib/a.h": "far",
    }
    text = '#include "a.h"\n#include <a.h>\n#define H "c.h"\n#include H'
    assert expand(text, files=files, path="src/main", include_dirs=["none", "lib"]) == "near up far up"


def test_only_hlsl_looks_beside_earlier_includers():
    files = {"sub/a.h": '#include "b.h"', "b.h": "found"}
    assert expand('#include "sub/a.h"', "hlsl", files) == "found"
    assert "cannot find" in errors('#include "sub/a.h"', "glsl", files)[0].message


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("#pragma once\nx", "x"),
        ("#ifndef G\n#define G\nx\n#endif", "x x"),
        ("#ifndef G\n#define G\nx\n#endif\ny", "x y y x y"),
        ("y\n#ifndef G\n#define G\nx\n#endif", "y x y y x"),
        ("#ifndef G\n#define G\nx\n#else\nz\n#endif", "x z x"),
    ],
)
def test_headers_included_again(header, expected):
    assert expand('#include "h"\n#include "./h"\n#undef G\n#include "h"', files={"h": header}) == expected


def test_records_for_editors_and_builds():
    text = "#include <h>\n#if 0\nleft out\n#else\n#define B 2\n#endif\n"
    result, _ = run(text, files={"two/h": "#define A 1"}, include_dirs=["one", "two"])
    assert [file.path for file in result.files] == ["main", "two/h"]
    assert result.missing == ["one/h"]
    assert [macro.name.text for macro in result.macros] == ["A", "B"]
    assert [file.code[start:end] for file, start, end in result.inactive] == ["left out\n"]


def test_locations():
    result, _ = run('#define M \\\n  m\na \\\n\tb\n  M\n#line 50 "x.glsl"\n\n c')
    places = [location(token) for token in result.tokens[:-1]]
    assert places == [("main", 3, 1), ("main", 4, 2), ("main", 5, 3), ("x.glsl", 51, 2)]


def test_message_shows_line_macros_and_includes():
    files = {"h": "#define BAD 1.5\n#define TEST (BAD)\n#if  TEST\n#endif"}
    assert str(errors('\n#include "h"', files=files)[0]).splitlines() == [
        "h:3:6: error: #if takes integers only, and '1.5' is not one",
        "    #if  TEST",
        "         ^~~~",
        "h:2:15: note: in the expansion of macro 'TEST'",
        "    #define TEST (BAD)",
        "                  ^~~",
        "h:1:13: note: in the expansion of macro 'BAD'",
        "    #define BAD 1.5",
        "                ^~~",
        "main:2:10: note: included from here",
    ]


def test_messages_are_few_short_and_printable():
    _, diagnostics = run("#error \x1b[2J\n" * 500)
    assert diagnostics.errors == 500 and len(diagnostics.items) == 51
    assert "\x1b" not in str(diagnostics.items[0])
    assert len(str(errors("#if " + "1 + " * 1000 + "@\n#endif")[0])) < 500


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf#version 450\n#define A \\\n 1\n// x\nA\n",
        b"#version 450\r\n#define A \\\r\n 1\r\n// x\r\nA",
        b"#version 450\r#define A \\\r 1\r// x\rA\r",
        b"/* caf\xe9 */\n#version 450\n#define A 1 // \xe9\n\n\x0cA",
        "#version 450\n#define A 1\n\n// 一覧表\nA".encode("shift_jis"),
    ],
)
def test_files_as_people_save_them(saved):
    result, diagnostics = run(decode(saved))
    assert not diagnostics.items and result.version == 450
    assert [(token.text, location(token)[1]) for token in result.tokens[:-1]] == [("1", 5)]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32"])
def test_utf16_is_named(encoding):
    assert "UTF-16" in errors(decode("#version 450\n".encode(encoding)))[0].message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('#include "main"', "include itself"),
        ("#define F(x) x\n" + "F(" * 300 + ")" * 300, "nested more than"),
        ("#if " + "(" * 300 + "1" + ")" * 300 + "\n#endif", "nested more than"),
        ("".join(f"#define M{n} M{n + 1}\n" for n in range(3000)) + "M0", "levels deep"),
        ("#define D(x) x x x x\n" + "D(" * 30 + "a" + ")" * 30, "limit"),
        ("#define P(x) x##x\n#define D(x) P(x)\n" + "D(" * 60 + "a" + ")" * 60, "limit"),
    ],
    ids=["includes", "calls", "brackets", "chain", "tokens", "pastes"],
)
def test_limits(text, message):
    assert message in errors(text, files={"main": text})[0].message


def test_text_form_preprocesses_to_itself():
    text = "#version 300 es\n#define N -1\n#define J(a) a\nx = -N; J(a)J(b) J(/)J(/)\n#extension GL_x : warn\n  y;\n"
    printed = preprocessed_text(run(text)[0])
    assert printed.startswith("#version 300 es\n") and "\n#extension GL_x : warn\n  y;\n" in printed
    assert expand(printed) == expand(text)


def test_any_text_ends_in_tokens_or_a_shown_error():
    rng = random.Random(3)
    pieces = "\n# \n# \n#define \n#if \n#else \n#endif \n#line \n#include \n#version \n#undef".split(" ")
    pieces += [
        " ",
        " ",
        "\n",
        "\\\n",
        "é",
        "\0",
    ] + "A F A F ( ( ) ) , ## # ... defined 1 0x . \" ' /* */ // < > \\".split()
    pieces += ["__VA_ARGS__", "__VA_OPT__", "__LINE__", "\n#define F(A,...) "]
    for _ in range(4000):
        text = "".join(rng.choices(pieces, k=rng.randrange(25)))
        result, diagnostics = run(text, rng.choice(["glsl", "hlsl"]))
        assert result.tokens[-1].text == ""
        assert all(str(item) for item in diagnostics.items)


def test_nearest_name():
    names = ["normalize", "texture", "textureLod", "mix"]
    assert [nearest(name, names) for name in ("nromalize", "TextureLOD", "textur", "max2", "x")] == [
        "normalize",
        "textureLod",
        "texture",
        None,
        None,
    ]


def test_freeing_tokens_deep_inside_other_objects_spoils_no_memory():
    script = """
from shadewright.source.token import SourceFile, Token
for depth in range(200):
    nest = Token(1, "a", SourceFile("", ""), 0, 0, None)
    for _ in range(depth):
        nest = [nest]
"""
    subprocess.run([sys.executable, "-c", script], env={**os.environ, "PYTHONMALLOC": "debug"}, check=True)


def test_a_stringified_optional_part_is_one_error():
    assert len(errors("#define p(f, ...) f #__VA_OPT__(f)\np(1)")) == 1


@pytest.mark.parametrize("text", ["a" * 65_001, "1" * 65_001, "#define P(a) a##a\nP(" + "a" * 40_000 + ")"], ids=len)
def test_a_token_has_a_longest_length(text):
    assert "longer than the limit" in errors(text)[0].message


def test_hlsl_can_ask_what_exists():
    text = """#define N "h"
#if defined(__has_include) && __has_include("h") && __has_include(N) && !__has_include(<gone/h>)
__has_feature(hlsl_vk_buffer_pointer) __has_feature(other)
#endif"""
    assert expand(text, "hlsl", {"h": "unread"}) == "1 0"
    assert "expected __has_include" in errors("#if __has_include(3)\n#endif", "hlsl")[0].message
