"""Preprocessed HLSL to a module."""

from __future__ import annotations

from shadewright._guard import WORKING
from shadewright._shim import EMPTY
from shadewright.front.check.calls import check_call_graph
from shadewright.front.hlsl.checker import HlslChecker
from shadewright.front.hlsl.context import Context
from shadewright.front.hlsl.entry import close_entry
from shadewright.front.hlsl.modes import check_needs, reached_from, report_refusals
from shadewright.front.hlsl.objects import counter_block
from shadewright.front.hlsl.parser import HlslParser
from shadewright.front.hlsl.ports import needs_flat
from shadewright.front.hlsl.references import settle_references
from shadewright.front.hlsl.registers import add_counter, all_resources, assign_bindings, split_arrays
from shadewright.front.hlsl.uniforms import close_block, copy_assigned_uniforms
from shadewright.front.hlsl.variables import initialize_on_entry
from shadewright.front.lower.program import lower_program
from shadewright.front.options import Options
from shadewright.front.preprocessed import Preprocessed
from shadewright.front.symbols import Program, decor_value
from shadewright.front.syntax import EFFECTS
from shadewright.front.types import innermost
from shadewright.source.diagnostics import Diagnostics, UsageError
from shadewright.spirv.graph import Module
from shadewright.spirv.spec import Decoration, StorageClass


def compile_hlsl(source: Preprocessed, options: Options, diagnostics: Diagnostics) -> Module | None:
    """None if there are errors."""
    own = Diagnostics()  # so that another file's errors do not stop this one
    context = HlslChecker(source, options, own)
    try:
        module = _compile(context)
    finally:
        if not WORKING.exits_soon:
            context.release()
        for diagnostic in own.items:
            diagnostics.add(diagnostic)
    return None if own.errors else module


def _compile(context: Context) -> Module | None:
    diagnostics, program, files = context.diagnostics, context.program, context.source.files
    tree = parser_of(context).file()
    if diagnostics.errors:
        return None  # what a broken declaration meant is unknown, so later errors might be false
    WORKING.abandon((context, tree))
    for declaration in tree:
        context.check_outer(declaration)
    finish(context)
    if not diagnostics.errors:
        _require_entry(context)
    if diagnostics.errors:
        return None
    module = lower_program(program)
    _check_lowered(context, module)
    if context.options.debug:
        from shadewright.spirv.debug import add_debug_lines

        add_debug_lines(module, program.language, program.language_version, files[0], files)
    return module


def _check_lowered(context: Context, module: Module) -> None:
    if context.has_atomics:
        from shadewright.front.hlsl.buffers import check_atomics

        check_atomics(context, module)
    if context.mesh_arrays and not context.has_nvidia_meshes:
        from shadewright.front.hlsl.meshes import check_reads

        check_reads(context, module)
    for routine in context.entries:
        if "RootSignature" in routine.qualified.attributes:
            from shadewright.front.hlsl.root_signatures import check_registers

            check_registers(context, routine)


def parse_only(source: Preprocessed, options: Options, diagnostics: Diagnostics) -> None:
    parser_of(HlslChecker(source, options, diagnostics)).file()


def parser_of(context: Context) -> HlslParser:
    """It gives a tree whatever is wrong. Hand each declaration to `context.check_outer`, and then call `finish`."""
    source = context.source
    for directive in source.directives:
        words = [token.text for token in directive.arguments]
        if words[:2] == ["pack_matrix", "("] and words[2:3] in (["row_major"], ["column_major"]):
            context.vocabulary.orientations.append((directive.position, words[2]))
    return HlslParser(source.tokens, context.diagnostics, context.vocabulary)


def finish(context: Context) -> None:
    """What needs the whole file. It need not have an entry point."""
    program = context.program
    for node, message in context.unfinished.items() if not context.diagnostics.errors else EMPTY:
        context.error(node.token, message)
    program.needs_legalizing |= context.whole_arrays > 0
    settle_references(context)
    _settle_resources(context)
    _close_entries(context)
    _ask_of_module(context)


def _settle_resources(context: Context) -> None:
    for type in context.aliased_counters:
        type.counter = counter_block(context)
    for resource in list(context.resources.values()) if context.aliased_counters else EMPTY:
        if innermost(resource.variable.type) in context.aliased_counters:
            add_counter(context, resource)
    if context.globals_block is not None:
        close_block(context, context.globals_block)
    if context.is_direct3d9 and context.globals_block is not None:
        from shadewright.front.hlsl.legacy import yield_registers

        yield_registers(context, context.globals_block)
    if context.has_offsets and not context.diagnostics.errors:
        from shadewright.front.hlsl.offsets import settle_offsets

        settle_offsets(context)
    assign_bindings(context)
    if context.settings.flattens_arrays:
        split_arrays(context)
    copy_assigned_uniforms(context)


def _close_entries(context: Context) -> None:
    program = context.program
    entries: list[Program] = []
    for routine in context.entries:
        entries.append(close_entry(context, routine))
        if not context.diagnostics.errors:
            check_needs(context, routine, entries[-1])
    for routine in context.routines.values():
        if "RootSignature" in routine.qualified.attributes:
            from shadewright.front.hlsl.root_signatures import parse_root_signature

            parse_root_signature(context, routine)
    if not context.options.stage:
        program.exported = [f for f, each in context.routines.items() if "export" in each.qualified.words and f.body]
        report_refusals(context, reached_from(context, *program.exported))
    roots = [entry.entry for entry in entries if entry.entry is not None] + program.exported
    program.initialized = [
        v for v in program.initialized if v.used or (v.initializer and v.initializer.traits & EFFECTS)
    ]
    if program.exported and program.initialized:
        initialize_on_entry(context, roots)
    context.startup.function.calls = [(root, context.source.tokens[0]) for root in roots]
    check_call_graph(context, list(context.routines), context.startup.function)
    program.entries = entries


def _ask_of_module(context: Context) -> None:
    program = context.program
    if context.settings.keeps_bindings:
        program.interface += [resource.variable for resource in all_resources(context)]
    if context.has_nvidia_meshes and any(routine.stage in ("task", "mesh") for routine in context.entries):
        program.extensions.append("SPV_NV_mesh_shader")
    if context.has_nvidia_rays:
        program.extensions.append("SPV_NV_ray_tracing")
    if any(routine.stage == "frag" for routine in context.entries):
        for variable in context.made_globals.values():
            is_flat = decor_value(variable.decorations, Decoration.Flat) >= 0
            if variable.storage == StorageClass.Input and needs_flat(variable.type) and not is_flat:
                variable.decorate(Decoration.Flat, EMPTY)


def _require_entry(context: Context) -> None:
    options = context.options
    if context.entries or options.hlsl_profile.startswith("lib") or context.program.exported:
        return
    if not options.stage:
        path = context.source.files[0].path
        raise UsageError(f"the name '{path}' does not tell the stage: name a profile, or use a suffix like .ps.hlsl")
    hint = context.suggestion(options.entry, lambda: [function.name for function in context.routines if function.body])
    context.error(context.source.tokens[-1], f"the entry point '{options.entry}' is not defined{hint}")
