"""Control flow and the order of evaluation survive translation, whoever made the module."""

import pytest
import reference
from targets import ORIGINS, TARGETS, assert_assembly_translates, assert_translates

import shadewright as sw

FUNCTIONS = """#version 450
layout(local_size_x = 8) in;
layout(binding = 0, std430) buffer Results { int results[]; };
int counter = 1;
int bump() { return counter *= 3; }
int swap(inout int a, inout int b) { int t = a; a = b; b = t; return a - b; }
int find(int x) { for (int i = 0; i < 5; i++) { switch (x + i) { case 3: return i; case 6: return -i; } } return 9; }
"""
BODIES = {
    "fall-through": """switch (x) { case 0: r += 1; case 1: r += 2; if (y > 1) break; default: r += 4; case 5: r *= 3;
        break; case 6: case 7: r = -1; }""",
    "jumps from a switch": """for (int i = 0; i < 6; i++) { switch (x + i) { case 2: continue; case 4:
        switch (y) { case 1: continue; default: r += 7; } break; default: r += i; } r *= 2; if (r > 90) break; }""",
    "continue in do": "int i = 0; do { if (((x >> i) & 1) == 0) continue; r += bump(); } while (++i < 3 && r < 20);",
    "a long step": """for (int i = 0, j = 9; i < j; i += swap(r, y) > 0 ? 1 : 2, j--) { if (i == x) continue; r += j; }""",
    "values that swap": "int a = x, b = y; for (int i = 0; i < x; i++) { int t = a; a = b; b = t + i; } r = a * 50 + b;",
    "a value from the turn before": "int last = -1, i = 0; do { last = i; i += y + 1; } while (i < x); r = last * 9 + i;",
    "loads stay before stores": "r = x++ * 100 + x; int a[3] = int[3](1, 2, 3); a[y++] = y; r += a[0] + 5 * a[1] + a[2];",
    "loads stay before calls": "r = counter + bump() * counter + swap(x, y) * x + y;",
    "skipped operands": "r = x > 2 && bump() > 0 ? bump() : y == 1 || bump() > 3 ? counter : -counter; r += counter;",
    "early returns": "r = find(x) * 10 + find(y); if (x == 3) { results[at] = -5; return; }",
    "computed components": """ivec4 v = ivec4(1, 2, 3, 4); v[x & 3] = y; mat3 m = mat3(2.0); m[y] = vec3(x); m[x & 1][y] = 7.0;
        v.wy = v.xw; r = v.x + 5 * v.y + 25 * v.z + 125 * v.w + int(dot(m * vec3(1, 2, 3), vec3(1, 5, 25)));""",
}


@pytest.mark.parametrize("origin", ORIGINS)
@pytest.mark.parametrize("target", TARGETS)
def test_statements(runner, target, origin):
    cases = [
        f"void case{n}(int x, int y, int at) {{ int r = 0; {body} results[at] = r; }}"
        for n, body in enumerate(BODIES.values())
    ]
    calls = [f"counter = 1; case{n}(x, y, {n * 24} + y * 8 + x);" for n in range(len(BODIES))]
    main = f"void main() {{ int x = int(gl_LocalInvocationID.x), y = int(gl_WorkGroupID.y); {' '.join(calls)} }}"
    assert_translates(runner, target, FUNCTIONS + "\n".join(cases) + main, "comp", origin)


ASSEMBLY = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %id
OpExecutionMode %main LocalSize 8 1 1
OpDecorate %id BuiltIn LocalInvocationIndex
OpDecorate %array ArrayStride 4
OpDecorate %Block Block
OpMemberDecorate %Block 0 Offset 0
OpDecorate %results DescriptorSet 0
OpDecorate %results Binding 0
%void = OpTypeVoid
%function = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%int = OpTypeInt 32 1
%array = OpTypeRuntimeArray %uint
%Block = OpTypeStruct %array
%pBlock = OpTypePointer StorageBuffer %Block
%pWord = OpTypePointer StorageBuffer %uint
%pInput = OpTypePointer Input %uint
%results = OpVariable %pBlock StorageBuffer
%id = OpVariable %pInput Input
{constants}
%main = OpFunction %void None %function
%entry = OpLabel
%x = OpLoad %uint %id
{body}
%place = OpAccessChain %pWord %results %c0 %x
OpStore %place %result
OpReturn
OpFunctionEnd
"""
SHAPES = {
    "a loop left from inside a switch": """OpBranch %head
        %head = OpLabel
        %i = OpPhi %uint %c0 %entry %next %step
        OpLoopMerge %done %step None
        OpBranch %choose
        %choose = OpLabel
        %sum = OpIAdd %uint %i %x
        OpSelectionMerge %chosen None
        OpSwitch %sum %chosen 5 %leave 2 %skip
        %leave = OpLabel
        OpBranch %done
        %skip = OpLabel
        OpBranch %step
        %chosen = OpLabel
        OpBranch %step
        %step = OpLabel
        %by = OpPhi %uint %c2 %skip %c1 %chosen
        %next = OpIAdd %uint %i %by
        %more = OpULessThan %bool %next %c7
        OpBranchConditional %more %head %done
        %done = OpLabel
        %result = OpPhi %uint %i %leave %sum %step""",
    "a loop of one block whose phis swap": """OpBranch %head
        %head = OpLabel
        %a = OpPhi %uint %c1 %entry %b %head
        %b = OpPhi %uint %c7 %entry %a %head
        %i = OpPhi %uint %c0 %entry %next %head
        %next = OpIAdd %uint %i %c1
        %more = OpULessThan %bool %i %x
        OpLoopMerge %done %head None
        OpBranchConditional %more %head %done
        %done = OpLabel
        %scaled = OpIMul %uint %a %next
        %result = OpIAdd %uint %scaled %b""",
    "a switch of one case, and an early exit from an if": """OpSelectionMerge %done None
        OpSwitch %c0 %only
        %only = OpLabel
        %small = OpULessThan %bool %x %c5
        OpSelectionMerge %joined None
        OpBranchConditional %small %inside %joined
        %inside = OpLabel
        %one = OpIEqual %bool %x %c1
        OpBranchConditional %one %joined %rest
        %rest = OpLabel
        %two = OpIEqual %bool %x %c2
        OpBranchConditional %two %done %joined
        %joined = OpLabel
        %way = OpPhi %uint %c1 %only %c2 %inside %c3 %rest
        OpBranch %done
        %done = OpLabel
        %result = OpPhi %uint %c7 %rest %way %joined""",
    "operands of the other signedness": """%below = OpISub %int %x %c5
        %quotient = OpSDiv %uint %below %c2
        %shifted = OpShiftRightArithmetic %uint %quotient %c1
        %logical = OpShiftRightLogical %int %below %c7
        %less = OpSLessThan %bool %shifted %c0
        %result = OpSelect %uint %less %shifted %x""",
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("target", TARGETS)
def test_shapes_that_only_optimisers_make(runner, target, shape):
    constants = "\n".join(f"%c{number} = OpConstant %uint {number}" for number in range(8))
    assert_assembly_translates(runner, target, ASSEMBLY.format(constants=constants, body=SHAPES[shape]))


def fragment(body):
    return f"#version 450\nlayout(location = 0) in vec4 v; layout(location = 0) out vec4 o;\nvoid main() {{ {body} }}"


def test_long_chains_need_no_deep_recursion():
    branches = "".join(f"if (v.x < {number}.0) o = vec4({number}); else " for number in range(400)) + "o = v;"
    text = sw.to_hlsl(ORIGINS["glslang"](fragment(branches), "frag"))
    assert text.count("} else if (") == 399
    text = sw.to_hlsl(ORIGINS["spirv-opt"](fragment("vec4 s = v;" + "s = sin(s) + v;" * 1500 + "o = s;"), "frag"))
    assert text.count("sin(") == 1500 and max(map(len, text.splitlines())) < 400


def test_flow_that_is_not_structured_is_refused():
    body = """%small = OpULessThan %bool %x %c1
        OpBranchConditional %small %a %b
        %a = OpLabel
        OpBranch %b
        %b = OpLabel
        %result = OpIAdd %uint %x %c1"""
    text = ASSEMBLY.format(constants="%c0 = OpConstant %uint 0\n%c1 = OpConstant %uint 1", body=body)
    with pytest.raises(sw.CompileError, match="no OpSelectionMerge"):
        sw.to_hlsl(sw.Module.from_bytes(reference.assemble(text)))
