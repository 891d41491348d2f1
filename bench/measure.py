"""CPU time and peak memory of one route on one shader."""

import contextlib
import ctypes
import functools
import math
import os
import resource
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from bench import peers
from bench.downloads import REFS
from bench.inputs import Shader
from bench.routes import Route

MOST_ROUNDS, FEWEST_ROUNDS = 9, 3
WARM_ANYWAY = 1  # seconds; a shorter first run does not count, since it loads libraries and tables
LONG_RUN = {"ours": 2.5, "theirs": 1.5}  # seconds; such a run is not repeated
PR_SET_CHILD_SUBREAPER = 36
PROFILES = {"vert": "vs_6_0", "frag": "ps_6_0", "comp": "cs_6_0"}
PATH = os.pathsep.join([str(Path(sys.executable).parent), str(REFS / "bin"), os.environ["PATH"]])
# A child inherits its parent's peak, so a process that is smaller than anything measured starts the commands.
LAUNCHER = [sys.executable, "-S", str(Path(__file__).with_name("launcher.py"))]


@dataclass
class Figures:
    rounds: list[float] = field(default_factory=list)  # seconds for one run
    megabytes: float = 0
    failure: str = ""
    is_too_slow: bool = False

    @property
    def seconds(self) -> float:
        return statistics.median(self.rounds)


def _adopt_orphans() -> None:
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


class _Runner:
    """A process that runs one side as often as it is told, so that a side that crashes or is stopped costs one cell."""

    def __init__(self, command: list[str], limit: float) -> None:
        self.figures, self.limit, self.spent = Figures(), limit, 0.0
        self.errors = tempfile.TemporaryFile("w+", errors="replace")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": self.errors}
        self.process = subprocess.Popen(
            command, text=True, cwd=Path(__file__).parent.parent, preexec_fn=_adopt_orphans, **pipes
        )

    def run(self, count: int) -> float:
        """The seconds of one run."""
        with contextlib.suppress(ProcessLookupError, BrokenPipeError):
            allowed = math.ceil(self.spent + self.limit)
            resource.prlimit(self.process.pid, resource.RLIMIT_CORE, (0, 0))
            resource.prlimit(self.process.pid, resource.RLIMIT_CPU, (allowed, resource.RLIM_INFINITY))
            os.write(self.process.stdin.fileno(), b"%d\n" % count)
        if not (answer := self.process.stdout.readline()):
            self.errors.seek(0)
            said = self.errors.read().strip().splitlines() or [f"status {self.process.wait()}"]
            # Our compiler reports the signal that stopped LLVM's process.
            self.figures.is_too_slow = self.process.wait() == -signal.SIGXCPU or f"status -{signal.SIGXCPU}" in said[-1]
            self.figures.failure = f"over {self.limit:.0f} s" if self.figures.is_too_slow else said[-1]
            return math.inf
        seconds, kilobytes = map(float, answer.split())
        self.spent += seconds
        self.figures.megabytes = self.figures.megabytes or kilobytes / 1024
        return seconds / count

    def close(self) -> None:
        self.process.communicate()
        self.errors.close()


class Trial:
    """Runs that take turns, so that all meet the same noise. Their figures are final once it is closed."""

    def __init__(self, route: Route, budget: float, limit: float) -> None:
        self._route, self._budget, self._limit = route, budget, limit
        self._cleanup = contextlib.ExitStack()
        self._plans: list[tuple[_Runner, int, int]] = []  # with the rounds to come, and the runs in each

    def __enter__(self) -> "Trial":
        return self

    def add(self, shader: Shader, side: str) -> Figures:
        """Times the first round of "ours" or "theirs"."""
        route, folder = self._route, self._cleanup.enter_context(tempfile.TemporaryDirectory())
        source = Path(folder, {"spirv": "in.spv", "spvasm": "in.spvasm"}.get(route.given, shader.name))
        source.write_bytes(_input(shader, route.given))
        runner = _Runner(_command(route, side, source, shader.stage), self._limit)
        self._cleanup.callback(runner.close)
        once = runner.run(1)
        if once < WARM_ANYWAY:
            once = runner.run(1)
        runner.figures.rounds.append(once)
        if once < LONG_RUN[side]:
            rounds = max(FEWEST_ROUNDS, min(MOST_ROUNDS, int(self._budget / once)))
            self._plans.append((runner, rounds - 1, max(1, int(self._budget / rounds / once))))
        return runner.figures

    def __exit__(self, kind: object, *_: object) -> None:
        with self._cleanup:
            turns = [((n + 1) / left, runner, count) for runner, left, count in self._plans for n in range(left)]
            for _, runner, count in sorted(turns, key=lambda turn: turn[0]) if kind is None else []:
                if not runner.figures.failure:
                    runner.figures.rounds.append(runner.run(count))


@functools.cache
def _input(shader: Shader, form: str) -> bytes:
    if form == "spirv":
        return peers.shaderc(shader.text, shader.stage)
    return (peers.disassemble(_input(shader, "spirv")) if form == "spvasm" else shader.text).encode()


def _command(route: Route, side: str, source: Path, stage: str) -> list[str]:
    line = getattr(route, side)
    if not isinstance(line, str):
        return [sys.executable, "-m", "bench.caller", route.name, side, str(source), stage]
    meanings = {"IN": str(source), "STAGE": stage, "PROFILE": PROFILES[stage]}
    words = []
    for word in line.split():
        if not words or words[-1] == "&&":
            word = shutil.which(word, path=PATH) or word
        words.append(str(source.with_name(word)) if word.startswith("OUT.") else meanings.get(word, word))
    return [*LAUNCHER, str(source), *words]
