"""Reading and writing files, and the loaders that #include goes through."""

from __future__ import annotations

import os
import stat

from shadewright._shim import Any, Final, final
from shadewright.source.diagnostics import failure
from shadewright.source.token import SourceFile, Token

MAX_FILE_BYTES: Final = 64 << 20
_CHUNK: Final = 1 << 16
# Each names a stream that is already open, whatever file that may lead to.
_STREAMS: Final = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")


def read_file(path: str) -> bytes:
    """Raises OSError, also for a file that is larger than the limit or has no end."""
    with open(path, "rb", buffering=0) as file:
        return read_stream(file, path)


def read_stream(stream: Any, name: str) -> bytes:
    chunks: list[bytes] = []
    size = 0
    while chunk := stream.read(_CHUNK):
        chunks.append(chunk)
        size += len(chunk)
        if size > MAX_FILE_BYTES:
            from errno import EFBIG

            raise OSError(EFBIG, f"it is larger than the limit of {MAX_FILE_BYTES >> 20} MB", name)
    return b"".join(chunks)


def decode(data: bytes) -> str:
    """Bytes that are not UTF-8 are harmless in comments, and the parser refuses them anywhere else."""
    return data.decode("utf-8", "replace")


def expect_text(path: str, text: str, place: Token | None = None) -> None:
    """Refuses UTF-16, which has a zero byte beside each ASCII character. `place` is what led to the file."""
    if "\0" in text[:8]:
        place = place or Token(0, "", SourceFile(path, ""), 0, 0, None)
        raise failure(f"'{path}' is UTF-16 or binary; save it as UTF-8", place)


def load(path: str) -> str | None:
    """The loader that reads any regular file. A pipe or a device could keep us waiting, so it counts as missing."""
    return decode(read_file(path)) if os.path.isfile(path) else None


@final
class ConfinedLoader:
    """Reads only below some folders, wherever `..` or a link may lead."""

    def __init__(self, folders: list[str]) -> None:
        self.roots = tuple([os.path.join(os.path.realpath(folder), "") for folder in folders])

    def __call__(self, path: str) -> str | None:
        real = os.path.realpath(path)
        return load(real) if real.startswith(self.roots) else None


def replace_file(path: str, data: bytes) -> None:
    """Replaces the file whole or leaves it alone."""
    try:
        _replace(path, data)
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None


def _replace(path: str, data: bytes) -> None:
    try:
        mode = os.stat(path).st_mode
    except FileNotFoundError:
        mode = 0
    if (mode and not stat.S_ISREG(mode)) or path.startswith(_STREAMS):  # such as /dev/null or a pipe
        with open(path, "ab") as file:
            file.write(data)
        return
    if os.path.islink(path):
        path = os.path.realpath(path)
    partial = os.path.join(os.path.dirname(path), f".shadewright-{os.urandom(6).hex()}.part")
    try:
        with open(partial, "xb") as file:
            file.write(data)
        if mode:
            os.chmod(partial, stat.S_IMODE(mode))
        os.replace(partial, path)
    except BaseException:
        if os.path.exists(partial):
            os.remove(partial)
        raise
