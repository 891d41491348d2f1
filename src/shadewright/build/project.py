"""Reads `shaders.toml`. The format is stored in users' projects: a key, once released, keeps its meaning.

Paths stay relative to the project's folder, so that no output depends on where the project lies.
"""

from __future__ import annotations

import os

from shadewright._shim import TYPE_CHECKING, Any
from shadewright.api.names import ENVIRONMENTS, LANGUAGES
from shadewright.api.pipeline import options_for
from shadewright.api.targets import TARGETS, targets_with
from shadewright.build.document import Value, parse
from shadewright.front.options import STAGES, Options
from shadewright.source.diagnostics import Diagnostic, UsageError
from shadewright.source.files import decode, read_file

if TYPE_CHECKING:
    from collections.abc import Iterable

    Setting = str | int | float | bool  # of a macro: true is 1, and false leaves it undefined
    Variant = dict[str, Setting]

FILE_NAME = "shaders.toml"
FORMAT = 1
MAX_COMBINATIONS = 1 << 20

_INHERITED = ("defines", "include_dirs", "target_env", "optimize", "debug")
PROJECT_KEYS = ("format", "output", "virtual_dirs", "targets", "shaders", *_INHERITED)
SHADER_KEYS = ("sources", "matrix", "exclude", "targets", *_INHERITED)
SOURCE_KEYS = ("file", "lang", "stage", "entry", "profile")
TARGET_OPTIONS = {"shader_model": str, "glsl_version": str, "glsl_vulkan": bool, "flip_y": bool, "clip_space": str}


class Source:
    """One stage of a shader. Whatever is "" comes from the file's name."""

    def __init__(self, file: str, lang: str = "", stage: str = "", entry: str = "main", profile: str = "") -> None:
        self.file = file
        self.lang = lang
        self.stage = stage
        self.entry = entry
        self.profile = profile


class Shader:
    """The stages of one pipeline, with the project's settings and its own merged."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.sources: list[Source] = []
        self.defines: Variant = {}
        self.include_dirs: list[str] = []
        self.virtual_dirs: dict[str, str] = {}
        self.target_env = ""
        self.optimize = False
        self.debug = False
        self.matrix: dict[str, list[Setting]] = {}
        self.exclude: list[dict[str, list[str | None]]] = []  # as `macro_text` spells the values
        self.targets: dict[str, dict[str, Any]] = {}  # by name: "to", and any of TARGET_OPTIONS

    def settings(self) -> dict[str, Any]:
        """All of it, as plain data."""
        return vars(self) | {"sources": [vars(source) for source in self.sources]}

    def variants(self) -> Iterable[Variant]:
        """Each combination that is not excluded. The last macro of the matrix changes fastest."""
        from itertools import compress, product

        combinations = product(*self.matrix.values())
        fitting: Iterable[int] = [(1 << len(self.exclude)) - 1]  # for each combination, a bit for each rule that fits
        for name, values in self.matrix.items():
            if len(values) > 1:  # a lone value fits every rule
                fitting = _narrowed(fitting, [self._rules_fitting(name, value) for value in values])
        for values_chosen in compress(combinations, (not rules for rules in fitting)):
            yield dict(zip(self.matrix, values_chosen, strict=True))

    def _rules_fitting(self, name: str, value: Setting) -> int:
        text = macro_text(value)
        return sum(1 << at for at, rule in enumerate(self.exclude) if name not in rule or text in rule[name])

    def options(self, source: Source, variant: Variant, root: str = "") -> Options:
        """For the front end, without a loader. The folders are joined to `root`."""
        options = options_for(source.file, source.lang, source.stage, source.profile, self.target_env)
        options.entry = source.entry
        options.debug = self.debug
        settings = (self.defines | variant).items()
        options.defines = {name: text for name, value in settings if (text := macro_text(value)) is not None}
        options.include_dirs = [os.path.join(root, folder) for folder in self.include_dirs]
        options.virtual_dirs = {name: os.path.join(root, folder) for name, folder in self.virtual_dirs.items()}
        return options


class Project:
    def __init__(self, path: str) -> None:
        self.path = path
        self.mentions: dict[str, Value] = {}  # where each source file is first named
        self.root = os.path.dirname(os.path.abspath(path))
        self.output = "build/shaders"
        self.common = Shader("")  # the top-level settings alone
        self.shaders: list[Shader] = []

    def missing(self, file: str) -> Diagnostic:
        from shadewright.source.missing import why_missing

        diagnostic = self.mentions[file].error(f"there is no file '{file}'").diagnostics[0]
        return diagnostic.note(cause) if (cause := why_missing(file, self.root)) else diagnostic

    def options_for_file(self, path: str) -> Options:
        """For editors, with absolute folders: a listed file's first variant, or else the top-level settings."""
        real = os.path.realpath(path)
        for shader in self.shaders:
            for source in shader.sources:
                if os.path.realpath(os.path.join(self.root, source.file)) == real:
                    return shader.options(source, next(iter(shader.variants())), self.root)
        return self.common.options(Source(path), {}, self.root)


def _narrowed(fitting: Iterable[int], masks: list[int]) -> Iterable[int]:
    return (rules & mask for rules in fitting for mask in masks)


def macro_text(value: Setting) -> str | None:
    return None if value is False else "1" if value is True else str(value)


def find_project(folder: str) -> str | None:
    """The nearest `shaders.toml` in the folder or above it."""
    folder = os.path.abspath(folder)
    while not os.path.isfile(path := os.path.join(folder, FILE_NAME)):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return path


def load_project(path: str, text: str | None = None) -> Project:
    """Raises CompileError, with the place in the file, or OSError."""
    document = parse(path, decode(read_file(path)) if text is None else text)
    _check_format(document)
    keys = document.table(PROJECT_KEYS)
    project = Project(path)
    if "output" in keys:
        project.output = _path(keys["output"])
    common = project.common
    _read_settings(common, keys)
    for prefix, folder in _members(keys, "virtual_dirs").items():
        if not prefix.strip("/") or "\\" in prefix:
            raise folder.error('a virtual folder has a name such as "/Engine", with forward slashes')
        common.virtual_dirs[prefix.rstrip("/")] = _path(folder)
    targets = _named(keys, "targets")
    common.targets = {name: _target(name, value) for name, value in targets.items()} or {"spirv": {"to": "spirv"}}
    project.shaders = [_shader(name, value, project) for name, value in _named(keys, "shaders").items()]
    for name, value in targets.items():
        if any(name in shader.targets for shader in project.shaders):  # format 1 lets an unused target be wrong
            _check_version(value.table(), common.targets[name])
    return project


def _check_format(document: Value) -> None:
    """Comes first: a later format may have keys that are unknown here."""
    stated = document.table().get("format")
    if stated is None:
        document.table(PROJECT_KEYS)
        raise document.error(f"the file must start with 'format = {FORMAT}'")
    if stated.expect(int) != FORMAT:
        hint = "; upgrade Shadewright" if stated.data > FORMAT else ""
        raise stated.error(f"this release reads format {FORMAT}, not {_setting(stated)}{hint}")


def _members(keys: dict[str, Value], key: str) -> dict[str, Value]:
    return keys[key].table() if key in keys else {}


def _named(keys: dict[str, Value], key: str) -> dict[str, Value]:
    """The names become file names, on any system."""
    members = _members(keys, key)
    seen: dict[str, str] = {}
    for name, member in members.items():
        if not (name.isascii() and name.replace("_", "a").replace("-", "a").isalnum() and len(name) <= 100):
            raise member.error(f"the name {name!r} must be 1 to 100 letters, digits, '_' and '-'")
        if seen.setdefault(name.lower(), name) != name:
            raise member.error(f"'{name}' and '{seen[name.lower()]}' differ only in letter case")
    return members


def _path(value: Value) -> str:
    return value.text().replace("\\", "/")


def _read_settings(shader: Shader, keys: dict[str, Value]) -> None:
    shader.defines |= {_macro_name(value): _setting(value) for value in _members(keys, "defines").values()}
    if "include_dirs" in keys:
        shader.include_dirs = [_path(folder) for folder in keys["include_dirs"].items()] + shader.include_dirs
    if "target_env" in keys:
        shader.target_env = keys["target_env"].choice(ENVIRONMENTS)
    for switch in ("optimize", "debug"):
        if switch in keys:
            setattr(shader, switch, keys[switch].expect(bool))


def _macro_name(value: Value) -> str:
    if not (value.key.isascii() and value.key.isidentifier()):
        raise value.error(f"{value.key!r} is not the name of a macro")
    return value.key


def _setting(value: Value) -> Setting:
    setting: Setting = value.expect(int, float, bool, str)
    if isinstance(setting, float) and setting - setting != 0:
        raise value.error(f"'{value.key}' takes a finite number")
    if isinstance(setting, int) and setting.bit_length() > 14_284:  # Python prints at most 4,300 digits
        raise value.error("this number has too many digits")
    return setting


def _target(name: str, value: Value) -> dict[str, Any]:
    keys = value.table(("to", *TARGET_OPTIONS))
    if "to" not in keys and name not in TARGETS:
        raise value.error(f"the target '{name}' needs the key 'to', with one of {', '.join(TARGETS)}")
    target: dict[str, Any] = {"to": keys.pop("to").choice(TARGETS) if "to" in keys else name}
    for key, option in keys.items():
        kind, languages = TARGET_OPTIONS[key], targets_with(key)
        if target["to"] not in languages:
            raise option.error(f"'{key}' is for {', '.join(languages)}, but this target is {target['to']}")
        target[key] = option.choice(["opengl"]) if key == "clip_space" else option.expect(kind)
    return target


def _check_version(keys: dict[str, Value], target: dict[str, Any]) -> None:
    try:
        if (key := "shader_model") in keys:
            from shadewright.back.versions import model_number

            model_number(target[key])
        elif (key := "glsl_version") in keys:
            from shadewright.back.versions import glsl_version

            glsl_version(target[key], target.get("glsl_vulkan", False))
    except UsageError as mistake:
        raise keys[key].error(str(mistake)) from None


def _shader(name: str, value: Value, project: Project) -> Shader:
    common = project.common
    keys = value.table(SHADER_KEYS)
    shader = Shader(name)
    vars(shader).update(vars(common), name=name, defines=dict(common.defines), matrix={})
    _read_settings(shader, keys)
    if "sources" not in keys:
        raise value.error(f"the shader '{name}' needs the key 'sources'")
    shader.sources = _sources(keys["sources"], project)
    if "targets" in keys:
        chosen = [target.choice(common.targets) for target in _some(keys["targets"])]
        shader.targets = {target: common.targets[target] for target in chosen}
    combinations = 1
    for axis in _members(keys, "matrix").values():
        values = shader.matrix[_macro_name(axis)] = [_setting(item) for item in _some(axis)]
        if len({macro_text(value) for value in values}) < len(values):
            raise axis.error(f"'{axis.key}' has the same value twice")
        combinations *= len(values)
        if combinations > MAX_COMBINATIONS:
            raise keys["matrix"].error(f"the matrix has more than the limit of {MAX_COMBINATIONS:,} combinations")
    if "exclude" in keys:
        shader.exclude = [_exclusion(rule, shader) for rule in keys["exclude"].items()]
        if next(iter(shader.variants()), None) is None:
            raise keys["exclude"].error("this excludes every variant")
    return shader


def _some(value: Value) -> list[Value]:
    if value.data == []:
        raise value.error(f"'{value.key}' must not be empty")
    return value.items()


def _sources(listed: Value, project: Project) -> list[Source]:
    sources = []
    stages: dict[str, str] = {}
    for value in _some(listed):
        keys = {"file": value} if isinstance(value.expect(str, dict), str) else value.table(SOURCE_KEYS)
        if "file" not in keys:
            raise value.error("a source needs the key 'file'")
        source = Source(_path(keys["file"]))
        project.mentions.setdefault(source.file, keys.pop("file"))
        for key, member in keys.items():
            known = {"lang": LANGUAGES[:2], "stage": tuple(STAGES)}.get(key)
            setattr(source, key, member.choice(known) if known else member.text())
        try:
            options = options_for(source.file, source.lang, source.stage, source.profile)
        except UsageError as mistake:
            raise keys["profile"].error(str(mistake)) from None
        if options.lang not in LANGUAGES[:2]:
            raise value.error(f"'{source.file}' is SPIR-V, but a project's sources are GLSL or HLSL")
        stage = options.stage or ("lib" if source.profile else "")
        if not stage:
            raise value.error(f"the name '{source.file}' does not tell the stage: give 'stage' or 'profile'")
        if stage in stages:
            raise value.error(
                f"'{stages[stage]}' and '{source.file}' are both '{stage}': "
                "a shader is one pipeline, so give each a [shaders.NAME] of its own"
            )
        stages[stage] = source.file
        source.stage = options.stage
        sources.append(source)
    return sources


def _exclusion(rule: Value, shader: Shader) -> dict[str, list[str | None]]:
    excluded: dict[str, list[str | None]] = {}
    for name, values in rule.table(shader.matrix).items():
        excluded[name] = [macro_text(_setting(item)) for item in _some(values)]
        if not set(excluded[name]) <= {macro_text(value) for value in shader.matrix[name]}:
            raise values.error(f"the matrix never gives '{name}' this value")
    return excluded
