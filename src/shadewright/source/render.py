"""A diagnostic as text: the message, the source line with a caret, then the macros and includes that led there."""

from __future__ import annotations

from shadewright._shim import Final
from shadewright.source.diagnostics import Diagnostic
from shadewright.source.lines import line_starts, spelling_location, true_position, use_site
from shadewright.source.token import Token

_WIDTH: Final = 160  # of the part of a long line that is shown
_CHAIN: Final = 8  # links shown of a chain of macros or includes


def render(diagnostic: Diagnostic) -> str:
    token = diagnostic.token
    if token is None:
        lines = [f"{diagnostic.path or 'shadewright'}: {diagnostic.severity}: {diagnostic.message}"]
    else:
        site = use_site(token)
        lines = [_headline(site, diagnostic.severity, diagnostic.message), *_excerpt(site)]
        lines += _shortened(_expansions(token))
        if diagnostic.severity != "note":
            lines += _shortened(_inclusions(site))
    for note in diagnostic.notes:
        lines.append(render(note) if note.token is not None else f"  note: {note.message}")
    return _printable("\n".join(lines))


def _printable(text: str) -> str:
    """Keeps a shader's control characters away from the terminal."""
    return "".join([c if c.isprintable() or c in "\n\t" else "?" for c in text])


def _headline(token: Token, severity: str, message: str) -> str:
    path, line, column = spelling_location(token)
    return f"{path}:{line}:{column}: {severity}: {message}"


def _excerpt(token: Token) -> list[str]:
    file = token.file
    line, column = true_position(file, token.offset)
    starts = line_starts(file)
    text = file.code[starts[line - 1] : starts[line] if line < len(starts) else len(file.code)].rstrip("\n")
    if not text.strip():
        return []
    first = max(0, column - _WIDTH // 2) if len(text) > _WIDTH else 0
    shown = text[first : first + _WIDTH]
    before = shown[: column - 1 - first]
    indent = "".join([c if c == "\t" else " " for c in before])
    length = min(len(token.text), len(shown) - len(before)) if file.code.startswith(token.text, token.offset) else 1
    return [f"    {shown}", f"    {indent}^{'~' * (length - 1)}"]


def _expansions(token: Token) -> list[str]:
    links: list[str] = []
    while token.macro is not None:
        headline = _headline(token, "note", f"in the expansion of macro '{token.macro.text}'")
        links.append("\n".join([headline, *_excerpt(token)]))
        token = token.macro
    return links[::-1]


def _inclusions(token: Token) -> list[str]:
    links: list[str] = []
    link = token.file.included_from
    while link is not None:
        links.append(_headline(link, "note", "included from here"))
        link = link.file.included_from
    return links


def _shortened(links: list[str]) -> list[str]:
    if len(links) <= _CHAIN:
        return links
    return [*links[: _CHAIN // 2], f"  note: and {len(links) - _CHAIN} more", *links[-_CHAIN // 2 :]]
