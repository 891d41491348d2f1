"""What is compared. A route is one row."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import shadewright as sw
from bench.downloads import REFS
from bench.inputs import Shader
from bench.peers import shaderc, spirv_cross

SHADEWRIGHT = str(Path(sys.executable).with_name("shadewright"))
GLSLANG = str(REFS / "bin/glslang")


@dataclass(frozen=True)
class Route:
    """`ours` and `theirs` take what `prepare` makes of a shader. A list is a command line, with IN, OUT and STAGE."""

    name: str
    title: str
    peer: str
    goal: float
    ours: Callable[[Any], object] | list[str]
    theirs: Callable[[Any], object] | list[str]
    prepare: Callable[[Shader], Any] = lambda shader: shader
    lang: str = "glsl"


def _module(shader: Shader, optimize: bool = False) -> sw.Module:
    return sw.compile(shader.text, shader.lang, shader.stage, optimize=optimize)


def _binary(shader: Shader, optimize: bool = False) -> bytes:
    return shaderc(shader.text, shader.stage, shader.lang, optimize)


ROUTES = [
    Route(
        "process",
        "GLSL to SPIR-V, whole process",
        "glslang",
        5,
        [SHADEWRIGHT, "compile", "IN", "-o", "OUT"],
        [GLSLANG, "-V", "-R", "--amb", "--aml", "--quiet", "IN", "-o", "OUT"],
    ),
    Route("spirv", "GLSL to SPIR-V, in one process", "shaderc", 2, lambda s: _module(s).to_bytes(), _binary),
    Route(
        "hlsl", "HLSL to SPIR-V, in one process", "shaderc", 2, lambda s: _module(s).to_bytes(), _binary, lang="hlsl"
    ),
    Route(
        "optimize",
        "GLSL to SPIR-V with -O, in one process",
        "shaderc -O",
        3,
        lambda s: _module(s, True).to_bytes(),
        lambda s: _binary(s, True),
    ),
    Route(
        "glsl-hlsl",
        "GLSL to HLSL, in one process",
        "shaderc + SPIRV-Cross",
        2,
        lambda s: sw.to_hlsl(_module(s)),
        lambda s: spirv_cross(_binary(s), "hlsl"),
    ),
    Route(
        "spirv-hlsl",
        "SPIR-V to HLSL, in one process",
        "SPIRV-Cross",
        1,
        lambda data: sw.to_hlsl(sw.Module.from_bytes(data)),
        lambda data: spirv_cross(data, "hlsl"),
        _binary,
    ),
    Route(
        "spirv-glsl",
        "SPIR-V to GLSL, in one process",
        "SPIRV-Cross",
        1,
        lambda data: sw.to_glsl(sw.Module.from_bytes(data), version="460", vulkan=True),
        lambda data: spirv_cross(data, "glsl"),
        _binary,
    ),
    # No peer that Python can call writes WGSL, so the yardstick is the nearest job.
    Route(
        "spirv-wgsl",
        "SPIR-V to WGSL, in one process",
        "SPIRV-Cross writing GLSL",
        1,
        lambda data: sw.to_wgsl(sw.Module.from_bytes(data)),
        lambda data: spirv_cross(data, "glsl"),
        _binary,
    ),
]
