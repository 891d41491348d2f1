"""Why a file or a package that was asked for is not there."""

from __future__ import annotations

import os
import sys
from importlib.util import find_spec
from unicodedata import normalize

from shadewright.source.diagnostics import UsageError


def require_extra(user: str, extra: str, packages: list[str]) -> None:
    """Names this interpreter's pip: the one on the path may belong to another installation."""
    for package in packages:
        if sys.modules.get(package) is None and find_spec(package) is None:
            python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
            wanted = f'"shadewright[{extra}]"' if os.name == "nt" else f"'shadewright[{extra}]'"
            raise UsageError(f"{user} needs {package}: {python} -m pip install {wanted}")


def why_missing(path: str, root: str = "") -> str:
    """A sentence about what lies where a file was looked for, or "" if nothing does. `path` is relative to `root`."""
    if "\ufffd" in path:
        return "this name has bytes that are not UTF-8; save the file that holds it as UTF-8"
    other = near_miss(path, root)
    if not other:
        return ""
    if not os.path.isfile(os.path.join(root, other)):
        return f"'{other}' is {'a folder' if os.path.isdir(os.path.join(root, other)) else 'not a regular file'}"
    if normalize("NFC", other) == normalize("NFC", _tidy(path)):
        return f"'{other}' differs only in how its accents are encoded, which matters on this file system"
    return f"'{other}' differs only in letter case, which matters on this file system"


def near_miss(path: str, root: str = "") -> str:
    """The path that Windows or macOS would take this one for, or ""."""
    drive, rest = os.path.splitdrive(_tidy(path))
    found = drive + "/" if rest.startswith("/") else drive
    for part in rest.lstrip("/").split("/"):
        folder = os.path.join(root, found) or "."
        if not os.path.lexists(os.path.join(folder, part)):
            try:
                alike = [entry for entry in os.listdir(folder) if _folded(entry) == _folded(part)]
            except OSError:
                return ""
            if not alike:
                return ""
            part = min(alike)
        found = _tidy(os.path.join(found, part))
    return found


def _tidy(path: str) -> str:
    return os.path.normpath(path).replace(os.sep, "/")


def _folded(name: str) -> str:
    return normalize("NFC", name).lower()
