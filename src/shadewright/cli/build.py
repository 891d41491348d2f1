"""shadewright build"""

from __future__ import annotations

import os
import sys
import time
from contextlib import closing
from importlib.util import find_spec

from shadewright._shim import Any
from shadewright.build.cache import DEFAULT_SIZE
from shadewright.build.driver import Build, BuildResult
from shadewright.build.project import FILE_NAME, find_project
from shadewright.cli.arguments import Arguments, Command, Flag, UsageError
from shadewright.cli.outputs import depfile, report, write_output
from shadewright.source.diagnostics import CompileError
from shadewright.source.missing import require_extra

COMMAND = Command(
    "build",
    f"[{FILE_NAME}]",
    "Compile every variant of a project's shaders, and write a manifest of the results.\n"
    f"Without a file or folder, the project is the nearest {FILE_NAME} here or above.",
    [
        Flag("-o --output", "DIR", "the output folder, in place of the project's"),
        Flag("-j --jobs", "N", "how many processes to use (default: one for each core)"),
        Flag("--watch", "", "build again whenever a source, a header or the project changes"),
        Flag("--scheduler", "ADDRESS", "compile on the Dask cluster with this scheduler"),
        Flag("--cache-dir", "DIR", "where the cache is (default: $SHADEWRIGHT_CACHE, or the user's cache folder)"),
        Flag("--cache-size", "MB", f"the cache's size limit (default: {DEFAULT_SIZE >> 20})"),
        Flag("--no-cache", "", "neither read nor write the cache"),
        Flag("--depfile", "FILE", "also write the files that the manifest depends on, as a rule for Make or Ninja"),
        Flag("-q --quiet", "", "show only errors and warnings"),
    ],
)


def main(argv: list[str]) -> int:
    arguments = COMMAND.parse(argv)
    if len(arguments.files) > 1:
        raise UsageError("this command takes one project file")
    if arguments.integer("--cache-size", 1) < 1:
        raise UsageError("--cache-size takes at least 1; --no-cache turns the cache off")
    path = arguments.files[0] if arguments.files else os.path.relpath(find_project(".") or FILE_NAME)
    if not arguments.has("--watch"):
        return _run(*_prepared(path, arguments), arguments)
    require_extra("--watch", "build", ["watchfiles"])
    from shadewright.build.watch import wait_for_change

    first = True
    while True:
        build, bar = _prepared(path, arguments)
        try:
            _run(build, bar, arguments)
        except (UsageError, OSError) as error:  # an editor may remove a file for a moment as it saves
            if first:
                raise
            sys.stderr.write(f"shadewright build: error: {error}\n")
        first = False
        _say(arguments, "Watching for changes. Ctrl-C stops.")
        wait_for_change(build.files)


def _prepared(path: str, arguments: Arguments) -> tuple[Build, _Bar]:
    bar = _Bar(arguments.has("-q"))
    jobs = arguments.integer("-j") if arguments.has("-j") else None
    cache = not arguments.has("--no-cache") and (arguments.get("--cache-dir") or True)
    size = arguments.integer("--cache-size") << 20 or DEFAULT_SIZE
    return Build(path, arguments.get("-o") or None, jobs, cache, size, arguments.get("--scheduler"), bar.show), bar


def _run(build: Build, bar: _Bar, arguments: Arguments) -> int:
    start = time.perf_counter()
    try:
        with closing(bar):
            result = build.run()
    except CompileError as error:
        report(error.diagnostics)
        errors = sum([diagnostic.severity == "error" for diagnostic in error.diagnostics])
        _say(arguments, f"Failed with {_count(errors, 'error')}. The manifest is unchanged.")
        return 1
    report(result.warnings)
    if arguments.has("--depfile"):
        read = sorted(path for path in build.files.paths() if os.path.isfile(path))
        write_output(arguments.get("--depfile"), depfile(result.manifest_path, read))
    _say(arguments, _summary(result, time.perf_counter() - start))
    return 0


def _summary(result: BuildResult, seconds: float) -> str:
    return (
        f"{_count(result.variants, 'variant')}, {result.distinct:,} distinct, {result.compiled:,} compiled, "
        f"{_count(result.written, 'file')} written in {seconds:.2f} s: {result.manifest_path}"
    )


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _say(arguments: Arguments, text: str) -> None:
    if not arguments.has("-q"):
        sys.stderr.write(text + "\n")


class _Bar:
    """Appears on a terminal, once there is work."""

    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet
        self._progress: Any = None
        self._tasks: dict[str, Any] = {}

    def show(self, step: str, done: int, total: int) -> None:
        if self._quiet:
            return
        if step == "waiting" and step not in self._tasks:
            sys.stderr.write("Waiting for another build of the same output folder.\n")
            self._tasks[step] = None
        elif total and (self._progress or (sys.stderr.isatty() and self._start())):
            if step not in self._tasks:
                self._tasks[step] = self._progress.add_task(step.capitalize(), total=total)
            self._progress.update(self._tasks[step], completed=done, total=total)

    def _start(self) -> bool:
        if find_spec("rich") is None:
            return False
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

        columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
        self._progress = Progress(*columns, console=Console(stderr=True), transient=True)
        self._progress.start()
        return True

    def close(self) -> None:
        if self._progress is not None:
            self._progress.stop()
