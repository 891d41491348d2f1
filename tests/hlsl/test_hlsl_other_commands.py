"""HLSL through `glslc`, `glslang` and `check`, and an unroll count on its way back to HLSL."""

from pathlib import Path

import pytest
import reference

import shadewright as sw
from shadewright.cli.main import main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("command", ["glslc -x hlsl -fshader-stage=frag", "glslang -V -D -S frag -e main"])
def test_code_written_for_glslang(command):
    Path("b.hlsl").write_text("float4 main(float4 v) : SV_Target { return v > 0 ? v : 1; }")
    assert main([*command.split(), "b.hlsl", "-o", "b.spv"]) == 0
    reference.validate(Path("b.spv").read_bytes(), env="vulkan1.0")


def test_syntax_only_stops_after_parsing():
    Path("b.fx").write_text("interface I { float f(); }; float g() { return missing; } technique11 T { pass { } }")
    assert main(["check", "--syntax-only", "b.fx"]) == 0 and main(["check", "-T", "lib_6_3", "b.fx"]) == 1


def test_an_unroll_count_comes_out_again():
    source = "float4 main(float4 v : A) : SV_Target { [unroll(4)] for (int i = 0; i < v.x; i++) v.y *= 2; return v; }"
    assert "[unroll(4)]" in sw.to_hlsl(sw.compile(source, "hlsl", "frag", target_env="vulkan1.2"))
