"""The defines, include folders and virtual folders that hold for one file."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from shadewright.api.pipeline import options_for
from shadewright.build.project import FILE_NAME, Project, load_project
from shadewright.front.hlsl.options import HlslOptions
from shadewright.front.options import Options
from shadewright.source.diagnostics import CompileError

TOOLS_CONFIG = "shadertoolsconfig.json"
Reader = Callable[[str], str | None]

_NEWEST_TARGET = "vulkan1.3"  # for a file that no project lists, so that no feature is refused
# Signs of HLSL that was written for FXC, whose rules are those before HLSL 2021.
_OLD_SUFFIXES = (".fx", ".fxh", ".vsh", ".psh", ".cginc", ".compute")
_OLD_WORDS = re.compile(
    r"technique\d*\s+\w+\s*[{<]|sampler_state|sampler(?:[123]D|CUBE)\b|tex(?:[123]D|CUBE)[a-z]*\s*\(|\)\s*:\s*COLOR\d?\b"
)
# Visual Studio allows comments and trailing commas.
_NOT_JSON = re.compile(r'("(?:[^"\\\n]|\\.)*")|//[^\n]*|/\*.*?\*/|,(?=\s*[}\]])', re.DOTALL)


@dataclass(frozen=True)
class Problem:
    """A fault in a settings file."""

    path: str
    line: int  # from 0
    message: str


@dataclass
class Settings:
    defines: dict[str, str] = field(default_factory=dict)
    include_dirs: list[str] = field(default_factory=list)
    virtual_dirs: dict[str, str] = field(default_factory=dict)
    project: Project | None = None
    problems: list[Problem] = field(default_factory=list)

    def options_for(self, path: str, language: str, text: str) -> Options:
        """`language` holds unless the project lists the file."""
        options = options_for(path, language, target_env=_NEWEST_TARGET)
        if self.project is not None:
            built = self.project.options_for_file(path)
            if _lists(self.project, path):
                options = built
            else:
                options.defines, options.include_dirs = built.defines, built.include_dirs
                options.virtual_dirs, options.opengl = built.virtual_dirs, built.opengl
        options.defines = {"__INTELLISENSE__": "1", **self.defines, **options.defines}
        options.include_dirs = [*options.include_dirs, *self.include_dirs]
        options.virtual_dirs = self.virtual_dirs | options.virtual_dirs
        if options.lang == "hlsl" and not options.hlsl_profile and options.hlsl is None:
            options.hlsl = _guess_hlsl_options(path, text)
        return options


def _lists(project: Project, path: str) -> bool:
    files = [os.path.join(project.root, source.file) for shader in project.shaders for source in shader.sources]
    return os.path.realpath(path) in [
        os.path.realpath(file) for file in files if os.path.basename(file) == os.path.basename(path)
    ]


def _guess_hlsl_options(path: str, text: str) -> HlslOptions:
    options = HlslOptions()
    options.has_16bit_types = "16_t" in text
    if path.lower().endswith(_OLD_SUFFIXES) or _OLD_WORDS.search(text):
        options.version = 2018
        options.old_semantics = options.allows_missing_return = True
    return options


def settings_for(path: str, read: Reader) -> Settings:
    """A nearer file's settings win over those further up."""
    settings = Settings()
    _read_project(settings, path, read)
    for folder in _folders_above(path):
        config = os.path.join(folder, TOOLS_CONFIG)
        text = read(config)
        try:
            if text is not None and _merge_tools_config(settings, folder, text):
                break
        except ValueError as error:
            settings.problems.append(Problem(config, getattr(error, "lineno", 1) - 1, str(error)))
    return settings


def _read_project(settings: Settings, path: str, read: Reader) -> None:
    for folder in _folders_above(path):
        config = os.path.join(folder, FILE_NAME)
        if (text := read(config)) is None:
            continue
        try:
            settings.project = _project(config, text)
        except CompileError as error:
            settings.problems += [Problem(config, max(each.line - 1, 0), each.message) for each in error.diagnostics]
        return


_project = lru_cache(maxsize=8)(load_project)


def _folders_above(path: str) -> Iterator[str]:
    while (folder := os.path.dirname(path)) != path:
        yield folder
        path = folder


def _merge_tools_config(settings: Settings, folder: str, text: str) -> bool:
    """Returns whether it is the topmost one."""
    config = json.loads(_NOT_JSON.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text.lstrip("\ufeff")))
    if not isinstance(config, dict):
        raise ValueError("expected an object")
    defines = _entry(config, "hlsl.preprocessorDefinitions", dict)
    folders = _entry(config, "hlsl.additionalIncludeDirectories", list)
    mappings = _entry(config, "hlsl.virtualDirectoryMappings", dict)
    if not all(isinstance(each, str) for each in [*folders, *mappings.values()]):
        raise ValueError("a folder must be a string")
    for name, value in defines.items():
        settings.defines.setdefault(
            name, "" if value is None else str(int(value) if isinstance(value, bool) else value)
        )
    settings.include_dirs += [_below(folder, each) for each in folders]
    for virtual, real in mappings.items():
        settings.virtual_dirs.setdefault("/" + virtual.replace("\\", "/").strip("/"), _below(folder, real))
    return config.get("root") is True


def _entry(config: dict[str, Any], key: str, kind: type) -> Any:
    value = config.get(key, kind())
    if not isinstance(value, kind):
        raise ValueError(f"'{key}' must be {'a list' if kind is list else 'an object'}")
    return value


def _below(folder: str, path: str) -> str:
    return os.path.normpath(os.path.join(folder, path.replace("\\", "/")))
