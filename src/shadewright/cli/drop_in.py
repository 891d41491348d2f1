"""What `glslc` and `glslang` have in common."""

from __future__ import annotations

from shadewright.api.pipeline import Unit, compile_units, preprocess_unit
from shadewright.cli.arguments import Arguments, UsageError
from shadewright.cli.outputs import report
from shadewright.front.options import Options
from shadewright.source.diagnostics import CompileError, Diagnostic, Diagnostics
from shadewright.spirv.graph import Module


def force_version(options: Options, text: str) -> None:
    """From a name such as 450, 450core or 310es."""
    from shadewright.front.preprocess.version import DESKTOP_VERSIONS, ES_VERSIONS

    number, profile = text[:3], text[3:]
    es = number in ES_VERSIONS and profile in ("", "es")
    if not es and not (number in DESKTOP_VERSIONS and profile in ("", "core", "compatibility")):
        raise UsageError(f"'{text}' is not a GLSL version such as 450, 450core or 310es")
    options.version, options.profile = int(number), profile


def speak_glslang_hlsl(options: Options, has_16bit_types: bool, direct3d_w: bool = False) -> None:
    from shadewright.front.hlsl.options import glslang_settings

    settings = options.hlsl = glslang_settings()
    settings.has_16bit_types, settings.direct3d_w = has_16bit_types, direct3d_w


def build(
    units: list[Unit], arguments: Arguments, optimize: bool, invert_y: bool, shift_flags: dict[str, str] | None = None
) -> list[Module]:
    """`shift_flags` has the class of resource that each flag shifts."""
    diagnostics = Diagnostics()
    if shift_flags and any([arguments.has(flag) for flag in shift_flags]):
        from shadewright.cli.binding_shifts import ASSIGNED, Shifts

        shifts = Shifts(arguments, shift_flags)
        for unit in units:
            unit.options.first_assigned_binding = ASSIGNED
        modules = compile_units(units, diagnostics, optimize)
        shifts.apply(units, modules)
    else:
        modules = compile_units(units, diagnostics, optimize)
    _settle(diagnostics, arguments)
    if invert_y:
        from shadewright.passes.target.coordinates import adjust_coordinates

        for module in modules:
            adjust_coordinates(module, flip_y=True, clip_space=None)
    return modules


def only_preprocess(unit: Unit, arguments: Arguments) -> str:
    from shadewright.front.preprocess.text import preprocessed_text

    diagnostics = Diagnostics()
    source = preprocess_unit(unit, diagnostics)
    _settle(diagnostics, arguments)
    return "" if source is None else preprocessed_text(source)


def _settle(diagnostics: Diagnostics, arguments: Arguments) -> None:
    """Applies -w and -Werror, then prints the warnings or raises the errors."""
    shown: list[Diagnostic] = []
    for diagnostic in diagnostics.items:
        if diagnostic.severity == "warning":
            if arguments.has("-w"):
                continue
            if arguments.has("-Werror"):
                diagnostic.severity = "error"
        shown.append(diagnostic)
    if diagnostics.errors or any(diagnostic.severity == "error" for diagnostic in shown):
        raise CompileError(shown)
    report(shown)
