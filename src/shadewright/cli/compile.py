"""shadewright compile"""

from __future__ import annotations

import os
import sys

from shadewright._shim import Final
from shadewright.api.pipeline import Unit, compile_or_raise
from shadewright.api.targets import TARGETS, Target, emit, target_of, targets_with
from shadewright.cli.arguments import Arguments, Command, Flag, UsageError
from shadewright.cli.inputs import SOURCE_FLAGS, load_units
from shadewright.cli.outputs import depfile, report, write_results
from shadewright.source.diagnostics import InFile

COMMAND: Final = Command(
    "compile",
    "FILE...",
    "Translate shaders. Language, stage and target come from the file names unless given; - is standard input.\n"
    "The stages of a pipeline that are compiled together get locations and bindings that agree.",
    [
        Flag(
            "-o --output",
            "OUT",
            "the output file, or a folder for several inputs. Without it, text goes to standard output "
            "and SPIR-V to FILE.spv in the current folder",
        ),
        Flag("--to", "|".join(TARGETS), "the output language (default: from the output's name, or spirv)"),
        *SOURCE_FLAGS,
        Flag("--depfile", "FILE", "also write the files that were read, as a rule for Make or Ninja"),
        Flag("--shader-model", "MODEL", "of HLSL output: 5.0, 5.1 (the default), or 6.0 and later"),
        Flag("--glsl-version", "VERSION", "of GLSL output, such as 330 or 300es (default: 450)"),
        Flag("--glsl-vulkan", "", "write GLSL for Vulkan, not for OpenGL"),
        Flag("--flip-y", "", "negate the y of the output position"),
        Flag("--clip-space", "SPACE", "the source's depth range, to convert: opengl (-1 to 1), vulkan or direct3d"),
    ],
)
# Flags that mean something to some targets only.
_TARGET_FLAGS: Final = ("--shader-model", "--glsl-version", "--glsl-vulkan", "--flip-y", "--clip-space")


def main(argv: list[str]) -> int:
    arguments = COMMAND.parse(argv)
    output = arguments.get("-o")
    into_folder = output not in ("", "-") and (
        len(arguments.files) > 1 or output.endswith("/") or os.path.isdir(output)
    )
    target = _target(arguments, "" if into_folder else output)
    units = load_units(arguments)
    paths = [_output_path(unit, target, output, into_folder) for unit in units]
    _check_outputs(units, paths, target, output if into_folder else "")
    if arguments.has("--depfile") and "-" in paths:
        raise UsageError("--depfile needs an output file")
    modules = compile_or_raise(units, arguments.has("-O"))
    report(modules[0].warnings)
    results: list[tuple[str, str | bytes]] = []
    sources: list[str] = []
    for index, unit in enumerate(units):
        with InFile(unit.path):
            label = os.path.basename(unit.path).removesuffix(".spv")
            results.append((paths[index], emit(modules[index], target, label)))
        if unit.options.lang != "spirv" or target.name != "spirv":  # a binary may be optimised in place
            sources += unit.files_read()
    if arguments.has("--depfile"):
        rules = [depfile(path, units[index].files_read()) for index, path in enumerate(paths)]
        results.append((arguments.get("--depfile"), "".join(rules)))
    if into_folder:
        os.makedirs(output, exist_ok=True)
    write_results(results, sources)
    return 0


def _target(arguments: Arguments, output: str) -> Target:
    target = Target(arguments.get("--to") or target_of(output))
    for flag in _TARGET_FLAGS:
        if arguments.has(flag) and target.name not in (names := targets_with(flag[2:].replace("-", "_"))):
            raise UsageError(f"{flag} is for --to {' or '.join(names)}, but the output is {target.name}")
    target.entry = arguments.get("-E") or None
    target.shader_model = arguments.get("--shader-model", target.shader_model)
    target.glsl_version = arguments.get("--glsl-version", target.glsl_version)
    target.glsl_vulkan = arguments.has("--glsl-vulkan")
    target.flip_y = arguments.has("--flip-y")
    target.clip_space = arguments.get("--clip-space") or None
    return target


def _output_path(unit: Unit, target: Target, output: str, into_folder: bool) -> str:
    if output and not into_folder:
        return output
    if not output and (target.name != "spirv" or unit.path.startswith("<")):
        return "-"
    name = os.path.basename(unit.path).strip("<>")
    if unit.options.lang != "glsl" or name.endswith(".glsl"):
        name = os.path.splitext(name)[0]
    return os.path.join(output, f"{name}.{TARGETS[target.name]}")


def _check_outputs(units: list[Unit], paths: list[str], target: Target, folder: str) -> None:
    if folder and not os.path.isdir(folder) and os.path.splitext(folder)[1][1:] in TARGETS.values():
        raise UsageError(f"several inputs make several files, so -o must name a folder, not '{folder}'")
    sources: dict[str, str] = {}
    for index, path in enumerate(paths):
        unit = units[index]
        if path == "-":
            if target.name == "spirv" and (len(paths) > 1 or sys.stdout.isatty()):
                raise UsageError("SPIR-V is binary: name its place with -o, or ask for text with --to spvasm")
        elif path in sources:
            raise UsageError(f"'{sources[path]}' and '{unit.path}' would both be written to '{path}'")
        sources[path] = unit.path
