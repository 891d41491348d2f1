"""A short seeded run of every target, and proof that the driver notices what it should."""

import os
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

from fuzzing import driver, mutators, sources


@pytest.mark.parametrize("target", driver.TARGETS)
def test_damaged_input_ends_in_output_or_a_located_error(target, tmp_path):
    command = [sys.executable, "-m", "tests.fuzzing", target, "--count", "400", "--finds", tmp_path]
    done = subprocess.run(command, cwd=sources.ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert ": 400 inputs" in done.stdout
    assert " 0 accepted" not in done.stdout


def test_a_crash_a_hang_and_an_exception_each_cost_one_input(tmp_path, monkeypatch):
    def run(data):
        if data == b"crash":
            os.kill(os.getpid(), signal.SIGKILL)
        while data == b"hang":
            pass
        return bool(int(data))

    target = SimpleNamespace(run=run, mutate=mutators.mutate_bytes)
    monkeypatch.setitem(sys.modules, "fuzzing.target_faulty", target)
    (tmp_path / "in").mkdir()
    for name in ["0", "1", "crash", "hang", "raise"]:
        (tmp_path / "in" / name).write_text(name)
    job = SimpleNamespace(target="faulty", engine="", replay=tmp_path / "in", finds=tmp_path / "out", patience=0.3)
    job.seconds = 60
    counts, finds = driver.fuzz(job)
    assert counts == [1, 1, 3]
    assert {kind.split()[0]: paths[0].read_text() for kind, paths in finds.items()} == {
        "crash": "crash",
        "hang": "hang",
        "ValueError": "raise",
    }
