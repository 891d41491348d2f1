"""The flags that every command with shader inputs shares, and the modules that they describe."""

from __future__ import annotations

import sys

from shadewright._shim import Final
from shadewright.api.pipeline import Unit, compile_or_raise, options_for
from shadewright.cli.arguments import Arguments, Flag, UsageError
from shadewright.cli.outputs import report
from shadewright.front.options import STAGES
from shadewright.source.files import load, read_file, read_stream
from shadewright.spirv.graph import Module

STANDARD_INPUT: Final = "<stdin>"
SOURCE_FLAGS: Final = [
    Flag("--from", "glsl|hlsl|spirv|spvasm", "the input language, if the file's name does not tell"),
    Flag("--stage", "STAGE", f"the stage, if the file's name does not tell: {', '.join(STAGES)}"),
    Flag("-E --entry", "NAME", "the entry point (default: main, or a SPIR-V module's only one)"),
    Flag("-T --profile", "PROFILE", "the HLSL profile, such as ps_6_0"),
    Flag("-D", "NAME[=VALUE]", "define a macro, as 1 if there is no value"),
    Flag("-I", "DIR", "look for #include files here, after the including file's folder"),
    Flag("--target-env", "ENV", "vulkan1.0 (the default) to vulkan1.4, opengl, or spv1.0 to spv1.6"),
    Flag("-O", "", "optimise"),
    Flag("-g", "", "keep the source text and lines, for debuggers"),
]


def read_input(path: str) -> bytes:
    """The file's bytes; `-` is standard input."""
    try:
        return read_stream(sys.stdin.buffer, STANDARD_INPUT) if path == "-" else read_file(path)
    except OSError as error:
        from errno import EFBIG

        from shadewright.source.missing import why_missing

        if error.errno == EFBIG:
            raise  # the input is wrong, not the call
        cause = why_missing(path) if isinstance(error, FileNotFoundError) else ""
        raise UsageError(f"cannot read '{path}': {cause or error.strerror}") from None


def parse_defines(definitions: list[str], default: str = "1") -> dict[str, str]:
    defines = {}
    for definition in definitions:
        name, equals, value = definition.partition("=")
        if not name.partition("(")[0].isidentifier():
            raise UsageError(f"-D takes NAME or NAME=VALUE, not '{definition}'")
        defines[name] = value if equals else default
    return defines


def file_unit(path: str, lang: str = "", stage: str = "", profile: str = "", target_env: str = "") -> Unit:
    """Reads a file named on the command line. Whatever is "" is taken from its name."""
    data = read_input(path)
    options = options_for(path, lang, stage, profile, target_env, data)
    options.loader = load
    return Unit(STANDARD_INPUT if path == "-" else path, data, options)


def load_units(arguments: Arguments) -> list[Unit]:
    """The files, with the options in SOURCE_FLAGS."""
    if not arguments.files:
        raise UsageError("no input file")
    units = []
    for path in arguments.files:
        get = arguments.get
        unit = file_unit(path, get("--from"), get("--stage"), get("-T"), get("--target-env"))
        unit.options.entry = get("-E", "main")
        unit.options.defines = parse_defines(arguments.all("-D"))
        unit.options.include_dirs = arguments.all("-I")
        unit.options.debug = arguments.has("-g")
        units.append(unit)
    return units


def load_modules(arguments: Arguments) -> list[Module]:
    """One module for each file. Prints warnings, and raises CompileError."""
    modules = compile_or_raise(load_units(arguments), arguments.has("-O"))
    report(modules[0].warnings)
    return modules
