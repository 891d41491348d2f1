"""The graphics chips that we generate code for."""

from __future__ import annotations

from dataclasses import dataclass

from shadewright.source.diagnostics import UsageError


@dataclass(frozen=True)
class Gpu:
    name: str
    generation: int  # 6 to 12
    vgpr_file: int  # in one SIMD, counted for wave64
    vgpr_granule: int  # registers are handed out in blocks of this many, counted for wave64
    max_waves: int  # in one SIMD

    @property
    def wave_sizes(self) -> tuple[int, ...]:
        """The default comes first."""
        return (32, 64) if self.generation >= 10 else (64,)

    @property
    def lds_limit(self) -> int:
        """Bytes of shared memory for one workgroup."""
        return 32768 if self.generation == 6 else 65536

    def allocated_vgprs(self, used: int, wave: int) -> int:
        granule = self.vgpr_granule * 64 // wave
        return -(-max(used, 1) // granule) * granule

    def waves_by_vgprs(self, used: int, wave: int) -> int:
        return self.vgpr_file * 64 // wave // self.allocated_vgprs(used, wave)


_FAMILIES = {
    "600 601 602 700 701 702 703 704 705 801 802 803 805 810 900 902 904 906 909 90c": (256, 4, 10),
    "1010 1011 1012 1013": (512, 4, 20),
    "1030 1031 1032 1033 1034 1035 1036 1102 1103 1150 1152 1153": (512, 8, 16),
    "1100 1101 1151 1200 1201": (768, 12, 16),
}
GPUS = {
    f"gfx{number}": Gpu(f"gfx{number}", int(number[:-2]), *registers)
    for numbers, registers in _FAMILIES.items()
    for number in numbers.split()
}


def choose_target(name: str, wave: int | None) -> tuple[Gpu, int]:
    """The chip and its wave size. Raises UsageError for a choice that does not exist."""
    gpu = GPUS.get(name)
    if gpu is None:
        known = sorted(GPUS, key=lambda other: (len(other), other))
        raise UsageError(f"unknown GPU '{name}'; the choices are {', '.join(known)}")
    if wave is not None and wave not in gpu.wave_sizes:
        raise UsageError(f"{name} runs waves of {' or '.join(map(str, gpu.wave_sizes))}, not {wave}")
    return gpu, wave or gpu.wave_sizes[0]
