"""Macro expansion and #if arithmetic, compared with gcc's preprocessor and with glslang's."""

import random
import subprocess

import pytest
from preprocessing import errors, expand, respaced
from reference import tool

C_CASES = {
    "rescan": "#define f(x) x+g\n#define g(x) f(x)*2\nf(1)(2)(3) g(f)(4) f g",
    "self": "#define a a b\n#define b a c\n#define id(x) x\na id(a) id(id)(1) id(id(b))",
    "painted_in_arguments": "#define id(x) x\n#define open id(open\nopen )",
    "name_at_end": "#define f(x) [x]\n#define call f\ncall (1) call + call\n(2)",
    "stringify": "#define s(x) #x\n#define xs(x) s(x)\n#define N 4\ns( a  +b/**/c ) s(\"q\\n\" '\\'') xs(N+ N) s() s(\n1\n2)",
    "stringify_backslash": "#define s(x) #x\ns(a\\b)",
    "stringify_spacing": "#define s(x) #x\n#define p(a, b) s(a b-a)\n#define e\n#define xs(x) s(x)\np( 1,2) xs(a e b)",
    "paste": "#define c(a, b) a ## b\n#define xy 7\n#define x 1\nc(x, y) c(x,) c(,x) c(,) c(1, e5) c(<, <=) c(a b, c d)",
    "paste_three": "#define t(a, b, c) a##b##c\nt(1,2,3) t(,4,5) t(6,,7) t(8,9,) t(10,,) t(,11,) t(,,12) t(,,)",
    "paste_object": "#define ab 3\n#define o a ## b\n#define hh # ## #\no [hh]",
    "paste_makes_call": "#define c(a, b) a##b\n#define fn(x) <x>\nc(f, n)(2) c(c, )(1, 2)",
    "variadic": "#define v(...) {__VA_ARGS__}\n#define w(a, ...) a:#__VA_ARGS__\nv() v(1) v(1, (2, 3),4) w(1) w(1, 2 ,3)",
    "gnu_comma": "#define p(f, ...) q(f, ## __VA_ARGS__)\n#define n(a, rest...) a(rest)\n#define Z 0\np(1) p(1, Z) n(1,2,3)",
    "va_opt": "#define e\n#define p(f, ...) q(f __VA_OPT__(, (f),) __VA_ARGS__)\np(1) p(1, 2, 3) p(1, e)",
    "counting": "#define nth(a, b, c, n, ...) n\n#define count(...) nth(__VA_ARGS__, 3, 2, 1)\ncount(a) count(a, b)",
    "deferred": "#define e()\n#define defer(m) m e()\n#define again(x) x\n#define A() 9\ndefer(A)() again(defer(A)())",
    "comma_from_macro": "#define pair 1, 2\n#define two(a, b) b a\n#define via(x) two(x)\nvia(pair)",
    "not_function_like": "#define f (x) x\n#define g() 5\nf g() g( ) g",
    "directive_in_call": "#define f(a, b) b a\nf(1,\n#if 0\n2\n#else\n3\n#endif\n)",
    "continuations": "#def\\\nine lo\\\nng 1 \\\n + 2\nlong +\\\n= /\\\n* x *\\\n/ 1\\\n0 // a \\\nhidden\nz",
    "skipped": '#if 0\ndon\'t /*\n"/*"\n#bogus\n/*\n#else\n*/\n#if 1/0\n#else\n#endif\n/**/ # /**/ elif 1\nyes\n#else\nno\n#endif',
    "defined_from_macro": "#define A\n#define has defined(A) && !defined B\n#if has\nyes\n#endif",
    "characters": "#if 'a' == 97 && '\\n' == 10\nyes\n#endif",
    "line": '__LINE__\n#line 40 "other.h"\n__LINE__ __FILE__\n/*\n*/ __LINE__ \\\n__LINE__\n#line 7\n__FILE__ __LINE__',
    "counter": "#define twice(x) x x\n__COUNTER__ twice(__COUNTER__) __COUNTER__",
}


def cpp(text):
    done = subprocess.run(["gcc", "-E", "-P", "-w", "-undef", "-"], input=text, capture_output=True, text=True)
    return None if done.returncode else respaced(done.stdout)


@pytest.mark.parametrize("name", C_CASES)
def test_as_gcc(name):
    assert expand(C_CASES[name], "hlsl") == cpp(C_CASES[name])


def test_random_macros_as_gcc():
    rng = random.Random(1)
    compared = 0
    for _ in range(150):

        def words(pool, most):
            parts = rng.choices(pool, k=rng.randrange(most))
            return " ".join(f"({words(pool, most - 1)})" if part == "()" else part for part in parts)

        names = ["A", "B", "F", "G", "F", "G", "()", "()", "()", "1"]
        text = f"#define A {words(names, 4)}\n#define B {words(names, 4)}\n"
        text += (
            f"#define F(x) {words([*names, 'x', 'x', '#x'], 5)}\n#define G(...) {words([*names, '__VA_ARGS__'], 5)}\n"
        )
        text += words(names, 8) + "\n"
        if (expected := cpp(text)) is not None:
            assert expand(text, "hlsl").replace(" ", "") == expected.replace(" ", ""), text
            compared += 1
    assert compared > 100


def test_random_conditions_as_gcc():
    rng = random.Random(2)

    def expression(depth):
        if not depth:
            return rng.choice(["0", "1", "2", "7", "010", "0x1F", "3u", "4294967296", "0xFFFFFFFFFFFFFFFF", "unknown"])
        a, b = expression(depth - 1), expression(rng.randrange(depth))
        operator = rng.choice("+ - * & | ^ < > <= >= == != && ||".split())
        forms = [f"{a} {operator} {b}", f"({a}) {operator} ({b})", f"{rng.choice('-~!+')} ({a})", f"({a} ? {b} : -1)"]
        forms += [f"({a}) {rng.choice('/%')} (({b}) | 1)", f"(({a}) {rng.choice(['<<', '>>'])} {rng.randrange(64)})"]
        return rng.choice(forms)

    tests = [f"({expression(4)}) {probe}" for _ in range(300) for probe in ("& 1", "< 0", "> 5")]
    text = "".join(f"#if {test}\nyes{n}\n#endif\n" for n, test in enumerate(tests))
    assert expand(text, "hlsl") == cpp(text)


@pytest.mark.parametrize("version", ["100", "300 es", "320 es", "110", "130", "150", "330", "450 compatibility"])
def test_predefined_macros_as_glslang(version):
    names = "GL_ES GL_FRAGMENT_PRECISION_HIGH GL_core_profile GL_compatibility_profile GL_FRAGMENT_SHADER"
    text = f"#version {version}\n{names} GL_VERTEX_SHADER GL_nonsense __VERSION__ __LINE__\n#line 20\n__LINE__\n"
    assert expand(text) == respaced(tool("glslang", text, "-E", "-S", "frag").decode())


@pytest.mark.parametrize("flag", ["-V", "-G"])
def test_client_and_extension_macros_as_glslang(flag):
    yes, no = ("VULKAN", "GL_SPIRV") if flag == "-V" else ("GL_SPIRV", "VULKAN")
    text = f"#version 450\n#if {yes} != 100 || defined {no} || !GL_KHR_shader_subgroup_vote\n#error\n#endif\nvoid main() {{}}"
    tool("glslang", text, flag, "-S", "frag", "-o", "OUT")
    assert not errors(text, opengl=flag == "-G")
    assert errors(text, opengl=flag != "-G")
