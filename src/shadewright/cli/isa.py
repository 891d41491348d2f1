"""shadewright isa"""

from __future__ import annotations

import json
import sys

from shadewright.amdgpu import llvm, to_amdgpu
from shadewright.amdgpu.gpus import choose_target
from shadewright.amdgpu.report import Report
from shadewright.api.pipeline import Unit, compile_or_raise
from shadewright.cli.arguments import Arguments, Command, Flag, UsageError
from shadewright.cli.inputs import SOURCE_FLAGS, load_units
from shadewright.cli.outputs import report, write_results
from shadewright.source.diagnostics import Diagnostic, InFile
from shadewright.source.missing import require_extra

COMMAND = Command(
    "isa",
    "FILE...",
    "Compile vertex, fragment or compute shaders for AMD GPUs, and show the code and what it costs.\n"
    "Several files or GPUs are compared side by side.",
    [
        Flag("--gpu", "NAME", "gfx600 to gfx1201 (default: gfx1030); give it again, or a list with commas, to compare"),
        Flag("--wave", "32|64", "the wave size (default: 32 from gfx10 on; earlier chips have only 64)"),
        Flag("--summary", "", "leave out the assembly"),
        Flag("--json", "", "print the figures as JSON: an object, or a list of them when comparing"),
        Flag("--html", "FILE", "write a page that links source, assembly and live registers"),
        Flag("--elf", "FILE", "write the machine code as an object file"),
        Flag(
            "-o --output", "FILE", "the same as --html, --json or --elf, for a name ending in .html, .json, .elf or .o"
        ),
        Flag("--max-vgprs", "N", "exit with status 1 if a shader needs more vector registers"),
        *SOURCE_FLAGS,
    ],
)
_FORMATS = {"html": "html", "htm": "html", "json": "json", "elf": "elf", "o": "elf"}
Reports = list[tuple[str, Report]]


def main(argv: list[str]) -> int:
    arguments = COMMAND.parse(argv)
    gpus = [name for listed in arguments.all("--gpu") or ["gfx1030"] for name in listed.split(",")]
    wave, most_vgprs = arguments.integer("--wave") or None, arguments.integer("--max-vgprs", sys.maxsize)
    for gpu in gpus:
        choose_target(gpu, wave)
    outputs = _outputs(arguments, len(gpus) * len(arguments.files))
    require_extra("this command", "amd", ["llvmlite", "rich"])
    units = load_units(arguments)
    try:
        reports = _compile(units, arguments, gpus, wave)
        results = [(path, _render(kind, reports)) for path, kind in outputs.items()]
    finally:
        llvm.stop_children()  # the process ends without running its exit handlers
    write_results(results, [path for unit in units for path in unit.files_read()])
    if "-" not in outputs:
        _show(reports, with_assembly=not (outputs or arguments.has("--summary")))
    too_large = [
        Diagnostic("error", f"needs {one.vgprs} VGPRs on {one.gpu}, and --max-vgprs allows {most_vgprs}", None, name)
        for name, one in reports
        if one.vgprs > most_vgprs
    ]
    report(too_large)
    return int(bool(too_large))


def _outputs(arguments: Arguments, reports: int) -> dict[str, str]:
    """The format for each path."""
    wanted = [(arguments.get(f"--{kind}"), kind) for kind in ("html", "elf") if arguments.has(f"--{kind}")]
    wanted += [("-", "json")] if arguments.has("--json") else []
    for path in arguments.all("-o"):
        suffix = path.rpartition(".")[2].lower()
        if suffix not in _FORMATS:
            raise UsageError(f"the name '{path}' must end in .html, .json, .elf or .o")
        wanted.append((path, _FORMATS[suffix]))
    outputs = dict(wanted)
    if len(outputs) < len(wanted):
        raise UsageError("two outputs would go to the same place")
    if "elf" in outputs.values() and reports > 1:
        raise UsageError("an ELF file holds one shader for one GPU")
    return outputs


def _compile(units: list[Unit], arguments: Arguments, gpus: list[str], wave: int | None) -> Reports:
    reports = []
    for unit in units:  # one at a time: they are alternatives, not the stages of a pipeline
        (module,) = compile_or_raise([unit], arguments.has("-O"))
        report(module.warnings)
        entry = arguments.get("-E") if arguments.has("-E") and unit.options.lang in ("spirv", "spvasm") else None
        with InFile(unit.path):
            reports += [(unit.path, to_amdgpu(module, gpu=gpu, wave=wave, entry=entry)) for gpu in gpus]
    return reports


def _render(kind: str, reports: Reports) -> str | bytes:
    if kind == "html":
        from shadewright.amdgpu.page import to_html

        return to_html(reports)
    if kind == "elf":
        return reports[0][1].elf
    listed = [{"file": name} | one.to_dict() for name, one in reports]
    return json.dumps(listed if len(listed) > 1 else reports[0][1].to_dict(), indent=2) + "\n"


def _show(reports: Reports, with_assembly: bool) -> None:
    from rich.console import Console

    from shadewright.amdgpu import terminal

    console = Console(highlight=False, width=None if sys.stdout.isatty() else 200)
    if len(reports) == 1:
        if with_assembly:
            console.print(terminal.listing(reports[0][1]), soft_wrap=True)
        for table in terminal.details(reports[0][1]):
            console.print(table)
    console.print(terminal.summary(reports))
