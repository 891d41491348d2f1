"""shadewright lsp"""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.cli.arguments import Command, Flag, UsageError
from shadewright.source.missing import require_extra

COMMAND: Final = Command(
    "lsp",
    "",
    "Serve an editor over standard input and output, with the Language Server Protocol.",
    [Flag("--stdio", "", "accepted because editors pass it; there is no other transport")],
)


def main(argv: list[str]) -> int:
    if COMMAND.parse(argv).files:
        raise UsageError("the server takes no files; the editor opens them")
    require_extra("the language server", "lsp", ["pygls"])
    from shadewright.lsp.server import serve

    return serve()
