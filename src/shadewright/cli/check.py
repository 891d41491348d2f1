"""shadewright check"""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.cli.arguments import Command, Flag
from shadewright.cli.inputs import SOURCE_FLAGS, load_modules

COMMAND: Final = Command(
    "check",
    "FILE...",
    "Report errors and warnings, and write nothing. The stages of a pipeline are also checked against each other.\n"
    "If a stage comes twice, files that share a name before the first dot form a pipeline.",
    [*SOURCE_FLAGS, Flag("-Werror", "", "fail on warnings too")],
)


def main(argv: list[str]) -> int:
    arguments = COMMAND.parse(argv)
    modules = load_modules(arguments)
    return int(arguments.has("-Werror") and len(modules[0].warnings) > 0)
