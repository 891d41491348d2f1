"""Timing and peak memory of one route on one shader."""

import gc
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bench import inputs
from bench.inputs import Shader
from bench.routes import ROUTES, Route

ROUNDS = 9
# A child inherits its parent's peak, so a process that is smaller than anything measured starts it.
PEAK_OF_COMMAND = "import os, sys; print(os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)[2][2])"


def _cpu_time() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def _run(command: list[str]) -> None:
    status = os.waitpid(os.posix_spawn(command[0], command, os.environ), 0)[1]
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)


@contextmanager
def _commands(route: Route, shader: Shader) -> Iterator[list[list[str]]]:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, shader.name)
        source.write_text(shader.text)
        words = {"IN": str(source), "OUT": str(Path(folder, "out.spv")), "STAGE": shader.stage}
        yield [[words.get(word, word) for word in command] for command in (route.ours, route.theirs)]


def seconds(route: Route, shader: Shader, budget: float) -> list[float]:
    """CPU time of one run, ours and the peer's."""
    if isinstance(route.ours, list):
        with _commands(route, shader) as (ours, theirs):
            return _alternate([lambda: _run(ours), lambda: _run(theirs)], budget)
    given = route.prepare(shader)
    return _alternate([lambda: route.ours(given), lambda: route.theirs(given)], budget)


def _alternate(sides: list[Callable[[], object]], budget: float) -> list[float]:
    """The sides take turns, so that both meet the same noise. The median round counts."""
    for side in sides:
        side()
    gc.collect()
    gc.freeze()  # a collection then looks only at what the round has made
    counts = [max(1, int(budget / ROUNDS / len(sides) / _round(side, 1))) for side in sides]
    rounds = [[_round(side, count) for side, count in zip(sides, counts, strict=True)] for _ in range(ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def _round(side: Callable[[], object], count: int) -> float:
    start = _cpu_time()
    for _ in range(count):
        side()
    gc.collect()
    return (_cpu_time() - start) / count


def megabytes(route: Route, shader: Shader) -> list[float]:
    """Of a whole process, its peak. In one process, how far the first run raises the peak, loading included."""
    if isinstance(route.ours, list):
        with _commands(route, shader) as commands:
            return [_kilobytes(["-S", "-c", PEAK_OF_COMMAND, *command]) / 1024 for command in commands]
    sides = [["-m", "bench.measure", route.name, shader.name, side] for side in ("ours", "theirs")]
    return [_kilobytes(side, route.prepare(shader)) / 1024 for side in sides]


def _kilobytes(arguments: list[str], given: object = None) -> int:
    stdin = given if isinstance(given, bytes) else b""
    root = Path(__file__).parent.parent
    return int(
        subprocess.run([sys.executable, *arguments], input=stdin, stdout=subprocess.PIPE, check=True, cwd=root).stdout
    )


def _status(field: str) -> int:
    return int(Path("/proc/self/status").read_text().partition(field + ":")[2].split()[0])


def _print_growth(route_name: str, shader_name: str, side: str) -> None:
    route = next(route for route in ROUTES if route.name == route_name)
    given = sys.stdin.buffer.read() or inputs.load(shader_name)
    before = _status("VmRSS")
    getattr(route, side)(given)
    print(_status("VmHWM") - before)


if __name__ == "__main__":
    _print_growth(*sys.argv[1:])
