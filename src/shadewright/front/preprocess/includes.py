"""Finding the file that an #include names."""

from __future__ import annotations

import os

from shadewright._shim import final
from shadewright.front.options import Options
from shadewright.front.preprocessed import Preprocessed
from shadewright.source.diagnostics import CompileError, failure
from shadewright.source.token import Token


@final
class Includes:
    def __init__(self, options: Options, result: Preprocessed) -> None:
        self.options = options
        self.result = result
        self.texts: dict[str, str | None] = {}

    def find(self, name: str, quoted: bool, place: Token) -> tuple[str, str]:
        """The header's path and text. Raises CompileError: without a header, what follows would only mislead."""
        name = name.replace("\\", "/")
        folders = self._folders(quoted, place)
        for folder in folders:
            path = _joined(folder, name)
            text = self._load(path, place)
            if text is not None:
                return path, text
        raise self._not_found(name, folders, place)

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

    def _not_found(self, name: str, folders: list[str], place: Token) -> CompileError:
        error = failure(f"cannot find the included file '{name}'", place)
        diagnostic = error.diagnostics[0]
        if not folders or self.options.loader is None:
            diagnostic.note("no include folders were given")
            return error
        for folder in folders:
            other = _in_any_case(folder, name)
            if other and self._load(other, place) is not None:
                diagnostic.note(f"'{other}' differs only in letter case, which matters on this file system")
                return error
        diagnostic.note("looked in " + ", ".join([f"'{folder or '.'}'" for folder in dict.fromkeys(folders)]))
        return error


def _joined(folder: str, name: str) -> str:
    """Tidies the path, unless a link on the way makes `a/..` something other than the folder that holds `a`."""
    path = os.path.join(folder, name)
    tidy = os.path.normpath(path)
    if ".." in path and "\0" not in path and os.path.realpath(tidy) != os.path.realpath(path):
        return path
    return tidy


def _in_any_case(folder: str, name: str) -> str:
    path = folder
    for part in name.split("/"):
        try:
            entries = [".", "..", *sorted(os.listdir(path or "."))]
        except OSError:
            return ""
        matches = [entry for entry in entries if entry.lower() == part.lower()]
        if not matches:
            return ""
        path = os.path.join(path, part if part in matches else matches[0])
    return path
