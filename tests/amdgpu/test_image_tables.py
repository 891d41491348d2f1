"""The image instruction tables, against llvm-mc."""

import re
from dataclasses import replace
from itertools import product

import pytest
from llvm_tools import llvm_mc

from shadewright.amdgpu import mimg
from shadewright.amdgpu.mimg_code import ImageInstruction, decode, parse

CHIPS = {6: ("gfx600", 6), 8: ("gfx900", 9), 10: ("gfx1030", 10), 11: ("gfx1100", 11), 12: ("gfx1201", 12)}


def example(variant, generation):
    """An instruction of that variant, with whatever mask, dimension and flags give its sizes."""
    base, encoding = variant.base, variant.encoding
    dmask, d16, tfe = next(
        choice
        for choice in product(base.dmasks, (False, base.d16), (False, True))
        if base.data_dwords(*choice) == variant.vdata
    )
    a16, dim = next(
        (a16, dim)
        for a16, dim in product((False, True), filter(base.takes, mimg.DIMENSIONS.values()))
        if base.address_dwords(dim, a16, generation) == variant.vaddr
    )
    flags = {"d16": d16, "tfe": tfe, "a16": a16 and generation > 6, "da": dim.layered and generation < 10}
    scattered = min(variant.vaddr - 1, 3) if encoding.nsa else 0
    vaddr = (*range(20, 20 + 2 * scattered, 2), *range(130, 130 + variant.vaddr - scattered))
    return ImageInstruction(
        base, encoding, tuple(range(200, 200 + variant.vdata)), vaddr, 8, 20 * base.sampler, dmask, dim,
        frozenset(flag for flag, on in flags.items() if on),
    )  # fmt: skip


def assembled(instructions, gpu):
    """The bytes and LLVM's name of each."""
    listing = llvm_mc("\n".join(map(str, instructions)), gpu, "-show-encoding", "-show-inst").decode()
    found = re.findall(r"encoding: \[(.*?)\]\s*; <MCInst #\d+ (\w+)", listing)
    return [(bytes(int(byte, 16) for byte in code.split(",")), name) for code, name in found]


@pytest.mark.parametrize("encoding", mimg.ENCODINGS)
def test_every_variant_is_what_llvm_assembles(encoding):
    gpu, generation = CHIPS[mimg.ENCODINGS[encoding].generation]
    variants = mimg.variants(encoding=encoding)
    instructions = [example(variant, generation) for variant in variants]
    assert len(variants) > 1000
    for variant, instruction, (code, name) in zip(variants, instructions, assembled(instructions, gpu), strict=True):
        assert (variant.name, instruction.encode()) == (name, code), str(instruction)
        assert mimg.variant_named(name).name == name
        assert parse(str(instruction), generation) == replace(
            instruction, dim=instruction.dim if generation > 9 else None
        )
        if generation > 6 or variant.vaddr == variant.base.address_dwords(instruction.dim):  # gfx6 lacks a16
            assert decode(code, generation, instruction.dim) == instruction


@pytest.mark.parametrize("family", CHIPS)
def test_flags_have_their_bits(family):
    gpu, generation = CHIPS[family]
    names = ["image_load", "image_sample", "image_store", "image_atomic_add"]
    plain = [example(mimg.variant(name, f"gfx{family}", 1, 2), generation) for name in names]
    flags = {6: "unorm glc slc lwe", 8: "unorm glc slc lwe", 12: ""}.get(family, "unorm glc slc dlc lwe r128")
    instructions = [replace(one, flags=frozenset([flag])) for one in plain for flag in flags.split()]
    if family == 12:
        instructions = [replace(one, hint=hint, scope=2) for one in plain for hint in (0, 1, 2)]
        instructions += [replace(plain[1], flags=frozenset([flag])) for flag in ("unorm", "lwe", "r128")]
    for instruction, (code, _) in zip(instructions, assembled(instructions, gpu), strict=True):
        assert instruction.encode() == code
        assert decode(code, generation, instruction.dim) == instruction
        assert parse(str(instruction), generation).hint == instruction.hint


def test_load_mip_has_the_expected_variants():
    for encoding in mimg.ENCODINGS:
        sizes = {(found.vdata, found.vaddr) for found in mimg.variants("image_load_mip", encoding)}
        assert sizes == set(product(range(1, 6), range(2 if encoding.endswith("_nsa") else 1, 5)))


@pytest.mark.parametrize(
    ("query", "opcode", "operands"),
    [
        (("fetch", "1d", ["mip"]), "image_load_mip", "x mip"),
        (("fetch", "2darraymsaa"), "image_load", "x y layer sample"),
        (("store", "3d"), "image_store", "x y z"),
        (("sample", "cube", ["compare", "bias"]), "image_sample_c_b", "bias compare x y face"),
        (("sample", "1darray", ["gradients", "offset"]), "image_sample_d_o", "offset dxdh dxdv x layer"),
        (("gather", "2darray", ["lz", "compare"]), "image_gather4_c_lz", "compare x y layer"),
        (("atomic_umin", "2d"), "image_atomic_umin", "x y"),
        (("resinfo", "2dmsaa"), "image_get_resinfo", "mip"),
        (("lod", "2d"), "image_get_lod", "x y"),
    ],
)
def test_selection(query, opcode, operands):
    selection = mimg.select(*query)
    assert (selection.base.name, selection.operands) == (opcode, tuple(operands.split()))


def test_level_zero_folds():
    folds = {name: base.name for name, base in mimg.LEVEL_ZERO.items()}
    assert folds["image_load_mip"] == "image_load"
    assert folds["image_store_mip"] == "image_store"
    assert folds["image_sample_c_l_o"] == "image_sample_c_lz_o"
    assert mimg.select("sample", "2d", ["lod"], level_zero=True).operands == ("x", "y")


def test_what_does_not_exist_is_refused():
    with pytest.raises(LookupError, match="2dmsaa"):
        mimg.select("sample", "2dmsaa")
    with pytest.raises(LookupError, match="gfx10_nsa"):
        mimg.variant("image_load_mip", "gfx10_nsa", 4, 1)
    with pytest.raises(ValueError, match="not an image instruction"):
        decode(bytes(8), 10)
    load = parse("image_load v[0:3], v[4:5], s[0:7] dmask:0xf", 9)
    with pytest.raises(ValueError, match="consecutive"):
        replace(load, vaddr=(4, 6)).encode()
    with pytest.raises(ValueError, match="dlc"):
        replace(load, flags=frozenset(["dlc"])).encode()
