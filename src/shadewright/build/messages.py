"""Diagnostics as plain data, and each of them once however many variants have it."""

from __future__ import annotations

import json
import os
import re

from shadewright._shim import TYPE_CHECKING, Any
from shadewright.source.diagnostics import Diagnostic

if TYPE_CHECKING:
    from shadewright.build.project import Shader, Variant

Message = list[Any]  # severity, message, file, line, column, and the whole text
_SHADERS_SHOWN = 5


def message_of(diagnostic: Diagnostic) -> Message:
    place = [diagnostic.file, diagnostic.line, diagnostic.column]
    return [diagnostic.severity, diagnostic.message, *place, str(diagnostic)]


class Messages:
    def __init__(self) -> None:
        self._texts: dict[tuple[Any, ...], str] = {}
        self._variants: dict[tuple[Any, ...], dict[Shader, list[Variant]]] = {}
        self._totals: dict[Shader, int] = {}

    def add(self, shader: Shader, variant: Variant, messages: list[Message]) -> None:
        """Call for every variant, in order."""
        self._totals[shader] = self._totals.get(shader, 0) + 1
        for key, text in {tuple(message[:5]): message[5] for message in messages}.items():
            self._texts.setdefault(key, text)
            self._variants.setdefault(key, {}).setdefault(shader, []).append(variant)

    def grouped(self, folder: str) -> list[Diagnostic]:
        """Paths are joined to `folder`, to lead from the current folder to the project's files."""

        def placed(path: str) -> str:
            return path if path.startswith("<") else os.path.join(folder, path)

        diagnostics = []
        for key, text in self._texts.items():
            severity, message, path, line, column = key
            text = re.sub(r"(?m)^\S.*?(?=: (error|warning|note): )", lambda headline: placed(headline[0]), text)
            notes = [self._extent(shader, variants) for shader, variants in self._variants[key].items()]
            if len(notes) > _SHADERS_SHOWN:
                notes[_SHADERS_SHOWN - 1 :] = [f"and in {len(notes) - _SHADERS_SHOWN + 1:,} more shaders"]
            diagnostic = Diagnostic(severity, message, None)
            for note in notes:
                text += f"\n  note: {diagnostic.note(note).notes[-1].message}"
            diagnostic.settled = ((placed(path), line, column), text)
            diagnostics.append(diagnostic)
        return diagnostics

    def _extent(self, shader: Shader, variants: list[Variant]) -> str:
        total = self._totals[shader]
        if len(variants) == total:
            return f"in '{shader.name}'" if total == 1 else f"in all {total:,} variants of '{shader.name}'"
        shared = []
        for name, values in shader.matrix.items():
            met = list(dict.fromkeys(json.dumps(variant[name]) for variant in variants))
            if len(met) < len(values):
                shared.append(f"{name}={'|'.join(met)}")
        first = " ".join(f"{name}={json.dumps(value)}" for name, value in variants[0].items())
        which = f"with {' '.join(shared)}" if shared else f"such as {first}"
        return f"in {len(variants):,} of {total:,} variants of '{shader.name}', {which}"
