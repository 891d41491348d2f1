"""A module to the bytes of an output file."""

from __future__ import annotations

from shadewright._shim import TYPE_CHECKING, Final, final
from shadewright.api.names import stage_named, suffixes
from shadewright.spirv.graph import Module

if TYPE_CHECKING:
    from shadewright.back.bindings import Translation

# Each folder of `back`, with its own settings: their names in Target, and as options of its `translate`.
_BACK_ENDS: Final[dict[str, dict[str, str]]] = {
    "hlsl": {"shader_model": "shader_model"},
    "glsl": {"glsl_version": "version", "glsl_vulkan": "vulkan"},
    "wgsl": {},
}
_SHARED_SETTINGS: Final = {"entry": "entry", "flip_y": "flip_y", "clip_space": "clip_space"}
TRANSLATED: Final = list(_BACK_ENDS)
# Each target, and the suffix of its files.
TARGETS: Final = {"spirv": "spv", "spvasm": "spvasm", **{name: name for name in TRANSLATED}, "c": "h"}
_OTHER_SUFFIXES: Final = {"c": "c", "cpp": "c", "hpp": "c", "inc": "c", "essl": "glsl"}


@final
class Target:
    def __init__(self, name: str) -> None:
        self.name = name  # a key of TARGETS
        self.entry: str | None = None
        self.shader_model = "5.1"
        self.glsl_version = "450"
        self.glsl_vulkan = False
        self.flip_y = False
        self.clip_space: str | None = None


def targets_with(setting: str) -> list[str]:
    """Those to which an attribute of Target means something."""
    return [name for name, own in _BACK_ENDS.items() if setting in own or setting in _SHARED_SETTINGS]


def target_of(path: str) -> str:
    """The target that an output file's name asks for."""
    suffix = "".join(suffixes(path)[-1:])
    for name, own in TARGETS.items():
        if suffix == own:
            return name
    return "glsl" if stage_named(suffix) else _OTHER_SUFFIXES.get(suffix, "spirv")


def emit(module: Module, target: Target, label: str) -> bytes:
    """May use the module up. `label`, such as the source's file name, names the array of the C target."""
    if target.name == "spirv":
        return module.to_bytes()
    return _text(module, target, label).encode("utf-8", "surrogateescape")


def translate(module: Module, target: Target) -> Translation:
    """For the targets in TRANSLATED. Uses the module up."""
    settings = _SHARED_SETTINGS | _BACK_ENDS[target.name]
    back_end = __import__(f"shadewright.back.{target.name}", fromlist=["translate"])
    translation: Translation = back_end.translate(
        module, **{option: getattr(target, setting) for setting, option in settings.items()}
    )
    return translation


def _text(module: Module, target: Target, label: str) -> str:
    if target.name in TRANSLATED:
        return translate(module, target).text
    if target.name == "c":
        array = c_array(module.to_bytes(), c_identifier(label) + "_spv")
        return f"#pragma once\n#include <stdint.h>\n\nstatic {array}"
    from shadewright.spirv.disassembler import disassemble

    return disassemble(module)


def c_identifier(text: str) -> str:
    name = "".join([c if c.isascii() and c.isalnum() else "_" for c in text])
    return name if name[:1].isalpha() or name[:1] == "_" else "shader_" + name


def c_array(binary: bytes, name: str) -> str:
    return f"const uint32_t {name}[] = {{\n{hex_words(binary, '    ')}\n}};\n"


def hex_words(binary: bytes, indent: str = "") -> str:
    """The words with commas between them, eight to a line."""
    words = [f"0x{binary[at : at + 4][::-1].hex()}" for at in range(0, len(binary), 4)]
    return ",\n".join([indent + ",".join(words[at : at + 8]) for at in range(0, len(words), 8)])
