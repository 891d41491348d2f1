"""What is compared. A route is one row."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import shadewright as sw
from bench import peers

# A command line, or several with && between them, or a function of the input and its stage.
Side = str | Callable[[Any, str], object]


@dataclass(frozen=True)
class Route:
    """In a command line, IN is the input file, STAGE and PROFILE its stage, and OUT.* are files to write."""

    name: str
    work: str
    given: str  # "glsl" or "hlsl"; or "spirv" or "spvasm", which the peers make from the GLSL
    ours: Side
    peer: str = ""
    theirs: Side | None = None
    goal: float = 0

    @property
    def title(self) -> str:
        return f"{self.work}, {'whole process' if isinstance(self.ours, str) else 'in one process'}"

    @property
    def lang(self) -> str:
        return "hlsl" if self.given == "hlsl" else "glsl"


def _compile(lang: str, optimize: bool = False) -> Side:
    return lambda text, stage: sw.compile(text, lang, stage, optimize=optimize).to_bytes()


def _translate(lang: str, function: str) -> Side:
    return lambda text, stage: getattr(sw, function)(sw.compile(text, lang, stage))


def _from_binary(function: str, *arguments: str, **options: object) -> Side:
    return lambda data, _: getattr(sw, function)(sw.Module.from_bytes(data), *arguments, **options)


def _format(text: str, _: str) -> str:
    return importlib.import_module("shadewright.format").format_source(text)


def _shaderc(lang: str, optimize: bool = False) -> Side:
    return lambda text, stage: peers.shaderc(text, stage, lang, optimize)


def _cross(to: str) -> Side:
    return lambda data, _: peers.spirv_cross(data, to)


def _shaderc_and_cross(lang: str, to: str) -> Side:
    return lambda text, stage: peers.spirv_cross(peers.shaderc(text, stage, lang), to)


GLSLANG = "glslang -V -R --amb --aml --quiet IN -o OUT.spv"
GLSLANG_HLSL = "glslang -V -D -e main -S STAGE --amb --aml --quiet IN -o OUT.spv"
GLSLC = "glslc -fauto-bind-uniforms -fauto-map-locations IN -o OUT.spv"
CROSS_HLSL = "spirv-cross --hlsl --shader-model 51 IN --output OUT.hlsl"
CROSS_GLSL = "spirv-cross --version 460 -V IN --output OUT.glsl"
COMPILE = "shadewright compile IN -o"
NAGA = "naga, which only parses and validates"

# fmt: off
ROUTES = [
    Route("process", "GLSL to SPIR-V", "glsl", f"{COMPILE} OUT.spv", "glslang", GLSLANG, 5),
    Route("hlsl-process", "HLSL to SPIR-V", "hlsl", f"{COMPILE} OUT.spv", "glslang -D", GLSLANG_HLSL, 2),
    Route("spirv", "GLSL to SPIR-V", "glsl", _compile("glsl"), "shaderc", _shaderc("glsl"), 2),
    Route("optimize", "GLSL to SPIR-V with -O", "glsl", _compile("glsl", True),
          "shaderc -O", _shaderc("glsl", True), 3),
    Route("hlsl", "HLSL to SPIR-V", "hlsl", _compile("hlsl"), "shaderc", _shaderc("hlsl"), 3),
    Route("glsl-hlsl", "GLSL to HLSL", "glsl", _translate("glsl", "to_hlsl"),
          "shaderc + SPIRV-Cross", _shaderc_and_cross("glsl", "hlsl"), 2),
    Route("spirv-hlsl", "SPIR-V to HLSL", "spirv", _from_binary("to_hlsl"), "SPIRV-Cross", _cross("hlsl"), 1),
    Route("spirv-glsl", "SPIR-V to GLSL", "spirv", _from_binary("to_glsl", version="460", vulkan=True),
          "SPIRV-Cross", _cross("glsl"), 1),

    # No peer that Python can call writes WGSL, so the yardstick is the nearest job.
    Route("spirv-wgsl", "SPIR-V to WGSL", "spirv", _from_binary("to_wgsl"), "SPIRV-Cross writing GLSL", _cross("glsl")),
    Route("hlsl-glsl", "HLSL to GLSL", "hlsl", _translate("hlsl", "to_glsl"),
          "shaderc + SPIRV-Cross", _shaderc_and_cross("hlsl", "glsl")),
    Route("naga", "GLSL to SPIR-V", "glsl", _compile("glsl"), NAGA, peers.naga),
    Route("assemble", "Assemble", "spvasm", lambda text, _: sw.assemble(text).to_bytes(),
          "SPIRV-Tools", lambda text, _: peers.assemble(text)),
    Route("disassemble", "Disassemble", "spirv", _from_binary("disassemble"),
          "SPIRV-Tools", lambda data, _: peers.disassemble(data)),
    Route("reflect", "Reflect SPIR-V as JSON", "spirv",
          lambda data, _: sw.reflect(sw.Module.from_bytes(data)).to_json(), "SPIRV-Cross", _cross("json")),
    Route("structs", "Host structs from SPIR-V", "spirv", _from_binary("host_structs", "c")),
    Route("format", "Format", "glsl", _format),
    Route("isa", "SPIR-V to AMD code", "spirv", _from_binary("to_amdgpu")),

    Route("optimize-process", "GLSL to SPIR-V with -O", "glsl", f"{COMPILE} OUT.spv -O", "glslc -O", f"{GLSLC} -O"),
    Route("glsl-hlsl-process", "GLSL to HLSL", "glsl", f"{COMPILE} OUT.hlsl",
          "glslang + spirv-cross", f"{GLSLANG} && {CROSS_HLSL.replace('IN', 'OUT.spv')}"),
    Route("spirv-hlsl-process", "SPIR-V to HLSL", "spirv", f"{COMPILE} OUT.hlsl", "spirv-cross", CROSS_HLSL),
    Route("spirv-wgsl-process", "SPIR-V to WGSL", "spirv", f"{COMPILE} OUT.wgsl"),
    Route("assemble-process", "Assemble", "spvasm", f"{COMPILE} OUT.spv", "spirv-as", "spirv-as IN -o OUT.spv"),
    Route("disassemble-process", "Disassemble", "spirv", f"{COMPILE} OUT.spvasm",
          "spirv-dis", "spirv-dis IN -o OUT.spvasm"),
    Route("reflect-process", "Reflect SPIR-V as JSON", "spirv", "shadewright reflect IN",
          "spirv-cross", "spirv-cross IN --reflect"),
    Route("check-process", "Check GLSL", "glsl", "shadewright check IN",
          "glslang, which checks Vulkan's rules only as it compiles", GLSLANG),
    Route("structs-process", "Host structs from SPIR-V", "spirv", "shadewright structs IN"),
    Route("graph-process", "Graph of SPIR-V as DOT", "spirv", "shadewright graph IN"),
    Route("format-process", "Format", "glsl", "shadewright format -", "clang-format", "clang-format"),
    Route("isa-process", "SPIR-V to AMD code", "spirv", "shadewright isa IN"),

    Route("glslc", "As glslc", "glsl", f"shadewright {GLSLC}", "glslc", GLSLC),
    Route("glslang", "As glslang", "glsl", f"shadewright {GLSLANG}", "glslang", GLSLANG),
    Route("dxc", "As dxc", "hlsl", "shadewright dxc -spirv -T PROFILE IN -Fo OUT.spv"),
    Route("spirv-cross", "As spirv-cross, to GLSL", "spirv", f"shadewright {CROSS_GLSL}", "spirv-cross", CROSS_GLSL),
]
# fmt: on
