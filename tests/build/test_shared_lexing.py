"""Preprocessing with what earlier variants left gives the same as preprocessing afresh."""

import random

import pytest

from shadewright.build.choices import Choices
from shadewright.front.lexed import Lexed
from shadewright.front.options import Options
from shadewright.front.preprocess import preprocess
from shadewright.front.preprocess.digest import meaning, places
from shadewright.front.preprocess.resume import Trail
from shadewright.source import location
from shadewright.source.diagnostics import Diagnostics
from shadewright.source.token import SourceFile

LINES = [
    *("x = A + B;", "F(A,", "B)", "__LINE__ __FILE__", "// note \\", "y \\", "/* one", "two */", "#line 70"),
    *("#define F(a, b) a##b", "#undef A", "#define B 7", "#pragma once", "#pragma x A", "#warning here"),
    *("__COUNTER__", "#define G(a) G(a) C", "G(G(1))", "#undef C"),
    *('#include "h0"', '#include "h1"', "#include <h2>", '#include "/V/h2"', "#include H"),
]


def text(choose, depth=0):
    lines = []
    for _ in range(choose.randrange(1, 6)):
        if depth < 2 and choose.random() < 0.4:
            opener = choose.choice(["#if A", "#ifdef B", "#ifndef C", "#if A + B > 1"])
            lines += [opener, text(choose, depth + 1), choose.choice(["#else", "#elif C"]), text(choose, 2), "#endif"]
        else:
            lines.append(choose.choice(LINES))
    return "\n".join(lines)


def outcome(files, lang, defines, lexed):
    options = Options(lang, "frag")
    options.defines, options.loader, options.lexed = defines, files.get, lexed
    options.include_dirs, options.virtual_dirs = ["sub"], {"/V": "sub"}
    diagnostics = Diagnostics()
    source = preprocess(SourceFile("main", files["main"]), options, diagnostics)
    return meaning(source), places(source), list(map(location, source.tokens)), list(map(str, diagnostics.items))


@pytest.mark.parametrize("lang", ["glsl", "hlsl"])
@pytest.mark.parametrize("resumes", [False, True])
def test_random_sources(lang, resumes, sources=30):
    choose = random.Random(f"{lang} {resumes}")
    for _ in range(sources):
        files = {name: text(choose) for name in ("main", "h0", "h1", "sub/h2")}
        for name in ("h0", "h1", "sub/h2"):
            files[name] = f"#ifndef IN_{name[-1]}\n#define IN_{name[-1]}\n{files[name]}\n#undef IN_{name[-1]}\n#endif"
        files["main"] = choose.choice(["#version 450\n", "#version 330\n", ""]) + files["main"]
        lexed, choices = Lexed(), Choices()
        lexed.trail = Trail() if resumes else None
        for _ in range(12 if resumes else 4):
            defines = {name: choose.choice("01") for name in "ABC" if choose.random() < 0.7}
            defines["H"] = choose.choice(['"h0"', "<h2>", '"h2"'])
            lexed.watched, lexed.asked = set("ABCH"), {}
            expected = outcome(files, lang, defines, None)
            assert outcome(files, lang, defines, lexed) == expected
            variant = dict.fromkeys("ABC", False) | defines
            assert choices.find(variant) in ([], expected)
            choices.add(variant, list(lexed.asked), expected)


def test_the_longest_virtual_folder_wins_and_only_whole_names_match():
    files = {"main": '#include "/E/P/a"\n#include </E/a>\n#include "/Ex/a"', "p/a": "1", "e/a": "2", "/Ex/a": "3"}
    options = Options("hlsl", "frag")
    options.loader, options.virtual_dirs = files.get, {"/E": "e", "/E/P": "p"}
    source = preprocess(SourceFile("main", files["main"]), options, Diagnostics())
    assert [token.text for token in source.tokens] == ["1", "2", "3", ""]
