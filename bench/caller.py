"""python -m bench.caller ROUTE ours|theirs INPUT STAGE

For each count that it reads, calls one side of a route that often, and prints the CPU seconds and how many kilobytes
the process's peak has risen.
"""

import gc
import os
import resource
import sys
from pathlib import Path

from bench.routes import ROUTES


def _children() -> list[str]:
    """Those that live on between calls, as LLVM's process does."""
    return Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()


def _cpu_time() -> float:
    """Not time.process_time, which moves in whole ticks while there is a limit on CPU time."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    nanoseconds = sum(int(Path(f"/proc/{child}/schedstat").read_text().split()[0]) for child in _children())
    return sum(usage.ru_utime + usage.ru_stime for usage in usages) + nanoseconds / 1e9


def _kilobytes(field: str, process: str = "self") -> int:
    return int(Path(f"/proc/{process}/status").read_text().partition(field + ":")[2].split()[0])


def main(name: str, side: str, path: str, stage: str) -> None:
    route = next(route for route in ROUTES if route.name == name)
    function = getattr(route, side)
    given = Path(path).read_bytes() if route.given == "spirv" else Path(path).read_text()
    before = _kilobytes("VmRSS")
    for count in sys.stdin:
        start = _cpu_time()
        for _ in range(int(count)):
            function(given, stage)
        gc.collect()
        seconds = _cpu_time() - start
        print(seconds, sum(_kilobytes("VmHWM", each) for each in ["self", *_children()]) - before, flush=True)
        gc.freeze()  # the next collection then looks only at what its round has made


if __name__ == "__main__":
    main(*sys.argv[1:])
