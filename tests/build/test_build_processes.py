"""Whole processes: killed, interrupted, side by side, and watching."""

import os
import pty
import shutil
import signal
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from projects import LIT, OUTPUT, fresh_tree, running, tree, until, variants, write, write_large

import shadewright as sw


def has_output():
    return any(OUTPUT.glob("spirv/*.spv"))


def have_ended(processes):
    def alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    return not any(map(alive, processes))


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_build_leaves_no_workers_and_no_damage(how):
    write_large()
    with running(
        "-j2", start_new_session=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as build:
        until(has_output)
        workers = psutil.Process(build.pid).children()
        os.killpg(build.pid, how)
        assert build.communicate(timeout=60)[1] == ""
        assert build.returncode == (130 if how == signal.SIGINT else -how) and len(workers) == 2
        until(lambda: have_ended(workers))
    sw.build_project(jobs=1)
    assert tree() == fresh_tree()


def test_a_worker_that_dies_is_an_error():
    write_large(200)
    with running("-j2") as build:
        until(has_output)
        psutil.Process(build.pid).children()[0].kill()
        assert "a worker process ended" in build.communicate(timeout=60)[1] and build.returncode == 1


def test_builds_at_once_share_a_cache_and_an_output_folder():
    write_large(8)
    with running("-j1") as first, running("-j1") as second, running("-j1", "-o", "other") as third:
        for build in (first, second, third):
            assert "warning" not in build.communicate(timeout=120)[1] and build.returncode == 0
    assert tree() == tree("other") == fresh_tree()


def test_a_terminal_gets_a_progress_bar():
    write(LIT)
    master, terminal = pty.openpty()
    shown = b""
    with running("-j1", stderr=terminal, env=os.environ | {"TERM": "xterm"}), suppress(OSError):
        os.close(terminal)
        while more := os.read(master, 4096):
            shown += more
    os.close(master)
    assert b"Compiling" in shown and b"9/9" in shown and b"12 variants" in shown


def test_watch():
    write(LIT)

    def next_report():
        lines = []
        while not (line := build.stderr.readline()).startswith("Watching"):
            assert line
            lines.append(line)
        return "".join(lines)

    def save(name, text):
        Path("../saving").write_text(text)
        os.replace("../saving", name)

    with running("--watch", "-j1", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as build:
        assert "9 compiled" in next_report()
        save("shadows.glsl", "wrong();")
        assert "undeclared function" in next_report()
        save("shadows.glsl", LIT["shadows.glsl"])
        assert "0 compiled" in next_report()
        os.mkdir("first")
        save("first/tint.glsl", "vec4 tint() { return vec4(1); }")
        assert "9 compiled" in next_report()
        shutil.rmtree("first")
        assert "0 compiled" in next_report()
        save("shaders.toml", "format = ")
        assert "not valid TOML" in next_report()
        save("shaders.toml", LIT["shaders.toml"].replace("[1, 2, 3]", "[1]"))
        assert "4 variants" in next_report() and len(variants()) == 4
        build.send_signal(signal.SIGINT)
        assert build.communicate(timeout=60)[1] == "" and build.returncode == 130
    assert tree() == fresh_tree()
