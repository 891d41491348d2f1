"""Compiling and running the HLSL of these tests."""

import tempfile
from pathlib import Path

import numpy as np
import reference

import shadewright as sw
from shadewright._guard import WORKING
from shadewright.api.pipeline import compile_or_raise
from shadewright.cli import dxc
from shadewright.cli.main import main

LATEST = "-fspv-target-env=vulkan1.3"


def module_of(source, profile="ps_6_8", flags=""):
    """As `shadewright dxc` compiles it, with the warnings left on the module."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "shader.hlsl")
        path.write_text(source)
        arguments = dxc.COMMAND.parse(["-spirv", "-T", profile, LATEST, *flags.split(), str(path)])
        with WORKING:
            return compile_or_raise([dxc.unit_of(arguments)])[0]


def valid(source, profile="ps_6_8", flags=""):
    environments = [flag.partition("=")[2] for flag in [LATEST, *flags.split()] if flag.startswith("-fspv-target-env")]
    loose = "--scalar-block-layout" if "dx-layout" in flags or "scalar-layout" in flags else "--relax-block-layout"
    return reference.validate(module_of(source, profile, flags).to_bytes(), loose, env=environments[-1])


def assembly(source, profile="ps_6_8", flags=""):
    return reference.disassemble(valid(source, profile, flags))


def errors_of(source, profile="ps_6_8", flags=""):
    try:
        module_of(source, profile, flags)
    except sw.CompileError as error:
        found = [diagnostic for diagnostic in error.diagnostics if diagnostic.severity == "error"]
        assert all(diagnostic.line for diagnostic in found)
        return [diagnostic.message for diagnostic in found]
    return []


def run_dxc(line):
    return main(["dxc", *line.split()])


def assert_values(runner, cases, prelude="", flags="", tolerance=1e-4):
    """Each case is HLSL that ends in an expression of up to four numbers, and the numbers.

    `one` is 1. It is known only at run time in the first pass, and is a constant in the second, to test folding.
    """
    for one in ("int(position.y) + 1", "1"):
        rows = []
        for row, (text, expected) in enumerate(cases):
            statements, _, result = text.rpartition(";")
            parts = ", ".join([f"(float{np.size(expected)})({result})", *["0"] * (4 - np.size(expected))])
            rows.append(f"if (row == {row}) {{ {statements}; return float4({parts}); }}")
        source = (
            f"{prelude}\nfloat4 main(float4 position : SV_Position) : SV_Target {{\n"
            f"const int row = int(position.x); const int one = {one}; const float f = one;\n"
            + "\n".join(rows)
            + "\nreturn -1; }"
        )
        pixels = runner.pixels(valid(source, flags=flags), len(cases))
        wrong = [
            (text, pixel.tolist(), expected)
            for (text, expected), pixel in zip(cases, pixels, strict=True)
            if not np.allclose(pixel[: np.size(expected)], np.ravel(expected), rtol=tolerance, atol=tolerance)
        ]
        assert not wrong, f"with one = {one}"


def assert_twins(runner, hlsl, glsl, stage="frag", flags=""):
    profile = {"frag": "ps_6_8", "comp": "cs_6_8", "vert": "vs_6_8"}[stage]
    expected = reference.glslang("#version 460\n" + glsl, stage)
    reference.assert_same_behaviour(runner, expected, valid(hlsl, profile, flags))
