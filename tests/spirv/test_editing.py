import os
import re
import subprocess
import sys

import numpy as np
import pytest
import reference
from generators.routes import webgpu
from spirv_samples import FRAGMENT, GROUPS, ROOT, example, fragment

import shadewright as sw
from shadewright import Capability, Decoration, EditError, ImageOperands, Module, Op, StorageClass


@pytest.fixture
def editor():
    return Module.from_bytes(fragment()).edit()


def valid(editor, env="vulkan1.3"):
    return reference.validate(editor.module.to_bytes(), env=env)


def behaves_like(runner, editor, old, new):
    assert old in FRAGMENT
    reference.assert_same_behaviour(runner, reference.glslang(FRAGMENT.replace(old, new), "frag"), valid(editor))


def test_operands_by_their_grammar_names(editor):
    (sample,) = editor.walk(Op.ImageSampleImplicitLod)
    assert sample.coordinate.pointer is editor.find("uv")
    assert sample.result_type.component_count == 4 and sample.result_type.component_type.width == 32
    assert sample.sampled_image.pointer.storage_class == StorageClass.UniformConstant
    assert sample.image_operands is None and sample.bias is None and "coordinate" in dir(sample)
    assert sample in sample.coordinate.users and sample.parent.parent.name == "main"
    assert [value for value, _ in editor.walk(Op.Switch)[0].target] == [1, -7]
    root = next(node for node in editor.walk(Op.ExtInst) if node.op_name == "Sqrt")
    assert root.x.op_name == "FAbs"
    assert (editor.find("gain").value, editor.find("dim").value, editor.entry_points[0].name) == (1.5, False, "main")
    assert editor.module.to_bytes() == fragment()


def test_a_mask_follows_its_parameters(editor):
    (sample,) = editor.walk(Op.ImageSampleImplicitLod)
    b = editor.builder()
    one, two = b.constant(b.float_type(), 1), b.constant(b.float_type(), 2)
    sample.min_lod = two
    sample.bias = one
    assert sample.image_operands == ImageOperands.Bias | ImageOperands.MinLod and sample.inst.args[2:] == [
        one.inst,
        two.inst,
    ]
    valid(editor)
    assert Capability.MinLod in [node.capability for node in editor.walk(Op.Capability)]
    sample.image_operands |= ImageOperands.Nontemporal
    assert (sample.bias, sample.min_lod) == (one, two)
    sample.image_operands = "Bias|MinLod"
    sample.min_lod = None
    assert (sample.image_operands, sample.bias, two.users.count(sample)) == (ImageOperands.Bias, one, 0)
    valid(editor)
    assert Capability.MinLod not in [node.capability for node in editor.walk(Op.Capability)]


def test_insert_and_replace_all_uses(runner, editor):
    (sample,) = editor.walk(Op.ImageSampleImplicitLod)
    sample.replace_all_uses_with(sample.after().glsl.Fract(sample.result_type, sample))
    behaves_like(runner, editor, "texture(albedo, uv)", "fract(texture(albedo, uv))")


def test_a_condition_in_the_middle_of_a_block_keeps_phis_right(runner):
    editor = Module.from_bytes(reference.tool("spirv-opt", fragment(), "-O", "-o", "OUT")).edit()
    for label in editor.walk(Op.Label):
        if not label.walk(Op.LoopMerge):
            b = label.children[-1].before()
            with b.if_then(b.constant(b.bool_type(), False)):
                b.OpStore(editor.find("colour"), b.OpConstantNull(editor.find("colour").result_type.type))
    assert editor.walk(Op.Phi)
    behaves_like(runner, editor, "", "")


def test_cloning_a_function_leaves_the_original_free_to_go(runner, editor):
    shade = editor.functions[1]
    copy = shade.clone()
    for node in copy.walk(Op.FMul):
        node.operand_2 = node.operand_1
    shade.replace_all_uses_with(copy)
    shade.remove()
    editor.find("gain").remove()
    behaves_like(runner, editor, "* gain", "* sqrt(abs(x))")


def test_removing_a_variable_takes_it_from_the_interface(editor):
    uv = editor.find("uv")
    with pytest.raises(EditError, match="cannot remove <OpVariable %uv>: <OpLoad.* uses it"):
        uv.remove()
    (load,) = [user for user in uv.users if user.op == Op.Load]
    load.replace_all_uses_with(editor.builder().constant(load.result_type, (0.25, 0.5)))
    editor.remove([uv, load])
    assert "%uv" not in reference.disassemble(valid(editor))
    with pytest.raises(EditError, match="not in this module"):
        editor.walk(Op.Store)[0].pointer = uv


def test_globals_are_put_in_order(editor):
    b = editor.builder()
    editor.find("Scene").member_types[0].length = b.constant(b.uint_type(), 2)
    valid(editor)
    assert sw.reflect(editor.module).resource("scene").member("lights").type == "Light[2]"


def test_a_type_that_points_to_itself():
    b = sw.Builder()
    b.OpMemoryModel("PhysicalStorageBuffer64", "GLSL450")
    link = b.OpTypeStruct(b.uint_type()).with_decoration("Offset", 0, member=0)
    pointer = b.OpTypePointer(StorageClass.PhysicalStorageBuffer, link)
    b.OpTypeForwardPointer(pointer, StorageClass.PhysicalStorageBuffer)
    link.member_types = [pointer]
    valid(b.editor, "spv1.3")


def test_visit(editor):
    class Counter:
        loads = roots = others = 0

        def OpLoad(self, node):
            self.loads += 1

        def Sqrt(self, node):
            self.roots += 1

        def default(self, node):
            self.others += 1

    counter = Counter()
    editor.visit(counter)
    assert (counter.loads, counter.roots) == (reference.disassemble(fragment()).count("OpLoad"), 1)
    assert counter.loads + counter.roots + counter.others == len(editor.walk())


def test_decorations_of_every_kind_chain():
    b = sw.Builder(version=0x10400)
    struct = b.OpTypeStruct(b.float_type()).with_decoration("UserSemantic", "A", member=0).with_name("x", member=0)
    scope = b.constant(b.uint_type(), sw.Scope.Subgroup)
    group = b.OpDecorationGroup().with_decoration(Decoration.RelaxedPrecision)
    variable = b.variable("Private", struct).with_decoration(Decoration.UniformId, scope).with_group(group)
    struct.with_group(group, member=0)
    group.with_decoration(Decoration.Volatile)
    b.OpModuleProcessed("edited")
    text = reference.disassemble(valid(b.editor, "spv1.4"))
    assert all(
        op in text for op in ("OpMemberDecorateString", "OpDecorateId", "OpGroupDecorate", "OpGroupMemberDecorate")
    )
    assert variable.decoration("UniformId") is scope and scope.users == [variable]
    assert struct.decorations == [("UserSemantic", 0, ("A",)), ("RelaxedPrecision", 0, ()), ("Volatile", 0, ())]


def test_a_groups_decoration_can_leave_one_target():
    editor = sw.assemble(GROUPS).edit()
    editor.variables()[0].without_decoration(Decoration.RelaxedPrecision)
    again = Module.from_bytes(valid(editor, "spv1.6")).edit()
    assert [each.has_decoration("RelaxedPrecision") for each in again.variables()] == [False, True]


def test_types_and_constants_are_shared_but_structs_are_not(editor):
    b = editor.builder()
    real = editor.find("gain").result_type
    assert b.float_type() is real and b.constant(real, 0.5) is b.OpConstant(real, value="0x1p-1")
    assert b.OpTypeStruct(real) is not b.OpTypeStruct(real)
    assert b.array_type(real, 2, stride=4) is b.array_type(real, 2, stride=4) is not b.array_type(real, 2)


@pytest.mark.parametrize("type", [(16,), (64,), (16, "BFloat16KHR"), (8, "Float8E5M2EXT")])
def test_floats_of_every_format_read_back(type):
    b = sw.Builder()
    values = [0.0, -1.5, 2.0**-15, float("inf"), float("nan")]
    np.testing.assert_array_equal([b.constant(b.OpTypeFloat(*type), value).value for value in values], values)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        ("b.OpFAdd(real, x)", "OpFAdd: operand 'operand_2' is missing"),
        ("b.OpFAdd(real, x, 1.0)", "OpFAdd: operand 'operand_2' must be a node, not 1.0"),
        ("b.OpFAdd(x, x, x)", "OpFAdd: operand 'result_type' must be a type"),
        ("b.OpFAdd(real, x, x, x)", "OpFAdd: .* one operand too many"),
        ("b.OpFAdd(real, x, x, third=x)", "OpFAdd: operand 'third' is unknown"),
        ("b.OpFAdd(real, operand_1=[x, x])", "OpFAdd: operand 'operand_1' takes one value"),
        ("b.OpFNegate(real, sw.Builder().bool_type())", "OpFNegate: operand 'operand' .* not in this module"),
        ("b.glsl.Pow(real, x)", "OpExtInst Pow: operand 'y' is missing"),
        ("b.OpTypePointer('Privat', real)", "operand 'storage_class' .* did you mean 'Private'"),
        ("b.OpConstant(b.uint_type(), -1)", "OpConstant: operand 'value' cannot be -1"),
        ("b.OpConstant(b.uint_type(), 1.5)", "OpConstant: operand 'value' must be an integer"),
        ("b.OpFadd", "did you mean 'OpFAdd'"),
        ("b.access(editor.find('scene'), 2)", "operand 'indexes' has 2"),
        ("editor.builder().OpFAdd(real, x, x)", "OpFAdd belongs in a function"),
        ("x.coordinate", "OpSpecConstant has no operand 'coordinate'; it has value"),
        ("x.valeu = 1", "OpSpecConstant has no operand 'valeu'"),
        ("x.with_decoration('Binding')", "Binding on <OpSpecConstant %gain>: operand 'binding_point' is missing"),
        ("x.with_decoration('Offset', 0, member=1)", "has no member 1"),
        ("x.replace_all_uses_with(editor.find('dim'))", "cannot replace <OpSpecConstant %gain>, of type"),
        ("b.block('lost'); editor.module.to_bytes()", "%lost> was made but never begun"),
        ("b.function('f', real); editor.module.to_bytes()", "does not end in a branch or a return"),
    ],
)
def test_misuse_names_the_instruction_and_operand(editor, misuse, message):
    x = editor.find("gain")
    with pytest.raises((EditError, AttributeError), match=message):
        exec(misuse, {"sw": sw, "editor": editor, "b": editor.functions[0].after(), "x": x, "real": x.result_type})


def test_type_checkers_know_the_names(tmp_path):
    (tmp_path / "use.py").write_text(
        "from shadewright.spirv.edit.builder import Builder\n"
        "b = Builder()\n"
        "node = b.OpFAdd(b.float_type(), operand_1=b.glsl.Sqrt(b.float_type(), b.block()), operand_2=b.block())\n"
        "node.coordinate = node.result_type\n"
        "node.cordinate, b.OpFAd, node.inst.coordinate\n"
    )
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", "--config-file=", "use.py"]
    environment = {**os.environ, "MYPYPATH": str(ROOT / "src")}
    output = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout
    assert re.findall(r'use.py:(\d): error: [^\n]*?attribute "(\w+)"', output) == [
        ("5", "cordinate"),
        ("5", "OpFAd"),
        ("5", "coordinate"),
    ]
    assert "Found 3 errors" in output


def run_example(tmp_path, name, binary, *arguments):
    (tmp_path / "in.spv").write_bytes(binary)
    script = ROOT / "examples/editing" / f"{name}.py"
    subprocess.run([sys.executable, script, "in.spv", "out.spv", *arguments], cwd=tmp_path, check=True)
    return Module.from_bytes(reference.validate((tmp_path / "out.spv").read_bytes()))


def test_example_remap_bindings(tmp_path):
    resources = sw.reflect(run_example(tmp_path, "remap_bindings", fragment())).resources
    assert [(each.name, each.set, each.binding) for each in resources] == [("scene", 0, 0), ("albedo", 0, 1)]


def test_example_rename(tmp_path):
    (entry,) = sw.reflect(run_example(tmp_path, "rename", fragment(), "pixel")).entry_points
    assert (entry.name, sorted(entry.resources)) == ("pixel", ["u_albedo", "u_scene"])


@pytest.mark.parametrize("flag", ["-g", "-gVS"])
def test_example_strip_debug(runner, tmp_path, flag):
    binary = run_example(tmp_path, "strip_debug", fragment(flag)).to_bytes()
    assert not re.search("OpName|OpMemberName|OpLine|OpString|OpSource|Debug", reference.disassemble(binary))
    reference.assert_same_behaviour(runner, fragment(), binary)


def test_example_freeze_constants(runner, tmp_path):
    module = run_example(tmp_path, "freeze_constants", fragment(), "dim=true")
    assert not sw.reflect(module).specialization_constants
    behaves_like(runner, module.edit(), "dim = false", "dim = true")


def test_example_inject_counter(tmp_path):
    source = """#version 450
        layout(local_size_x = 8) in;
        layout(binding = 0) buffer B { uint values[]; };
        void main() { if (gl_LocalInvocationIndex < 3) values[gl_LocalInvocationIndex] = 9; }"""
    module = run_example(tmp_path, "inject_counter", reference.glslang(source, "comp", env="vulkan1.0"), "0", "1")
    webgpu()
    values, counters = example("build_compute")["run"](module, [bytes(16), bytes(12)], 2)
    assert np.frombuffer(values + counters, np.uint32).tolist() == [9, 9, 9, 0, 16, 6, 16]


def test_example_build_compute():
    webgpu()
    script = example("build_compute")
    module = script["square_roots"]()
    reference.validate(module.to_bytes(), env="vulkan1.1")
    (roots,) = script["run"](module, [(np.arange(100, dtype=np.float32) ** 2).tobytes()], 2)
    np.testing.assert_allclose(np.frombuffer(roots, np.float32), np.arange(100), rtol=1e-6)


def test_the_manuals_code_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shader.spv").write_bytes(fragment())
    scope = {}
    for page in ("editing.md", "reflection.md"):
        for code in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S):
            exec(code, scope)
    reference.validate((tmp_path / "edited.spv").read_bytes())
