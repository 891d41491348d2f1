"""shadewright reflect"""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.api.reflection import reflect
from shadewright.cli.arguments import Arguments, Command, Flag, UsageError
from shadewright.cli.describing import describe
from shadewright.cli.inputs import SOURCE_FLAGS
from shadewright.spirv.graph import Module

COMMAND: Final = Command(
    "reflect",
    "FILE",
    "Describe a shader's entry points, inputs, outputs, resources and buffer layouts as JSON.",
    [
        Flag("-o --output", "OUT", "the output file (default: standard output)"),
        Flag("--to --target", "hlsl|glsl|wgsl", "add the names and bindings that this translation has"),
        *SOURCE_FLAGS,
        Flag("--shader-model", "MODEL", "with --to hlsl, as for compile"),
        Flag("--glsl-version", "VERSION", "with --to glsl, as for compile"),
        Flag("--glsl-vulkan", "", "with --to glsl, as for compile"),
    ],
)
# Each flag's target, and its name as an option of that back end.
_TARGET_OPTIONS: Final = {
    "--shader-model": ("hlsl", "shader_model"),
    "--glsl-version": ("glsl", "version"),
    "--glsl-vulkan": ("glsl", "vulkan"),
}


def main(argv: list[str]) -> int:
    arguments = COMMAND.parse(argv)
    options = _target_options(arguments)
    return describe(arguments, lambda modules: _json(modules[0], arguments, options))


def _json(module: Module, arguments: Arguments, options: dict[str, object]) -> str:
    if arguments.has("--to") and len(module.entry_points) > 1:
        options["entry"] = arguments.get("-E") or None
    return reflect(module, target=arguments.get("--to") or None, **options).to_json()


def _target_options(arguments: Arguments) -> dict[str, object]:
    options: dict[str, object] = {}
    for flag, (target, option) in _TARGET_OPTIONS.items():
        if arguments.has(flag):
            if arguments.get("--to") != target:
                raise UsageError(f"{flag} needs --to {target}")
            options[option] = arguments.get(flag) or True
    return options
