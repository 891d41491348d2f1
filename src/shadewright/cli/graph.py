"""shadewright graph"""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.cli.arguments import Command, Flag
from shadewright.cli.describing import describe
from shadewright.cli.inputs import SOURCE_FLAGS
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
    draw = to_svg if arguments.get("--to", arguments.get("-o").lower().rpartition(".")[2]) == "svg" else to_dot
    function, view = arguments.get("--function") or None, arguments.get("--view", "data")
    return describe(arguments, lambda modules: draw(modules[0], function=function, view=view))
