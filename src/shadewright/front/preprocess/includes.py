"""Finding the file that an #include names."""

from __future__ import annotations

import os

from shadewright._shim import final
from shadewright.front.options import Options
from shadewright.front.preprocessed import Preprocessed
from shadewright.front.tokens import GREATER, LESS, STRING
from shadewright.source.diagnostics import CompileError, failure
from shadewright.source.files import ConfinedLoader, load
from shadewright.source.token import Token


def is_header_name(tokens: list[Token]) -> bool:
    if len(tokens) == 1:
        return tokens[0].kind == STRING
    return len(tokens) > 2 and tokens[0].kind == LESS and tokens[-1].kind == GREATER


@final
class Includes:
    def __init__(self, options: Options, result: Preprocessed) -> None:
        self.options = options
        self.result = result
        self.texts: dict[str, str | None] = {}

    def find(self, name: str, quoted: bool, place: Token) -> tuple[str, str]:
        """The header's path and text. Raises CompileError: without a header, what follows would only mislead."""
        lexed = self.options.lexed
        if lexed is None:
            return self._search(name, quoted, place)
        key = (place, name, quoted)
        if key not in lexed.found:
            lexed.found[key] = self._search(name, quoted, place)
        return lexed.found[key]

    def exists(self, name: str, quoted: bool, place: Token) -> bool:
        try:
            self.find(name, quoted, place)
        except CompileError:
            return False
        return True

    def _search(self, name: str, quoted: bool, place: Token) -> tuple[str, str]:
        name = name.replace("\\", "/")
        prefix = self._virtual_prefix(name)
        folders = [self.options.virtual_dirs[prefix]] if prefix else self._folders(quoted, place)
        paths = []
        for folder in folders:
            path = self._joined(folder, name[len(prefix) :].lstrip("/") if prefix else name)
            text = self._load(path, place)
            if text is not None:
                return path, text
            paths.append(path)
        raise self._not_found(name, folders, paths, place)

    def real_path(self, path: str) -> str:
        resolve = self.options.real_path
        return os.path.realpath(path) if resolve is None else resolve(path)

    def _virtual_prefix(self, name: str) -> str:
        """The longest virtual folder that the name starts with, or nothing."""
        longest = ""
        for prefix in self.options.virtual_dirs:
            if len(prefix) > len(longest) and name.startswith(prefix + "/"):
                longest = prefix
        return longest

    def _joined(self, folder: str, name: str) -> str:
        """Tidies the path, unless a link on the way makes `a/..` something other than the folder that holds `a`."""
        path = os.path.join(folder, name).replace(os.sep, "/")  # so that debug text is the same on Windows
        tidy = os.path.normpath(path).replace(os.sep, "/")
        if ".." in path and "\0" not in path and self.real_path(tidy) != self.real_path(path):
            return path
        return tidy

    def _folders(self, quoted: bool, place: Token) -> list[str]:
        folders: list[str] = []
        link: Token | None = place if quoted else None
        while link is not None:
            if not link.file.path.startswith("<"):
                folders.append(os.path.dirname(link.file.path))
            link = link.file.included_from if self.options.search_includers else None
        return folders + self.options.include_dirs

    def _load(self, path: str, place: Token) -> str | None:
        loader = self.options.loader
        if path not in self.texts:
            try:
                text = None if loader is None or "\0" in path else loader(path)
            except OSError as error:
                raise failure(f"cannot read '{path}': {error.strerror}", place) from None
            self.texts[path] = text
            if text is None:
                self.result.missing.append(path)
        return self.texts[path]

    def _not_found(self, name: str, folders: list[str], paths: list[str], place: Token) -> CompileError:
        error = failure(f"cannot find the included file '{name}'", place)
        diagnostic = error.diagnostics[0]
        if not folders or self.options.loader is None:
            diagnostic.note("no include folders were given")
        elif cause := self._cause(paths, place):
            diagnostic.note(cause)
        else:
            diagnostic.note("looked in " + ", ".join([f"'{folder or '.'}'" for folder in dict.fromkeys(folders)]))
            if isinstance(self.options.loader, ConfinedLoader):
                diagnostic.note("only files below the include folders are read")
        return error

    def _cause(self, paths: list[str], place: Token) -> str:
        """Tells nothing of a file that the loader would not give."""
        from shadewright.source.missing import near_miss, why_missing

        loader = self.options.loader
        for path in paths:
            cause = ""
            if loader is load:
                cause = why_missing(path)
            elif self.options.why_missing is not None:
                cause = self.options.why_missing(path)
            elif self.options.real_path is None:
                other = near_miss(path)
                cause = why_missing(path) if other and self._load(other, place) is not None else ""
            if cause:
                return cause
        return ""
