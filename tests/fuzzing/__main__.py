import argparse
import os
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))  # the tests import each other as pytest lets them

from fuzzing import driver


def main():
    parser = argparse.ArgumentParser("python -m tests.fuzzing", description="Exits with 1 if anything was found.")
    parser.add_argument("target", choices=driver.TARGETS)
    parser.add_argument("--engine", choices=["mutate", "atheris"], default="mutate")
    parser.add_argument("--count", type=int, default=1000, help="how many inputs to run")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="stop after this long, if that is sooner")
    parser.add_argument("--seed", type=int, default=1, help="for the random numbers")
    parser.add_argument("--seeds", type=Path, action="append", default=[], help="a folder of more valid inputs")
    parser.add_argument("--max-size", type=int, default=4000, help="leave out seeds of more bytes than this")
    parser.add_argument("--replay", type=Path, help="run the files in this folder, unchanged")
    parser.add_argument("--finds", type=Path, help="where to save finds; by default a new temporary folder")
    parser.add_argument("--patience", type=float, default=10, help="the CPU seconds after which an input has hung")
    job = parser.parse_args()
    if job.finds is None:
        job.finds = Path(tempfile.mkdtemp(prefix=f"fuzz-{job.target}-"))
    counts, finds = driver.fuzz(job)
    for fault, paths in sorted(finds.items()):
        print(f"{fault}\n    {min(paths, key=os.path.getsize)}")
    print(
        f"{job.target}, {'replay' if job.replay else job.engine}, {driver.build()}: {sum(counts)} inputs, "
        f"{counts[driver.ACCEPTED]} accepted, {counts[driver.REFUSED]} refused, "
        f"{counts[driver.FAULTY]} faulty in {len(finds)} ways"
    )
    return 1 if finds else 0


sys.exit(main())
