"""The public functions. None changes the module that it is given, and each may be called from any thread.

This module stays uncompiled, so that `help()` and editors see its signatures. Compiled code takes only a true
bool for a switch, hence the conversions.
"""

from __future__ import annotations

import os

from shadewright._guard import WORKING
from shadewright._shim import TYPE_CHECKING, Any
from shadewright.api.pipeline import Unit, compile_or_raise, options_for
from shadewright.source.files import ConfinedLoader, load, read_file
from shadewright.spirv.graph import Module

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from typing import TypedDict, Unpack

    from shadewright.amdgpu.report import Report
    from shadewright.reflect.model import Reflection

    Path = str | os.PathLike[str]

    class MoreOptions(TypedDict, total=False):
        profile: str | None
        debug: bool
        loader: Callable[[str], str | None] | None

    class FileOptions(MoreOptions, total=False):
        lang: str | None
        stage: str | None
        entry: str
        defines: Mapping[str, object] | None
        include_dirs: Iterable[Path]
        target_env: str | None
        confine: bool


def compile(
    text: str | bytes,
    lang: str | None = None,
    stage: str | None = None,
    entry: str = "main",
    defines: Mapping[str, object] | None = None,
    include_dirs: Iterable[Path] = (),
    target_env: str | None = None,
    optimize: bool = False,
    *,
    path: Path = "<input>",
    **more: Unpack[MoreOptions],
) -> Module:
    """Compiles source text. Raises CompileError; warnings are left in `module.warnings`.

    `lang` defaults to "glsl", or to "hlsl" with a `profile` such as "ps_6_0". `stage` defaults to what `profile`,
    `path` or `#pragma shader_stage` says, or else to "frag". `path` names the text in messages. #include reads only
    below `include_dirs`, or through `loader(path) -> text or None`. `debug` keeps the source text and lines.
    """
    lang = lang or ("hlsl" if more.get("profile") else "glsl")
    unit = _unit(os.fspath(path), text, lang, stage, entry, defines, include_dirs, target_env, confine=True, **more)
    unit.fallback_stage = "" if unit.options.hlsl_profile else "frag"
    with WORKING:
        return compile_or_raise([unit], bool(optimize))[0]


def compile_file(path: Path, *, optimize: bool = False, **options: Unpack[FileOptions]) -> Module:
    """As `compile`, with the language and stage taken from the file's name unless given.

    #include may read any file; with `confine=True`, only those below `include_dirs`.
    """
    return compile_files([path], optimize=optimize, **options)[0]


def compile_files(paths: Iterable[Path], *, optimize: bool = False, **options: Unpack[FileOptions]) -> list[Module]:
    """Compiles the stages of one pipeline: they must fit together, and the locations and bindings assigned agree."""
    units = [_unit(path, read_file(path), **options) for path in _paths(paths)]
    with WORKING:
        return compile_or_raise(units, bool(optimize))


def _paths(paths: Iterable[Path]) -> list[str]:
    return [os.fspath(paths)] if isinstance(paths, (str, os.PathLike)) else [os.fspath(path) for path in paths]


def _unit(
    path: str,
    data: str | bytes,
    lang: str | None = None,
    stage: str | None = None,
    entry: str = "main",
    defines: Mapping[str, object] | None = None,
    include_dirs: Iterable[Path] = (),
    target_env: str | None = None,
    profile: str | None = None,
    debug: bool = False,
    loader: Callable[[str], str | None] | None = None,
    confine: bool = False,
) -> Unit:
    data = data if isinstance(data, (str, bytes)) else bytes(memoryview(data))
    options = options_for(path, lang or "", stage or "", profile or "", target_env or "", data)
    options.entry = entry or "main"
    options.debug = bool(debug)
    for name, value in (defines or {}).items():
        options.defines[name] = "1" if value is None else str(int(value) if isinstance(value, bool) else value)
    options.include_dirs = _paths(include_dirs or ())
    if loader is not None:
        options.loader = loader
        options.include_dirs = options.include_dirs or [""]
    elif not confine:
        options.loader = load
    elif options.include_dirs:
        options.loader = ConfinedLoader(options.include_dirs)
    return Unit(path, data, options)


def assemble(text: str, *, target_env: str | None = None, path: Path = "<input>") -> Module:
    """Reads SPIR-V assembly, as spirv-as does."""
    return compile(text, "spvasm", target_env=target_env, path=path)


def disassemble(module: Module, *, raw_ids: bool = False) -> str:
    """Writes SPIR-V assembly, as spirv-dis does. With `raw_ids`, ids are numbers and not names."""
    from shadewright.spirv.disassembler import disassemble

    with WORKING:
        return disassemble(module, raw_ids=bool(raw_ids))


def optimize(module: Module) -> Module:
    """Returns a smaller module that computes the same."""
    from shadewright.passes.optimize import optimize

    with WORKING:
        module.verify(True)  # before the copy, so that a message has this module's ids
        module = module.clone()
        optimize(module)
    return module


def reflect(module: Module, *, target: str | None = None, **target_options: Any) -> Reflection:
    """Describes the module's interface and buffer layouts; with `target`, also what translation renames or assigns."""
    from shadewright.api.reflection import reflect

    with WORKING:
        return reflect(module, target=target, **target_options)


def host_structs(module: Module, language: str) -> str:
    """Writes structs that match the module's buffers byte for byte, in "c", "csharp" or "numpy"."""
    from shadewright.reflect.structs import host_structs

    with WORKING:
        return host_structs(module, language)


def to_hlsl(
    module: Module,
    *,
    shader_model: str = "5.1",
    entry: str | None = None,
    flip_y: bool = False,
    clip_space: str | None = None,
) -> str:
    """Writes HLSL."""
    from shadewright.back.hlsl import to_hlsl

    with WORKING:
        return to_hlsl(module, shader_model=str(shader_model), entry=entry, flip_y=bool(flip_y), clip_space=clip_space)


def to_glsl(
    module: Module,
    *,
    version: str | int = "450",
    vulkan: bool = False,
    entry: str | None = None,
    flip_y: bool = False,
    clip_space: str | None = None,
) -> str:
    """Writes GLSL, or ESSL for a version such as "300es"."""
    from shadewright.back.glsl import to_glsl

    with WORKING:
        return to_glsl(
            module, version=str(version), vulkan=bool(vulkan), entry=entry, flip_y=bool(flip_y), clip_space=clip_space
        )


def to_wgsl(module: Module, *, entry: str | None = None, flip_y: bool = False, clip_space: str | None = None) -> str:
    """Writes WGSL."""
    from shadewright.back.wgsl import to_wgsl

    with WORKING:
        return to_wgsl(module, entry=entry, flip_y=bool(flip_y), clip_space=clip_space)


def to_amdgpu(module: Module, *, gpu: str = "gfx1030", wave: int | None = None, entry: str | None = None) -> Report:
    """Compiles to AMD machine code and reports on it. Needs the extra `amd`."""
    from shadewright.amdgpu import to_amdgpu

    with WORKING:
        return to_amdgpu(module, gpu=gpu, wave=wave, entry=entry)
