"""What tells two preprocessed sources apart, as text to hash."""

from __future__ import annotations

from shadewright._shim import TYPE_CHECKING
from shadewright.front.preprocessed import Preprocessed
from shadewright.source.token import SourceFile, Token

if TYPE_CHECKING:
    from mypy_extensions import i64


def meaning(source: Preprocessed) -> str:
    """Sources that agree in this compile to the same module, but for debug lines. No token holds a line break."""
    lines = [f"{source.version} {source.profile} {source.has_version} {len(source.tokens)}"]
    for directive in source.directives:
        lines.append(f"#{directive.name.text} {directive.position} {len(directive.arguments)}")
        lines += [token.text for token in directive.arguments]
    return "\n".join(lines) + "\n" + "\n".join([token.text for token in source.tokens])


def places(source: Preprocessed) -> str:
    """Sources that also agree in this, and in the text of their files, get the same messages."""
    trail = [f"{file.path} {-1 if file.included_from is None else file.included_from.offset}" for file in source.files]
    trail += [f"{mark.offset} {mark.shift} {mark.path}" for file in source.files for mark in file.marks]
    _trace([directive.name for directive in source.directives], trail)
    _trace(source.tokens, trail)
    return "\n".join(trail)


def _trace(tokens: list[Token], trail: list[str]) -> None:
    """Notes each change of file, and folds the offsets into two sums of 31 bits."""
    file: SourceFile | None = None
    low: i64 = 0
    high: i64 = 0
    for token in tokens:
        if token.macro is None and token.file is not file:
            file = token.file
            trail.append(f"{file.path} {low} {high}")
        link: Token | None = token
        while link is not None:
            low = (low * 1_000_003 + int(link.offset)) & 0x7FFFFFFF
            high = ((high ^ (high >> 13)) * 48_271 + low) & 0x7FFFFFFF
            link = link.macro
    trail.append(f"{low} {high}")
