"""shadewright graph"""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.cli.arguments import Command, Flag
from shadewright.cli.inputs import SOURCE_FLAGS, load_module
from shadewright.cli.outputs import protect_source, write_output
from shadewright.spirv.picture import VIEWS, to_dot, to_svg

COMMAND: Final = Command(
    "graph",
    "FILE",
    "Draw the data flow and control flow of a shader's functions. SVG needs Graphviz's dot program.",
    [
        Flag("-o --output", "OUT", "the output file (default: standard output)"),
        Flag("--to --format", "dot|svg", "the format (default: svg for an output named *.svg, else dot)"),
        Flag("--function", "NAME", "draw only this function"),
        Flag("--view", "|".join(VIEWS), "a box for each instruction (the default), or a listing for each block"),
        *SOURCE_FLAGS,
    ],
)


def main(argv: list[str]) -> int:
    arguments = COMMAND.parse(argv)
    output = arguments.get("-o")
    module = load_module(arguments)
    protect_source(arguments.files[0], output)
    draw = to_svg if arguments.get("--to", output.lower().rpartition(".")[2]) == "svg" else to_dot
    write_output(
        output, draw(module, function=arguments.get("--function") or None, view=arguments.get("--view", "data"))
    )
    return 0
