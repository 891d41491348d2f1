"""shadewright structs"""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.cli.arguments import Command, Flag
from shadewright.cli.inputs import SOURCE_FLAGS, load_modules
from shadewright.cli.outputs import protect_source, write_output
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
    output = arguments.get("-o")
    modules = load_modules(arguments)
    for path in arguments.files:
        protect_source(path, output)
    language = arguments.get("--to", _BY_SUFFIX.get(output.lower().rpartition(".")[2], "c"))
    write_output(output, host_structs(modules, language))
    return 0
