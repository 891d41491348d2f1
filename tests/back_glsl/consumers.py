"""Runs our text on Mesa's OpenGL and OpenGL ES, and on WebGL in headless Chromium, many jobs at a time.

A job draws one row of float pixels with a triangle whose corners come in the attribute `position`, or dispatches
a compute shader. Everything is bound by name. Its result is the pixels, the buffers' words, or an error's text.
"""

import html
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
CHROMIUM_FLAGS = """--headless --use-angle=swiftshader --enable-unsafe-swiftshader --disable-quic --no-first-run
--disable-background-networking --disable-component-update --disable-sync --disable-gpu-watchdog --dump-dom""".split()


def job(stages, width=1, uniforms=None, blocks=None, textures=None, buffers=None, groups=(1, 1, 1)):
    """`uniforms` are vec4s and `textures` rows of RGBA texels, as floats; `blocks` and `buffers` are words."""
    given = {"uniforms": uniforms, "blocks": blocks, "textures": textures, "buffers": buffers}
    return {"stages": stages, "width": width, "groups": groups} | {kind: values or {} for kind, values in given.items()}


def _output(command, given=None):
    done = subprocess.run(command, input=given, capture_output=True, text=True, timeout=1200, check=False)
    assert done.returncode == 0, done.stderr[-2000:]
    return done.stdout


def mesa(jobs, es):
    return json.loads(_output([sys.executable, HERE / "opengl_worker.py", "es" if es else "core"], json.dumps(jobs)))


def webgl(jobs, version):
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    assert chromium, "these tests need Chromium on PATH"
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        script = f"const VERSION = {version}, JOBS = {json.dumps(jobs)};\n{(HERE / 'webgl.js').read_text()}"
        Path(folder, "jobs.js").write_text(script)
        page = Path(folder, "page.html")
        page.write_text('<body><script src="jobs.js"></script></body>')
        dom = _output([chromium, *CHROMIUM_FLAGS, *as_root, f"--user-data-dir={folder}/profile", page.as_uri()])
    body = re.search(r"<body>(\[.*\])\s*</body>", dom, re.DOTALL)
    assert body, "Chromium gave no WebGL context"
    return json.loads(html.unescape(body[1]))


# name: (the version that it is given, how to run jobs)
CONSUMERS = {
    "opengl-330": ("330", lambda jobs: mesa(jobs, es=False)),
    "opengl-450": ("450", lambda jobs: mesa(jobs, es=False)),
    "gles-100": ("100", lambda jobs: mesa(jobs, es=True)),
    "gles-310": ("310es", lambda jobs: mesa(jobs, es=True)),
    "gles-320": ("320es", lambda jobs: mesa(jobs, es=True)),
    "webgl-1": ("100", lambda jobs: webgl(jobs, 1)),
    "webgl-2": ("300es", lambda jobs: webgl(jobs, 2)),
}
