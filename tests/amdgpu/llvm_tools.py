"""LLVM's own assembler, which judges our tables and our assembly."""

import re
import shutil
import subprocess

from shadewright.amdgpu import mimg
from shadewright.amdgpu.gpus import GPUS
from shadewright.amdgpu.mimg_code import parse


def program(name):
    found = shutil.which(f"{name}-22") or shutil.which(name)
    assert found, f"these tests need {name} from LLVM 22 (Debian's llvm-22, or conda-forge's llvm-tools)"
    return found


def llvm_mc(text, gpu, *flags, wave=None):
    command = [program("llvm-mc"), "-triple=amdgcn-amd-amdpal", f"-mcpu={gpu}", *flags]
    command += [f"-mattr=+wavefrontsize{wave}"] if wave else []
    done = subprocess.run(command, input=text.encode(), capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()[:3000]
    return done.stdout


def check_against_llvm_mc(report):
    """The assembly assembles, to the size reported, and each image instruction is the variant that we say it is."""
    generation = GPUS[report.gpu].generation
    listing = llvm_mc(report.assembly, report.gpu, "-show-encoding", "-show-inst", wave=report.wave).decode()
    found = re.findall(
        r"^\s*(\w+).*encoding: \[(.*?)\]\n(?:.*fixup.*\n)*\s*; <MCInst #\d+ (\w+)", listing, re.MULTILINE
    )
    instructions = [line for line in report.lines if not line.is_label]
    assert sum(code.count(",") + 1 for _, code, _ in found) <= report.code_bytes
    assert not re.search("invalid_target|s_swappc", report.assembly)
    assert max(line.live for line in report.lines) <= max(report.vgprs, 1)
    images = {line.text: found_here[1:] for line, found_here in zip(instructions, found, strict=True)}
    assert len(report.images) == sum(mnemonic.startswith("image_") for mnemonic, _, _ in found)
    for image in report.images:
        code, name = images[image.assembly]
        assert mimg.variant(image.opcode, image.encoding, image.vdata, image.vaddr).name == name
        assert parse(image.assembly, generation).encode() == bytes(int(byte, 16) for byte in code.split(","))
        base, dim = mimg.BASE_OPCODES[image.opcode], mimg.DIMENSIONS[image.dim]
        assert base.address_dwords(dim, " a16" in image.assembly, generation) == image.vaddr
