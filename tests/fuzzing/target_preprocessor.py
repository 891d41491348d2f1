"""The lexer and the preprocessor, in both dialects. The input can include itself and one header."""

import shadewright as sw
from fuzzing import checks, mutators, sources
from shadewright.front.options import Options
from shadewright.front.preprocess import preprocess
from shadewright.front.preprocess.text import preprocessed_text
from shadewright.source.diagnostics import Diagnostics
from shadewright.source.files import decode
from shadewright.source.token import SourceFile

HEADER = "#pragma once\n#define A 1\n#define F(a, b) a ## b\n#if A\nint x;\n#endif\n"

mutate = mutators.token_mutator(
    "# ## defined __VA_ARGS__ __VA_OPT__ ... __LINE__ __FILE__ __VERSION__ __COUNTER__ _Pragma __has_include \\ , ( )",
    "#define #undef #if #ifdef #ifndef #elif #else #endif #include #line #pragma #error #version #extension",
    "A B F G a b x GL_ES",
    '"main" "header" <header> "" "missing"',
    "0x7fffffffffffffff 0xffffffffffffffffu 1u 010 09 1.5 1e 'a' 0x 1ll 63 64",
    "100 300 450 es core compatibility require enable warn disable all once",
)


def seeds(folder):
    texts = [path.read_bytes() for path in sources.files(folder, "*.glsl", "*.h", "*.hlsli")]
    if folder is None:
        texts += [text.encode(errors="replace") for text in sources.strings_in_tests("preprocess/*.py")]
        texts += [b'#include "header"\nF(A, 2)\n', b'#ifndef A\n#define A "main"\n#include A\n#endif\nA\n']
    return [text for text in texts if b"#" in text]


def run(data):
    rng = checks.chooser(data)
    options = Options(rng.choice(["glsl", "hlsl"]), "frag")
    options.default_version = rng.choice([100, 450])
    text = decode(data)
    options.loader = {"main": text, "header": HEADER}.get
    options.real_path = str  # so that no real folder is looked at
    diagnostics = Diagnostics()
    try:
        result = preprocess(SourceFile("main", text), options, diagnostics)
    except sw.CompileError as error:
        return checks.check_refusal(error)
    if diagnostics.errors:
        return checks.check_refusal(sw.CompileError(diagnostics.items))
    preprocessed_text(result)
    return True
