"""A build: find out which variants differ, compile those that the cache lacks, and write the manifest."""

from __future__ import annotations

import json
import os
from contextlib import closing

from shadewright._shim import TYPE_CHECKING, Any
from shadewright.build.cache import DEFAULT_SIZE, Cache, default_folder
from shadewright.build.choices import Choices
from shadewright.build.files import TEXT, Answers, Files, compiler_digest, digest
from shadewright.build.messages import Messages
from shadewright.build.output import MANIFEST_HEAD, Output, manifest_text
from shadewright.build.project import FILE_NAME, Project, Shader, load_project
from shadewright.source.diagnostics import CompileError, Diagnostic, UsageError

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from shadewright.build.work import Finding, Record
    from shadewright.build.workers import Workers

    Path = str | os.PathLike[str]
    Progress = Callable[[str, int, int], None]
    Todo = dict["_Plan", list[int]]

_LARGEST_BATCH = 64
_WORTH_A_PROCESS = 4  # variants


class BuildResult:
    def __init__(self, manifest_path: str) -> None:
        self.manifest_path = manifest_path
        self.manifest: dict[str, Any] = {}  # what that file holds; its paths are relative to it
        self.warnings: list[Diagnostic] = []
        self.variants = 0
        self.distinct = 0  # after preprocessing
        self.compiled = 0  # by this build, as opposed to found in the cache
        self.written = 0  # files, the manifest aside


def build_project(
    path: Path = FILE_NAME,
    *,
    output: Path | None = None,
    jobs: int | None = None,
    cache: Path | bool = True,
    cache_size: int = DEFAULT_SIZE,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> BuildResult:
    """Builds a `shaders.toml`, or the one in a folder. Raises CompileError, with each mistake once.

    `output` replaces the project's own. `jobs` defaults to all cores. `cache` is a folder, True for the user's, or
    False; `cache_size` is in bytes. `scheduler` is the address of a Dask scheduler. `progress(step, done, total)` is
    called while "waiting" for another build of the same folder, "preprocessing" and "compiling".
    """
    return Build(path, output, jobs, cache, cache_size, scheduler, progress).run()


class _Plan:
    """One shader's part in a build."""

    def __init__(self, shader: Shader) -> None:
        self.shader = shader
        self.variants = list(shader.variants())
        self.questions: set[str] = {TEXT + source.file for source in shader.sources}
        self.digests: list[list[str]] = []  # for each variant, those of its Finding
        self.keys: list[list[str]] = []  # for each variant, where its record may be; the last is the most specific
        settings = shader.settings()
        self.survey_key = digest(f"survey {compiler_digest()} {settings!r}")
        for name in ("defines", "exclude", "include_dirs", "virtual_dirs"):  # these act through the tokens alone
            del settings[name]
        self.settings = digest(f"{compiler_digest()} {settings | {'matrix': bool(shader.matrix)}!r}")


class Build:
    """Takes the arguments of `build_project`. After `run`, even one that failed, `files` tells what it depended on."""

    def __init__(
        self,
        path: Path,
        output: Path | None,
        jobs: int | None,
        cache: Path | bool,
        cache_size: int,
        scheduler: str | None,
        progress: Progress | None,
    ) -> None:
        if jobs is not None and jobs < 1:
            raise UsageError("the number of jobs must be at least 1")
        self.path = os.path.join(path, FILE_NAME) if os.path.isdir(path) else os.fspath(path)
        self.files = Files(os.path.dirname(self.path))
        self._output_folder = None if output is None else os.fspath(output)
        self._jobs = jobs or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
        self._cache_folder = default_folder() if cache is True else os.fspath(cache) if cache else None
        self._cache_size = cache_size
        self._scheduler = scheduler
        self._progress = progress or (lambda step, done, total: None)
        self._pool: Workers | None = None
        self._records: dict[str, Record] = {}
        self._compiled = 0

    def run(self) -> BuildResult:
        project = self._project()
        folder = self._output_folder or os.path.join(os.path.dirname(self.path), project.output)
        with closing(Cache(self._cache_folder, self._cache_size)) as cache, closing(Output(folder, cache)) as output:
            while not output.try_lock():
                self._progress("waiting", 0, 0)
            self._check_sources(project)
            plans = [_Plan(shader) for shader in project.shaders]
            try:
                self._survey(plans, cache)
                self._recall(plans, cache, output)
                while todo := self._lacking(plans):
                    self._compile(todo, cache, output)
            finally:
                if self._pool is not None:
                    self._pool.close()
            result = self._finish(plans, output)
        if cache.trouble:
            result.warnings.append(Diagnostic("warning", f"the cache was not used: {cache.trouble}", None, cache.path))
        return result

    def _project(self) -> Project:
        text = self.files.load(os.path.basename(self.path))
        if text is None:
            raise UsageError(f"there is no project file '{self.path}'")
        return load_project(self.path, text)

    def _check_sources(self, project: Project) -> None:
        sources = [source for shader in project.shaders for source in shader.sources]
        lacking = {source.file for source in sources if self.files.load(source.file) is None}
        if lacking:
            raise CompileError([project.missing(file) for file in sorted(lacking)])

    def _survey(self, plans: list[_Plan], cache: Cache) -> None:
        """Gives each variant its keys. A shader whose files are as they were is not even preprocessed."""
        stored = cache.get([plan.survey_key for plan in plans])
        todo: Todo = {}
        for plan in plans:
            questions, answers, digests = json.loads(stored.get(plan.survey_key, b'[[], "", []]'))
            if self.files.digest_of(questions) == answers:
                plan.questions, plan.digests = set(questions), digests
            else:
                todo[plan] = list(range(len(plan.variants)))
        if todo:
            self._preprocess(todo)
        fresh = {}
        for plan in plans:
            questions = sorted(plan.questions)
            answers = self.files.digest_of(questions)
            for tokens, places in plan.digests:
                general = [digest(plan.settings + tokens)] if tokens else []
                plan.keys.append([*general, digest(plan.settings + places + answers)])
            if plan in todo:
                fresh[plan.survey_key] = json.dumps([questions, answers, plan.digests]).encode()
        if fresh:
            cache.put(fresh)

    def _preprocess(self, todo: Todo) -> None:
        total = sum(map(len, todo.values()))
        choices = {plan: Choices() for plan in todo}

        def is_unknown(plan: _Plan, index: int) -> bool:
            return not choices[plan].find(plan.variants[index])

        def learn(plan: _Plan, findings: list[Finding], read: Answers) -> None:
            plan.questions.update(read)
            # If a file has just changed, the worker saw other text than we did, and the next attempt gets ours.
            if all([self.files.answer(question) == answer for question, answer in read.items()]):
                for finding in findings:
                    choices[plan].add(*finding)

        while todo:
            done = total - sum(map(len, todo.values()))
            for plan, indices, taken, (findings, read, complete) in self._run("survey", todo, is_unknown):
                learn(plan, findings, read)
                if not complete:  # the worker lacked a file, so find out here which ones it will need
                    from shadewright.build.work import Worker

                    stuck = [plan.variants[index] for index in indices if is_unknown(plan, index)][:1]
                    learn(plan, *Worker().survey(plan.shader, self._files_for(plan, True), stuck)[:2])
                done += taken
                self._progress("preprocessing", done, total)
            for plan in todo:
                plan.digests = [choices[plan].find(variant) for variant in plan.variants]
            todo = {plan: [i for i in todo[plan] if not plan.digests[i]] for plan in todo if not all(plan.digests)}

    def _recall(self, plans: list[_Plan], cache: Cache, output: Output) -> None:
        """Takes the cached records whose files are in the output folder, or can be put there."""
        found = cache.get({keys[0] for plan in plans for keys in plan.keys})
        found |= cache.get({keys[-1] for plan in plans for keys in plan.keys if keys[0] not in found})
        for key, text in found.items():
            record = json.loads(text)
            cache.keep(record["files"].values())
            lacking = {name: wanted for name, wanted in record["files"].items() if not output.has(name, wanted)}
            contents = cache.get(lacking.values()) if lacking else {}
            if all([wanted in contents for wanted in lacking.values()]):
                for name, wanted in lacking.items():
                    output.add(name, wanted, contents[wanted])
                self._records[key] = record

    def _lacking(self, plans: list[_Plan]) -> Todo:
        """One variant for each key. Once some tokens have proved to give messages, their places count too."""
        todo: Todo = {}
        for plan in plans:
            placed = {keys[0] for keys in plan.keys if keys[-1] in self._records}
            chosen: dict[str, int] = {}
            for index, keys in enumerate(plan.keys):
                if keys[0] not in self._records and keys[-1] not in self._records:
                    chosen.setdefault(keys[-1] if keys[0] in placed else keys[0], index)
            if chosen:
                todo[plan] = list(chosen.values())
        return todo

    def _compile(self, todo: Todo, cache: Cache, output: Output) -> None:
        total = self._compiled + sum(map(len, todo.values()))
        self._progress("compiling", self._compiled, total)
        stored: set[str] = set()
        for plan, indices, _, (records, contents) in self._run("make", todo):
            entries = {}
            for index, record in zip(indices, records, strict=True):
                key = plan.keys[index][-1 if record["messages"] else 0]
                self._records[key] = record
                if not any([message[0] == "error" for message in record["messages"]]):
                    entries[key] = json.dumps(record).encode()
                    for name, content_digest in record["files"].items():
                        output.add(name, content_digest, contents[content_digest])
                        if content_digest not in stored:
                            stored.add(content_digest)
                            entries[content_digest] = contents[content_digest]
            cache.put(entries)
            self._compiled += len(indices)
            self._progress("compiling", self._compiled, total)

    def _run(
        self, job: str, todo: Todo, is_wanted: Callable[[_Plan, int], bool] | None = None
    ) -> Iterator[tuple[_Plan, list[int], int, Any]]:
        """Gives each batch, how many variants it stands for with those that were no longer wanted, and its result."""
        total = sum(map(len, todo.values()))
        workers = self._workers(total)

        def calls() -> Iterator[tuple[tuple[_Plan, list[int], int], Any]]:
            left = reported = total
            for plan, indices in todo.items():
                batch: list[int] = []
                for index in indices:
                    left -= 1
                    if is_wanted is None or is_wanted(plan, index):
                        batch.append(index)
                    # A batch lexes its headers once. Batches shrink towards the end, so that workers finish together.
                    size = max(2, left // (2 * workers.count)) if workers.count > 1 else _LARGEST_BATCH
                    if batch and (len(batch) >= min(size, _LARGEST_BATCH) or index == indices[-1]):
                        files, variants = self._files_for(plan, workers.share_files), [plan.variants[i] for i in batch]
                        yield (plan, batch, reported - left), (plan.shader, files, variants)
                        batch, reported = [], left

        for tag, result in workers.run(job, calls()):
            yield *tag, result

    def _workers(self, variants: int) -> Workers:
        from shadewright.build.workers import Cluster, Processes, Workers

        if self._pool is None and self._scheduler:
            self._pool = Cluster(self._scheduler)
        elif self._pool is None and min(self._jobs, variants // _WORTH_A_PROCESS) > 1:
            self._pool = Processes(min(self._jobs, variants // _WORTH_A_PROCESS))
        return self._pool or Workers()

    def _files_for(self, plan: _Plan, local: bool) -> Files:
        return Files(self.files.root if local else None, {each: self.files.answer(each) for each in plan.questions})

    def _finish(self, plans: list[_Plan], output: Output) -> BuildResult:
        result = BuildResult(output.manifest)
        messages = Messages()
        shaders: dict[str, dict[str, Any]] = {}
        names: set[str] = set()
        for plan in plans:
            rows = []
            for variant, keys in zip(plan.variants, plan.keys, strict=True):
                record = self._records.get(keys[0]) or self._records[keys[-1]]
                messages.add(plan.shader, variant, record["messages"])
                names.update(record["files"])
                rows.append({"defines": variant, "targets": record["targets"]})
            shaders[plan.shader.name] = {"matrix": plan.shader.matrix, "variants": rows}
            result.variants += len(rows)
            result.distinct += len({keys[0] for keys in plan.keys})
        result.warnings = messages.grouped(os.path.dirname(self.path))
        if any([diagnostic.severity == "error" for diagnostic in result.warnings]):
            raise CompileError(result.warnings)
        result.manifest = MANIFEST_HEAD | {"shaders": shaders}
        output.commit(manifest_text(shaders), names, self.files.paths())
        result.compiled, result.written = self._compiled, output.written
        return result
