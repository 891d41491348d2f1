"""The output folder. The manifest is written last, and whatever it names is complete."""

from __future__ import annotations

import json
import os
import re
import sqlite3
from contextlib import suppress

from shadewright import __version__
from shadewright._shim import Any
from shadewright.build.cache import Cache
from shadewright.build.files import NAME_DIGITS, digest
from shadewright.source.diagnostics import CompileError, Diagnostic
from shadewright.source.files import replace_file

MANIFEST = "manifest.json"
MANIFEST_HEAD = {"format": 1, "generator": f"shadewright {__version__}"}
_OPENING = r'\s*\{\s*"format": ?\d+,\s*"generator": ?"shadewright '
_LOCK = ".shadewright-lock"
# Only names of these forms are ever removed.
_LISTED = r'"(?:file|reflection)": "([\w-]+/[\w-]+\.[\w.]+)"'
_LEFT_OVER = rf"[\w-]+\.[a-z]+\.[0-9a-f]{{{NAME_DIGITS}}}\.[a-z]+|\.shadewright-\w+\.part"


def manifest_text(shaders: dict[str, dict[str, Any]]) -> str:
    """JSON, with a line for each variant."""
    parts = []
    for name, shader in shaders.items():
        rows = ",\n".join(["    " + json.dumps(variant) for variant in shader["variants"]])
        parts.append(f'  {json.dumps(name)}: {{"matrix": {json.dumps(shader["matrix"])}, "variants": [\n{rows}\n  ]}}')
    return json.dumps(MANIFEST_HEAD)[:-1] + ', "shaders": {\n' + ",\n".join(parts) + "\n}}\n"


class Output:
    """One build at a time holds a folder: call `try_lock` until it succeeds, and `close` in any case."""

    def __init__(self, folder: str, cache: Cache) -> None:
        os.makedirs(folder, exist_ok=True)
        self.folder = folder
        self.manifest = os.path.join(folder, MANIFEST)
        self.written = 0
        self._cache = cache
        self._lock: sqlite3.Connection | None = None
        self._key = digest("output " + os.path.abspath(folder))
        self._stamps: dict[str, str] = {}  # by name: the digest and status that a file had when last seen
        self._old_stamps: dict[str, str] = {}
        self._old_manifest = ""
        self._ready: set[str] = set()
        self._held: dict[str, bytes] = {}

    def try_lock(self) -> bool:
        """An empty database is a lock that works on every system, and that ends with its process."""
        path = os.path.join(self.folder, _LOCK)
        try:
            self._lock = self._lock or sqlite3.connect(path, timeout=0.1, isolation_level=None)
            self._lock.executescript("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                return False
            raise OSError(0, str(error), path) from None
        with suppress(FileNotFoundError), open(self.manifest, encoding="utf-8", errors="replace") as file:
            self._old_manifest = file.read()
        if self._old_manifest and not re.match(_OPENING, self._old_manifest):
            raise _refusal(self.manifest, "Shadewright did not write this file")
        self._old_stamps = json.loads(self._cache.get([self._key]).get(self._key, b"{}"))
        return True

    def close(self) -> None:
        if self._lock is not None:
            self._lock.close()

    def has(self, name: str, content_digest: str) -> bool:
        if name in self._ready:
            return True
        try:
            stamp = self._stamp(name, content_digest)
            if stamp != self._old_stamps.get(name):
                with open(os.path.join(self.folder, name), "rb") as file:
                    if digest(file.read()) != content_digest:
                        return False
        except OSError:
            return False
        self._stamps[name] = stamp
        self._ready.add(name)
        return True

    def add(self, name: str, content_digest: str, content: bytes) -> None:
        """A file with a fixed name waits for `commit`, so that a build that fails leaves the last good one whole."""
        if not self.has(name, content_digest):
            self._ready.add(name)
            if content_digest[:NAME_DIGITS] in name:
                self._write(name, content)
                self._stamps[name] = self._stamp(name, content_digest)
            else:
                self._held[name] = content

    def commit(self, manifest: str, names: set[str], sources: list[str]) -> None:
        """`names` are the files that the manifest lists. Removes the others that builds have left."""
        old = self._old_manifest
        listed = set(re.findall(_LISTED, old)) if old != manifest else names
        kept = {os.path.realpath(path) for path in sources} if self._held or listed - names else set()
        for name in self._held:
            if os.path.realpath(path := os.path.join(self.folder, name)) in kept:
                raise _refusal(path, "this file is a source")
        for name, content in self._held.items():
            self._write(name, content)
        if old != manifest:
            replace_file(self.manifest, manifest.encode())
        for name in (listed | self._left_over(listed | names, names)) - names:
            if os.path.realpath(path := os.path.join(self.folder, name)) not in kept:
                with suppress(FileNotFoundError):
                    os.remove(path)
        for target in _folders(listed) - _folders(names):
            with suppress(OSError):
                os.rmdir(os.path.join(self.folder, target))
        if self._stamps != self._old_stamps:
            self._cache.put({self._key: json.dumps(self._stamps).encode()})

    def _left_over(self, known: set[str], wanted: set[str]) -> set[str]:
        found = set()
        for target in ["", *_folders(known)]:
            with suppress(FileNotFoundError):
                for entry in os.listdir(os.path.join(self.folder, target)):
                    name = f"{target}/{entry}" if target else entry
                    if name not in wanted and re.fullmatch(_LEFT_OVER, entry) and (target or entry[0] == "."):
                        found.add(name)
        return found

    def _stamp(self, name: str, content_digest: str) -> str:
        status = os.stat(f"{self.folder}/{name}")
        return f"{content_digest} {status.st_size} {status.st_ino} {status.st_mtime_ns} {status.st_ctime_ns}"

    def _write(self, name: str, content: bytes) -> None:
        path = os.path.join(self.folder, name)
        if not os.path.isdir(os.path.dirname(path)):
            os.makedirs(os.path.dirname(path))
        replace_file(path, content)
        self.written += 1


def _folders(names: set[str]) -> set[str]:
    return {name.partition("/")[0] for name in names}


def _refusal(path: str, reason: str) -> CompileError:
    message = f"{reason}, so the build will not replace it; choose another 'output'"
    return CompileError([Diagnostic("error", message, None, path)])
