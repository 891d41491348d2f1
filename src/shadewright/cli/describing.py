"""What reflect, structs and graph have in common: modules in, one text out."""

from __future__ import annotations

from shadewright._shim import TYPE_CHECKING
from shadewright.api.pipeline import compile_or_raise
from shadewright.cli.arguments import Arguments, UsageError
from shadewright.cli.inputs import load_units
from shadewright.cli.outputs import report, write_results
from shadewright.source.diagnostics import InFile
from shadewright.spirv.graph import Module

if TYPE_CHECKING:
    from collections.abc import Callable


def describe(arguments: Arguments, text_of: Callable[[list[Module]], str], several: bool = False) -> int:
    if len(arguments.files) > 1 and not several:
        raise UsageError("this command takes one input file")
    units = load_units(arguments)
    modules = compile_or_raise(units, arguments.has("-O"))
    report(modules[0].warnings)
    for unit, module in zip(units, modules, strict=True):
        with InFile(unit.path):
            module.verify(True)
    with InFile(units[0].path if len(units) == 1 else ""):
        text = text_of(modules)
    write_results([(arguments.get("-o", "-"), text)], [path for unit in units for path in unit.files_read()])
    return 0
