"""The tools that judge our output: glslang, SPIRV-Tools and a software Vulkan driver."""

import os
import subprocess
import tempfile
from pathlib import Path

REFS = Path(os.environ.setdefault("SHADER_REFS", str(Path.home() / ".cache/shader-refs")))


class Refused(AssertionError):
    """A reference tool did not accept its input."""


def tool(name, data, *flags):
    """Runs a tool on `data`. Returns the file written in place of the flag OUT, or else standard output."""
    with tempfile.TemporaryDirectory() as folder:
        source, out = Path(folder, "in"), Path(folder, "out")
        source.write_bytes(data.encode() if isinstance(data, str) else data)
        program = REFS / "bin" / name
        command = [program if program.exists() else name, *(out if flag == "OUT" else flag for flag in flags), source]
        done = subprocess.run(command, capture_output=True, check=False, timeout=120)
        if done.returncode:
            raise Refused(f"{name}: {(done.stdout + done.stderr).decode(errors='replace')}")
        return out.read_bytes() if "OUT" in flags else done.stdout


def glslang(source, stage, *flags, env="vulkan1.3"):
    return tool("glslang", source, "-V", "--target-env", env, "-S", stage, *flags, "-o", "OUT")


def glslang_hlsl(source, stage, *flags, env="vulkan1.3"):
    return glslang(source, stage, "-D", "-e", "main", "--hlsl-offsets", *flags, env=env)


def assemble(text, env="vulkan1.3"):
    return tool("spirv-as", text, "--preserve-numeric-ids", "--target-env", env, "-o", "OUT")


def disassemble(binary, *flags):
    return tool("spirv-dis", binary, *flags).decode(errors="replace")


def validate(binary, *flags, env="vulkan1.3"):
    tool("spirv-val", binary, "--target-env", env, *flags)
    return binary


def assert_same_behaviour(runner, expected_binary, actual_binary):
    expected = runner.run(expected_binary)
    assert not expected.trivial, "the reference shader computes nothing"
    assert expected.differs(runner.run(actual_binary, like=expected)) is None
