"""What a build asks of the file system, kept as questions and answers.

A question is answered once, so a build sees one state of each file. Cached work is good while its answers hold.
"""

from __future__ import annotations

import os
from functools import cache
from hashlib import sha256

import shadewright
from shadewright.source.files import load

TEXT = "text:"  # answered by the file's text, None if there is no such file, or the errno of a failed read
REAL = "real:"  # answered by the path with its links resolved
WHY = "why:"  # answered by a sentence about what lies where a missing file should
NAME_DIGITS = 16  # of a digest, in the name of an output
Answers = dict[str, str | int | None]


class Unanswered(Exception):
    """A worker on another machine needs a file that it was not sent."""


def digest(data: str | bytes) -> str:
    return sha256(data.encode("utf-8", "surrogatepass") if isinstance(data, str) else data).hexdigest()[:32]


@cache
def compiler_digest() -> str:
    """Of our own source, since a version number stays the same between releases."""
    parts = []
    for folder, folders, names in os.walk(os.path.dirname(shadewright.__file__)):
        folders[:] = sorted(name for name in folders if name != "__pycache__")
        for name in sorted(names):
            if name.endswith(".py") and name != "_shim.py":  # a compiled install rewrites that one
                with open(os.path.join(folder, name), "rb", buffering=0) as file:
                    parts.append(digest(file.read()))
    return digest("".join(parts))


class Files:
    """Paths are relative to `root`. Without a root, only the answers given are known."""

    def __init__(self, root: str | None, answers: Answers | None = None) -> None:
        self.root = root
        self.answers = dict(answers or {})
        self._digests: dict[str, str] = {}

    def answer(self, question: str) -> str | int | None:
        if question not in self.answers:
            if self.root is None:
                raise Unanswered(question)
            self.answers[question] = _ask(self.root, question)
        return self.answers[question]

    def load(self, path: str) -> str | None:
        text = self.answer(TEXT + path)
        if isinstance(text, int):
            raise OSError(text, os.strerror(text), path)
        return text

    def real_path(self, path: str) -> str:
        return str(self.answer(REAL + path))

    def why_missing(self, path: str) -> str:
        return str(self.answer(WHY + path))

    def digest_of(self, questions: list[str]) -> str:
        for question in questions:
            if question not in self._digests:
                self._digests[question] = digest(repr((question, self.answer(question))))
        return digest("".join([self._digests[question] for question in questions]))

    def paths(self) -> list[str]:
        """Each file that was read or looked for."""
        return [os.path.join(self.root or "", key.removeprefix(TEXT)) for key in self.answers if key.startswith(TEXT)]

    def have_changed(self) -> bool:
        now = Files(self.root)
        return any(now.answer(question) != answer for question, answer in self.answers.items())


def _ask(root: str, question: str) -> str | int | None:
    if question.startswith(WHY):
        from shadewright.source.missing import why_missing

        return why_missing(question.removeprefix(WHY), root)
    path = os.path.join(root, question.partition(":")[2])
    if question.startswith(REAL):
        return os.path.realpath(path).removeprefix(os.path.join(os.path.realpath(root), ""))
    try:
        return load(path)
    except OSError as error:
        return error.errno or 0
