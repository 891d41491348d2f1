"""Preprocessed GLSL to modules."""

from __future__ import annotations

from shadewright._guard import WORKING
from shadewright._shim import TYPE_CHECKING, Final
from shadewright.front.check.calls import check_call_graph
from shadewright.front.glsl.checker import GlslChecker
from shadewright.front.glsl.context import Context
from shadewright.front.glsl.features import STAGE_NAMES
from shadewright.front.glsl.link import assign_bindings, gather_uniforms
from shadewright.front.glsl.locations import assign_locations
from shadewright.front.glsl.modes import finish_stage
from shadewright.front.glsl.parser import GlslParser
from shadewright.front.glsl.reach import names_in_reach
from shadewright.front.glsl.tables.requirements import MESH
from shadewright.front.lower.program import lower_program
from shadewright.front.options import Options
from shadewright.front.preprocessed import Directive, Preprocessed
from shadewright.front.syntax import FunctionDeclaration, Stmt
from shadewright.source.diagnostics import Diagnostics
from shadewright.spirv.graph import Module

if TYPE_CHECKING:
    from shadewright.front.glsl.reuse import Reuse

_TESSELLATION: Final = "400 es320 ARB_tessellation_shader EXT_tessellation_shader"
_STAGE_REQUIREMENTS: Final = {
    "vert": "",
    "frag": "",
    "comp": "430 es310 ARB_compute_shader",
    "geom": "150 es320 EXT_geometry_shader",
    "tesc": _TESSELLATION,
    "tese": _TESSELLATION,
    "task": MESH,
    "mesh": MESH,
}
# Where SPIR-V has a vendor's form and a common one, the extension that the shader names decides.
_VENDOR_FORMS: Final = {
    "NV_ray_tracing": "EXT_ray_tracing",
    "NV_mesh_shader": "EXT_mesh_shader",
    "NV_fragment_shader_barycentric": "EXT_fragment_shader_barycentric",
    "NV_compute_shader_derivatives": "KHR_compute_shader_derivatives",
    "NV_shading_rate_image": "EXT_fragment_invocation_density",
}
_NEED_STORAGE_BUFFER_CLASS: Final = {"EXT_shader_8bit_storage", "EXT_shader_explicit_arithmetic_types_int8"}


def compile_glsl(units: list[tuple[Preprocessed, Options]], diagnostics: Diagnostics) -> list[Module]:
    """The units are the stages of one pipeline. Returns nothing if there are errors."""
    contexts = [check_glsl(source, options, diagnostics) for source, options in units]
    WORKING.abandon(contexts)
    if not diagnostics.errors:
        link_stages(contexts)
    return [] if diagnostics.errors else [_lower(context) for context in contexts]


def link_stages(contexts: list[Context]) -> None:
    gather_uniforms(contexts)
    assign_bindings(contexts)
    assign_locations(contexts)


def check_glsl(source: Preprocessed, options: Options, diagnostics: Diagnostics) -> Context:
    """Parses and checks one declaration at a time, since #extension changes what the words mean."""
    checker = GlslChecker(source, options, diagnostics)
    parser = GlslParser(source.tokens, checker.features)
    directives = source.directives[::-1]
    if options.lexed is not None and options.lexed.reuse is not None:
        _check_with_reuse(checker, parser, directives, options.lexed.reuse)
    else:
        _check_afresh(checker, parser, directives)
    if not parser.has_failed:
        finish_checking(checker)
    return checker


def _check_afresh(checker: Context, parser: GlslParser, directives: list[Directive]) -> None:
    in_reach = names_in_reach(parser.tokens)
    while (declaration := next_declaration(checker, parser, directives)) is not None:
        if not parser.has_failed:  # what a broken declaration meant is unknown, so later errors might be false
            checker.check_declaration(declaration)
            if isinstance(declaration, FunctionDeclaration) and declaration.token.text not in in_reach:
                if declaration.body is not None:
                    declaration.body.discard()


def _check_with_reuse(checker: Context, parser: GlslParser, directives: list[Directive], reuse: Reuse) -> None:
    tokens = parser.tokens
    checker.program.shares_trees = True
    reuse.start(checker)
    while True:
        start = parser.position
        if directives and directives[-1].position <= start:
            _apply_directives(checker, parser, directives, start)
            reuse.settle(checker)
        limit = directives[-1].position if directives else len(tokens)
        end = start if parser.has_failed else reuse.take(checker, start, limit)
        if end > start:
            parser.position, parser.token = end, tokens[end]
            continue
        warnings = checker.diagnostics.warnings
        declaration = next_declaration(checker, parser, directives)
        if declaration is None:
            return
        if not parser.has_failed:
            is_quiet = parser.position <= limit and checker.diagnostics.warnings == warnings
            reuse.check(checker, declaration, tokens[start : parser.position], is_quiet)


def next_declaration(context: Context, parser: GlslParser, directives: list[Directive]) -> Stmt | None:
    """`directives` holds those not yet applied, last first."""
    _apply_directives(context, parser, directives, parser.position)
    declaration = parser.external_declaration()
    if declaration is not None:
        _apply_directives(context, parser, directives, parser.position - 1)
    return declaration


def _apply_directives(context: Context, parser: GlslParser, directives: list[Directive], position: int) -> None:
    while directives and directives[-1].position <= position:
        directive = directives.pop()
        if directive.name.text == "extension":
            context.features.apply(directive)
            parser.learn_extensions()
            continue
        words = "".join([token.text for token in directive.arguments])
        context.all_invariant |= words == "STDGLinvariant(all)"
        context.program.vulkan_memory_model |= words == "use_vulkan_memory_model"
        context.program.has_storage_buffer_class |= words in ("use_storage_buffer", "use_variable_pointers")


def finish_checking(context: Context) -> None:
    program, features = context.program, context.features
    end = context.source.tokens[-1]
    start = context.source.version_token or context.source.tokens[0]
    features.require(start, f"a {STAGE_NAMES[context.stage]} shader", _STAGE_REQUIREMENTS.get(context.stage, "460"))
    if program.entry is None or program.entry.body is None:
        context.error(end, "the shader has no function 'void main()'")
    else:
        finish_stage(context, program.entry.token or end)
    check_call_graph(context, context.functions, program.entry)
    for reference in sorted(context.open_references, key=lambda type: type.name):
        context.error(reference.element.token, f"the buffer reference '{reference.name}' is never defined")
    if features.enabled:
        program.source_extensions = features.requested
        program.has_storage_buffer_class |= not features.enabled.isdisjoint(_NEED_STORAGE_BUFFER_CLASS)
        for vendor, common in _VENDOR_FORMS.items():
            if vendor in features.enabled and common not in features.enabled:
                program.extensions.append("SPV_" + vendor.removesuffix("_image"))


def _lower(context: Context) -> Module:
    program = context.program
    module = lower_program(program)
    if context.heap_strides:
        from shadewright.front.glsl.heaps import move_to_heaps

        move_to_heaps(module, {v.lowered: stride for v, stride in context.heap_strides.items() if v.lowered})
    if context.options.debug:
        from shadewright.spirv.debug import add_debug_lines

        files = context.source.files
        add_debug_lines(module, program.language, program.language_version, files[0], files)
    return module
