"""Counts the vector registers that are live at each instruction of the final assembly."""

from __future__ import annotations

import re

from shadewright.amdgpu.listing import Line
from shadewright.amdgpu.mimg_code import vgprs_in

# Their first operand is not a result.
_ONLY_READS = re.compile(
    r"exp|v_cmp|\w+_store|ds_(?!read|load|swizzle|b?permute|param|direct|\w+_rtn)|(global|flat)_atomic(?!.*(glc|RETURN))"
)
# They change their first operand, or only a part of it.
_UPDATES = re.compile(
    r"(buffer|image)_atomic|v_(dual_|pk_)?(f?mac_|dot\w+c_)|v_(writelane|swap|movreld|fma_mix[lh])|v_interp_p2_f32.*attr"
    r"|\w+ v\d+\.h|\w+_d16_hi|.*(UNUSED_PRESERVE| tfe)"
)
_NARROWS_EXEC = re.compile(r"s_(and|or|andn2|and_not1)_saveexec|v_cmpx")
_WIDENS_EXEC = re.compile(r"s_or_b\d+ exec|s_(or|andn2|and_not1)_saveexec")


def _mask(text: str) -> int:
    return sum(1 << register for register in set(vgprs_in(text)))


def _effects(text: str) -> tuple[int, int, int]:
    """The registers read, overwritten and updated, as bit masks."""
    reads = writes = updates = 0
    for half in text.split(" :: "):  # a dual-issue pair
        first, _, others = half.partition(",")
        reads |= _mask(others)
        if _ONLY_READS.match(half):
            reads |= _mask(first)
        elif _UPDATES.match(half):
            updates |= _mask(first)
        else:
            writes |= _mask(first)
    return reads, writes, updates


def _successors(lines: list[Line]) -> list[list[int]]:
    labels = {line.text[:-1]: index for index, line in enumerate(lines) if line.is_label}
    edges: list[list[int]] = []
    rejoin = None
    for index in reversed(range(len(lines))):
        text = lines[index].text
        targets = [] if text.startswith(("s_branch", "s_endpgm")) or index + 1 == len(lines) else [index + 1]
        targets += [labels[name] for name in re.findall(r"\.LBB\d+_\d+(?![\d:])", text)]
        # Lanes that are switched off pass the code by, whether or not there is a branch.
        targets += [rejoin] if rejoin is not None and _NARROWS_EXEC.match(text) else []
        rejoin = index if _WIDENS_EXEC.match(text) else rejoin
        edges.append(targets)
    return edges[::-1]


def count_live_registers(lines: list[Line]) -> None:
    effects, successors = [_effects(line.text) for line in lines], _successors(lines)
    before, after = [0] * len(lines), [0] * len(lines)
    changed = True
    while changed:
        changed = False
        for index in reversed(range(len(lines))):
            for successor in successors[index]:
                after[index] |= before[successor]
            reads, writes, updates = effects[index]
            live = after[index] & ~writes | reads | updates
            changed |= live != before[index]
            before[index] = live
    # A register that is first mentioned as a destination holds nothing until then.
    empty = mentioned = 0
    for reads, writes, updates in effects:
        empty |= (writes | updates) & ~(reads | mentioned)
        mentioned |= reads | writes | updates
    for index, (line, (_, writes, updates)) in enumerate(zip(lines, effects, strict=True)):
        incoming = (before[index] & ~empty).bit_count()
        empty &= ~(writes | updates)
        line.live = max(incoming, ((after[index] | writes) & ~empty).bit_count())
