"""Runs a target in a child process, and starts another child where one crashes or hangs."""

import faulthandler
import importlib
import importlib.util
import mmap
import multiprocessing
import os
import random
import re
import resource
import signal
import tempfile
import threading
import time
import traceback
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TARGETS = sorted(path.stem.removeprefix("target_") for path in Path(__file__).parent.glob("target_*.py"))
ACCEPTED, REFUSED, FAULTY = range(3)
STACK = 512 << 10
MEMORY = 2 << 30
KEPT_FOR_EACH_FAULT = 5


class Fault(Exception):
    """The product did wrong without raising. Finds are grouped by the first line, less its names and numbers."""


class Progress:
    """The counts and the current input, in memory that outlives the child."""

    def __init__(self, count, seconds):
        self._count = count
        self._deadline = time.monotonic() + seconds
        self.counts = memoryview(mmap.mmap(-1, 24)).cast("q")
        self._size = memoryview(mmap.mmap(-1, 8)).cast("q")
        self._data = mmap.mmap(-1, 64 << 20)
        self.current = None

    @property
    def done(self):
        return sum(self.counts)

    @property
    def finished(self):
        return self.done >= self._count or time.monotonic() > self._deadline

    @property
    def current(self):
        return None if self._size[0] < 0 else self._data[: self._size[0]]

    @current.setter
    def current(self, data):
        self._size[0] = -1 if data is None else len(data)
        self._data[: len(data or b"")] = data or b""


def build():
    folder = Path(importlib.util.find_spec("shadewright").origin).parents[1]
    return "compiled" if any(folder.glob("shadewright__mypyc*")) else "interpreted"


def fuzz(job):
    """Returns the three counts, and the saved inputs of each fault."""
    if job.replay:
        job.files = [path for path in sorted(job.replay.rglob("*")) if path.is_file() and path.suffix != ".fault"]
        job.count = len(job.files)
    progress = Progress(job.count, job.seconds)
    with tempfile.TemporaryDirectory() as scratch:
        while not progress.finished:
            child = multiprocessing.get_context("fork").Process(target=_work, args=(job, progress, Path(scratch)))
            child.start()
            child.join()
            log = Path(scratch, "log").read_text(errors="replace")
            if progress.current is not None:
                how = "hang" if child.exitcode == -signal.SIGPROF else f"crash with status {child.exitcode}"
                _save(job.finds, how, log[-8000:], progress.current)
                progress.counts[FAULTY] += 1
                progress.current = None
            elif child.exitcode:
                raise RuntimeError(f"the fuzzer failed between inputs:\n{log[-8000:]}")
    finds = {}
    for note in job.finds.glob("*/*.fault"):
        finds.setdefault(note.read_text().partition("\n")[0], []).append(note.with_suffix(".input"))
    return list(progress.counts), finds


def _work(job, progress, scratch):
    os.dup2(os.open(scratch / "log", os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    hard = resource.getrlimit(resource.RLIMIT_AS)[1]
    inherited = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()  # large under pytest
    resource.setrlimit(resource.RLIMIT_AS, (inherited + MEMORY if hard < 0 else min(hard, inherited + MEMORY), hard))
    faulthandler.enable(2)
    faulthandler.register(signal.SIGPROF, 2, chain=True)
    threading.stack_size(STACK)
    if job.engine == "atheris" and not job.replay:
        _guided(job, progress, scratch)
    target = importlib.import_module(f"fuzzing.target_{job.target}")
    with ThreadPoolExecutor(1) as thread:
        thread.submit(_replay if job.replay else _blind, job, progress, target).result()


def _replay(job, progress, target):
    for path in job.files[progress.done :]:
        _attempt(job, progress, target, path.read_bytes())


def _blind(job, progress, target):
    seeds = _seeds(job, target)
    while not progress.finished:
        rng = random.Random(job.seed << 32 | progress.done)
        data = rng.choice(seeds)
        for _ in range(rng.choice([1, 1, 1, 1, 2, 2, 3, 6])):
            data = target.mutate(data, rng, seeds)
        _attempt(job, progress, target, data)


def _guided(job, progress, scratch):
    """libFuzzer keeps the inputs that reach new lines of the interpreted source, and ends the process."""
    import atheris

    atheris.instrument_imports(include=["shadewright"]).__enter__()  # left on, since the product imports lazily
    target = importlib.import_module(f"fuzzing.target_{job.target}")
    seeds = _seeds(job, target)
    corpus = scratch / "corpus"
    if not corpus.exists():
        corpus.mkdir()
        for index, data in enumerate(seeds):
            (corpus / str(index)).write_bytes(data)
    thread = ThreadPoolExecutor(1)
    first = progress.done

    def attempt(data):
        # Instrumenting an import can take longer than any input may.
        thread.submit(_attempt, job, progress, target, data, 12).result()
        if progress.finished:
            os._exit(0)

    def mutate(data, limit, seed):
        rng = random.Random(seed)
        return atheris.Mutate(data, limit) if rng.random() < 0.25 else target.mutate(data, rng, seeds)[:limit]

    flags = [f"-seed={job.seed + first}", f"-max_len={job.max_size * 2}", f"-artifact_prefix={scratch}/"]
    atheris.Setup(["fuzz", str(corpus), *flags], attempt, custom_mutator=mutate)
    atheris.Fuzz()


def _seeds(job, target):
    found = [data for folder in [None, *job.seeds] for data in target.seeds(folder)]
    return [data for data in dict.fromkeys(found) if 0 < len(data) <= job.max_size]


def _attempt(job, progress, target, data, slowness=1):
    progress.current = data
    signal.setitimer(signal.ITIMER_PROF, job.patience * slowness)  # the signal ends the process
    try:
        outcome = ACCEPTED if target.run(data) else REFUSED
    except Exception as error:
        outcome = FAULTY
        _save(job.finds, _kind(error), traceback.format_exc(-12), data)
    signal.setitimer(signal.ITIMER_PROF, 0)
    progress.counts[outcome] += 1
    progress.current = None


def _kind(error):
    summary = re.sub(r"'[^']*'|%\w+|\b\d+\b", "_", str(error).partition("\n")[0])[:160]
    if isinstance(error, Fault):
        return summary
    frames = traceback.extract_tb(error.__traceback__)
    frame = ([frame for frame in frames if "shadewright" in frame.filename] or frames)[-1]
    return f"{type(error).__name__} in {frame.filename.rpartition('shadewright/')[2]}:{frame.name}: {summary}"


def _save(finds, kind, details, data):
    """Keeps the smallest few inputs of each kind, each beside a note of what went wrong."""
    kind = kind.encode("ascii", "backslashreplace").decode()
    folder = finds / f"{zlib.crc32(kind.encode()):08x}"
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{zlib.crc32(data):08x}.input"
    path.write_bytes(data)
    path.with_suffix(".fault").write_text(f"{kind}\n\n{details}", errors="backslashreplace")
    for extra in sorted(folder.glob("*.input"), key=os.path.getsize)[KEPT_FOR_EACH_FAULT:]:
        extra.unlink()
        extra.with_suffix(".fault").unlink()
