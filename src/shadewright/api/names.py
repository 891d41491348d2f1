"""What file names, profiles and environment names stand for."""

from __future__ import annotations

import os

from shadewright._shim import Final
from shadewright.front.options import STAGES
from shadewright.source.diagnostics import UsageError

LANGUAGES: Final = ("glsl", "hlsl", "spirv", "spvasm")
_LANGUAGE_SUFFIXES: Final = {
    "spv": "spirv",
    "spvasm": "spvasm",
    "hlsl": "hlsl",
    "hlsli": "hlsl",
    "fx": "hlsl",
    "fxh": "hlsl",
    "cginc": "hlsl",
    "compute": "hlsl",
    "usf": "hlsl",
    "ush": "hlsl",
}
# Direct3D's names, which are also the first part of a profile.
_SHORT_STAGES: Final = {
    "vs": "vert",
    "hs": "tesc",
    "ds": "tese",
    "gs": "geom",
    "as": "task",
    "ms": "mesh",
    "ps": "frag",
    "cs": "comp",
}
_LONG_STAGES: Final = {
    "fs": "frag",
    "vertex": "vert",
    "tesscontrol": "tesc",
    "tesseval": "tese",
    "geometry": "geom",
    "fragment": "frag",
    "compute": "comp",
    "raygen": "rgen",
    "intersect": "rint",
    "anyhit": "rahit",
    "closest": "rchit",
    "miss": "rmiss",
    "callable": "rcall",
}
_STAGE_SUFFIXES: Final = {"vsh": "vert", "psh": "frag", "fsh": "frag"}
# The SPIR-V version of each target environment.
ENVIRONMENTS: Final = {
    "vulkan1.0": 0x10000,
    "vulkan1.1": 0x10300,
    "vulkan1.1spv1.4": 0x10400,
    "vulkan1.2": 0x10500,
    "vulkan1.3": 0x10600,
    "vulkan1.4": 0x10600,
    "opengl": 0x10000,
    "opengl4.5": 0x10000,
    "spv1.0": 0x10000,
    "spv1.1": 0x10100,
    "spv1.2": 0x10200,
    "spv1.3": 0x10300,
    "spv1.4": 0x10400,
    "spv1.5": 0x10500,
    "spv1.6": 0x10600,
}


def unknown(what: str, name: str, known: list[str]) -> UsageError:
    return UsageError(f"unknown {what} '{name}'; choose from {', '.join(known)}")


def suffixes(path: str) -> list[str]:
    return os.path.basename(path).lower().split(".")[1:]


def language_of(path: str, text: str | bytes = "") -> str:
    """Both languages use `.vsh` and `.psh`, so there the text decides, if it is given."""
    suffix = "".join(suffixes(path)[-1:])
    if text and suffix in ("vsh", "psh"):
        code = (text if isinstance(text, str) else text.decode("latin-1")).replace(" ", "").replace("\t", "")
        return "glsl" if "#version" in code or "gl_" in code else "hlsl"
    return _LANGUAGE_SUFFIXES.get(suffix, "glsl")


def stage_named(name: str) -> str:
    """The key of STAGES for any usual name of a stage, or ""."""
    return name if name in STAGES else _SHORT_STAGES.get(name) or _LONG_STAGES.get(name, "")


def stage_of(path: str) -> str:
    """From `a.frag`, `a.frag.glsl` or `a.ps.hlsl`, or ""."""
    before, last = ["", "", *suffixes(path)][-2:]
    return stage_named(last) or stage_named(before) or _STAGE_SUFFIXES.get(last, "")


def stage_of_profile(profile: str) -> str:
    """From `ps_6_0`; a library has no stage."""
    parts = profile.split("_")
    numbered = len(parts) == 3 and parts[1].isdigit() and profile.isascii() and len(profile) < 12
    if not numbered or (parts[0] != "lib" and parts[0] not in _SHORT_STAGES):
        raise UsageError(f"unknown profile '{profile}'; write it like ps_6_0, vs_5_1 or lib_6_3")
    return _SHORT_STAGES.get(parts[0], "")
