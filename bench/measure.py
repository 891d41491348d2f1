"""CPU time and peak memory of one route on one shader."""

import contextlib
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
LONG_RUN = 1.5  # seconds; such a run is not repeated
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


class _Runner:
    """A process that runs one side as often as it is told, so that a side that crashes or is stopped costs one cell."""

    def __init__(self, command: list[str], limit: float) -> None:
        self.figures, self.limit, self.spent = Figures(), limit, 0.0
        self.errors = tempfile.TemporaryFile("w+", errors="replace")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": self.errors}
        self.process = subprocess.Popen(command, text=True, cwd=Path(__file__).parent.parent, **pipes)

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


def measure(route: Route, shader: Shader, sides: list[str], budget: float, limit: float) -> dict[str, Figures]:
    """`sides` holds "ours", "theirs" or both. They take turns, so that both meet the same noise."""
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        source = Path(folder, shader.name if route.given == route.lang else f"in.{route.given.replace('spirv', 'spv')}")
        source.write_bytes(_input(shader, route.given))
        runners = {
            side: stack.enter_context(contextlib.closing(_Runner(_command(route, side, source, shader.stage), limit)))
            for side in sides
        }
        _alternate(list(runners.values()), budget / len(sides))
        return {side: runner.figures for side, runner in runners.items()}


def _alternate(runners: list[_Runner], budget: float) -> None:
    plans = []
    for runner in runners:
        once = runner.run(1)  # this one loads libraries and tables
        if once < LONG_RUN:
            once = runner.run(1)
        runner.figures.rounds.append(once)
        if once < LONG_RUN:
            rounds = max(FEWEST_ROUNDS, min(MOST_ROUNDS, int(budget / once)))
            plans.append((runner, rounds, max(1, int(budget / rounds / once))))
    for number in range(1, MOST_ROUNDS):
        for runner, rounds, count in plans:
            if number < rounds and not runner.figures.failure:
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
