"""shadewright format"""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.cli.arguments import Command, Flag, UsageError
from shadewright.cli.inputs import read_input
from shadewright.cli.outputs import report, write_output
from shadewright.format import format_source
from shadewright.source.diagnostics import Diagnostic

COMMAND: Final = Command(
    "format",
    "FILE...",
    "Indent and space GLSL and HLSL files in place. Tokens, comments, directives and line breaks stay as they are.\n"
    "The file - is read from standard input and written to standard output.",
    [
        Flag("--check", "", "change nothing; list the files that would change, and fail if there are any"),
        Flag("--indent", "WIDTH", "spaces for each level (default 4)"),
        Flag("--tabs", "", "indent with tabs"),
    ],
)


def main(argv: list[str]) -> int:
    arguments = COMMAND.parse(argv)
    width = arguments.integer("--indent", 4)
    if not arguments.files:
        raise UsageError("name at least one file")
    if not 1 <= width <= 16:
        raise UsageError(f"--indent takes 1 to 16, not {width}")
    indent = "\t" if arguments.has("--tabs") else " " * width
    # All are read first, so that a wrong name changes nothing.
    sources = [(path, read_input(path)) for path in arguments.files]
    return max([_format(path, data, indent, arguments.has("--check")) for path, data in sources])


def _format(path: str, data: bytes, indent: str, only_checks: bool) -> int:
    """The exit status for one file."""
    if b"\0" in data:
        report([Diagnostic("error", "this is UTF-16 or binary; only text can be formatted", None, path)])
        return 1
    text = data.decode("utf-8", "surrogateescape")
    formatted = format_source(text, indent)
    if only_checks and formatted != text:
        write_output(None, f"{path}: would be reformatted\n")
        return 1
    if not only_checks and (formatted != text or path == "-"):
        write_output(path, formatted)
    return 0
