"""The text of files: the editor's for those that are open, and the disk's for the rest."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterator

from shadewright.api.names import language_of, stage_of, suffixes
from shadewright.source.files import load

_OTHER_SUFFIXES = {"glsl", "glslh"}
_SHARED_SUFFIXES = {"h", "inc"}  # which may as well be C
_INCLUDES = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<](?:[^">\n]*[/\\])?([^">\n/\\]+)[">]', re.MULTILINE)
_SKIPPED_FOLDERS = {"node_modules", "__pycache__"}
_MOST_FOLDERS = 20_000
_COARSEST_CLOCK = 2  # seconds; two writes that are closer than this may leave a file with the same times


def is_shader(path: str) -> bool:
    last = "".join(suffixes(path)[-1:])
    is_stage = last not in ("cs", "fs", "as", "ms") and stage_of(f"a.{last}") != ""  # those are other languages'
    return is_stage or last in _OTHER_SUFFIXES or language_of(path) == "hlsl"


def may_be_included(path: str) -> bool:
    return is_shader(path) or not _SHARED_SUFFIXES.isdisjoint(suffixes(path)[-1:])


class Files:
    def __init__(self) -> None:
        self.open: dict[str, str] = {}
        self.folders: list[str] = []  # of the workspace
        self._listing: list[str] | None = None
        self._saved: dict[str, tuple[object, str | None]] = {}

    def read(self, path: str) -> str | None:
        """None if there is no such file, or it cannot be read."""
        if path in self.open:
            return self.open[path]
        try:
            status = os.stat(path)
            if (alias := self._opened_as(path)) is not None:
                return self.open[alias]
            stamp = status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
            if path not in self._saved or self._saved[path][0] != stamp:
                is_settled = abs(time.time() - max(status.st_mtime, status.st_ctime)) > _COARSEST_CLOCK
                self._saved[path] = stamp if is_settled else None, load(path)
        except (OSError, ValueError):
            self._saved.pop(path, None)
            return None
        return self._saved[path][1]

    def _opened_as(self, path: str) -> str | None:
        """The editor may have reached the same file through a linked folder, or spelt it in another letter case."""
        name = os.path.basename(path).lower()
        alike = [each for each in self.open if os.path.basename(each).lower() == name and os.path.exists(each)]
        return next((each for each in alike if os.path.samefile(each, path)), None)

    def list_again(self) -> None:
        self._listing = None

    def _sources(self) -> list[str]:
        if self._listing is None:
            self._listing = list(filter(may_be_included, self._walk()))
        return list(dict.fromkeys([*self.open, *self._listing]))

    def shaders(self) -> list[str]:
        """Those that are open, and then the rest of the workspace's."""
        return [path for path in self._sources() if path in self.open or is_shader(path)]

    def includes(self) -> dict[str, list[str]]:
        """The files that each shader may include, going by base names. Of C's headers it reads only such ones."""
        by_name: dict[str, list[str]] = {}
        for path in self._sources():
            by_name.setdefault(os.path.basename(path).lower(), []).append(path)
        found: dict[str, list[str]] = {}
        pending = self.shaders()
        for path in pending:
            if path not in found:
                names = _INCLUDES.findall(self.read(path) or "")
                found[path] = [each for name in names for each in by_name.get(name.lower(), [])]
                pending += found[path]
        return found

    def _walk(self) -> Iterator[str]:
        for top in self.folders:
            for _, (folder, inner, names) in zip(range(_MOST_FOLDERS), os.walk(top), strict=False):
                inner[:] = sorted(name for name in inner if name[0] != "." and name not in _SKIPPED_FOLDERS)
                yield from (os.path.join(folder, name) for name in sorted(names))
