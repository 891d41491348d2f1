"""shadewright structs"""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.cli.arguments import Command, Flag
from shadewright.cli.describing import describe
from shadewright.cli.inputs import SOURCE_FLAGS
from shadewright.reflect.structs import host_structs

COMMAND: Final = Command(
    "structs",
    "FILE...",
    "Write host types whose bytes match each block. Blocks that several files share are written once.",
    [
        Flag("-o --output", "OUT", "the output file (default: standard output)"),
        Flag("--to --lang", "numpy|c|cpp|csharp", "the language (default: from the output's name, or c)"),
        *SOURCE_FLAGS,
    ],
)
_BY_SUFFIX: Final = {"py": "numpy", "cs": "csharp"}


def main(argv: list[str]) -> int:
    arguments = COMMAND.parse(argv)
    language = arguments.get("--to", _BY_SUFFIX.get(arguments.get("-o").lower().rpartition(".")[2], "c"))
    return describe(arguments, lambda modules: host_structs(modules, language), several=True)
