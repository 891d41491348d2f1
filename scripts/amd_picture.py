"""Remakes docs/amd.png: the AMD report of an example, with a line selected. Needs the extra `amd`, and Chromium."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from shadewright.cli.main import main

SHADER = "examples/pbr.frag"
SELECT = """<script>
const rows = [...document.querySelectorAll(".pane:not(.assembly) tr")];
const row = rows.find((each) => each.textContent.includes("texture(shadowMap"));
row.closest(".pane").scrollTop = row.offsetTop - 140;
row.click();
</script>"""
FLAGS = (
    "--headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update "
    "--hide-scrollbars --window-size=1300,800"
)

os.chdir(Path(__file__).resolve().parents[1])
browser = shutil.which("chromium") or shutil.which("google-chrome") or sys.exit("Chromium is not on the path.")
with tempfile.TemporaryDirectory() as folder:
    page = Path(folder, "report.html")
    if main(["isa", SHADER, "--html", str(page)]):
        sys.exit(1)
    page.write_text(page.read_text("utf-8").replace("</body>", SELECT + "</body>"), "utf-8")
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    places = [f"--user-data-dir={folder}/profile", f"--screenshot={Path('docs/amd.png').resolve()}"]
    subprocess.run([browser, *FLAGS.split(), *as_root, *places, page.as_uri()], check=True, capture_output=True)
