"""SPIR-V binaries: through the reader and the check, and then to whatever takes a module."""

import contextlib
import functools
import re
import struct

import shadewright as sw
from fuzzing import checks, mutators, sources, target_glsl
from fuzzing.driver import Fault
from shadewright.amdgpu.gpus import choose_target
from shadewright.amdgpu.lower import lower
from shadewright.spirv.forms import form_of
from shadewright.spirv.picture import to_dot
from shadewright.spirv.spec import Op
from shadewright.spirv.tables.forms import FORMS

NUMBERS = [0, 0, 1, 1, 2, 2, 3, 4, 5, 6, 7, 8, 12, 16, 32, 64, 255, 5349, 0xFFFF, 0x3FFFFF, 0x7FFFFFFF, 0xFFFFFFFF]
BRANCHES = (Op.Branch, Op.BranchConditional, Op.Switch, Op.LoopMerge, Op.SelectionMerge, Op.Phi)
# Our limits, and what the specification forbids although spirv-val lets it by.
UNCHECKED = "more than|signedness|two cases of one value|NV (has no|needs)|OpSource needs"
CONSUMERS = [
    *[sw.optimize] * 4,
    sw.reflect,
    lambda module: sw.host_structs(module, "c"),
    lambda module: to_dot(module, view=["data", "control"][module.bound % 2]),
    lambda module: lower(module, *choose_target("gfx1030", None)),
    lambda module: sw.to_hlsl(module, shader_model=["5.1", "6.6"][module.bound % 2]),
    lambda module: sw.to_hlsl(module, shader_model="6.6"),
    lambda module: sw.to_glsl(module, version=["460", "330", "300es", "100es"][module.bound % 4]),
    lambda module: sw.to_glsl(module, version="460", vulkan=True),
    sw.to_wgsl,
]


def seeds(folder):
    if folder is not None:
        return [path.read_bytes() for path in sources.files(folder, "*.spv")]
    found = []
    for index, text in enumerate(sorted(target_glsl.seeds(None), key=len)[40:140:2]):
        with contextlib.suppress(sw.CompileError):
            stage = target_glsl.stage_of(text)
            found.append(sw.compile(text, "glsl", stage, target_env="vulkan1.2", optimize=index % 2 == 1).to_bytes())
    return found


@functools.lru_cache(4096)
def _instructions(data):
    """The header, then each instruction, as tuples of words."""
    words = struct.unpack(f"<{len(data) // 4}I", data[: len(data) & ~3])
    found, at = [words[:5]], 5
    while at < len(words):
        found.append(words[at : at + max(words[at] >> 16, 1)])
        at += len(found[-1])
    return found


def _result(inst):
    """Its id, and what an id that could stand for it would have too."""
    form = form_of(inst[0] & 0xFFFF)
    if not form.numbered or len(inst) < 2 + form.typed:
        return None, None
    return inst[1 + form.typed], inst[1] if form.typed else -(inst[0] & 0xFFFF)


@functools.cache
def _alike(op):
    return [other for other, form in FORMS.items() if form == FORMS.get(op) and (other < 420 or other % 3 == 0)] or [op]


def _changed(inst, insts, rng):
    inst, op = list(inst), inst[0] & 0xFFFF
    form = form_of(op)
    start = 1 + form.typed + form.numbered
    roll = rng.random()
    if roll < 0.16 or len(inst) == 1:
        inst[0] = rng.choice([rng.choice(_alike(op)), (op + rng.choice([-2, -1, 1, 2])) & 0xFFFF])
    elif roll < 0.22:
        inst = inst[:-1] if rng.random() < 0.5 else [*inst, rng.choice([rng.choice(inst[1:]), *NUMBERS[:8]])]
    else:
        at = rng.randrange(1, len(inst))
        at = len(inst) - 1 if at == start - 1 and form.numbered else at
        if start + form.ids <= at < start + form.ids + form.literals and (op not in BRANCHES or roll < 0.4):
            near = [inst[at] + 1, inst[at] - 1, inst[at] ^ 1 << rng.randrange(17), rng.randrange(45)]
            inst[at] = rng.choice([rng.choice(NUMBERS), *near]) & 0xFFFFFFFF
        else:
            results = {number: sort for number, sort in map(_result, insts[1:]) if number}
            alike = [number for number, sort in results.items() if sort == results.get(inst[at]) or roll < 0.45]
            inst[at] = rng.choice(alike or NUMBERS)
    return (len(inst) << 16 | inst[0] & 0xFFFF, *inst[1:])


def mutate(data, rng, seeds):
    """Mostly it tries again until the check is passed, so that changes pile up and reach what lies behind it."""
    for _ in range(4 if rng.random() < 0.75 else 0):
        changed = _mutated(data, rng, seeds)
        with contextlib.suppress(Exception):  # whatever goes wrong here is for `run` to find
            sw.Module.from_bytes(changed).verify()
            return changed
    return _mutated(data, rng, seeds)


def _mutated(data, rng, seeds):
    insts = list(_instructions(data))
    roll = rng.random()
    if roll < 0.02 or len(insts) < 3:
        return mutators.mutate_bytes(data, rng, seeds)
    if roll < 0.08:
        at = rng.randrange(len(data) // 4) * 4
        return data[:at] + struct.pack("<I", rng.choice([rng.choice(NUMBERS), rng.getrandbits(32)])) + data[at + 4 :]
    wanted = BRANCHES if rng.random() < 0.2 else None
    for _ in range(20):
        at = rng.randrange(1, len(insts))
        op = insts[at][0] & 0xFFFF
        if op in wanted if wanted else op > Op.ExtInstImport:
            break
    if roll < 0.78:
        insts[at] = _changed(insts[at], insts, rng)
    elif roll < 0.86:
        del insts[at]
    elif roll < 0.92:
        moved = insts.pop(at) if rng.random() < 0.7 else insts[at]
        insts.insert(max(1, at + rng.choice([-1, 1, 2, rng.randint(-30, 30)])), moved)
    else:  # another module's instruction of that opcode, on the same target or with the same result
        others = [inst for inst in _instructions(rng.choice(seeds))[1:] if inst[0] & 0xFFFF == op] or [insts[at]]
        other, kept = rng.choice(others), 2 + form_of(op).typed
        insts[at : at + rng.randrange(2)] = [(other[0], *insts[at][1:kept], *other[kept:])]
    words = [word for inst in insts for word in inst]
    return struct.pack(f"<{len(words)}I", *words)


def run(data):
    rng = checks.chooser(data)
    try:
        module = sw.Module.from_bytes(data)
    except sw.CompileError as error:
        return _refused(error, data, rng)
    if rng.random() < 0.1:
        if data[0] != 7 and not _same_but_for_padding(data, module.to_bytes()):
            raise Fault("it does not come back word for word")
        sw.disassemble(module)
    try:
        module.verify(True)
    except sw.CompileError as error:
        return _refused(error, data, rng)
    consume(module, rng)
    return True


def _same_but_for_padding(data, written):
    """What follows the end of a name is written as zeros."""
    changed = [at for at in range(len(data)) if data[at] != written[at]] if len(data) == len(written) else [0]
    return all(written[at] == 0 and 0 in data[at & ~3 : at] for at in changed)


def _refused(error, data, rng):
    message = error.diagnostics[0].message
    if not re.match(r"word \d+: ", message):
        raise Fault(f"error without a word offset: {message}")
    if (
        rng.random() < 0.3
        and not re.search(UNCHECKED, message)
        and not len(data) & 3
        and not checks.spirv_val(data, "vulkan1.3")
    ):
        raise Fault(f"refused what spirv-val accepts: {message}")
    return checks.check_refusal(error, located=False)


def consume(module, rng):
    consumer = rng.choice(CONSUMERS)
    try:
        result = consumer(module)
    except sw.CompileError as error:
        checks.check_refusal(error, located=False)
        return
    objection = checks.spirv_val(result.to_bytes()) if consumer is sw.optimize else ""
    # A folded constant can show spirv-val that a mesh shader always had too many outputs.
    if objection and "OpSetMeshOutputsEXT" not in objection and not checks.spirv_val(module.to_bytes()):
        checks.check_valid(result, what="invalid once optimised")
