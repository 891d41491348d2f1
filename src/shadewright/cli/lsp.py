"""shadewright lsp"""

from __future__ import annotations

from importlib.util import find_spec

from shadewright._shim import Final
from shadewright.cli.arguments import Command, Flag, UsageError

COMMAND: Final = Command(
    "lsp",
    "",
    "Serve an editor over standard input and output, with the Language Server Protocol.",
    [Flag("--stdio", "", "accepted because editors pass it; there is no other transport")],
)


def main(argv: list[str]) -> int:
    if COMMAND.parse(argv).files:
        raise UsageError("the server takes no files; the editor opens them")
    if find_spec("pygls") is None:
        raise UsageError("the language server needs pygls: pip install 'shadewright[lsp]'")
    from shadewright.lsp.server import serve

    return serve()
