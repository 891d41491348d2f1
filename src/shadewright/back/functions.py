"""Writes every function that the entry point reaches."""

from __future__ import annotations

from shadewright.back.calls import IN, Callee, parameter_modes
from shadewright.back.expr import Expr
from shadewright.back.printer import INDENT, Printer
from shadewright.back.statements import Body
from shadewright.back.structure import Structuriser
from shadewright.back.uses import Uses
from shadewright.back.writer import SHARED, Writer
from shadewright.passes.target.choices import choices_to_phis
from shadewright.spirv.graph import Inst


def write_functions(writer: Writer, entry_name: str) -> None:
    """Bind the global variables first. `entry_name` is what the entry point's own function is called."""
    program = writer.program
    if writer.discard_demotes and program.kills and program.loops:
        from shadewright.back.discards import loops_after_discard

        writer.guarded = loops_after_discard(program)
        writer.discarded = writer.flag("discarded") if writer.guarded else ""
    for function in program.functions:
        name = entry_name if function is program.function else writer.names.function(function.name or "function")
        writer.functions.append(_function(writer, function, name))
        writer.names.start_function(program.used)


def _function(writer: Writer, function: Inst, name: str) -> str:
    writer.origin = function.origin
    writer.subject = None
    writer.names.start_function(writer.program.uses[function])
    writer.body = Body()
    callee = writer.callee = Callee(name, parameter_modes(function, writer.callees))
    gradients = writer.gradients
    choices_to_phis(function, writer.program.overlay)
    blocks = Uses(writer.values, writer.callees, writer.short_circuits, writer.program.overlay).count(function)
    parameters: list[str] = []
    for index, parameter in enumerate(function.params):
        called = writer.names.local(parameter.name or f"p{index}")
        writer.bind(parameter, Expr(called)).reads = 0 if callee.modes[index] == IN else SHARED
        parameters.append(writer.parameter(parameter, called, callee.modes[index]))
    for declaration, _ in writer.passed:
        parameters.append(declaration)
    printer = Printer(writer)
    printer.line("", writer.signature(function, name, parameters), " {\n")
    Structuriser(writer, function, blocks).write()
    writer.body.place_declarations()
    writer.rearrange(writer.body.statements)
    printer.block(writer.body.statements, INDENT)
    printer.line("", "}\n", "")
    callee.gradients = writer.gradients != gradients
    writer.callees[function] = callee
    return printer.text()
