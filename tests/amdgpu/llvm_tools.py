"""LLVM's own assembler, which judges our tables and our assembly."""

import shutil
import subprocess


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
