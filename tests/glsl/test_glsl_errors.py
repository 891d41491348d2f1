"""Invalid shaders are refused once, at the right line, with a message that says how to mend them."""

import pytest
import reference

import shadewright as sw


def errors(source, stage="frag"):
    with pytest.raises(sw.CompileError) as raised:
        sw.compile(source, "glsl", stage)
    return [diagnostic for diagnostic in raised.value.diagnostics if diagnostic.severity == "error"]


# The fault is on line 2, and glslang refuses it too.
FAULTS = [
    ("450", "float brightness; void f() { brightnes = 1.0; }", "did you mean 'brightness'?"),
    ("450", "struct S { float depth; }; void f(S s) { s.dept; }", "did you mean 'depth'?"),
    ("450", "float f() { return smothstep(0.0, 1.0, 0.5); }", "did you mean 'smoothstep'?"),
    ("450", "float f() { return dot(vec2(1), vec3(1)); }", "no overload of 'dot' takes (vec2, vec3)"),
    ("450", "void g(int a, float b) {} void g(float a, int b) {} void f() { g(1, 1); }", "ambiguous"),
    ("450", "int f() { return subgroupAdd(1); }", "#extension GL_KHR_shader_subgroup_arithmetic : require"),
    ("450", "int64_t big;", "#extension GL_ARB_gpu_shader_int64 : require"),
    ("310 es", "int f() { return gl_SampleID; }", "#version 320 es"),
    ("450", "uint f() { return gl_LocalInvocationIndex; }", "not available in a fragment shader"),
    ("310 es", "float x;", "precision mediump float;"),
    ("310 es", "highp float x = 1;", "cannot convert int to float"),
    ("450", "int x = 1.5;", "write int(...)"),
    ("450", "int f(int n) { return f(n - 1); }", "recursive"),
    ("450", "float class;", "reserved word"),
    ("450", "float gl_mine;", "reserved"),
    ("450", "void f() { int a; float a; }", "already declared"),
    ("450", "void f() { for (int i = 0; ; ) { int i; } }", "already declared"),
    ("450", "const int n = 2; void f() { n++; }", "it is const"),
    ("450", "layout(location = 0) in float v; void f() { v = 1.0; }", "it is an input"),
    ("450", "void f(vec3 v) { v.xx = vec2(1); }", "names a component twice"),
    ("450", "float f(vec2 v) { return v.z; }", "past the end"),
    ("450", "float list[3]; float f() { return list[3]; }", "outside float[3]"),
    ("450", "void f(int n) { float list[n]; }", "constant integer"),
    ("450", "vec4 v = vec4(1, 2);", "needs 4 components"),
    ("450", "vec2 v = vec2(1, 2, 3);", "one argument too many"),
    ("450", "vec3 f(mat2 m, vec3 v) { return m * v; }", "cannot be applied to mat2 and vec3"),
    ("450", "void f(int n) { if (n) {} }", "must be a bool"),
    ("450", "void f(int n) { switch (n) { case 1: case 1: break; } }", "already has the case 1"),
    ("450", "void f() { break; }", "inside a loop"),
    ("450", "layout(location = 0) in int id;", "must be 'flat'"),
    ("450", "layout(location = 0) in mat2 a; layout(location = 1) in float b;", "overlaps 'a' at location 1"),
    ("450", "layout(locaton = 0) in float a;", "did you mean 'location'?"),
    ("450", "layout(binding = 0, std430) uniform B { float a; };", "GL_EXT_scalar_block_layout"),
    ("450", "layout(binding = 0) uniform B { sampler2D s; };", "cannot hold sampler2D"),
    ("450", "layout(binding = 0) uniform image2D i;", "needs a format"),
    ("450", "layout(binding = 0, r32f) readonly uniform image2D i; void f() { imageStore(i, ivec2(0), vec4(0)); }", "readonly"),
    ("450", "void f() { int n; atomicAdd(n, 1); }", "buffer members and shared variables"),
    ("450", "int x = 4294967296;", "does not fit"),
    ("450", "void f() { int a = 1 int b; }", "expected ';'"),
]  # fmt: skip


@pytest.mark.parametrize(("version", "line", "advice"), FAULTS, ids=[fault[1] for fault in FAULTS])
def test_one_located_error(version, line, advice):
    source = f"#version {version}\n{line}\nvoid main() {{}}\n"
    with pytest.raises(reference.Refused):
        reference.glslang(source, "frag")
    (error,) = errors(source)
    assert error.line == 2
    assert advice in error.message


def test_a_failed_overload_lists_its_candidates():
    (error,) = errors("#version 450\nfloat f(int a) { return 1.0; }\nvoid main() { f(vec2(1)); }")
    assert "candidate: float f(int a)" in str(error)
    (error,) = errors("#version 450\nvoid main() { mix(1.0, 2.0); }")
    assert "candidate: genFType mix(genFType x, genFType y, float a)" in str(error)


def test_several_errors_and_no_cascades():
    found = errors("""#version 450
        void main() {
            vec3 a = missing * 2.0;
            float b = length(a + missing).x;
            Unknown c = Unknown(1);
            c.field = a;
            int d = a;
        }""")
    assert [error.line for error in found] == [3, 5, 7]


def test_syntax_errors_are_reported_one_each():
    found = errors("#version 450\nvoid main() {\nint a = ;\nint b = 1\nint c = (2;\n}\nvoid f() { a b c; }")
    assert [error.line for error in found] == [3, 4, 5, 7]


def test_an_initializer_that_would_be_lost_is_refused():
    assert "would be lost" in errors("#version 330\nuniform float gain = 2.0;\nvoid main() {}")[0].message


def test_reading_writeonly_memory_follows_glslang():
    source = "#version 450\nlayout(binding = 0) writeonly buffer B { float x; };\nvoid main() { %s; }"
    assert "writeonly" in errors(source % "float y = x")[0].message
    module = sw.compile(source % "x += 1.0", "glsl", "frag")
    assert "writeonly" in module.warnings[0].message
    assert "NonReadable" not in reference.disassemble(module.to_bytes())


@pytest.mark.parametrize(("offset", "advice"), [(8, "overlaps 'a'"), (18, "multiple of 4")])
def test_offsets_must_be_aligned_and_apart(offset, advice):
    source = f"#version 450\nlayout(binding = 0) uniform B {{ vec4 a; layout(offset = {offset}) float b; }};\nvoid main() {{}}"
    assert advice in errors(source)[0].message
