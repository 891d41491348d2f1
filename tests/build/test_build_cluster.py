"""A real Dask cluster on loopback. Its workers run in another folder, where the project's relative paths lead nowhere."""

import os
import signal
from contextlib import chdir

import pytest
from distributed import Client, LocalCluster
from projects import LIT, edit, fresh_tree, tree, write, write_large

import shadewright as sw
from shadewright.build import workers
from shadewright.cli.main import main


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workers")
    with chdir(folder):
        started = LocalCluster(
            host="127.0.0.1",
            n_workers=2,
            threads_per_worker=2,
            dashboard_address=None,
            worker_dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=str(folder),
            memory_limit=0,
        )
    with started:
        yield started


def test_files_travel_and_errors_come_back(cluster, capsys):
    write(LIT)
    assert main(["build", "--scheduler", cluster.scheduler_address]) == 0
    assert tree() == fresh_tree()
    edit("shadows.glsl", "colour", "color")
    assert main(["build", "--scheduler", cluster.scheduler_address]) == 1
    assert capsys.readouterr().err.count("shadows.glsl:1:1: error: undeclared") == 1


def test_another_version_on_the_workers_is_refused(cluster, monkeypatch):
    write(LIT)
    monkeypatch.setattr(workers, "compiler_digest", lambda: "other")
    with pytest.raises(sw.CompileError, match="another version"):
        sw.build_project(scheduler=cluster.scheduler_address)


def test_a_worker_is_killed_in_mid_build(cluster):
    write_large(60)
    killed = []
    with Client(cluster, set_as_default=False) as client:
        pids = client.run(os.getpid)

        def kill_a_busy_worker(step, done, total):
            busy = [worker for worker, tasks in client.processing().items() if tasks]
            if step == "compiling" and done and busy and not killed:
                os.kill(pids[busy[0]], signal.SIGKILL)
                killed.append(total - done)

        result = sw.build_project(scheduler=cluster.scheduler_address, progress=kill_a_busy_worker)
    assert killed[0] > 0 and result.compiled == 180
    assert tree() == fresh_tree()


@pytest.mark.parametrize("address", ["nonsense://", "tcp://127.0.0.1:port"])
def test_a_malformed_address(address, capsys):
    write(LIT)
    assert main(["build", "--scheduler", address]) == 2 and "tcp://host:8786" in capsys.readouterr().err
