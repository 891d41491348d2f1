"""What a shader costs on one chip."""

from __future__ import annotations

import math
import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from shadewright.amdgpu import llvm, mimg_code
from shadewright.amdgpu.gpus import GPUS, Gpu
from shadewright.amdgpu.listing import Line, figures, has_image_clause, image_lines, read_lines
from shadewright.amdgpu.liveness import count_live_registers
from shadewright.amdgpu.lower import Lowered
from shadewright.amdgpu.lower.shader import Interface, Site
from shadewright.source.diagnostics import failure

# gfx6 to gfx9: the scalar registers of one SIMD. Later chips give each wave all that it can name.
_SGPR_FILES = {6: 512, 7: 512, 8: 800, 9: 800}
MAX_OPTIMISED = 60_000  # LLVM's time to make code grows nearly with the square of this
_NO_CLAUSES = '"amdgpu-hard-clause-length-limit"="1" '


@dataclass(frozen=True)
class ImageOperation:
    path: str
    line: int  # 0 if unknown
    opcode: str
    dim: str
    encoding: str
    vdata: int  # dwords
    vaddr: int
    assembly: str


@dataclass(frozen=True)
class SourceLine:
    path: str
    line: int
    text: str
    instructions: int
    live: int  # the most vector registers in use at any of its instructions


@dataclass
class Report:
    gpu: str
    wave: int
    vgprs: int
    sgprs: int
    lds_bytes: int
    scratch_bytes: int  # for each lane
    code_bytes: int
    occupancy: int  # waves in each SIMD
    images: list[ImageOperation]  # in the order of the source
    interface: Interface = field(repr=False)
    lines: list[Line] = field(repr=False)
    sources: dict[str, dict[int, str]] = field(repr=False)  # text by path and line
    assembly: str = field(repr=False)  # a whole file for llvm-mc
    llvm_ir: str = field(repr=False)  # after optimisation

    @property
    def instructions(self) -> int:
        return sum(not line.is_label for line in self.lines)

    @property
    def max_occupancy(self) -> int:
        return GPUS[self.gpu].max_waves

    @property
    def limited_by(self) -> str:
        """What keeps more waves from running: "hardware", "VGPRs", "SGPRs", "LDS" or "workgroup size"."""
        gpu = GPUS[self.gpu]
        bounds = {"hardware": gpu.max_waves, "VGPRs": gpu.waves_by_vgprs(self.vgprs, self.wave)}
        if gpu.generation in _SGPR_FILES:
            bounds["SGPRs"] = _SGPR_FILES[gpu.generation] // max(self.sgprs, 1)
        tightest = min(bounds, key=bounds.__getitem__)
        if bounds[tightest] <= self.occupancy:
            return tightest
        return "LDS" if self.lds_bytes and self._waves_by_lds() <= self.occupancy else "workgroup size"

    def _waves_by_lds(self) -> int:
        """Four SIMDs share 64 KiB, or 128 KiB from gfx10 on."""
        gpu = GPUS[self.gpu]
        workgroups = gpu.lds_limit * (2 if gpu.generation >= 10 else 1) // self.lds_bytes
        return -(-workgroups * -(-math.prod(self.interface.workgroup) // self.wave) // 4)

    @cached_property
    def source_lines(self) -> list[SourceLine]:
        """Those that made code, in the order of the source."""
        counts: Counter[tuple[str, int]] = Counter()
        peaks: Counter[tuple[str, int]] = Counter()
        for line in self.lines:
            if line.site.line:
                place = line.site.path, line.site.line
                counts[place] += 1
                peaks[place] = max(peaks[place], line.live)
        return [
            SourceLine(path, number, self.sources.get(path, {}).get(number, ""), count, peaks[path, number])
            for (path, number), count in sorted(counts.items())
        ]

    def busiest_lines(self, count: int = 5) -> list[SourceLine]:
        """Where most vector registers are live."""
        return sorted(self.source_lines, key=lambda line: -line.live)[:count]

    @cached_property
    def elf(self) -> bytes:
        """A relocatable object file, which LLVM makes on first use."""
        return bytes(llvm.run("elf", _without_places(self.llvm_ir), self.gpu, self.wave))

    def totals(self) -> dict[str, object]:
        """The figures as people read them."""
        return {
            "GPU": self.gpu,
            "Wave": self.wave,
            "VGPRs": self.vgprs,
            "SGPRs": self.sgprs,
            "LDS bytes": self.lds_bytes,
            "Scratch bytes": self.scratch_bytes,
            "Code bytes": self.code_bytes,
            "Instructions": self.instructions,
            "Image instructions": len(self.images),
            "Waves per SIMD": f"{self.occupancy} of {self.max_occupancy}",
            "Limited by": self.limited_by,
        }

    def to_dict(self) -> dict[str, object]:
        """What `--json` prints."""
        totals = ("gpu", "wave", "vgprs", "sgprs", "lds_bytes", "scratch_bytes", "code_bytes", "occupancy")
        details = ("line", "opcode", "dim", "encoding", "vdata", "vaddr")
        images = [{name: getattr(image, name) for name in details} for image in self.images]
        return {name: getattr(self, name) for name in totals} | {"images": images}


def _with_lost_places(ir: str) -> str:
    """LLVM forgets the place of an instruction that it hoists or merges, but not its name, which holds the place."""
    nowhere = set(re.findall(r"^(!\d+) = !DILocation\(line: 0,", ir, re.MULTILINE))
    (scope,) = re.findall(r"^(!\d+) = distinct !DISubprogram", ir, re.MULTILINE)

    def restore(match: re.Match[str]) -> str:
        place = re.search(r", !dbg (!\d+)", match[0])
        if place and place[1] not in nowhere:
            return match[0]
        bare = match[0].replace(place[0], "") if place else match[0]
        return f"{bare}, !dbg !DILocation(line: {match[1]}, scope: {scope})"

    return re.sub(r"^  %s(\d+)\.\S+ = (?!phi).*", restore, ir, flags=re.MULTILINE)


def _without_places(ir: str) -> str:
    """Its line numbers are only our indices of sites, which would mislead a debugger."""
    return re.sub(r",? !dbg !(\d+|DILocation\(.*\))|^!llvm\.dbg\.cu.*", "", ir, flags=re.MULTILINE)


def _image_operation(line: Line, gpu: Gpu, sites: list[Site]) -> ImageOperation:
    instruction = mimg_code.parse(line.text, gpu.generation)
    base = instruction.base
    candidates = [line.site]
    if line.site.image is None or line.site.image.base.operation != base.operation:
        # LLVM merged or moved it, and dropped its place. Say only what all of its possible sources agree on.
        candidates = [site for site in sites if site.image and site.image.base.operation == base.operation]
        candidates = [site for site in candidates if site.image and instruction.dim in (None, site.image.dim)]
        places = {Site(site.path, site.line) for site in candidates}
        line.site = places.pop() if len(places) == 1 else Site()
    dims = {instruction.dim.name} if instruction.dim else {site.image.dim.name for site in candidates if site.image}
    return ImageOperation(
        line.site.path,
        line.site.line,
        base.name,
        dims.pop() if len(dims) == 1 else "unknown",
        instruction.encoding.name,
        len(instruction.vdata),
        len(instruction.vaddr),
        line.text,
    )


def build_report(lowered: Lowered, gpu: Gpu, wave: int) -> Report:
    ir = _with_lost_places(llvm.run("optimize", lowered.ir, gpu.name, wave))
    if ir.count("\n  ") > MAX_OPTIMISED:
        raise failure(f"once optimised, the shader has more than {MAX_OPTIMISED} scalar operations")
    assembly = llvm.run("assembly", ir, gpu.name, wave)
    lines = read_lines(assembly, lowered.sites)
    if has_image_clause(lines):  # the same code without clauses tells the place of each of their instructions
        apart = llvm.run("assembly", ir.replace('"denormal-fp', _NO_CLAUSES + '"denormal-fp', 1), gpu.name, wave)
        for line, twin in zip(image_lines(lines), image_lines(read_lines(apart, lowered.sites)), strict=False):
            line.site = twin.site if twin.text == line.text else Site()
    count_live_registers(lines)
    images = [_image_operation(line, gpu, lowered.sites) for line in image_lines(lines)]
    found = figures(assembly)
    return Report(
        gpu=gpu.name,
        wave=wave,
        vgprs=found["NumVgprs"],
        sgprs=found["TotalNumSgprs"],
        lds_bytes=found["LDSByteSize"],
        scratch_bytes=found["ScratchSize"],
        code_bytes=found["codeLenInByte"],
        occupancy=found["Occupancy"],
        images=sorted(images, key=lambda image: (image.path, image.line)),
        interface=lowered.interface,
        lines=lines,
        sources=lowered.sources,
        assembly=assembly,
        llvm_ir=ir,
    )
