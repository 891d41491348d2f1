"""Control-flow analysis, chosen inlining, entry points and specialisation."""

import pytest
import reference
from generators.programs import generate

from shadewright.passes.entry import select_entry_point
from shadewright.passes.inline import inline_calls
from shadewright.passes.specialize import freeze_specialization
from shadewright.source.diagnostics import CompileError
from shadewright.spirv.flow import Flow, successors
from shadewright.spirv.graph import Module
from shadewright.spirv.spec import Op

SPECIALISED = """#version 450
layout(constant_id = 3) const int COUNT = 2;
layout(constant_id = 4) const float SCALE = 1.5;
const ivec2 SIZES = ivec2(COUNT + 1, COUNT > 2 ? 7 : 1).yx;
layout(location = 0) out vec4 colour;
void main() { float a[SIZES.y]; colour = vec4(a.length(), SIZES.x, SCALE, 1); }"""
TWO_ENTRIES = """
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %a "a"
OpEntryPoint GLCompute %b "b"
OpExecutionMode %a LocalSize 1 1 1
OpExecutionMode %b LocalSize 2 1 1
%void = OpTypeVoid
%Main = OpTypeFunction %void
%a = OpFunction %void None %Main
%in_a = OpLabel
OpReturn
OpFunctionEnd
%b = OpFunction %void None %Main
%in_b = OpLabel
OpReturn
OpFunctionEnd
"""


def reached_without(function, barred):
    reached = [label for label in function.body[:1] if label is not barred]
    for label in reached:
        reached += [target for target in set(successors(label)) if target is not barred and target not in reached]
    return reached


def test_dominance_is_as_defined():
    module = Module.from_bytes(reference.glslang(generate(1), "comp"))
    for function in module.functions:
        flow = Flow(function)
        assert {block.label for block in flow.tree} == set(reached_without(function, None))
        for block in flow.tree:
            avoiding = reached_without(function, block.label)
            assert all(block.dominates(other) == (other.label not in avoiding) for other in flow.tree)


@pytest.mark.parametrize("seed", range(3))
def test_only_the_chosen_calls_are_inlined(runner, seed):
    binary = reference.glslang(generate(seed), "comp")
    module = Module.from_bytes(binary)
    inline_calls(module, lambda caller, call: not call.args[0].name.startswith("trace"))
    assert [function.name for function in module.functions] == ["main", "trace(u1;"]
    reference.assert_same_behaviour(runner, binary, reference.validate(module.to_bytes()))


def test_freezing_sets_values_and_works_out_the_rest(runner):
    module = Module.from_bytes(reference.glslang(SPECIALISED, "frag"))
    freeze_specialization(module, {3: 5})
    assert not any(Op.SpecConstantTrue <= inst.op <= Op.SpecConstantOp for inst in module.globals)
    assert runner.pixels(reference.validate(module.to_bytes()), 1).tolist() == [[6, 7, 1.5, 1]]


@pytest.mark.parametrize(("values", "message"), [({9: 1}, "no specialisation constant 9"), ({3: 0.5}, "cannot hold")])
def test_freezing_refuses_wrong_values(values, message):
    with pytest.raises(CompileError, match=message):
        freeze_specialization(Module.from_bytes(reference.glslang(SPECIALISED, "frag")), values)


def test_one_entry_point_is_selected():
    module = Module.from_bytes(reference.assemble(TWO_ENTRIES))
    with pytest.raises(CompileError, match="no entry point 'c'; it has 'a', 'b'"):
        select_entry_point(module, "c")
    entry = select_entry_point(module, "b")
    assert module.functions == entry.args and [mode.words[1] for mode in module.modes] == [2]
    reference.validate(module.to_bytes())
