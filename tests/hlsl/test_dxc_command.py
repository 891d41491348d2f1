"""`shadewright dxc`, and the examples."""

from pathlib import Path

import pytest
import reference
from hlsl_cases import run_dxc

from shadewright.cli.main import main

EXAMPLES = Path(__file__).parents[2] / "examples"
SOURCE = (
    '#include "gain.hlsli"\nfloat4 shade(float4 v : A) : SV_Target { float2 cut = v; return cut.x * GAIN * EXTRA; }\n'
)
BASE = "-spirv -T ps_6_0 -E shade -I inc -D EXTRA=2 a.hlsl"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("inc").mkdir()
    Path("inc/gain.hlsli").write_text("#define GAIN 3\n")
    Path("a.hlsl").write_text(SOURCE)


def test_every_output_at_once_in_slash_form():
    assert (
        run_dxc("/spirv /Tps_6_0 /E shade /I inc /DEXTRA /Fo a.spv /Fc a.txt /Fh a.h /Vn code /MD /O3 /Zi a.hlsl") == 0
    )
    binary = reference.validate(Path("a.spv").read_bytes(), env="vulkan1.0")
    header = Path("a.h").read_text()
    assert header.startswith("const unsigned char code[]")
    assert bytes([int(word, 16) for word in header.partition("{")[2].rstrip("};\n").split(",")]) == binary
    assert 'OpEntryPoint Fragment %shade "shade"' in Path("a.txt").read_text()
    assert "gain.hlsli" in Path("a.d").read_text()


def test_assembly_goes_to_standard_output_and_warnings_to_standard_error(capsys):
    assert run_dxc(f"{BASE} -fspv-entrypoint-name=other -fspv-reflect") == 0
    output = capsys.readouterr()
    assert '"other"' in output.out and 'UserSemantic "A"' in output.out and "a.hlsl:2:55: warning" in output.err


def test_warnings_can_be_errors_or_hidden(capsys):
    assert run_dxc(f"{BASE} -no-warnings -Fo a.spv") == 0 and not capsys.readouterr().err
    assert run_dxc(f"{BASE} -WX -Fo b.spv") == 1 and not Path("b.spv").exists()


@pytest.mark.parametrize(("flags", "name"), [("-P", "a.i"), ("-P -Fi b.i", "b.i"), ("-P c.i", "c.i")])
def test_preprocessing(flags, name):
    assert run_dxc(f"-I inc {flags} a.hlsl") == 0
    assert "3 * EXTRA" in Path(name).read_text()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("-T ps_6_0 a.hlsl", "does not write DXIL"),
        ("-spirv a.hlsl", "name one with -T"),
        ("-spirv -T xs_6_0 a.hlsl", "unknown profile"),
        (f"{BASE} -HV 2020", "-HV takes one of"),
        (f"{BASE} -fvk-t-shift x 0", "whole numbers"),
        (f"{BASE} -fvk-use-dx-layout -fvk-use-gl-layout", "only one buffer layout"),
        (f"{BASE} -Fh a.h -Vn a;b", "C identifier"),
        (f"{BASE} -Fo a.hlsl", "a.hlsl"),
    ],
)
def test_wrong_calls(line, message, capsys):
    assert run_dxc(line) == 2
    assert message in capsys.readouterr().err and Path("a.hlsl").read_text() == SOURCE


def test_extensions_can_be_limited(capsys):
    Path("b.hlsl").write_text("float4 main(uint v : SV_ViewID) : SV_Target { return v; }")
    assert run_dxc("-spirv -T ps_6_1 b.hlsl -Fo b.spv -fspv-extension=KHR") == 0
    assert run_dxc("-spirv -T ps_6_1 b.hlsl -Fo b.spv -fspv-extension=SPV_KHR_ray_query") == 1
    assert "b.hlsl:1:8: error: this shader needs SPV_KHR_multiview" in capsys.readouterr().err


def test_registers_can_be_bound_one_by_one(capsys):
    Path("b.hlsl").write_text("Texture2D t : register(t5, space1); float4 main() : SV_Target { return t[0]; }")
    assert run_dxc("-spirv -T ps_6_0 b.hlsl -fvk-bind-register t5 1 7 2") == 0
    assert "Binding 7" in capsys.readouterr().out
    assert run_dxc("-spirv -T ps_6_0 b.hlsl -fvk-bind-register t5 0 7 2") == 1


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.hlsl")), ids=lambda path: path.name)
def test_examples(path):
    assert main(["compile", str(path), "-o", "out.spv"]) == 0
    reference.validate(Path("out.spv").read_bytes(), env="vulkan1.1")


def test_a_group_of_warnings_can_be_silenced():
    assert run_dxc(f"{BASE} -WX -Wno-conversion -Fo a.spv") == 0
    assert run_dxc(f"{BASE} -WX -Wno-unknown-attributes -Fo a.spv") == 1


def test_strict_floats(capsys):
    assert run_dxc(f"{BASE} -Gis -Fo a.spv -Fc -") == 0
    reference.validate(Path("a.spv").read_bytes(), env="vulkan1.0")
    assert "SignedZeroInfNanPreserve 32" in capsys.readouterr().out


def test_legacy_macro_expansion():
    Path("paste.hlsl").write_text(
        "#define SLOT 3\n#define AT(n) register(b##n)\ncbuffer C : AT(SLOT) { float4 c; };\n"
        "float4 main() : SV_Target { return c; }"
    )
    assert run_dxc("-spirv -T ps_6_0 paste.hlsl -Fo a.spv") == 1
    assert run_dxc("-spirv -T ps_6_0 paste.hlsl -Fo a.spv -flegacy-macro-expansion") == 0
    assert "Binding 3" in reference.disassemble(Path("a.spv").read_bytes())
