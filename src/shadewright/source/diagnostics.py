"""Errors and warnings, with their places."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.source.lines import location
from shadewright.source.token import Token

MAX_SHOWN: Final = 50


@final
class Diagnostic:
    def __init__(self, severity: str, message: str, token: Token | None, path: str = "") -> None:
        self.severity = severity  # "error", "warning" or "note"
        self.message = message
        self.token = token
        self.path = path  # for a fault that has no token, such as a damaged binary
        self.notes: list[Diagnostic] = []
        self.settled: tuple[tuple[str, int, int], str] | None = None  # the place and text, once unpickled

    def note(self, message: str, token: Token | None = None) -> Diagnostic:
        self.notes.append(Diagnostic("note", message, token))
        return self

    @property
    def file(self) -> str:
        return self._location()[0]

    @property
    def line(self) -> int:
        """Counted from 1, or 0 if the fault has no place in a text."""
        return self._location()[1]

    @property
    def column(self) -> int:
        return self._location()[2]

    def _location(self) -> tuple[str, int, int]:
        if self.settled is not None:
            return self.settled[0]
        return (self.path, 0, 0) if self.token is None else location(self.token)

    def __str__(self) -> str:
        from shadewright.source.render import render

        return render(self) if self.settled is None else self.settled[1]

    def __reduce__(self) -> tuple[object, tuple[str, str, tuple[str, int, int], str]]:
        """Crosses to another process as its text and place, without the source files."""
        return _unpickled, (self.severity, self.message, self._location(), str(self))

    def __repr__(self) -> str:
        return f"<{self.severity} at {self.file}:{self.line}:{self.column}: {self.message}>"


def _unpickled(severity: str, message: str, place: tuple[str, int, int], text: str) -> Diagnostic:
    diagnostic = Diagnostic(severity, message, None)
    diagnostic.settled = (place, text)
    return diagnostic


@final
class Diagnostics:
    """Collects what one compilation has to say, up to MAX_SHOWN errors and as many warnings."""

    def __init__(self) -> None:
        self.items: list[Diagnostic] = []
        self.errors = 0
        self.warnings = 0

    def error(self, token: Token | None, message: str) -> Diagnostic:
        return self.add(Diagnostic("error", message, token))

    def warning(self, token: Token | None, message: str) -> Diagnostic:
        return self.add(Diagnostic("warning", message, token))

    def absorb(self, error: CompileError) -> None:
        """Adds what the error says, unless it only repeats what is here."""
        for diagnostic in [new for new in error.diagnostics if new not in self.items]:
            self.add(diagnostic)

    def add(self, diagnostic: Diagnostic) -> Diagnostic:
        count = 0
        if diagnostic.severity == "error":
            count = self.errors = self.errors + 1
        elif diagnostic.severity == "warning":
            count = self.warnings = self.warnings + 1
        if count <= MAX_SHOWN:
            self.items.append(diagnostic)
        elif count == MAX_SHOWN + 1:
            self.items.append(Diagnostic("note", f"only the first {MAX_SHOWN} {diagnostic.severity}s are shown", None))
        return diagnostic


class CompileError(Exception):
    """The input is wrong, or the target cannot express it."""

    def __init__(self, diagnostics: list[Diagnostic]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join([str(diagnostic) for diagnostic in self.diagnostics])


@final
class InFile:
    """`with InFile(path):` gives that name to the errors inside that have no place of their own."""

    def __init__(self, path: str) -> None:
        self.path = path

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if isinstance(error, CompileError):
            for diagnostic in error.diagnostics:
                diagnostic.path = diagnostic.path or self.path


class UsageError(ValueError):
    """The call is wrong, as opposed to the shader."""


def failure(message: str, token: Token | None = None) -> CompileError:
    """The error to raise for a single fault that ends the work."""
    return CompileError([Diagnostic("error", message, token)])
