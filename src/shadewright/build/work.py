"""The two things that a worker does with a batch of variants. Neither writes anything."""

from __future__ import annotations

import gc
import json
import os
import pickle
import sys
from typing import TYPE_CHECKING, Any

from shadewright._guard import WORKING
from shadewright.api.pipeline import Unit, compile_units, preprocess_unit
from shadewright.api.reflection import with_target
from shadewright.api.targets import TARGETS, TRANSLATED, Target, c_identifier, emit, translate
from shadewright.build.choices import Choices
from shadewright.build.files import NAME_DIGITS, Answers, Files, Unanswered, digest
from shadewright.build.messages import Message, message_of
from shadewright.front.glsl.reuse import Reuse
from shadewright.front.lexed import Lexed
from shadewright.front.preprocess.digest import meaning, places
from shadewright.front.preprocess.resume import Trail
from shadewright.reflect.interface import Reflector
from shadewright.source.diagnostics import CompileError, Diagnostic, Diagnostics, UsageError, failure

if TYPE_CHECKING:
    from shadewright.build.project import Shader, Variant
    from shadewright.reflect.model import Reflection
    from shadewright.spirv.graph import Module

# What became of a variant, as JSON: "targets" for the manifest, the digests of its "files" by name, and "messages".
Record = dict[str, Any]
# A variant, the macros of the matrix that mattered to it, and two digests. The first is of its tokens, or "" if its
# results are sure to depend on their places. The second is of the places too.
Finding = tuple["Variant", list[str], list[str]]


class Worker:
    """For one thread and one build. What a batch has lexed and checked serves the next one of the same shader."""

    def __init__(self) -> None:
        self._batch: _Batch | None = None

    def survey(self, shader: Shader, files: Files, variants: list[Variant]) -> tuple[list[Finding], Answers, bool]:
        """Preprocesses. Returns the findings, what was newly read, and whether no file was lacking."""
        known = set(files.answers)
        choices = Choices()
        findings = []
        complete = True
        try:
            with WORKING:
                batch = self._batch_for(shader, files)
                for variant in variants:
                    if not choices.find(variant):
                        findings.append(batch.finding(variant))
                        choices.add(*findings[-1])
        except Unanswered:
            complete = False
        return findings, {question: files.answers[question] for question in files.answers.keys() - known}, complete

    def make(self, shader: Shader, files: Files, variants: list[Variant]) -> tuple[list[Record], dict[str, bytes]]:
        """Compiles. Returns a record for each variant, and the contents of their files by digest."""
        with WORKING:
            batch = self._batch_for(shader, files)
            return [batch.record(variant) for variant in variants], batch.contents

    def _batch_for(self, shader: Shader, files: Files) -> _Batch:
        last = self._batch
        if (
            last is None
            or last.key != repr(shader.settings())
            or not last.files.answers.items() <= files.answers.items()
        ):
            last = self._batch = _Batch(shader, files)
        last.files, last.contents = files, {}
        return last


def serve() -> None:
    """The main loop of a child process."""
    worker = Worker()
    gc.freeze()  # no collection need look at the compiler itself
    try:
        while True:
            job, arguments = pickle.load(sys.stdin.buffer)
            pickle.dump(getattr(worker, job)(*arguments), sys.stdout.buffer)
            sys.stdout.buffer.flush()
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        os._exit(0)


def _file_name(shader: Shader, stage: str, content_digest: str) -> str:
    """Without a suffix. Variants are named after their content, so that those that are alike share a file."""
    return f"{shader.name}.{stage}" + (f".{content_digest[:NAME_DIGITS]}" if shader.matrix else "")


class _Batch:
    def __init__(self, shader: Shader, files: Files) -> None:
        self.shader = shader
        self.files = files
        self.key = repr(shader.settings())
        self.lexed = [Lexed() for _ in shader.sources]
        for lexed in self.lexed if shader.matrix else []:
            lexed.watched, lexed.trail, lexed.reuse = set(shader.matrix), Trail(), Reuse()
        # A definition with a # or a comment in it can be wrong though nothing uses it.
        self.doubtful = [name for name, values in shader.matrix.items() if "#" in str(values) or "/*" in str(values)]
        self.contents: dict[str, bytes] = {}
        self.reflections: dict[str, bytes] = {}

    def _units(self, variant: Variant) -> list[Unit]:
        units = []
        for source, lexed in zip(self.shader.sources, self.lexed, strict=True):
            options = self.shader.options(source, variant)
            options.loader, options.real_path, options.lexed = self.files.load, self.files.real_path, lexed
            options.why_missing = self.files.why_missing
            units.append(Unit(source.file, self.files.load(source.file) or "", options))
        return units

    def finding(self, variant: Variant) -> Finding:
        diagnostics = Diagnostics()
        tokens, where = [], []
        asked = dict.fromkeys(self.doubtful)
        for unit, lexed in zip(self._units(variant), self.lexed, strict=True):
            preprocess_unit(unit, diagnostics)
            asked |= lexed.asked
            assert unit.preprocessed is not None
            tokens.append(digest(meaning(unit.preprocessed)))
            where.append(digest(places(unit.preprocessed)))
        where += [str(diagnostic) for diagnostic in diagnostics.items]
        general = "" if diagnostics.items or self.shader.debug else digest(repr(tokens))
        return variant, list(asked), [general, digest(repr(tokens + where))]

    def record(self, variant: Variant) -> Record:
        record: Record = {"targets": {name: {} for name in self.shader.targets}, "files": {}}
        diagnostics = Diagnostics()
        try:
            with WORKING:  # it turns too deep a recursion into an error
                units = self._units(variant)
                modules = compile_units(units, diagnostics, self.shader.optimize)
                for unit, module in zip(units, modules, strict=False):
                    self._emit_all(unit, module, record, diagnostics)
        except CompileError as error:
            diagnostics.absorb(error)
        except Exception as fault:  # the variant that meets it is worth more than a traceback
            if os.environ.get("SHADEWRIGHT_TRACEBACK"):
                raise
            diagnostics.error(None, f"internal compiler error: {fault!r}").note("please report this")
        messages: list[Message] = []
        for diagnostic in diagnostics.items:
            diagnostic.path = diagnostic.path or self.shader.sources[0].file
            messages.append(message_of(diagnostic))
        return record | {"messages": messages}

    def _emit_all(self, unit: Unit, module: Module, record: Record, diagnostics: Diagnostics) -> None:
        stage = unit.options.stage or "lib"
        # Translations come first and take copies, so that no target sees what another did to the module.
        for name, settings in sorted(self.shader.targets.items(), key=lambda item: item[1]["to"] not in TRANSLATED):
            target = Target(settings["to"])
            for key, value in settings.items():
                setattr(target, "name" if key == "to" else key, value)
            try:
                record["targets"][name][stage] = self._emit(module, name, target, stage, record["files"])
            except (CompileError, UsageError) as error:
                problems: list[Diagnostic] = getattr(error, "diagnostics", None) or failure(str(error)).diagnostics
                for problem in problems:
                    problem.path = problem.path or unit.path
                    diagnostics.add(problem.note(f"for the target '{name}'"))

    def _emit(self, module: Module, name: str, target: Target, stage: str, files: dict[str, str]) -> dict[str, str]:
        if target.name in TRANSLATED and len(self.shader.targets) > 1:
            module = module.clone()
        reflector = Reflector(module)
        reflection = reflector.reflection()
        entry = {}
        if target.name in TRANSLATED:
            translation = translate(module, target)
            with_target(reflection, reflector, target.name, translation.bindings)
            code = translation.text.encode("utf-8", "surrogateescape")
        elif target.name == "c":
            label = _file_name(self.shader, stage, digest(module.to_bytes()))
            code, entry["symbol"] = emit(module, target, label), c_identifier(label) + "_spv"
        else:
            code = emit(module, target, "")
        for key, content, suffix in (
            ("file", code, TARGETS[target.name]),
            ("reflection", self._json(reflection), "json"),
        ):
            content_digest = digest(content)
            entry[key] = f"{name}/{_file_name(self.shader, stage, content_digest)}.{suffix}"
            files[entry[key]] = content_digest
            self.contents[content_digest] = content
        return entry

    def _json(self, reflection: Reflection) -> bytes:
        """Many variants have one interface, and the plain dump that tells is far quicker than the tidy one."""
        key = json.dumps(reflection, default=vars, check_circular=False)
        if key not in self.reflections:
            self.reflections[key] = reflection.to_json().encode()
        return self.reflections[key]
