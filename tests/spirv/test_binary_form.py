import random
import runpy
import subprocess
import sys

import pytest
import reference
from spirv_samples import GROUPS, ROOT, binary_of, fragment, words_of

import shadewright as sw
from shadewright import Decoration, Module, Op
from shadewright.spirv.forms import MAGIC


def module_of(*instructions):
    words = [MAGIC, 0x10000, 0, 20, 0]
    for op, *operands in instructions:
        words += [len(operands) + 1 << 16 | op, *operands]
    return binary_of(words)


@pytest.mark.parametrize("flags", [(), ("-g",), ("-gVS",)])
@pytest.mark.parametrize("order", "<>")
def test_comes_back_word_for_word(flags, order):
    binary = fragment(*flags)
    assert Module.from_bytes(binary_of(words_of(binary), order)).to_bytes() == binary


def test_unknown_opcodes_and_enumerants_are_kept_with_their_ids():
    binary = module_of((Op.Decorate, 7, 0x7654, 1, 2), (0x7ABC, 7, 9), (Op.TypePointer, 9, 0x7777, 7))
    module = Module.from_bytes(binary)
    assert module.to_bytes() == module.clone().to_bytes() == binary
    text = sw.disassemble(module)
    assert sw.assemble(text).to_bytes()[20:] == reference.assemble(text)[20:] == binary[20:]


def test_a_name_may_outlive_its_target():
    binary = module_of((Op.Name, 7, ord("x")), (Op.TypeBool, 1))
    assert Module.from_bytes(binary).to_bytes() == binary


def test_decoration_groups_show_on_their_targets():
    binary = reference.assemble(GROUPS)
    module = Module.from_bytes(binary)
    _, struct, _, a, b = module.globals
    assert a.has(Decoration.RelaxedPrecision) and b.has(Decoration.RelaxedPrecision)
    assert [struct.has(Decoration.RelaxedPrecision, member) for member in (0, 1)] == [False, True]
    assert module.to_bytes() == binary
    reference.validate(module.clone().to_bytes(), env="spv1.6")


STD450 = (Op.ExtInstImport, 2, *words_of(b"GLSL.std.450\0\0\0\0"))
BOOL = (Op.TypeBool, 1)


@pytest.mark.parametrize(
    ("instructions", "message"),
    [
        ([BOOL, (Op.TypeInt, 2, 32)], "word 7: OpTypeInt is damaged: it has 3 words and needs at least 4"),
        ([(Op.TypeInt, 2, 32, 1, 1)], "word 5: OpTypeInt is damaged: it has too many operands"),
        ([BOOL, (Op.FAdd, 1, 2, 1)], "word 7: OpFAdd is damaged"),
        ([(Op.Decorate, 1, Decoration.Binding), BOOL], "word 5: OpDecorate is damaged: the decoration's value"),
        ([(Op.Name, 1, 0x41414141), BOOL], "word 5: OpName is damaged: its string"),
        ([(Op.Extension, 0x41414141)], "its string has no end"),
        ([(Op.EntryPoint, 0, 1, 0x41414141), BOOL], "'name' is missing or cut short"),
        ([(Op.ExecutionMode, 1, sw.ExecutionMode.LocalSize, 1, 1), BOOL], "'z_size' is missing"),
        ([BOOL, (Op.ImageFetch, 1, 2, 1, 1, sw.ImageOperands.Lod)], "needs 1 more and has 0"),
        ([STD450, BOOL, (Op.ExtInst, 1, 3, 2, sw.Std450.Pow, 1)], "'y' is missing"),
        ([BOOL, BOOL], "word 7: %1 is defined twice"),
        ([BOOL, (Op.TypeVector, 2, 3, 4)], "word 7: %3 is used but never defined"),
        ([(Op.TypeBool, 20)], "word 5: %20 lies outside the id bound"),
        ([(Op.TypeRuntimeArray, 1, 1)], "word 5: the type %1 is used before its definition"),
        ([BOOL, (Op.Function, 1, 2, 0, 1)], "the module ends inside a function"),
    ],
)
def test_damage_is_refused_with_its_word_offset(instructions, message):
    with pytest.raises(sw.CompileError) as raised:
        Module.from_bytes(module_of(*instructions))
    assert message in str(raised.value)


@pytest.mark.parametrize("data", [b"", b"\x03\x02\x23\x07", b"not SPIR-V, but long enough.", module_of() + bytes(4)])
def test_what_is_no_module_is_refused(data):
    with pytest.raises(sw.CompileError, match="word [05]|word 1"):
        Module.from_bytes(data)


def test_a_module_with_a_word_changed_is_refused_or_kept():
    chance = random.Random(1)
    kept = 0
    for _ in range(300):
        words = words_of(fragment())
        at = chance.randrange(5, len(words))
        words[at] = chance.choice([0, words[at] + 1, words[at] ^ 1 << 16, chance.randrange(80)])
        try:
            module = Module.from_bytes(binary_of(words))
        except sw.CompileError:
            continue
        kept += 1
        assert len(module.to_bytes()) == 4 * len(words)
        assert sw.disassemble(module)
    assert 30 < kept < 270


@pytest.mark.parametrize("env", ["vulkan1.0", "vulkan1.3"])
def test_reading_and_writing_a_shader_leave_the_big_tables_unloaded(env):
    compute = reference.glslang("#version 450\nlayout(local_size_x = 4) in; void main() {}", "comp", env=env)
    script = """
import sys
from shadewright.spirv.graph import Module
from shadewright.spirv.requirements import declare_requirements
module = Module.from_bytes(sys.stdin.buffer.read())
declare_requirements(module)
module.clone().to_bytes()
print(*[name for name, each in sys.modules.items() if type(each) is type(sys)])  # a packed table is no module yet"""
    for binary in (fragment(env=env), compute):
        loaded = subprocess.run([sys.executable, "-c", script], input=binary, capture_output=True, check=True).stdout
        assert b"tables.forms" in loaded and b"tables.core" not in loaded and b"spirv.edit" not in loaded


def test_generated_files_are_current():
    generate = runpy.run_path(str(ROOT / "scripts/generate_spirv.py"))["generate"]
    for path, text in generate(reference.REFS / "include/spirv/unified1").items():
        assert (ROOT / "src/shadewright/spirv" / path).read_text() == text, f"run scripts/generate_spirv.py for {path}"
