"""Writing results and messages."""

from __future__ import annotations

import os
import sys

from shadewright._shim import TYPE_CHECKING
from shadewright.source.diagnostics import Diagnostic, UsageError
from shadewright.source.files import replace_file

if TYPE_CHECKING:
    from collections.abc import Sequence


def report(diagnostics: list[Diagnostic]) -> None:
    for diagnostic in diagnostics:
        sys.stderr.write(f"{diagnostic}\n")


def write_output(path: str | None, content: str | bytes) -> None:
    """Replaces the file whole or leaves it alone. No path, or `-`, is standard output."""
    data = content.encode("utf-8", "surrogateescape") if isinstance(content, str) else content
    if not path or path == "-":
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
        sys.stdout.flush()
    else:
        replace_file(path, data)


def write_results(results: Sequence[tuple[str, str | bytes]], sources: list[str]) -> None:
    """Writes each path's content, once it is clear that none would replace a source or another result."""
    seen: set[str] = set()
    for path, _ in results:
        if path in seen and path != "-":
            raise UsageError(f"two outputs would be written to '{path}'")
        seen.add(path)
        _protect(sources, path)
    for path, content in results:
        write_output(path, content)


def _protect(sources: list[str], output: str) -> None:
    if output != "-" and os.path.isfile(output):
        for source in sources:
            if source != "-" and os.path.exists(source) and os.path.samefile(source, output):
                raise UsageError(f"the output '{output}' would overwrite the source '{source}'")


def depfile(target: str, prerequisites: list[str]) -> str:
    """A rule for Make or Ninja."""
    return f"{_make_word(target)}: {' '.join([_make_word(path) for path in dict.fromkeys(prerequisites)])}\n"


def _make_word(path: str) -> str:
    if os.name == "nt":
        path = path.replace("\\", "/")
    if any(c in path for c in "\n\r\t\\;|"):
        raise UsageError(f"the path {path!r} cannot be written in a depfile")
    path = path.replace("$", "$$").replace("#", "\\#").replace(" ", "\\ ")
    return path if os.name == "nt" else path.replace(":", "\\:")
