"""shadewright glslc: glslc's flags, defaults and output names."""

from __future__ import annotations

import os

from shadewright._shim import Final
from shadewright.api.names import ENVIRONMENTS, stage_named
from shadewright.api.pipeline import Unit
from shadewright.api.targets import Target, emit, hex_words
from shadewright.cli.arguments import FILE, Arguments, Command, Flag, UsageError
from shadewright.cli.drop_in import build, force_version, only_preprocess, speak_glslang_hlsl
from shadewright.cli.inputs import file_unit, parse_defines
from shadewright.cli.main import version
from shadewright.cli.outputs import depfile, report, write_output, write_results
from shadewright.source.diagnostics import CompileError

_SHIFTS: Final = {f"-f{name}-binding-base": name for name in ("sampler", "texture", "image", "ubo", "ssbo", "uav")}
COMMAND: Final = Command(
    "glslc",
    "FILE...",
    "Compile as glslc does. A FILE of - is standard input. A flag that is not listed here is an error.",
    [
        Flag("-o", "FILE", "the output; - is standard output (default: a.spv)"),
        Flag("-c", "", "compile each FILE to FILE.spv"),
        Flag("-S", "", "write SPIR-V assembly, to FILE.spvasm"),
        Flag("-E", "", "only preprocess, to standard output"),
        Flag("-x", "glsl|hlsl", "the language of the files that follow"),
        Flag("-fshader-stage=", "STAGE", "the stage of the files that follow"),
        Flag("-fentry-point=", "NAME", "the entry point of the HLSL files that follow"),
        Flag("-D", "NAME[=VALUE]", "define a macro, as empty if there is no value"),
        Flag("-I", "DIR", "look for #include files here"),
        Flag("-std=", "VERSION", "override #version, as in 450core or 310es"),
        Flag("--target-env=", "ENV", "vulkan1.0 (the default) to vulkan1.4, or opengl"),
        Flag("--target-spv=", "spv1.0|spv1.1|spv1.2|spv1.3|spv1.4|spv1.5|spv1.6", "the SPIR-V version"),
        Flag("-O -Os", "", "optimise"),
        Flag("-O0", "", "do not optimise (the default)"),
        Flag("-g", "", "keep the source text and lines"),
        Flag("-w", "", "show no warnings"),
        Flag("-Werror", "", "treat warnings as errors"),
        Flag("-mfmt=", "bin|c|num", "write the binary as it is, as a C initialiser, or as a list of numbers"),
        Flag("-M -MM", "", "only write the rule for Make or Ninja"),
        Flag("-MD", "", "also write that rule, to the output's name with .d added"),
        Flag("-MF", "FILE", "where the rule goes"),
        Flag("-MT", "TARGET", "the rule's target"),
        Flag("-fauto-bind-uniforms", "", "assign missing bindings"),
        Flag("-fauto-map-locations", "", "assign missing locations"),
        *[
            Flag(flag + " -fcbuffer-binding-base" * (name == "ubo"), "[STAGE] N...", f"add N to each {name} binding")
            for flag, name in _SHIFTS.items()
        ],
        Flag("-fhlsl-iomap", "", "shift by register: whatever is writable is a uav, and a read-only buffer a texture"),
        Flag("-fhlsl-16bit-types", "", "in HLSL, half and the min16 types have 16 bits"),
        Flag("-fhlsl-offsets", "", "accepted for HLSL, which always has its own offsets"),
        Flag("-finvert-y", "", "negate the y of the output position"),
        Flag("--version", "", "show the version"),
    ],
)


def main(argv: list[str]) -> int:
    arguments = COMMAND.parse(argv)
    if arguments.has("--version"):
        write_output(None, version() + "\n")
        return 0
    _check(arguments)
    status = 0
    for unit in _units(arguments):
        try:
            _process(unit, arguments)
        except CompileError as error:
            report(error.diagnostics)
            status = 1
    return status


def _check(arguments: Arguments) -> None:
    has = arguments.has
    if not arguments.files:
        raise UsageError("no input file")
    if len(arguments.files) > 1:
        if not (has("-c") or has("-S") or has("-E") or has("-M")):
            raise UsageError("several files cannot be linked; use -c to compile each one")
        if arguments.get("-o", "-") != "-" or has("-MF") or has("-MT"):
            raise UsageError("-o, -MF and -MT take one input file")
    if (has("-MF") or has("-MT")) and not (has("-M") or has("-MD")):
        raise UsageError("-MF and -MT need -M or -MD")
    if has("-mfmt") and (has("-S") or has("-E") or has("-M")):
        raise UsageError("-mfmt is for binary output, so it does not go with -S, -E or -M")


def _units(arguments: Arguments) -> list[Unit]:
    environment = arguments.get("--target-env", "vulkan")
    if environment.startswith("spv"):
        raise UsageError(f"a SPIR-V version goes in --target-spv={environment}")
    environment = "vulkan1.0" if environment == "vulkan" else environment
    units = []
    earlier: dict[str, str] = {}
    for key, values in arguments.ordered:
        if key != FILE:
            earlier[key] = "".join(values)
            continue
        unit = file_unit(values[0], earlier.get("-x", ""), earlier.get("-fshader-stage", ""), "", environment)
        options = unit.options
        if "-fshader-stage" not in earlier and "shader_stage" in unit.text():  # a #pragma wins over the file's name
            unit.fallback_stage, options.stage = options.stage, ""
        if options.lang == "hlsl":
            speak_glslang_hlsl(options, arguments.has("-fhlsl-16bit-types"))
            options.entry = earlier.get("-fentry-point", "main")
        elif arguments.has("-fhlsl-offsets"):
            raise UsageError("-fhlsl-offsets is not supported for GLSL")
        options.defines = parse_defines(arguments.all("-D"), "")
        options.include_dirs = arguments.all("-I")
        options.search_includers = False
        options.spirv_version = ENVIRONMENTS.get(arguments.get("--target-spv"), options.spirv_version)
        options.debug = arguments.has("-g")
        options.default_version = 110
        options.assign_locations = arguments.has("-fauto-map-locations")
        options.assign_bindings = arguments.has("-fauto-bind-uniforms")
        options.gather_uniforms = False
        if arguments.has("-std"):
            force_version(options, arguments.get("-std"))
        units.append(unit)
    return units


def _process(unit: Unit, arguments: Arguments) -> None:
    has, get = arguments.has, arguments.get
    own_name = _own_name(unit, ".spvasm" if has("-S") else ".spv")
    results: list[tuple[str, str | bytes]] = []
    if has("-M"):
        only_preprocess(unit, arguments)
        rule = depfile(get("-MT", own_name), unit.files_read())
        results.append((get("-MF", get("-o", "-")), rule))
    elif has("-E"):
        results.append((get("-o", "-"), only_preprocess(unit, arguments)))
    else:
        results.append((get("-o", own_name if has("-c") or has("-S") else "a.spv"), _compile(unit, arguments)))
    if has("-MD") and not has("-M"):
        name = get("-o", own_name)
        results.append((get("-MF", name + ".d"), depfile(get("-MT", name), unit.files_read())))
    write_results(results, unit.files_read())


def _compile(unit: Unit, arguments: Arguments) -> bytes:
    levels = [key for key, _ in arguments.ordered if key in ("-O", "-O0")]
    module = build([unit], arguments, levels[-1:] == ["-O"], arguments.has("-finvert-y"), _SHIFTS)[0]
    result = emit(module, Target("spvasm" if arguments.has("-S") else "spirv"), "")
    form = arguments.get("-mfmt", "bin")
    if form == "bin":
        return result
    return ("{" + hex_words(result) + "}\n" if form == "c" else hex_words(result) + "\n").encode()


def _own_name(unit: Unit, suffix: str) -> str:
    """A stage's suffix is kept, and any other replaced."""
    name = "-" if unit.path.startswith("<") else os.path.basename(unit.path)
    stem, old = os.path.splitext(name)
    return (name if stage_named(old[1:]) == old[1:] else stem) + suffix
