"""One image instruction with its registers and flags, to and from assembly and machine code."""

from __future__ import annotations

import re
from dataclasses import dataclass

from shadewright.amdgpu.mimg import BASE_OPCODES, DIMENSIONS, BaseOpcode, Dimension, Encoding, encoding_for


def _layout(text: str) -> dict[str, tuple[int, int]]:
    """Fields written as `name:first bit:width`, or `name:bit`."""
    rows = (word.split(":") for word in text.split())
    return {row[0]: (int(row[1]), int(row[2]) if row[2:] else 1) for row in rows}


_CLASSIC = "dmask:8:4 unorm:12 glc:13 tfe:16 lwe:17 op:18:7 slc:25 vaddr:32:8 vdata:40:8 rsrc:48:5 samp:53:5"
_GFX12 = "dim:0:3 r128:4 d16:5 a16:6 op:14:8 dmask:22:4 vdata:32:8 rsrc:41:9 scope:50:2 th:52:3"
_MIMG, _VIMAGE, _VSAMPLE = 0x3C, 0x34, 0x39  # the top six bits of the first dword
_LAYOUTS = {
    (6, _MIMG): _layout(f"{_CLASSIC} da:14 r128:15"),
    (8, _MIMG): _layout(f"{_CLASSIC} da:14 a16:15 d16:63"),  # bit 15 as gfx9 reads it
    (10, _MIMG): _layout(f"{_CLASSIC} op7:0 nsa:1:2 dim:3:3 dlc:7 r128:15 a16:62 d16:63"),
    (11, _MIMG): _layout(
        "nsa:0 dim:2:3 unorm:7 dmask:8:4 slc:12 dlc:13 glc:14 r128:15 a16:16 d16:17 op:18:8 "
        "vaddr:32:8 vdata:40:8 rsrc:48:5 tfe:53 lwe:54 samp:58:5"
    ),
    (12, _VIMAGE): _layout(f"{_GFX12} tfe:55 vaddr4:56:8"),
    (12, _VSAMPLE): _layout(f"{_GFX12} tfe:3 unorm:13 lwe:40 samp:55:9"),
}
_FLAGS = ("unorm", "glc", "slc", "dlc", "r128", "a16", "tfe", "lwe", "da", "d16")  # in the assembler's order
_SCOPES = ("CU", "SE", "DEV", "SYS")
_HINTS = {
    "LOAD": ("RT", "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT"),
    "STORE": ("RT", "NT", "HT", "WB", "NT_RT", "RT_NT", "NT_HT", "NT_WB"),
    "ATOMIC": ("RT", "RETURN", "NT", "NT_RETURN", "CASCADE_RT", "", "CASCADE_NT"),
}
_BY_MNEMONIC = {base.mnemonic(generation): base for base in BASE_OPCODES.values() for generation in (6, 12)}
_BY_NUMBER = {place: base for base in BASE_OPCODES.values() for place in base.numbers.items()}
_ASSEMBLY = re.compile(r"\s*(image_\w+)\s+(v[^,]+), *(\[.*?\]|v[^,]+), *s\[(\d+):\d+\](?:, *s\[(\d+):\d+\])?([^;]*)")
_VGPRS = re.compile(r"\bv(?:(\d+)\b|\[(\d+):(\d+)\])")


def vgprs_in(text: str) -> tuple[int, ...]:
    """Every vector register that a piece of assembly names, in order."""
    ranges = _VGPRS.findall(text)
    return tuple(n for one, first, last in ranges for n in range(int(one or first), int(one or last) + 1))


def _range(registers: tuple[int, ...]) -> str:
    if registers != tuple(range(registers[0], registers[-1] + 1)):
        raise ValueError(f"the registers {registers} must be consecutive")
    return f"v{registers[0]}" if len(registers) == 1 else f"v[{registers[0]}:{registers[-1]}]"


def _uses_vsample(base: BaseOpcode) -> bool:
    """Which of gfx12's two formats it has."""
    return base.sampler or base.four_samples


def _address_fields(base: BaseOpcode, encoding: Encoding) -> int:
    """How many addresses name their own register. The rest follow the last of these."""
    if not encoding.nsa:
        return 1
    return {10: 13, 11: 5, 12: 4 if _uses_vsample(base) else 5}[encoding.generation]


@dataclass(frozen=True)
class ImageInstruction:
    base: BaseOpcode
    encoding: Encoding
    vdata: tuple[int, ...]  # vector registers
    vaddr: tuple[int, ...]
    resource: int  # the first scalar register of the image descriptor
    sampler: int = 0
    dmask: int = 15
    dim: Dimension | None = None  # not part of the instruction before gfx10
    flags: frozenset[str] = frozenset()
    hint: int = 0  # gfx12's `th` and `scope` fields
    scope: int = 0

    def _address_groups(self) -> list[tuple[int, ...]]:
        single = min(_address_fields(self.base, self.encoding), len(self.vaddr)) - 1
        return [(register,) for register in self.vaddr[:single]] + [self.vaddr[single:]]

    def __str__(self) -> str:
        groups = [_range(group) for group in self._address_groups()]
        address = f"[{', '.join(groups)}]" if len(groups) > 1 else groups[0]
        operands = [_range(self.vdata), address, f"s[{self.resource}:{self.resource + 7}]"]
        operands += [f"s[{self.sampler}:{self.sampler + 3}]"] if self.base.sampler else []
        words = [self.base.mnemonic(self.encoding.generation), ", ".join(operands), f"dmask:{self.dmask:#x}"]
        words += [f"dim:{self.dim.assembly}"] if self.dim and self.encoding.generation >= 10 else []
        words += [flag for flag in _FLAGS if flag in self.flags]
        kind = _access(self.base)
        words += [f"th:TH_{kind}_{_HINTS[kind][self.hint]}"] if self.hint else []
        words += [f"scope:SCOPE_{_SCOPES[self.scope]}"] if self.scope else []
        return " ".join(words)

    def encode(self) -> bytes:
        """Raises ValueError for what the encoding cannot hold."""
        generation = self.encoding.generation
        if generation not in self.base.numbers:
            raise ValueError(f"{self.encoding.name} has no {self.base.name}")
        if generation >= 10 and self.dim is None:
            raise ValueError(f"{self.encoding.name} needs a dimension")
        if generation < 12 and (self.resource | self.sampler) & 3:
            raise ValueError("a descriptor starts at a scalar register whose number is a multiple of 4")
        groups = self._address_groups()
        for registers in (self.vdata, groups[-1]):
            _range(registers)
        addresses = [group[0] for group in groups]
        number = self.base.numbers[generation]
        fields = {"dmask": self.dmask, "vdata": self.vdata[0], "th": self.hint, "scope": self.scope}
        fields |= dict.fromkeys(self.flags, 1) | {"dim": self.dim.number if self.dim and generation >= 10 else 0}
        if generation >= 12:
            kind, tail = _VSAMPLE if _uses_vsample(self.base) else _VIMAGE, bytes(addresses[:4])
            fields |= {"op": number, "rsrc": self.resource, "samp": self.sampler, "vaddr4": sum(addresses[4:])}
        else:
            kind, tail = _MIMG, bytes(addresses[1:])
            fields |= {"op": number & 127, "op7": number >> 7, "rsrc": self.resource >> 2, "samp": self.sampler >> 2}
            fields |= {"vaddr": addresses[0], "nsa": (len(tail) + 3) // 4}
        bits = kind << 26
        for name, value in fields.items():
            first, width = _LAYOUTS[generation, kind].get(name, (0, 0))
            if value >> width:
                raise ValueError(f"{self.encoding.name} cannot encode {name} = {value}")
            bits |= value << first
        return bits.to_bytes(8, "little") + tail + bytes(-len(tail) % 4)


def _access(base: BaseOpcode) -> str:
    return "ATOMIC" if base.atomic else "STORE" if base.store else "LOAD"


def parse(text: str, generation: int) -> ImageInstruction:
    """Reads a line of LLVM's assembly. Raises ValueError if it is not an image instruction that we know."""
    match = _ASSEMBLY.match(text)
    if match is None or match[1] not in _BY_MNEMONIC:
        raise ValueError(f"not an image instruction: {text.strip()}")
    base = _BY_MNEMONIC[match[1]]
    options = dict(word.partition(":")[::2] for word in match[6].split())
    hints = _HINTS[_access(base)]
    return ImageInstruction(
        base,
        encoding_for(generation, scattered=match[3].startswith("[")),
        vgprs_in(match[2]),
        vgprs_in(match[3]),
        int(match[4]),
        int(match[5] or 0),
        int(options.get("dmask", "0"), 0),
        next((dim for dim in DIMENSIONS.values() if dim.assembly == options.get("dim")), None),
        frozenset(options.keys() & set(_FLAGS)),
        hints.index(options.get("th", "RT").split("_", 2)[-1].replace("BYPASS", hints[3])),
        _SCOPES.index(options.get("scope", "CU").removeprefix("SCOPE_")),
    )


def decode(code: bytes, generation: int, dim: Dimension | None = None) -> ImageInstruction:
    """Reads the instruction at the start of `code`. Raises ValueError if it is not an image instruction.

    Before gfx10 the length of the address is not encoded: give `dim`, or get that of a 2D image (or array).
    """
    bits = int.from_bytes(code[:8], "little")
    family = encoding_for(generation).generation
    layout = _LAYOUTS.get((family, bits >> 26 & 63), {})
    fields = {name: bits >> first & (1 << width) - 1 for name, (first, width) in layout.items()}
    base = _BY_NUMBER.get((family, fields.get("op", -1) | fields.get("op7", 0) << 7))
    size = 12 if generation >= 12 else 8 + 4 * fields.get("nsa", 0)
    if base is None or len(code) < size:
        raise ValueError(f"not an image instruction of gfx{generation}: {code[:size].hex()}")
    flags = frozenset(flag for flag in _FLAGS if fields.get(flag))
    encoding = encoding_for(generation, scattered=size > 8)
    if "dim" in fields:
        dim = list(DIMENSIONS.values())[fields["dim"]]
    count = base.address_dwords(dim or DIMENSIONS["2darray" if "da" in flags else "2d"], "a16" in flags, generation)
    named = [*code[8:12], fields.get("vaddr4", 0)] if generation >= 12 else [fields["vaddr"], *code[8:size]]
    named = named[: min(count, _address_fields(base, encoding))]
    vaddr = (*named[:-1], *range(named[-1], named[-1] + count - len(named) + 1))
    vdata = base.data_dwords(fields["dmask"], "d16" in flags and generation > 8, "tfe" in flags)
    scale = 1 if generation >= 12 else 4
    return ImageInstruction(
        base,
        encoding,
        tuple(range(fields["vdata"], fields["vdata"] + vdata)),
        vaddr,
        fields["rsrc"] * scale,
        fields.get("samp", 0) * scale,
        fields["dmask"],
        dim,
        flags,
        fields.get("th", 0),
        fields.get("scope", 0),
    )
