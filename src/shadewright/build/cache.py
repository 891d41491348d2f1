"""The cache: bytes by key, in one SQLite file, whose transactions keep it whole through kills and parallel builds."""

from __future__ import annotations

import os
import sqlite3
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from zlib import crc32

DEFAULT_SIZE = 1 << 30
# The times are kept apart, since changing a row rewrites all of it.
_SCHEMA = """
PRAGMA synchronous = OFF;
PRAGMA auto_vacuum = FULL;
CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, checksum INTEGER, value BLOB);
CREATE TABLE IF NOT EXISTS uses (key TEXT PRIMARY KEY, time INTEGER, size INTEGER) WITHOUT ROWID;
"""
_ROW_BYTES = 150
_DAMAGED = (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def default_folder() -> str:
    system = os.environ.get("LOCALAPPDATA" if os.name == "nt" else "XDG_CACHE_HOME")
    home = os.path.expanduser("~/Library/Caches" if sys.platform == "darwin" else "~/.cache")
    return os.environ.get("SHADEWRIGHT_CACHE") or os.path.join(system or home, "shadewright")


class Cache:
    """With no folder, or after any trouble, it holds nothing: a build never fails because of its cache."""

    def __init__(self, folder: str | None, size_limit: int = DEFAULT_SIZE) -> None:
        self.path = os.path.join(folder or "", "cache-1.sqlite")
        self.size_limit = size_limit
        self.trouble = ""
        self._used: set[str] = set()
        self._database: sqlite3.Connection | None = None
        if folder is not None:
            with self._guarded():
                os.makedirs(folder, exist_ok=True)
                self._database = sqlite3.connect(self.path, timeout=60, isolation_level="IMMEDIATE")
                self._database.executescript(_SCHEMA)

    def get(self, keys: Iterable[str]) -> dict[str, bytes]:
        """Those that are there and undamaged."""
        found: dict[str, bytes] = {}
        if self._database is not None:
            with self._guarded(), self._database as database:
                database.execute("BEGIN")
                for key in keys:
                    row = database.execute("SELECT checksum, value FROM entries WHERE key = ?", (key,)).fetchone()
                    if row is not None and isinstance(row[1], bytes) and row[0] == _checksum(key, row[1]):
                        found[key] = row[1]
        self.keep(found)
        return found

    def keep(self, keys: Iterable[str]) -> None:
        """Counts as a use."""
        self._used.update(keys)

    def put(self, entries: dict[str, bytes]) -> None:
        if self._database is not None:
            with self._guarded(), self._database as database:
                now = time.time_ns()
                rows = [(key, _checksum(key, value), value) for key, value in entries.items()]
                database.executemany("REPLACE INTO entries VALUES (?, ?, ?)", rows)
                database.executemany("REPLACE INTO uses VALUES (?, ?, ?)", [(r[0], now, len(r[2])) for r in rows])
                database.executemany("UPDATE uses SET time = ? WHERE key = ?", [(now, key) for key in self._used])
                self._used.clear()
                self._trim(database)

    def close(self) -> None:
        self.put({})
        if self._database is not None:
            self._database.close()
            self._database = None

    def _trim(self, database: sqlite3.Connection) -> None:
        """Drops what has gone unused for longest, and a tenth more, so that this is rare."""
        query = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, "
        while (size := database.execute(query + "pragma_page_size").fetchone()[0]) > self.size_limit:
            excess = size - self.size_limit * 9 // 10
            oldest = []
            for key, length in database.execute("SELECT key, size FROM uses ORDER BY time").fetchall():
                if excess <= 0:
                    break
                oldest.append((key,))
                excess -= length + _ROW_BYTES
            if not oldest:
                return
            database.executemany("DELETE FROM entries WHERE key = ?", oldest)
            database.executemany("DELETE FROM uses WHERE key = ?", oldest)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, UnicodeDecodeError) as error:  # SQLite's messages quote damaged text
            self.trouble = str(error)
            if self._database is not None:
                self._database.close()
                self._database = None
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR)
            if not isinstance(error, OSError) and code & 0xFF in _DAMAGED:
                with suppress(OSError):
                    os.remove(self.path)


def _checksum(key: str, value: bytes) -> int:
    return crc32(value, crc32(key.encode()))
