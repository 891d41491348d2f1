"""`@FILE`, which stands for the arguments in that file."""

from __future__ import annotations

import shlex

from shadewright._shim import Final
from shadewright.cli.inputs import read_input
from shadewright.source.diagnostics import UsageError

MAX_RESPONSE_FILES: Final = 100


def words_of(path: str, count: int) -> list[str]:
    """Quotes group words. A backslash is an ordinary character, as Windows paths need. `count` includes this file."""
    if count > MAX_RESPONSE_FILES:
        raise UsageError(f"more than the limit of {MAX_RESPONSE_FILES} response files; does '{path}' name itself?")
    data = read_input(path).removeprefix(b"\xef\xbb\xbf")
    if b"\0" in data:
        raise UsageError(f"'{path}' is UTF-16 or binary; save it as UTF-8")
    words: list[str] = []
    for number, line in enumerate(data.splitlines(), 1):
        if not line.lstrip().startswith(b"#"):
            lexer = shlex.shlex(line.decode("utf-8", "surrogateescape"), posix=True)
            lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
            try:
                words += list(lexer)
            except ValueError:
                raise UsageError(f"line {number} of '{path}' has a quote that is never closed") from None
    return words
