"""Inputs of any language to modules."""

from __future__ import annotations

import os

from shadewright._shim import final
from shadewright.api.names import (
    ENVIRONMENTS,
    LANGUAGES,
    language_of,
    stage_named,
    stage_of,
    stage_of_profile,
    unknown,
)
from shadewright.front.options import STAGES, Options
from shadewright.front.preprocessed import Preprocessed
from shadewright.source.diagnostics import CompileError, Diagnostics, InFile, UsageError
from shadewright.source.files import decode, expect_text
from shadewright.source.token import SourceFile
from shadewright.spirv.graph import Module


@final
class Unit:
    """One input, and what has been made of it so far."""

    def __init__(self, path: str, data: str | bytes, options: Options) -> None:
        self.path = path
        self.data = data
        self.options = options
        self.fallback_stage = ""  # if neither the options nor a #pragma name one
        self.preprocessed: Preprocessed | None = None
        self.module: Module | None = None

    def text(self) -> str:
        return self.data if isinstance(self.data, str) else decode(self.data)

    def files_read(self) -> list[str]:
        headers = [] if self.preprocessed is None else [path for _, path in self.preprocessed.includes]
        return [path for path in [self.path, *headers] if not path.startswith("<")]


def options_for(
    path: str, lang: str = "", stage: str = "", profile: str = "", target_env: str = "", data: str | bytes = ""
) -> Options:
    """Whatever is "" is taken from the file's `data` or name, or has its default."""
    if not lang and isinstance(data, bytes) and data[:4] in (b"\x03\x02\x23\x07", b"\x07\x23\x02\x03"):
        lang = "spirv"
    lang = lang or ("hlsl" if profile else language_of(path, data))
    if lang not in LANGUAGES:
        raise unknown("language", lang, list(LANGUAGES))
    if stage and not stage_named(stage):
        raise unknown("stage", stage, list(STAGES))
    options = Options(lang, stage_named(stage) if stage else stage_of(path))
    if profile:
        options.hlsl_profile = profile
        options.stage = stage_of_profile(profile)
        if stage and stage_named(stage) != options.stage:
            raise UsageError(f"the stage '{stage}' and the profile '{profile}' disagree")
    if target_env and target_env not in ENVIRONMENTS:
        raise unknown("target environment", target_env, list(ENVIRONMENTS))
    # Assembly may state its own version.
    options.spirv_version = ENVIRONMENTS.get(target_env, 0 if lang == "spvasm" else 0x10000)
    options.opengl = target_env.startswith("opengl")
    return options


def compile_units(units: list[Unit], diagnostics: Diagnostics, optimize: bool = False) -> list[Module]:
    """One module a unit, or [] if `diagnostics` got errors. GLSL stages of one pipeline are compiled together."""
    linked: list[tuple[Unit, Preprocessed]] = []
    errors = diagnostics.errors
    for unit in units:
        first = len(diagnostics.items)
        try:
            if unit.options.lang in ("spirv", "spvasm"):
                unit.module = _read_spirv(unit)
            elif (source := preprocess_unit(unit, diagnostics)) is None:
                continue
            elif unit.options.lang == "hlsl":
                from shadewright.front.hlsl.compiler import compile_hlsl

                module = compile_hlsl(source, unit.options, diagnostics)
                unit.module = _completed(module) if module is not None else None
            elif unit.options.stage:
                linked.append((unit, source))
            else:
                raise UsageError(
                    f"the name '{unit.path}' does not tell the stage: name one, or use a suffix like .frag"
                )
        except CompileError as error:
            diagnostics.absorb(error)
        for diagnostic in diagnostics.items[first:]:
            diagnostic.path = diagnostic.path or unit.path
    for pipeline in _pipelines(linked):
        _compile_pipeline(pipeline, diagnostics)
    if diagnostics.errors > errors:
        return []
    if optimize:
        from shadewright.passes.optimize import optimize as optimize_in_place

        for unit in units:
            with InFile(unit.path):
                if unit.module is not None:
                    optimize_in_place(unit.module)
    return [unit.module for unit in units if unit.module is not None]


def compile_or_raise(units: list[Unit], optimize: bool = False) -> list[Module]:
    """As `compile_units`, with errors raised and warnings left on the modules."""
    diagnostics = Diagnostics()
    modules = compile_units(units, diagnostics, optimize)
    if diagnostics.errors:
        raise CompileError(diagnostics.items)
    for module in modules:
        module.warnings = diagnostics.items
    return modules


def preprocess_unit(unit: Unit, diagnostics: Diagnostics) -> Preprocessed | None:
    """Also settles the stage. None if there were errors."""
    from shadewright.front.preprocess import preprocess

    errors = diagnostics.errors
    options = unit.options
    source = unit.preprocessed = preprocess(SourceFile(unit.path, unit.text()), options, diagnostics)
    stated = ""
    for directive in source.directives:
        words = [token.text for token in directive.arguments]
        if directive.name.text == "pragma" and words[:1] == ["shader_stage"]:
            stage = stage_named(words[2]) if len(words) == 4 and words[1] + words[3] == "()" else ""
            if not stage:
                diagnostics.error(directive.arguments[0], "expected a stage, as in '#pragma shader_stage(fragment)'")
            elif stated and stage != stated:
                diagnostics.error(directive.arguments[2], f"an earlier #pragma has set the stage to '{stated}'")
            stated = stated or stage
    options.stage = options.stage or stated or unit.fallback_stage
    return source if diagnostics.errors == errors else None


def _read_spirv(unit: Unit) -> Module:
    if unit.options.lang == "spvasm":
        from shadewright.spirv.assembler import assemble

        text = unit.text()
        expect_text(unit.path, text)
        return assemble(text, unit.path, unit.options.spirv_version or None)
    if isinstance(unit.data, str):
        raise UsageError("a SPIR-V binary is bytes, not text")
    return Module.from_bytes(unit.data)


def _pipelines(linked: list[tuple[Unit, Preprocessed]]) -> list[list[tuple[Unit, Preprocessed]]]:
    """If no stage comes twice, all are one pipeline. Otherwise `a.vert` goes with `a.frag`."""
    if len({unit.options.stage for unit, _ in linked}) == len(linked):
        return [linked] if linked else []
    by_stem: dict[str, list[tuple[Unit, Preprocessed]]] = {}
    for member in linked:
        folder, name = os.path.split(member[0].path)
        by_stem.setdefault(os.path.join(folder, name.partition(".")[0]), []).append(member)
    pipelines: list[list[tuple[Unit, Preprocessed]]] = []
    for members in by_stem.values():
        distinct = len({unit.options.stage for unit, _ in members}) == len(members)
        pipelines += [members] if distinct else [[member] for member in members]
    return pipelines


def _compile_pipeline(members: list[tuple[Unit, Preprocessed]], diagnostics: Diagnostics) -> None:
    from shadewright.front.glsl.compiler import compile_glsl

    own = Diagnostics()  # so that one pipeline's errors do not stop the next
    try:
        modules = compile_glsl([(source, unit.options) for unit, source in members], own)
        for index, module in enumerate(modules):
            members[index][0].module = _completed(module)
    except CompileError as error:
        own.absorb(error)
    for diagnostic in own.items:
        diagnostic.path = diagnostic.path or members[0][0].path
        diagnostics.add(diagnostic)


def _completed(module: Module) -> Module:
    """What a front end leaves undone, since it may not run passes."""
    from shadewright.spirv.requirements import declare_requirements

    if module.needs_legalizing:
        from shadewright.passes.legalize import legalize

        legalize(module)
        module.needs_legalizing = False
    declare_requirements(module)
    return module
