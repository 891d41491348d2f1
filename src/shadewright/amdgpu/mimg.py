"""AMD's image instructions as tables: dimensions, base opcodes, and the variants that follow from them by rule.

select("fetch", "2d", ["mip"])           ->  image_load_mip with the address (x, y, mip)
variant("image_load_mip", "gfx10_nsa", 4, 3).name   ->  "IMAGE_LOAD_MIP_V4_V3_nsa_gfx10"
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import product


@dataclass(frozen=True)
class Dimension:
    name: str  # as in LLVM's intrinsics
    number: int  # the `dim` field, from gfx10 on
    assembly: str
    coordinates: tuple[str, ...]
    gradients: int  # for each screen direction

    @property
    def multisampled(self) -> bool:
        return "sample" in self.coordinates

    @property
    def layered(self) -> bool:
        """The `da` bit, which is all that an instruction says of its dimension before gfx10."""
        return "layer" in self.coordinates or "face" in self.coordinates


DIMENSIONS = {
    name: Dimension(name, number, f"SQ_RSRC_IMG_{assembly}", tuple(coordinates.split()), gradients)
    for number, (name, assembly, coordinates, gradients) in enumerate(
        [
            ("1d", "1D", "x", 1),
            ("2d", "2D", "x y", 2),
            ("3d", "3D", "x y z", 3),
            ("cube", "CUBE", "x y face", 2),
            ("1darray", "1D_ARRAY", "x layer", 1),
            ("2darray", "2D_ARRAY", "x y layer", 2),
            ("2dmsaa", "2D_MSAA", "x y sample", 2),
            ("2darraymsaa", "2D_MSAA_ARRAY", "x y layer sample", 2),
        ]
    )
}


@dataclass(frozen=True)
class Encoding:
    name: str
    generation: int  # the first to use it
    suffix: str  # of LLVM's name for a variant
    nsa: bool = False  # "non-sequential address": each address names a register of its own


ENCODINGS = {
    encoding.name: encoding
    for encoding in [
        Encoding("gfx6", 6, ""),
        Encoding("gfx8", 8, ""),
        Encoding("gfx10", 10, "_gfx10"),
        Encoding("gfx10_nsa", 10, "_nsa_gfx10", nsa=True),
        Encoding("gfx11", 11, "_gfx11"),
        Encoding("gfx11_nsa", 11, "_nsa_gfx11", nsa=True),
        Encoding("gfx12", 12, "_gfx12", nsa=True),
    ]
}


def encoding_for(generation: int, scattered: bool = False) -> Encoding:
    """The encoding on that generation, for addresses that are `scattered` or in one range of registers."""
    name = f"gfx{generation & ~1 if generation < 10 else generation}"
    return ENCODINGS[name + "_nsa" if scattered and generation in (10, 11) else name]


@dataclass(frozen=True)
class BaseOpcode:
    name: str
    operation: str  # "fetch", "store", "sample", "gather", "resinfo", "lod", or "atomic_" and what it computes
    # Of "offset", "bias", "compare", "gradients", "g16", "lod", "lz", "mip", "clamp", "packed", "signed", "samples".
    modifiers: frozenset[str]
    numbers: dict[int, int] = field(compare=False)  # the opcode field, by the generation of each encoding that has it

    @property
    def store(self) -> bool:
        return self.operation == "store"

    @property
    def atomic(self) -> bool:
        return self.operation.startswith("atomic")

    @property
    def gather(self) -> bool:
        return self.operation == "gather"

    @property
    def sampler(self) -> bool:
        return self.operation in ("sample", "gather", "lod")

    @property
    def four_samples(self) -> bool:
        """Whether it reads one component of four samples of a multisampled texel."""
        return "samples" in self.modifiers

    @property
    def gradients(self) -> bool:
        return "gradients" in self.modifiers

    @property
    def extra_arguments(self) -> tuple[str, ...]:
        """The dwords that lead the address."""
        return tuple(name for name in ("offset", "bias", "compare") if name in self.modifiers)

    @property
    def lod_or_mip(self) -> str:
        """The operand that ends the address: "lod", "mip", "clamp", or "" for none."""
        return next((name for name in ("lod", "mip", "clamp") if name in self.modifiers), "")

    @property
    def d16(self) -> bool:
        """Whether its data can be 16 bits wide."""
        return self.operation in ("fetch", "store", "sample", "gather") and "packed" not in self.modifiers

    def mnemonic(self, generation: int) -> str:
        kind = self.operation.removeprefix("atomic_")
        return f"image_atomic_{_GFX12_ATOMICS[kind]}" if generation >= 12 and kind in _GFX12_ATOMICS else self.name

    def takes(self, dim: Dimension) -> bool:
        if self.gather:
            return dim.name in ("2d", "2darray", "cube")
        if self.four_samples:
            return dim.multisampled
        return not dim.multisampled or self.operation == "resinfo" or not (self.sampler or self.lod_or_mip)

    def operands(self, dim: Dimension) -> tuple[str, ...]:
        """The names of the address operands, in the order of their registers."""
        if self.operation == "resinfo":
            return ("mip",)
        axes = "xyz"[: dim.gradients] if self.gradients else ""
        gradients = tuple(f"d{axis}d{direction}" for direction in "hv" for axis in axes)
        return self.extra_arguments + gradients + dim.coordinates + ((self.lod_or_mip,) if self.lod_or_mip else ())

    def address_dwords(self, dim: Dimension, a16: bool = False, generation: int = 10) -> int:
        """With `a16`, coordinates are packed in pairs; before gfx10 that goes for gradients too."""
        gradients = dim.gradients if self.gradients else 0
        extras = len(self.extra_arguments)
        coordinates = len(self.operands(dim)) - extras - 2 * gradients
        packed_gradients = "g16" in self.modifiers or (a16 and generation < 10)
        return extras + 2 * _dwords(gradients, packed_gradients) + _dwords(coordinates, a16)

    def data_dwords(self, dmask: int, d16: bool = False, tfe: bool = False) -> int:
        """`d16` is the packed kind of gfx810 and later. `tfe` adds a dword that says whether texels were resident."""
        return _dwords(4 if self.gather or self.four_samples else max(dmask.bit_count(), 1), d16) + tfe

    @property
    def dmasks(self) -> tuple[int, ...]:
        """One mask for each amount of data that it can move."""
        if self.atomic:
            return (3, 15) if self.operation.endswith("cmpswap") else (1, 3)
        return (1,) if self.gather or self.four_samples else (1, 3, 7, 15)


def _dwords(count: int, packed: bool) -> int:
    return (count + 1) // 2 if packed else count


_LETTERS = {
    "c": "compare", "d": "gradients", "l": "lod", "b": "bias", "lz": "lz", "cl": "clamp", "o": "offset",
    "g16": "g16", "mip": "mip", "pck": "packed", "sgn": "signed",
}  # fmt: skip
# Up to gfx10 a sampling opcode is a sum: its kind, its way to choose a level, 8 to compare, 16 for an offset.
_LEVEL_CHOICES = ["", "cl", "d", "d_cl", "l", "b", "b_cl", "lz"]
# gfx11 renumbered them in runs, and dropped the gathers that no API needs.
_GFX11_RUNS = {
    ("sample", 27): ". d l b lz c c_d c_l c_b c_lz o d_o l_o b_o lz_o c_o c_d_o c_l_o c_b_o c_lz_o",
    ("gather4", 47): ". l b lz c c_lz o lz_o c_lz_o",
    ("sample", 57): "d_g16 c_d_g16 d_o_g16 c_d_o_g16",
    ("sample", 64): "cl d_cl b_cl c_cl c_d_cl c_b_cl cl_o d_cl_o b_cl_o c_cl_o c_d_cl_o c_b_cl_o",
    ("sample", 84): "c_d_cl_g16 d_cl_o_g16 c_d_cl_o_g16",
    ("sample", 95): "d_cl_g16",
    ("gather4", 96): "cl b_cl c_cl c_l c_b c_b_cl",
}
_LOADS = ["", "mip", "pck", "pck_sgn", "mip_pck", "mip_pck_sgn"]
_STORES = ["", "mip", "pck", "mip_pck"]
_ATOMICS = "swap cmpswap add sub smin umin smax umax and or xor inc dec".split()
_GFX12_ATOMICS = {
    "add": "add_uint", "sub": "sub_uint", "smin": "min_int", "umin": "min_uint", "smax": "max_int",
    "umax": "max_uint", "inc": "inc_uint", "dec": "dec_uint",
}  # fmt: skip


def _name(*parts: str) -> str:
    return "_".join(["image", *(part for part in parts if part not in ("", "."))])


def _base(stem: str, letters: str, operation: str, numbers: dict[int, int]) -> BaseOpcode:
    modifiers = frozenset(_LETTERS[letter] for letter in letters.split("_") if letter)
    return BaseOpcode(_name(stem, letters), operation, modifiers, numbers)


def _numbers(before_gfx11: int, from_gfx11: int | None) -> dict[int, int]:
    later = {} if from_gfx11 is None else dict.fromkeys((11, 12), from_gfx11)
    return dict.fromkeys((6, 8, 10), before_gfx11) | later


def _sampling_opcodes() -> Iterator[BaseOpcode]:
    gfx11 = {
        _name(stem, letters): first + index
        for (stem, first), run in _GFX11_RUNS.items()
        for index, letters in enumerate(run.split())
    }
    kinds = [("sample", "sample", 0x20), ("gather4", "gather", 0x40)]
    for (stem, operation, first), compare, offset in product(kinds, ("", "c"), ("", "o")):
        for index, level in enumerate(_LEVEL_CHOICES):
            gradients = level.startswith("d")
            if gradients and operation == "gather":
                continue
            letters = "_".join(filter(None, (compare, level, offset)))
            number = first + index + 8 * bool(compare) + 16 * bool(offset)
            yield _base(stem, letters, operation, _numbers(number, gfx11.get(_name(stem, letters))))
            if gradients:
                later = gfx11[_name(stem, letters, "g16")]
                yield _base(stem, letters + "_g16", operation, {10: number + 0x80, 11: later, 12: later})


def _base_opcodes() -> Iterator[BaseOpcode]:
    for index, letters in enumerate(_LOADS):
        yield _base("load", letters, "fetch", _numbers(index, index))
    for index, letters in enumerate(_STORES):
        yield _base("store", letters, "store", _numbers(8 + index, 6 + index))
    for index, kind in enumerate(_ATOMICS):
        number = 16 + index  # gfx8 closed a gap that the others have after the first four
        numbers = _numbers(number - (index < 4), 10 + index) | {8: number}
        yield _base(f"atomic_{kind}", "", f"atomic_{kind}", numbers)
    for index, kind in enumerate(("fcmpswap", "fmin", "fmax")):
        yield _base(f"atomic_{kind}", "", f"atomic_{kind}", {6: 29 + index, 10: 29 + index})
    for index, kind in enumerate(("add_flt", "min_flt", "max_flt")):
        yield _base(f"atomic_{kind}", "", f"atomic_{kind}", {12: 0x83 + index})
    yield BaseOpcode("image_msaa_load", "fetch", frozenset(["samples"]), {11: 24, 12: 24})
    yield _base("get_resinfo", "", "resinfo", _numbers(14, 23))
    yield _base("get_lod", "", "lod", _numbers(0x60, 56))
    yield from _sampling_opcodes()


BASE_OPCODES = {base.name: base for base in _base_opcodes()}
_BY_MEANING = {(base.operation, base.modifiers): base for base in BASE_OPCODES.values()}


def _without_level(base: BaseOpcode) -> BaseOpcode:
    cheaper = base.modifiers - {"mip", "lod"} | ({"lz"} if base.sampler else set())
    return _BY_MEANING[base.operation, cheaper]


# The opcode to use when the level is known to be zero; it takes one address operand less.
LEVEL_ZERO = {name: _without_level(base) for name, base in BASE_OPCODES.items() if base.lod_or_mip in ("lod", "mip")}


@dataclass(frozen=True)
class Selection:
    base: BaseOpcode
    dim: Dimension
    operands: tuple[str, ...]


def select(operation: str, dim: str, modifiers: Iterable[str] = (), *, level_zero: bool = False) -> Selection:
    """The instruction for an operation. Raises LookupError if the hardware has none."""
    wanted = frozenset(modifiers)
    base, dimension = _BY_MEANING.get((operation, wanted)), DIMENSIONS.get(dim)
    if base is None or dimension is None or not base.takes(dimension):
        raise LookupError(f"no image instruction does '{' '.join([operation, *sorted(wanted)])}' on a {dim} image")
    if level_zero:
        base = LEVEL_ZERO.get(base.name, base)
    return Selection(base, dimension, base.operands(dimension))


def dmask_for(components: Collection[int]) -> int:
    """The mask that moves just these components. The hardware always moves at least one."""
    return sum(1 << component for component in set(components)) or 1


@dataclass(frozen=True)
class Variant:
    base: BaseOpcode
    encoding: Encoding
    vdata: int  # dwords
    vaddr: int

    @property
    def name(self) -> str:
        """As LLVM spells it."""
        suffix = self.encoding.suffix
        if self.base.atomic and not suffix:  # only atomics differ between the two oldest encodings
            suffix = "_si" if self.encoding.generation == 6 else "_vi"
        return f"{self.base.name.upper()}_V{self.vdata}_V{self.vaddr}{suffix}"

    @property
    def opcode(self) -> int:
        return self.base.numbers[self.encoding.generation]


def _data_sizes(base: BaseOpcode, encoding: Encoding) -> set[int]:
    sizes = {base.data_dwords(dmask, tfe=tfe) for dmask in base.dmasks for tfe in (False, True)}
    if base.d16 and encoding.generation >= 8:
        sizes |= {base.data_dwords(dmask, d16=True) for dmask in base.dmasks}
    return sizes


def _address_sizes(base: BaseOpcode, encoding: Encoding) -> set[int]:
    dims = filter(base.takes, DIMENSIONS.values())
    sizes = {base.address_dwords(dim, a16, encoding.generation) for dim in dims for a16 in (False, True)}
    return sizes - {1} if encoding.name.endswith("_nsa") else sizes


@cache
def _variants() -> dict[tuple[str, str, int, int], Variant]:
    return {
        (base.name, encoding.name, vdata, vaddr): Variant(base, encoding, vdata, vaddr)
        for base, encoding in product(BASE_OPCODES.values(), ENCODINGS.values())
        if encoding.generation in base.numbers
        for vdata, vaddr in product(sorted(_data_sizes(base, encoding)), sorted(_address_sizes(base, encoding)))
    }


def variants(base: str = "", encoding: str = "") -> list[Variant]:
    """Every variant, or those of one base opcode or one encoding."""
    return [found for key, found in _variants().items() if base in ("", key[0]) and encoding in ("", key[1])]


def variant(base: str, encoding: str, vdata: int, vaddr: int) -> Variant:
    """Raises LookupError if there is none."""
    found = _variants().get((base, encoding, vdata, vaddr))
    if found is None:
        raise LookupError(f"{base} has no {encoding} form with {vdata} data and {vaddr} address dwords")
    return found


@cache
def _variants_by_name() -> dict[tuple[str, bool], Variant]:
    return {(found.name, found.encoding.generation == 6): found for found in _variants().values()}


def variant_named(name: str) -> Variant:
    """The way back from LLVM's name. Of gfx6 and gfx8, which mostly share their names, this gives gfx8."""
    found = _variants_by_name().get((name, False)) or _variants_by_name().get((name, True))
    if found is None:
        raise LookupError(f"no image instruction is named {name}")
    return found
