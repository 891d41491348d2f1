"""The two readers of WGSL: naga, inside wgpu on the software Vulkan driver, and Tint, inside headless Chromium."""

import ctypes
import functools
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import unquote

import reference

COVER = """
@vertex fn main(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
    return vec4f(f32(i & 1u) * 4.0 - 1.0, f32(i >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}"""
_PAGE = """<script>(async () => {
    const adapter = await navigator.gpu.requestAdapter();
    const device = await adapter.requestDevice({requiredFeatures: [...adapter.features]});
    device.pushErrorScope("validation");
    const modules = SHADERS.map(code => device.createShaderModule({code}));
    for (const [index, module] of modules.entries()) {
        const errors = (await module.getCompilationInfo()).messages.filter(message => message.type == "error");
        console.log(`VERDICT ${index} ${encodeURIComponent(errors.map(e => `${e.lineNum}: ${e.message}`).join())} END`);
    }
})().finally(() => window.close())</script>"""
_FEATURES = re.compile(
    r"shader-f16|float32-filt|subgroup|clip-dist|dual-source|.*primitive-index|texture-adapter|vertex-writ"
)
_QUIET = "--disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync"


def use_software_driver():
    os.environ["VK_DRIVER_FILES"] = str(next((reference.REFS / "share/vulkan/icd.d").glob("lvp_icd*.json")))
    os.environ["WGPU_BACKEND_TYPE"] = "Vulkan"
    ctypes.CDLL(str(reference.REFS / "lib/libvulkan.so.1"))


@functools.cache
def device():
    use_software_driver()
    import wgpu

    adapter = wgpu.gpu.request_adapter_sync()
    return adapter.request_device_sync(required_features=[name for name in adapter.features if _FEATURES.match(name)])


def tint_errors(shaders):
    """For each text, what Chromium has against it, or ""."""
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert program, "install chromium, or name it in $CHROMIUM"
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "page.html")
        page.write_text(_PAGE.replace("SHADERS", json.dumps(shaders).replace("<", "\\u003c")))
        flags = [*_QUIET.split(), "--headless", f"--user-data-dir={folder}/profile", "--enable-logging=stderr"]
        flags += ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"]
        flags += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
        done = subprocess.run([program, *flags, page.as_uri()], capture_output=True, text=True, timeout=500)
    verdicts = dict(re.findall(r"VERDICT (\d+) (\S*) END", done.stderr))
    assert len(verdicts) == len(shaders), done.stderr[-2000:]
    return [unquote(verdicts[str(index)]) for index in range(len(shaders))]
