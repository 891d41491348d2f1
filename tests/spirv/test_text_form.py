import random

import pytest
import reference
from spirv_samples import GROUPS, canonical, fragment

from shadewright import CompileError, Module
from shadewright.spirv.assembler import assemble
from shadewright.spirv.disassembler import disassemble
from shadewright.spirv.graph import Inst
from shadewright.spirv.spec import Op
from shadewright.spirv.words import number_words

TYPES = {
    "half": "OpTypeFloat 16",
    "float": "OpTypeFloat 32",
    "double": "OpTypeFloat 64",
    "bfloat": "OpTypeFloat 16 BFloat16KHR",
    "e4m3": "OpTypeFloat 8 Float8E4M3EXT",
    "e5m2": "OpTypeFloat 8 Float8E5M2EXT",
    **{
        f"{'ui'[signed]}{width}": f"OpTypeInt {width} {signed}" for width in (7, 8, 16, 32, 48, 64) for signed in (0, 1)
    },
}


def constants(literals):
    types = "".join(f"%{name} = {type}\n" for name, type in TYPES.items())
    return types + "".join(f"%c{index} = OpConstant %{literal}\n" for index, literal in enumerate(literals))


def agree(text):
    """We assemble it as spirv-as does, and both read our text for it back."""
    expected = reference.assemble(text)
    module = assemble(text)
    assert canonical(module.to_bytes()) == canonical(expected)
    ours = disassemble(module)
    assert canonical(reference.assemble(ours)) == canonical(assemble(ours).to_bytes()) == canonical(expected)


@pytest.mark.parametrize("flags", [(), ("-g",), ("-gVS",)])
def test_shaders_pass_between_our_tools_and_khronos(flags):
    agree(reference.disassemble(fragment(*flags)))
    module = Module.from_bytes(fragment(*flags))
    assert assemble(disassemble(module, raw_ids=True)).to_bytes()[20:] == fragment(*flags)[20:]


def test_decoration_groups():
    agree(GROUPS)


def test_spellings_of_numbers():
    floats = (
        "0 -0 1 -2.5 .5 5. 0.1 0.9999 1e-7 1E2 3e-50 0x1p0 0x1.8p+1 -0x0.08p-3 0x1.fffffffffffffp+0 0x1p-140 0x1p+200"
    )
    literals = [
        f"{type} {text}" for type in list(TYPES)[:6] for text in floats.split()[: 16 if type == "e4m3" else None]
    ]
    literals += ["float 0x1.8p+128", "float -0x1p+128", "half 0x1.004p+16", "double 0x1.8p+1024", "e4m3 448"]
    literals += ["float 16777217.0000000001", "float 3.4028235e38", "double 4.9e-324", "half 65504"]
    literals += ["i8 -128", "i8 0xff", "u8 255", "i16 0x8000", "i32 010", "i32 -0x10", "u32 0xFFFFFFFF", "i48 -1"]
    literals += ["i64 -9223372036854775808", "u64 18446744073709551615", "i7 -64"]
    agree(constants(literals))


def test_any_bits_survive_the_text():
    chance = random.Random(2)
    module = assemble(constants([]))
    for type in list(module.globals):
        width = type.words[0]
        for bits in range(256) if width == 8 else [chance.getrandbits(width) for _ in range(200)]:
            module.globals.append(Inst(Op.Constant, type, [], number_words(bits, width)))
    text = disassemble(module, raw_ids=True)
    assert reference.assemble(text)[20:] == assemble(text).to_bytes()[20:] == module.to_bytes()[20:]


def test_strings_raw_words_and_wide_switches():
    agree("""
        !0x00020011 !1 ; a capability
        OpMemoryModel !0 1
        %s = OpString "a\\"b\\\\c ; no comment\\q
        é"
        OpName %12 "12"  OpName %x "" OpName %long "12"
        %long = OpTypeInt 64 1
        %12 = OpTypeInt 64 0
        %x = OpConstant !12 !5 !6
        %y = OpSpecConstantOp %long CompositeExtract %x 1 2
        %f = OpFunction %long Inline|Pure %long
        %entry = OpLabel
        %z = OpLoad %long %x Volatile|Aligned|MakePointerVisible 8 %x
        OpSwitch %z %entry -1 %entry 0x100000000 %entry
        OpFunctionEnd""")


@pytest.mark.parametrize("name", ["caf\udce9", "one\r\ntwo"])
def test_strings_that_a_text_file_cannot_hold(name):
    module = assemble("%1 = OpTypeBool")
    module.globals[0].name = name
    text = disassemble(module)
    assert assemble(text).globals[0].name == Module.from_bytes(reference.assemble(text)).globals[0].name == name


def test_friendly_names():
    text = disassemble(Module.from_bytes(fragment()))
    for line in [
        "%v4float = OpTypeVector %float 4",
        "%float_0_5 = OpConstant %float 0.5",
        "%uv = OpVariable %_ptr_Input_v2float",
    ]:
        assert line in text


def test_the_version_comes_from_the_header_unless_given():
    text = disassemble(Module(0x10300))
    assert [assemble(text).version, assemble(text, version=0x10100).version, assemble("").version] == [
        0x10300,
        0x10100,
        0x10600,
    ]


@pytest.mark.parametrize(
    ("line", "column", "message"),
    [
        ("OpCapabilty Shader", 1, "did you mean 'OpCapability'"),
        ("OpCapability Shadr", 14, "did you mean 'Shader'"),
        ("OpCapability", 1, "lacks its operand 'capability'"),
        ("OpCapability Shader Shader", 21, "one operand too many"),
        ("OpTypeBool", 1, "has a result"),
        ("%a = OpReturn", 1, "has no result"),
        ("%a = OpConstant %u 256", 20, "does not fit a 8-bit unsigned"),
        ("%a = OpConstant %u -1", 20, "does not fit"),
        ("%a = OpConstant %u 1.5", 20, "not a number of this type"),
        ("%a = OpConstant %f 1e39", 20, "too large"),
        ("%a = OpConstant %f nan", 20, "not a number"),
        ("%a = OpConstant %a 1", 20, "needs an integer or floating-point type"),
        ("%a = OpTypeVector 3 3", 19, "expected an id"),
        ("%a = OpTypeVector %nothing 3", 6, "%nothing is used but never defined"),
        ("%u = OpTypeBool", 6, "%u is defined twice"),
        ("%a = OpExtInst %f %f Sqrt %f", 19, "not the result of an earlier OpExtInstImport"),
        ('OpName %u "open', 11, "no closing quote"),
        ("OpUnknown(9999, 3) 1", 1, "has 2 words"),
        ("%a =", 5, "expected an instruction"),
    ],
)
def test_errors_are_located(line, column, message):
    with pytest.raises(CompileError) as raised:
        assemble(f"%u = OpTypeInt 8 0\n%f = OpTypeFloat 32\n{line}", "a.spvasm")
    (error,) = raised.value.diagnostics
    assert (error.file, error.line, error.column) == ("a.spvasm", 3, column)
    assert message in error.message


def test_words_to_spare_survive_the_text():
    module = assemble("OpUnknown(71, 5) %t 6 4 9\n%t = OpTypeBool")
    assert "OpUnknown(71, 5) %bool 6 4 9" in disassemble(module)
    assert assemble(disassemble(module)).to_bytes() == module.to_bytes()


def test_comments_do_not_change_the_numbering():
    assert assemble("%a = OpTypeBool ; id %1").to_bytes() == assemble("%a = OpTypeBool").to_bytes()


def test_each_faulty_instruction_gets_one_error():
    with pytest.raises(CompileError) as raised:
        assemble("OpCapability A B C\n%t = OpTypeFloat\n%c = OpConstant %t 1\n%a = OpNope %b 1\nOpReturn")
    assert [error.line for error in raised.value.diagnostics] == [1, 2, 4]
