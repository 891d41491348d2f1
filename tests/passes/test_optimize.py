"""The optimiser's output is validated after every pass, run, and compared with its input."""

import collections

import pytest
import reference

from shadewright.passes.optimize import optimize
from shadewright.spirv.grammar import op_name
from shadewright.spirv.graph import Module
from shadewright.spirv.spec import Decoration, FunctionControl, Op

HEADER = """#version 450
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_EXT_nonuniform_qualifier : require
layout(location = 0) in vec4 v;
layout(location = 1) flat in ivec4 n;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform sampler2D image;
"""
# name: (source, how many of some opcodes the result has)
CASES = {
    "early returns become a select": (
        "float f(float x) { if (x > 0.5) return 1.0; return x * x; } void main() { colour = vec4(f(v.x)); }",
        {"Function": 1, "Label": 1, "Select": 1},
    ),
    "returns from nested loops and switches": (
        """int f(int k) { int last; for (int i = 0; ; i++) { switch (k) { case 1: return 7; case 2: continue; }
            for (int j = 0; j < n.y; j++) if (j + i == n.z) return j; last = i * k + n.w; if (i > 2) break; }
            switch (k) { case 0: switch (n.y) { case 1: return 9; } } return last; }
        void main() { colour = vec4(f(n.x & 1), f(n.w | 4), 1, 1); }""",
        {"Function": 1},
    ),
    "structs and globals become values": (
        """struct S { vec2 a; float b[2]; float unused; }; S g;
        void set(inout S s) { s.a = v.xy; s.b[0] = v.z; s.b[1] = 2.0; s.unused = sin(v.w); }
        void main() { set(g); S t = g; for (int i = 0; i < n.x; i++) { S u = t; u.b[1] *= v.y; t = u; }
            colour = vec4(t.a, t.b[0], t.b[1]); }""",
        {"Variable": 3, "Phi": 2, "ExtInst": 0, "TypeStruct": 0},
    ),
    "constants decide branches": (
        """vec4 f(int mode) { switch (mode) { case 1: return v; case 2: if (mode > 1) break; default: discard; }
            do { if (mode == 3) break; return v * exp2(float(mode)); } while (false); return vec4(0); }
        void main() { colour = f(1) + f(2); }""",
        {"Label": 1, "ExtInst": 0, "Kill": 0},
    ),
    "equal values are computed once": (
        "void main() { colour = sin(v * v.yxzw); if (n.x > 1) colour += texture(image, sin(v.yxzw * v).xy); }",
        {"FMul": 1, "ExtInst": 1},
    ),
    "swizzles and component writes fuse": (
        "void main() { vec4 w = v, c = w.wzyx; c.x = w.x; c.y = w.y; c.zw = w.zw; colour = c.yxzw.yxzw; }",
        {"VectorShuffle": 0, "CompositeInsert": 0, "CompositeExtract": 0},
    ),
    "dead loops go": (
        "void main() { float x = 0.0; for (int i = 0; i < n.x; i++) { if (x > v.y) break; x += v.x; } colour = v; }",
        {"Label": 1},
    ),
    "nested loops unroll when asked": (
        """void main() { float a[3]; colour = v; [[unroll]] for (int i = 0; i < 3; i++) { a[i] = v[i];
            [[unroll]] for (int j = 0; j < i; j++) a[i] *= a[j]; } colour.w = a[2]; }""",
        {"LoopMerge": 0, "Variable": 3, "FMul": 3},
    ),
    "break and continue survive unrolling": (
        """void main() { colour = v; int i = 0; [[unroll]] do { if (n.x == i) continue; if (n.y == i) break;
            colour = colour * 0.5 + float(i); } while (++i < 3); colour.x += float(i); }""",
        {"SLessThan": 0},
    ),
    "loops stay unless asked": (
        "void main() { colour = v; for (int i = 0; i < 2; i++) colour *= v; }",
        {"LoopMerge": 1},
    ),
    "one table serves every lookup": (
        "const float T[3] = float[](1.0, 4.0, 9.0); void main() { colour = vec4(T[n.x % 3], T[n.y % 3], 0, 1); }",
        {"Variable": 4, "Store": 1},
    ),
    "derivatives and subgroup operations stay where they are": (
        """void main() { float d = dFdx(v.x); int s = subgroupMax(1); vec2 inner = vec2(0);
            if (n.x < 9) inner = vec2(dFdx(v.x), subgroupMax(1)); colour = vec4(d, s, inner); }""",
        {"DPdx": 2, "GroupNonUniformSMax": 2, "SelectionMerge": 1},
    ),
    "a guarded division is not hoisted": (
        "void main() { int q = 5; if (n.y != 0) q = n.x / n.y; colour = vec4(q); }",
        {"SelectionMerge": 1},
    ),
    "floats are not regrouped": (
        "void main() { float z = 0.0; colour = (v + 1e8) - 1e8 + v * z + v.yxzw; }",
        {"FAdd": 3, "FSub": 1, "VectorTimesScalar": 1},
    ),
    "precise keeps the sign of zero": (
        "void main() { float z = 0.0; precise float a = v.x + z; colour = vec4(a, v.y + z, 1, 1); }",
        {"FAdd": 1},
    ),
    "a discard is not inlined into a continue construct": (
        """int next(int i) { if (v.x > 1.5) discard; return i + 1; }
        int skip(int i) { for (;;) if (++i > n.z) return i; }
        void main() { colour = v; for (int i = 0; i < n.x; i = next(i)) colour *= v;
            for (int i = 0; i < n.y; i = skip(i)) colour += v; }""",
        {"FunctionCall": 1},
    ),
    "a store through an unknown index hides what was known": (
        """void main() { float a[4] = float[](v.x, v.y, v.z, v.w); a[1] = 5.0; a[n.x & 3] = 7.0;
            colour = vec4(a[1]); colour.y = a[n.y & 3]; }""",
        {"Variable": 4},
    ),
}
ASSEMBLY = """
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %n %colour
OpExecutionMode %main OriginUpperLeft
OpDecorate %n Flat
OpDecorate %zero Location 0
%zero = OpDecorationGroup
OpGroupDecorate %zero %n %colour
%void = OpTypeVoid
%bool = OpTypeBool
%int = OpTypeInt 32 1
%i1 = OpConstant %int 1
%i9 = OpConstant %int 9
%true = OpConstantTrue %bool
%In = OpTypePointer Input %int
%Out = OpTypePointer Output %int
%Main = OpTypeFunction %void
%Step = OpTypeFunction %int %int
%n = OpVariable %In Input
%colour = OpVariable %Out Output
%step = OpFunction %int None %Step
%x = OpFunctionParameter %int
%top = OpLabel
%small = OpSLessThan %bool %x %i1
OpSelectionMerge %join None
OpBranchConditional %true %arm %join
%arm = OpLabel
OpBranchConditional %small %join %rest
%rest = OpLabel
%twice = OpIAdd %int %x %x
OpBranch %join
%join = OpLabel
%y = OpPhi %int %i9 %top %i1 %arm %twice %rest
OpReturnValue %y
OpFunctionEnd
%main = OpFunction %void None %Main
%entry = OpLabel
%start = OpLoad %int %n
OpBranch %loop
%loop = OpLabel
%i = OpPhi %int %start %entry %next %loop
%next = OpFunctionCall %int %step %i
%more = OpSLessThan %bool %next %i9
OpLoopMerge %done %loop None
OpBranchConditional %more %loop %done
%done = OpLabel
OpStore %colour %next
OpReturn
OpFunctionEnd
"""


def optimized(module):
    seen = set()

    def validate(name):
        binary = module.to_bytes()
        if binary not in seen:
            seen.add(binary)
            try:
                reference.validate(binary)
            except reference.Refused as refusal:
                pytest.fail(f"after {name}: {refusal}")

    optimize(module, validate)
    validate("the last pass")
    return module


def fragment(source, *flags, env="vulkan1.1"):
    return reference.glslang(HEADER + source, "frag", *flags, env=env)


def counts(module):
    return collections.Counter(op_name(inst.op)[2:] for inst in module.instructions())


@pytest.mark.parametrize("name", CASES)
def test_result_and_shape(runner, name):
    source, expected = CASES[name]
    binary = fragment(source)
    module = optimized(Module.from_bytes(binary))
    reference.assert_same_behaviour(runner, binary, module.to_bytes())
    assert {op: counts(module)[op] for op in expected} == expected


@pytest.mark.parametrize("flag", ["-g", "-gVS"])
def test_debug_information_stays_valid(runner, flag):
    binary = fragment(CASES["returns from nested loops and switches"][0], flag, env="vulkan1.3")
    module = optimized(Module.from_bytes(binary))
    reference.assert_same_behaviour(runner, binary, module.to_bytes())
    assert counts(module)["Line" if flag == "-g" else "ExtInst"] > 10


def test_a_call_in_a_loop_of_one_block_with_a_break_from_an_if(runner):
    binary = reference.assemble(ASSEMBLY)
    module = optimized(Module.from_bytes(binary))
    assert counts(module)["FunctionCall"] == 0
    # The runner reads no decoration groups, so the input is run with plain decorations.
    plain = ASSEMBLY.replace("%zero = OpDecorationGroup", "OpDecorate %n Location 0").replace(
        "ate %zero L", "ate %colour L"
    )
    plain = reference.assemble(plain.replace("OpGroupDecorate %zero %n %colour", ""))
    reference.assert_same_behaviour(runner, plain, module.to_bytes())


def test_dont_inline_is_respected_and_names_are_kept():
    source = "vec4 f(vec4 x) { return x * x; } void main() { vec4 squared = f(v); colour = squared + v; }"
    kept = Module.from_bytes(fragment(source))
    kept.functions[1].words = [FunctionControl.DontInline]
    assert counts(optimized(kept))["Function"] == 2
    inlined = optimized(Module.from_bytes(fragment(source)))
    assert [inst.name for inst in inlined.instructions() if inst.op == Op.FMul] == ["squared"]


def test_non_uniform_reaches_the_sampled_image():
    source = """layout(binding = 1) uniform texture2D images[]; layout(binding = 2) uniform sampler how;
    vec2 at() { if (v.x > 0.0) { colour.x = 1.0; return v.xy; } return v.zw; }
    void main() { int i = n.x; colour += texture(nonuniformEXT(sampler2D(images[nonuniformEXT(i)], how)), at()); }"""
    module = optimized(Module.from_bytes(fragment(source)))
    (sample,) = [inst for inst in module.instructions() if inst.op == Op.ImageSampleImplicitLod]
    assert sample.args[0].has(Decoration.NonUniform)


def test_coherent_memory_is_read_each_time():
    source = """layout(binding = 1) coherent buffer B { int flag; };
    void main() { while (flag == 0) {} colour = vec4(flag + flag); }"""
    found = counts(optimized(Module.from_bytes(fragment(source))))
    assert (found["Load"], found["LoopMerge"]) == (3, 1)


def test_kernels_and_unknown_instructions_are_left_alone():
    kernel = """OpCapability Kernel
    OpCapability Addresses
    OpCapability Linkage
    OpMemoryModel Physical64 OpenCL
    %unused = OpTypeInt 32 0"""
    unknown = fragment("void main() { float unused = v.x; colour = v; }") + (1 << 16 | 60000).to_bytes(4, "little")
    for binary in (reference.assemble(kernel, env="spv1.0"), unknown):
        module = Module.from_bytes(binary)
        optimize(module)
        assert module.to_bytes() == binary
