"""What a target's `discard`, atomics and printing lack is made up for, or refused."""

import numpy as np
import pytest
import reference
from targets import ENV, ORIGINS, TARGETS, assert_translates

import shadewright as sw

DEMOTING = ["hlsl", "hlsl-slang", "wgsl"]
FRAGMENT = """#version 450
layout(location = 0) out vec4 o;
void check(int x) { if (x > 5) discard; }
int climb(int x) { int turns = 0; while (x != 5) { x++; turns++; } return turns; }
void main() { int x = int(gl_FragCoord.x), n = 0; %s o = vec4(n + 1); }
"""
# Each ends only if a discarded invocation stays out of the loop.
ENDLESS = {
    "a caller's loop": "while (x != 5) { check(x); x++; n++; }",
    "a later loop": "if (x > 5) discard; do { n++; } while (x++ != 5); n--;",
    "a later callee's loop": "check(x); n = climb(x);",
    "its own loop": "for (;; x++, n++) { if (x == 5) break; if (x > 5) discard; }",
}


def without_discard(text):
    """The software driver ends a loop that runs too long and hides what helpers do, so they are made visible."""
    return text.replace("discard;", "")


@pytest.mark.parametrize("origin", ORIGINS)
@pytest.mark.parametrize("body", ENDLESS)
@pytest.mark.parametrize("target", DEMOTING)
def test_a_discarded_invocation_leaves_loops(runner, monkeypatch, target, body, origin):
    module = ORIGINS[origin](FRAGMENT % ENDLESS[body], "frag")
    assert runner.pixels(TARGETS[target](module, "frag"), 8)[:, 0].tolist() == [6, 5, 4, 3, 2, 1, 0, 0]
    if origin == "spirv-opt":  # what a discarded invocation finds in a phi is undefined
        return
    name = "to_wgsl" if target == "wgsl" else "to_hlsl"
    write = getattr(sw, name)
    monkeypatch.setattr(sw, name, lambda *given, **options: without_discard(write(*given, **options)))
    assert np.all(runner.pixels(TARGETS[target](module, "frag"), 8)[6:, 0] <= 2)


@pytest.mark.parametrize("body", ["check(x); for (int i = 0; i < 4; i++) n += x;", "n = climb(x); check(n);"])
def test_loops_that_need_no_guard_get_none(body):
    for origin in ORIGINS.values():
        assert "discarded" not in sw.to_hlsl(origin(FRAGMENT % body, "frag"))


COMPUTE = """#version 450
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 8) in;
layout(binding = 0, std430) coherent buffer Data { uint flag; uint total; uint parts[]; };
shared uint ticket;
void main() {
    uint me = gl_LocalInvocationIndex, group = gl_WorkGroupID.x + 8 * gl_WorkGroupID.y;
    %s
}"""
HANDED_OVER = {
    "the last workgroup sums": """parts[group] = me; memoryBarrierBuffer(); barrier();
        if (me == 0 && atomicAdd(flag, 1) == 7) total = parts[0] + parts[1];""",
    "a flag is awaited": """if (group == 0) { total = 5; memoryBarrierBuffer(); flag = 1; } barrier();
        while (flag == 0) {} parts[group] = total;""",
    "a lock": "barrier(); while (atomicExchange(ticket, 1) == 1) {} total++; if (me > 0) groupMemoryBarrier();",
    "an atomic that releases": """parts[me] = 1; if (atomicAdd(flag, 1, gl_ScopeDevice, gl_StorageSemanticsBuffer,
        gl_SemanticsAcquireRelease) == 7) total = parts[0];""",
}


@pytest.mark.parametrize("body", HANDED_OVER)
def test_wgsl_refuses_an_order_that_it_cannot_give(body):
    with pytest.raises(sw.CompileError, match=r":[89]:\d+: error: WGSL cannot express .*order"):
        sw.to_wgsl(sw.compile(COMPUTE % HANDED_OVER[body], stage="comp", target_env=ENV))


def test_coherent_memory_within_a_workgroup_is_translated(runner):
    body = """uint at = group * 8; parts[at + me] = me * 3; memoryBarrierBuffer(); barrier();
        uint sum = 0; for (uint i = me; i < 8; i++) sum += parts[at + i]; barrier(); parts[at + me] = sum;"""
    assert_translates(runner, "wgsl", COMPUTE % body, "comp")


def test_wgsl_waits_with_atomic_loads(runner):
    source = COMPUTE % "flag = 77; while (flag != 77) {} parts[group * 8 + me] = me;"
    assert "atomicLoad(&data.flag)" in sw.to_wgsl(sw.compile(source, stage="comp"))
    assert_translates(runner, "wgsl", source, "comp")


def test_an_atomic_that_orders_memory_gets_fences_in_hlsl(runner):
    source = COMPUTE % "atomicAdd(flag, me, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);"
    before, after = sw.to_hlsl(sw.compile(source, stage="comp", target_env=ENV)).split("InterlockedAdd")
    assert "DeviceMemoryBarrier();" in before and "DeviceMemoryBarrier();" in after
    assert_translates(runner, "hlsl", source, "comp")


PRINTING = r"""#version 450
#extension GL_EXT_debug_printf : require
void say(float x) { debugPrintfEXT("x = %f\n\t\"q\" \\ */ // ??/ \1777", x); }
void main() { say(gl_FragCoord.x); }
"""


@pytest.mark.parametrize("target", ["glsl", "hlsl"])
def test_printing_is_kept(target):
    def messages(binary):
        return [inst.string() for inst in sw.Module.from_bytes(binary).sources if "%f" in inst.string()]

    expected = reference.glslang(PRINTING, "frag")
    assert messages(TARGETS[target](sw.Module.from_bytes(expected), "frag")) == messages(expected) != []


@pytest.mark.parametrize("write", [sw.to_wgsl, sw.to_glsl])
def test_printing_is_refused_where_there_is_none(write):
    with pytest.raises(sw.CompileError, match=r":3:\d+: error: .* cannot express debug printing"):
        write(sw.compile(PRINTING, stage="frag"))


def test_a_macro_that_the_workgroup_size_cannot_follow_is_refused():
    text = """OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        OpExecutionModeId %main LocalSizeId %twice %one %one
        OpDecorate %size SpecId 3
        %void = OpTypeVoid
        %function = OpTypeFunction %void
        %uint = OpTypeInt 32 0
        %one = OpConstant %uint 1
        %size = OpSpecConstant %uint 4
        %twice = OpSpecConstantOp %uint IAdd %size %size
        %main = OpFunction %void None %function
        %entry = OpLabel
        OpReturn
        OpFunctionEnd"""
    hlsl = sw.to_hlsl(sw.Module.from_bytes(reference.assemble(text)))
    assert "LocalSize 8 1 1" in reference.disassemble(reference.glslang_hlsl(hlsl, "comp", env=ENV))
    with pytest.raises(reference.Refused, match="workgroup size depends"):
        reference.glslang_hlsl(hlsl, "comp", "-DSPEC_CONSTANT_3=2")
