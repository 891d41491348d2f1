"""What takes a whole compile: the errors that only lowering finds, and the AMD code lens.

The functions that take a Unit run on a thread of their own.
"""

from __future__ import annotations

from importlib.util import find_spec

from lsprotocol import types as lsp

from shadewright._guard import WORKING
from shadewright.api.pipeline import Unit, compile_or_raise, compile_units
from shadewright.lsp.analysis import Analysis
from shadewright.lsp.view import View
from shadewright.source.diagnostics import CompileError, Diagnostic, Diagnostics, UsageError
from shadewright.source.lines import use_site

_HAS_LLVM = find_spec("llvmlite") is not None


def is_compilable(analysis: Analysis) -> bool:
    return analysis.is_whole and not analysis.has_errors and bool(analysis.dialect.entry_points())


def late_errors(unit: Unit) -> list[Diagnostic]:
    diagnostics = Diagnostics()
    try:
        with WORKING:
            compile_units([unit], diagnostics)
    except UsageError:
        return []
    # Which function is the entry point is the build's business.
    return [each for each in diagnostics.items if each.severity == "error" and "entry point '" not in each.message]


def lenses(view: View, uri: str) -> list[lsp.CodeLens]:
    """Their titles are worked out only when the editor asks to resolve them."""
    if not _HAS_LLVM or view.analysis.has_errors:
        return []
    return [
        lsp.CodeLens(view.location(site).range, data={"uri": uri, "entry": function.token.text, "stage": stage})
        for function, stage in view.dialect.entry_points()
        if function.token is not None and (site := use_site(function.token)).file is view.file
    ]


def lens_title(unit: Unit, entry: str, stage: str, gpu: str) -> str:
    from shadewright.amdgpu import to_amdgpu

    if not unit.options.hlsl_profile.startswith("lib"):
        unit.options.entry, unit.options.stage = entry, stage
    try:
        with WORKING:
            report = to_amdgpu(compile_or_raise([unit])[0], gpu=gpu, entry=entry)
    except CompileError as error:
        return f"{gpu}: {error.diagnostics[0].message}"
    except UsageError as mistake:
        return f"{gpu}: {mistake}"
    memory = [
        f"{size} B {name}" for size, name in ((report.lds_bytes, "LDS"), (report.scratch_bytes, "scratch")) if size
    ]
    occupancy = f"occupancy {report.occupancy}/{report.max_occupancy}"
    return f"{gpu}: " + ", ".join([f"{report.vgprs} VGPRs", f"{report.sgprs} SGPRs", *memory, occupancy])
