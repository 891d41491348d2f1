"""A module to the bytes of an output file."""

from __future__ import annotations

from shadewright._shim import TYPE_CHECKING, Final, final
from shadewright.api.names import stage_named, suffixes
from shadewright.spirv.graph import Module

if TYPE_CHECKING:
    from shadewright.back.bindings import Translation

# Each target, and the suffix of its files.
TARGETS: Final = {"spirv": "spv", "spvasm": "spvasm", "hlsl": "hlsl", "glsl": "glsl", "wgsl": "wgsl", "c": "h"}
TRANSLATED: Final = ("hlsl", "glsl", "wgsl")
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
    entry, flip_y, clip_space = target.entry, target.flip_y, target.clip_space
    if target.name == "hlsl":
        from shadewright.back.hlsl import translate as hlsl

        return hlsl(module, shader_model=target.shader_model, entry=entry, flip_y=flip_y, clip_space=clip_space)
    if target.name == "glsl":
        from shadewright.back.glsl import translate as glsl

        version, vulkan = target.glsl_version, target.glsl_vulkan
        return glsl(module, version=version, vulkan=vulkan, entry=entry, flip_y=flip_y, clip_space=clip_space)
    from shadewright.back.wgsl import translate as wgsl

    return wgsl(module, entry=entry, flip_y=flip_y, clip_space=clip_space)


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
