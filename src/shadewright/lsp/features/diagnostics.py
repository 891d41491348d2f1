"""The compiler's diagnostics in the files that they concern, and their quick fixes."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lsprotocol import types as lsp

from shadewright.format.scan import directive_name, end_of
from shadewright.lsp.analysis import Analysis
from shadewright.lsp.positions import Positions
from shadewright.lsp.view import View, uri_of
from shadewright.source.diagnostics import Diagnostic
from shadewright.source.lines import use_site
from shadewright.source.token import Token

_SOURCE = "shadewright"
_SEVERITIES = {
    "error": lsp.DiagnosticSeverity.Error,
    "warning": lsp.DiagnosticSeverity.Warning,
    "note": lsp.DiagnosticSeverity.Information,
}
_SUGGESTION = re.compile(r"did you mean '?#?([\w:]+)'?\?")
_MISSING_LINE = re.compile(r"'(#(?:extension|version) [^']+)'")
_MOST_LINKS = 8

Placed = tuple[str, lsp.Diagnostic]  # with its file's path


def placed_diagnostics(analysis: Analysis, diagnostics: list[Diagnostic], positions: Positions) -> Iterator[Placed]:
    """Each stands where the compiler puts it. An error in a header also marks the #includes that lead there."""

    def location(token: Token) -> lsp.Location:
        return lsp.Location(uri_of(token.file.path), positions.of_token(token))

    marked: set[Token] = set()
    for diagnostic in diagnostics:
        site = use_site(diagnostic.token) if diagnostic.token is not None else None
        related = [
            lsp.DiagnosticRelatedInformation(location(token), text)
            for token, text in _links(diagnostic)
            if not token.file.path.startswith("<")
        ]
        message = "\n".join([diagnostic.message, *(note.message for note in diagnostic.notes if note.token is None)])
        severity = _SEVERITIES[diagnostic.severity]
        if site is None or site.file.path.startswith("<"):
            yield analysis.path, lsp.Diagnostic(_whole_line(0), message, severity, source=_SOURCE)
            continue
        own = lsp.Diagnostic(
            positions.of_token(site), message, severity, source=_SOURCE, related_information=related or None
        )
        yield site.file.path, own
        link = site.file.included_from if diagnostic.severity == "error" else None
        while link is not None and link not in marked:
            marked.add(link)
            cause = [lsp.DiagnosticRelatedInformation(location(site), diagnostic.message)]
            text = f"in an included file: {diagnostic.message}"
            yield (
                link.file.path,
                lsp.Diagnostic(positions.of_token(link), text, severity, source=_SOURCE, related_information=cause),
            )
            link = link.file.included_from
    for problem in analysis.settings.problems:
        yield (
            problem.path,
            lsp.Diagnostic(_whole_line(problem.line), problem.message, _SEVERITIES["error"], source=_SOURCE),
        )


def _links(diagnostic: Diagnostic) -> Iterator[tuple[Token, str]]:
    token = diagnostic.token
    for _ in range(_MOST_LINKS):
        if token is not None and token.macro is not None:
            yield token, f"in the expansion of macro '{token.macro.text}'"
            token = token.macro
    yield from ((use_site(note.token), note.message) for note in diagnostic.notes if note.token is not None)


def _whole_line(line: int) -> lsp.Range:
    return lsp.Range(lsp.Position(line, 0), lsp.Position(line + 1, 0))


def inactive_regions(analysis: Analysis, path: str, positions: Positions) -> list[lsp.Diagnostic]:
    """Editors fade what is tagged as unnecessary."""
    file = analysis.files.get(path)
    return [
        lsp.Diagnostic(
            positions.range(file, start, start + len(text)),
            "left out by the preprocessor",
            lsp.DiagnosticSeverity.Hint,
            source=_SOURCE,
            tags=[lsp.DiagnosticTag.Unnecessary],
        )
        for each, start, end in analysis.source.inactive
        if each is file and (text := file.code[start:end].rstrip())
    ]


def quick_fixes(view: View, diagnostics: list[lsp.Diagnostic]) -> list[lsp.CodeAction]:
    """The compiler's messages name the remedy."""
    return [
        lsp.CodeAction(
            title,
            lsp.CodeActionKind.QuickFix,
            [diagnostic],
            is_preferred=not rank,
            edit=lsp.WorkspaceEdit(changes={uri_of(view.path): [edit]}),
        )
        for diagnostic in diagnostics
        if diagnostic.source == _SOURCE and not diagnostic.message.startswith("in an included file")
        for rank, (title, edit) in enumerate(_edits(view, diagnostic))
    ]


def _edits(view: View, diagnostic: lsp.Diagnostic) -> Iterator[tuple[str, lsp.TextEdit]]:
    number = view.name_at(diagnostic.range.start)
    meant = _SUGGESTION.search(diagnostic.message)
    # If a macro's body has the slip, the diagnostic stands on the macro's name, which is not what it quotes.
    if (
        meant
        and number is not None
        and re.search(rf"\b{view.tokens[number].text}\b", diagnostic.message[: meant.start()])
    ):
        first = view.around.path_start(number)
        last = first + 2 * view.around.path_text(number).count("::")
        span = (
            view.range(view.tokens[first].offset, end_of(view.tokens[last])) if "::" in meant[1] else diagnostic.range
        )
        yield f"Change to '{meant[1]}'", lsp.TextEdit(span, meant[1])
    version = next((each for each in view.scan.directives[:1] if directive_name(each[0]) == "version"), None)
    newline = "\r\n" if "\r\n" in (view.analysis.inputs.load(view.path) or "") else "\n"
    for line in _MISSING_LINE.findall(diagnostic.message):
        if version is not None and line.startswith("#version"):
            yield f"Change to '{line}'", lsp.TextEdit(view.range(version[0][0].offset, end_of(version[0][-1])), line)
        elif version is not None:
            yield f"Add '{line}'", lsp.TextEdit(view.range(version[1], version[1]), newline + line)
        elif line.startswith("#extension") or view.file.included_from is None:
            yield f"Add '{line}'", lsp.TextEdit(view.range(0, 0), line + newline)
