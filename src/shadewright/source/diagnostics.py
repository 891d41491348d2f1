"""Errors and warnings, with their places."""

from __future__ import annotations

from shadewright._shim import final
from shadewright.source.token import Token


@final
class Diagnostic:
    def __init__(self, severity: str, message: str, token: Token | None, path: str = "") -> None:
        self.severity = severity  # "error", "warning" or "note"
        self.message = message
        self.token = token
        self.path = path  # for a fault that has no token, such as a damaged binary
        self.notes: list[Diagnostic] = []

    def note(self, message: str, token: Token | None = None) -> Diagnostic:
        self.notes.append(Diagnostic("note", message, token))
        return self

    def __str__(self) -> str:
        place = (
            f"{self.token.file.path}:{self.token.file.text.count(chr(10), 0, self.token.offset) + 1}"
            if self.token
            else ""
        )
        return f"{place}: {self.severity}: {self.message}"


@final
class Diagnostics:
    """Collects what one compilation has to say."""

    def __init__(self) -> None:
        self.items: list[Diagnostic] = []
        self.errors = 0

    def error(self, token: Token | None, message: str) -> Diagnostic:
        self.errors += 1
        self.items.append(Diagnostic("error", message, token))
        return self.items[-1]

    def warning(self, token: Token | None, message: str) -> Diagnostic:
        self.items.append(Diagnostic("warning", message, token))
        return self.items[-1]


class CompileError(Exception):
    """The input is wrong, or the target cannot express it."""

    def __init__(self, diagnostics: list[Diagnostic]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join([str(diagnostic) for diagnostic in self.diagnostics])


def failure(message: str, token: Token | None = None) -> CompileError:
    """The error to raise for a single fault that ends the work."""
    return CompileError([Diagnostic("error", message, token)])
