"""Writing results and messages."""

from __future__ import annotations

import os
import stat
import sys

from shadewright.source.diagnostics import Diagnostic, UsageError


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
        return
    try:
        _replace(path, data)
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None


def _replace(path: str, data: bytes) -> None:
    try:
        mode = os.stat(path).st_mode
    except FileNotFoundError:
        mode = 0
    if mode and not stat.S_ISREG(mode):  # such as /dev/null or a pipe
        with open(path, "wb") as file:
            file.write(data)
        return
    if os.path.islink(path):
        path = os.path.realpath(path)
    partial = os.path.join(os.path.dirname(path), f".shadewright-{os.urandom(6).hex()}.part")
    try:
        with open(partial, "xb") as file:
            file.write(data)
        if mode:
            os.chmod(partial, stat.S_IMODE(mode))
        os.replace(partial, path)
    except BaseException:
        if os.path.exists(partial):
            os.remove(partial)
        raise


def protect_source(source: str, output: str) -> None:
    """Refuses an output file that is the source itself."""
    try:
        same = source != "-" and os.path.samefile(source, output) and os.path.isfile(output)
    except OSError:
        return
    if same:
        raise UsageError(f"the output '{output}' would overwrite the source")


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
