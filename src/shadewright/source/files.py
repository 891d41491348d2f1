"""Reading source files, and the loaders that #include goes through."""

from __future__ import annotations

import os

from shadewright._shim import final


def decode(data: bytes) -> str:
    """Bytes that are not UTF-8 are harmless in comments, and the parser refuses them anywhere else."""
    return data.decode("utf-8", "replace")


def load(path: str) -> str | None:
    """The loader that reads any regular file."""
    if not os.path.isfile(path):
        return None
    with open(path, "rb", buffering=0) as file:
        return decode(file.read())


@final
class ConfinedLoader:
    """Reads only below some folders, wherever `..` or a link may lead."""

    def __init__(self, folders: list[str]) -> None:
        self.roots = tuple([os.path.join(os.path.realpath(folder), "") for folder in folders])

    def load(self, path: str) -> str | None:
        real = os.path.realpath(path)
        return load(real) if real.startswith(self.roots) else None
