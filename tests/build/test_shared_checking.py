"""Compiling with the declarations that earlier variants checked gives the same as compiling afresh."""

import random

import pytest

from shadewright.api.pipeline import Unit, compile_units, options_for
from shadewright.front.glsl.reuse import Reuse
from shadewright.front.lexed import Lexed
from shadewright.front.preprocess.resume import Trail
from shadewright.source.diagnostics import Diagnostics

# Each row lists what one place in the header may hold. Later rows use earlier ones.
ROWS = [
    ["precision highp float;", "precision mediump float;", "precision highp float; precision lowp int;"],
    ["", "#extension GL_EXT_shader_explicit_arithmetic_types : enable", "#pragma use_vulkan_memory_model"],
    ["#define REAL float", "#define REAL highp float", "#define REAL mediump float"],
    ["const float K = 2.0;", "const float K = float(A);", "layout(constant_id = 1) const float K = 1.0;"],
    ["const float T[3] = float[](K, 1.0, 2.0);", "const vec3 T = vec3(4.0, 5.0, 6.0);", "float T[3];"],
    ["struct S { REAL x; };", "struct S { int n; float x; };", "struct S { float x; } s0;"],
    ["float g = 1.0;", "uniform float g;", "const float g = 3.0;", "layout(location = 1) in float g;"],
    ["float f(float x) { return x * K; }", "float f(float x);", "float f(float x) { return x + g; }"],
    ["", "float f(vec2 x) { return x.y; }", "float f(int x) { return 9.0; }", "float f(int x) { return y; }"],
    ["REAL pick(int i) { return T[i] + f(1.0); }", "float pick(int i) { float g = T[i]; return g * f(float(i)); }"],
    ["float part(S s) { s.x += K; return s.x; }", "float part(S s) { return s.x * gl_FragCoord.x; }"],
    ["", "precise K;", "float unused(float a[2]) { [[unroll]] return a[0]; }", "float again() { return f(1); }"],
    ["float tex(sampler2D t) { return texture(t, vec2(K)).x; }", "float tex(sampler2D t) { return pick(1); }"],
    ["", "struct H { sampler2D t; }; float held(H h) { return 1.0; }", "void drop() { discard; }"],
    ["", "float late(float x) { return f(x) + pick(2); }", "float f(float x) { return 7.0; }"],
]
MAIN = """
uniform sampler2D image;
layout(location = 0) flat in int index;
layout(location = 0) out float colour;
void main() { S s; s.x = g; colour = pick(index) + part(s) + f(2.0) + tex(image); }
"""


def source(choose):
    lines = [choose.choice(["#version 450", "#version 320 es"])]
    for row in ROWS:
        usual = choose.choice([row[0], *row])
        lines += [f"#if {choose.choice('ABCD')} == 2", choose.choice(row), "#else", usual, "#endif"]
    return "\n".join(lines) + MAIN


def outcome(text, defines, debug, lexed):
    options = options_for("a.frag")
    options.defines, options.debug, options.lexed = defines, debug, lexed
    diagnostics = Diagnostics()
    modules = compile_units([Unit("a.frag", text, options)], diagnostics)
    return [module.to_bytes() for module in modules], list(map(str, diagnostics.items))


@pytest.mark.parametrize("debug", [False, True])
def test_random_headers(debug, sources=25):
    choose = random.Random(debug)
    compiled = shared = 0
    for _ in range(sources):
        text, lexed = source(choose), Lexed()
        lexed.watched, lexed.trail, lexed.reuse = set("ABCD"), Trail(), Reuse()
        for _ in range(8):
            defines = {name: choose.choice("012") for name in "ABCD"}
            expected = outcome(text, defines, debug, None)
            assert outcome(text, defines, debug, lexed) == expected
            compiled += len(expected[0])
        shared += len(lexed.reuse.shared)
    assert compiled > sources and shared > sources
