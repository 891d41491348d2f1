"""Large shaders compile, and larger ones are refused at a line, on a thread with a small stack."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import reference

import shadewright as sw
from shadewright.spirv.constants import default_of, scalar_value

HEAD = """#version 450
layout(location = 0) out vec4 colour;
layout(constant_id = 0) const int c0 = 1;
"""


def numbered(text, count):
    return "".join(text.replace("NEXT", str(n + 1)).replace("THIS", str(n)) for n in range(count))


def compiled(body, declarations=""):
    source = f"{HEAD}{declarations}\nvoid main() {{ int n = int(gl_FragCoord.x); {body} }}"
    outer = threading.stack_size(512 << 10)
    try:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(lambda: sw.compile(source, "glsl", "frag").to_bytes()).result()
    finally:
        threading.stack_size(outer)


# name: (part of the message, body, declarations)
REFUSED = {
    "parentheses": ("deep", "n = " + "(" * 5_000 + "1" + ")" * 5_000 + ";"),
    "signs": ("deep", "n = " + "- " * 5_000 + "1;"),
    "blocks": ("deep", "{" * 5_000 + "}" * 5_000),
    "swizzles": ("deep", "n" + ".x" * 5_000 + ";"),
    "swizzles of swizzles": ("deep", "abs(" * 90 + "n" + (".x" * 100 + ")") * 90 + ";"),
    "assignments": ("deep", "n = " * 5_000 + "1;"),
    "dimensions": ("deep", "float x" + "[1]" * 5_000 + ";"),
    "structs": ("deep", "struct S0 { int a; };" + numbered("struct SNEXT { STHIS a; };", 500)),
    "doubling structs": ("members", "struct S0 { int a; };" + numbered("struct SNEXT { STHIS a, b; };", 29)),
    "doubling constants": (
        "numbers in all",
        "const int a0[] = {1};" + "".join(f"const int a{n + 1}{'[]' * (n + 2)} = {{a{n}, a{n}}};" for n in range(27)),
    ),
    "a long table": ("in one array", "const int a[] = {" + "1," * 65_001 + "}; n = a[n];"),
    "a block that grows by use": ("4 GiB", "a[2000000000] = colour;", "buffer B { vec4 a[]; float b; };"),
    "the default block": ("4 GiB", "", "uniform float a[200000000], b[200000000];"),
    "counters": ("atomic counters", "", numbered("layout(binding = 0) uniform atomic_uint aTHIS;", 1_025)),
}


@pytest.mark.parametrize("name", REFUSED)
def test_past_a_limit(name):
    words, *source = REFUSED[name]
    with pytest.raises(sw.CompileError) as raised:
        compiled(*source)
    first = raised.value.diagnostics[0]
    assert words in first.message
    assert first.line > 3


# name: (the colour, body, declarations)
COMPILED = {
    "a sum": (2_500, "colour = vec4(gl_FragCoord.x" + " + gl_FragCoord.x" * 4_999 + ");"),
    "calls": (
        1,
        "colour = vec4(f200());",
        "int f0() { return 1; }" + numbered("int fNEXT() { return fTHIS(); }", 2_000),
    ),
    "nested calls": (2, "colour = vec4(" + "abs(" * 190 + "n - 2" + ")" * 191 + ";"),
    "specialisation constants": (3_001, "colour = vec4(c3000);", numbered("const int cNEXT = cTHIS + 1;", 3_000)),
    "lengths that double": (
        1,
        "colour = vec4(a40.length());",
        "float a0[c0];" + numbered("float aNEXT[aTHIS.length() * aTHIS.length()];", 40),
    ),
}


@pytest.mark.parametrize("name", COMPILED)
def test_within_the_limits(name, runner):
    colour, *source = COMPILED[name]
    assert runner.pixels(compiled(*source), 1)[0, 0] == colour


def test_an_else_if_chain_may_be_longer_than_spirv_can_nest():
    assert compiled(numbered("if (n == THIS) colour.x = 1.0; else ", 5_000) + "discard;")


def test_each_link_of_an_else_if_chain_may_have_an_attribute():
    chain = numbered("[[flatten]] if (n == THIS) colour.x = 1.0; else ", 300) + "[[unroll]] for (;;) break;"
    text = reference.disassemble(compiled(chain, "#extension GL_EXT_control_flow_attributes : require"))
    assert (text.count(" Flatten"), text.count(" Unroll")) == (300, 1)


def test_a_long_else_if_chain_takes_its_first_true_branch(runner):
    chain = numbered("if (k <= THIS) sum += NEXT; else ", 320)
    body = f"""int sum = 0;
        for (int k = n; k < 400; k += 33) {{ {chain} if (k > 380) break; else continue; sum += 1000; }}
        colour = vec4(sum);"""
    binary = reference.validate(compiled(body))
    assert runner.pixels(binary, 1)[0, 0] == sum(k + 1001 for k in range(0, 320, 33))


@pytest.mark.parametrize(
    "size", ["a.length()", "a.length() * 2 - c0", "v.zy.x", "pair[1]", "c0 > 0 ? int(uint(c0) << 3) : 2", "~(-v).y"]
)
def test_offsets_and_reflection_agree_on_a_specialised_size(size):
    declarations = f"""float a[c0 + 4]; const ivec3 v = ivec3(c0, 5, c0 + 6); const int pair[] = {{c0, c0 * 9}};
        buffer B {{ float list[{size}]; float after; }};"""
    module = sw.Module.from_bytes(reference.validate(compiled("after = 1.0;", declarations)))
    block = next(inst for inst in module.globals if inst.name == "B")
    length = scalar_value(default_of(block.args[0].args[1]))
    assert length > 1
    assert block.decoration(sw.Decoration.Offset, 1) == 4 * length
