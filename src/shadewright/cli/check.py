"""shadewright check"""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.api.pipeline import preprocess_unit
from shadewright.cli.arguments import Arguments, Command, Flag, UsageError
from shadewright.cli.inputs import SOURCE_FLAGS, load_modules, load_units
from shadewright.cli.outputs import report
from shadewright.source.diagnostics import Diagnostics, InFile

COMMAND: Final = Command(
    "check",
    "FILE...",
    "Report errors and warnings, and write nothing. The stages of a pipeline are also checked against each other.\n"
    "If a stage comes twice, files that share a name before the first dot form a pipeline.",
    [
        *SOURCE_FLAGS,
        Flag("-Werror", "", "fail on warnings too"),
        Flag("--syntax-only", "", "stop after parsing; for HLSL, and it needs no stage"),
    ],
)


def main(argv: list[str]) -> int:
    arguments = COMMAND.parse(argv)
    if arguments.has("--syntax-only"):
        return _only_parse(arguments)
    modules = load_modules(arguments)
    for index, module in enumerate(modules):
        with InFile(arguments.files[index]):
            module.verify()
    return int(arguments.has("-Werror") and len(modules[0].warnings) > 0)


def _only_parse(arguments: Arguments) -> int:
    from shadewright.front.hlsl.compiler import parse_only

    diagnostics = Diagnostics()
    for unit in load_units(arguments):
        if unit.options.lang != "hlsl":
            raise UsageError(f"--syntax-only is for HLSL, and '{unit.path}' is not")
        source = preprocess_unit(unit, diagnostics)
        if source is not None:
            parse_only(source, unit.options, diagnostics)
    report(diagnostics.items)
    return int(diagnostics.errors > 0 or (arguments.has("-Werror") and diagnostics.warnings > 0))
